#include "io/plain_text.hpp"

#include <iconv.h>

#include <cerrno>

#include "base/memory.hpp"
#include "base/text.hpp"
#include "io/compression.hpp"

namespace weft {
namespace {

using namespace std::string_view_literals;

constexpr size_t kChunkBytes = 1 << 20;

/// What a file's first bytes tell.
struct Signature {
  std::string_view bytes;
  std::string_view meaning;
  std::string_view advice;
};

constexpr auto kByteOrderMarks = std::to_array<Signature>({{"\xEF\xBB\xBF", "UTF-8"},
                                                           {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                                           {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                                           {"\xFF\xFE", "UTF-16LE"},
                                                           {"\xFE\xFF", "UTF-16BE"}});

constexpr auto kOtherFormats = std::to_array<Signature>({
    {"PK\x03\x04", "a zip archive", "unpack it first; if it is an Excel workbook, read_xlsx('...') reads it"},
    {"\xD0\xCF\x11\xE0", "an old Excel workbook or another Office file", "save it as .xlsx or as CSV"},
    {"PAR1\x15", "a Parquet file", "read_parquet('...') reads it"},
    {"SQLite format 3\0"sv, "a SQLite database", "attach it as sqlite:PATH"},
    {"%PDF-", "a PDF document"},
    {"BZh91AY&SY", "compressed with bzip2", "unpack it first; Weft unpacks gzip and zstd"},
    {"\xFD\x37zXZ", "compressed with xz", "unpack it first; Weft unpacks gzip and zstd"},
});

const Signature* find_signature(std::span<const Signature> signatures, std::string_view head) {
  const auto found = std::ranges::find_if(signatures, [&](const Signature& s) { return head.starts_with(s.bytes); });
  return found == signatures.end() ? nullptr : &*found;
}

/// Converts up to the first bytes that are not valid, and says whether that is all of the file.
bool convert(const InputFile& file, iconv_t converter, int descriptor, const CancelToken& cancel) {
  Array<char> converted(kChunkBytes);
  // Without input, iconv gives out a letter that it has held back in case an accent follows.
  const auto step = [&](char** next, size_t* left) {
    char* end = converted.data();
    size_t room = converted.size();
    const int fault = ::iconv(converter, next, left, &end, &room) == static_cast<size_t>(-1) ? errno : 0;
    write_all(descriptor, {converted.data(), end}, "a copy in UTF-8 of " + file.path());
    return fault;
  };
  for (uint64_t offset = 0; offset < file.size(); cancel.check()) {
    std::string bytes = file.read(offset, kChunkBytes);
    char* next = bytes.data();
    size_t left = bytes.size();
    if (step(&next, &left) == EILSEQ || left == bytes.size()) return false;
    offset += bytes.size() - left;
  }
  return step(nullptr, nullptr) == 0;
}

}  // namespace

Converter converter_from(const std::string& encoding) {
  // After a slash, iconv would take an order to drop what it cannot convert.
  if (encoding.empty() || encoding.find('/') != std::string::npos) return {nullptr, ::iconv_close};
  iconv_t opened = ::iconv_open("UTF-8", equal_ignoring_case(encoding, "latin-1") ? "latin1" : encoding.c_str());
  return {std::bit_cast<intptr_t>(opened) == -1 ? nullptr : opened, ::iconv_close};
}

std::shared_ptr<const InputFile> plain_text(std::shared_ptr<const InputFile> file,
                                            const std::optional<std::string>& encoding, const CancelToken& cancel) {
  file = unpacked(std::move(file), cancel);
  const std::string head = file->read(0, 16);
  if (const Signature* format = find_signature(kOtherFormats, head)) {
    throw error(ErrorKind::BadData, "{} is not text, but {}", printable(file->path()), format->meaning)
        .hint(std::string(format->advice));
  }
  const Signature* mark = find_signature(kByteOrderMarks, head);
  const std::string name = mark ? std::string(mark->meaning) : encoding.value_or("UTF-8");
  if (equal_ignoring_case(name, "UTF-8")) {
    if (head.find('\0') >= 4) return file;
    throw file->locate(error(ErrorKind::BadData, "a zero byte is not text; the file may be in UTF-16"), head.find('\0'))
        .hint(fmt::format("if so, read it with the option encoding => 'utf-16{}'", head[0] == '\0' ? "be" : "le"));
  }

  const Converter converter = converter_from(name);
  if (!converter) {
    throw error(ErrorKind::InvalidValue, "the option encoding names no encoding with '{}'", abbreviate(name))
        .hint("usual ones are 'windows-1252', 'latin1', 'utf-16le' and 'shift_jis'; iconv --list shows all");
  }
  bool is_valid = false;
  const auto fill = [&](int descriptor) { is_valid = convert(*file, converter.get(), descriptor, cancel); };
  auto copy = std::make_shared<const InputFile>(file->path(), fill);
  if (is_valid) return copy;
  throw copy->locate(error(ErrorKind::BadData, "the bytes that follow are not valid {}", printable(name)), copy->size())
      .hint(mark ? "its byte order mark names this encoding, which the option encoding cannot change; is it cut off?"
                 : "the option encoding must name the one that the file was saved in");
}

}  // namespace weft
