#include "io/compression.hpp"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "base/memory.hpp"
#include "base/text.hpp"

namespace weft {
namespace {

constexpr size_t kPackedBytes = 4 << 20;
constexpr size_t kUnpackedBytes = 256 << 10;
// No gzip file grows more than this, and no real table does with zstd.
constexpr uint64_t kMostGrowth = 1100;
constexpr uint64_t kAlwaysAllowed = 256 << 20;

/// What one call to a decoder did.
struct Step {
  size_t taken = 0;
  size_t made = 0;
  bool is_complete = false;  // the file may end here
  const char* fault = nullptr;
};

class Gzip {
 public:
  static constexpr std::string_view kName = "gzip";
  static bool starts(std::string_view head) { return head.starts_with("\x1F\x8B"); }

  Gzip() {
    constexpr int kWithGzipHeader = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kWithGzipHeader) != Z_OK) throw std::bad_alloc();
  }
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip() { inflateEnd(&stream_); }

  Step decode(std::string_view in, std::span<char> out) {
    // Zeros may pad a member to the size of a block.
    if (is_between_members_ && in.starts_with('\0')) return {std::min(in.find_first_not_of('\0'), in.size()), 0, true};
    stream_.next_in = reinterpret_cast<const Bytef*>(in.data());
    stream_.avail_in = static_cast<uInt>(in.size());
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = static_cast<uInt>(out.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
      return {.fault = stream_.msg ? stream_.msg : zError(status)};
    is_between_members_ = status == Z_STREAM_END;
    if (is_between_members_) inflateReset(&stream_);
    return {in.size() - stream_.avail_in, out.size() - stream_.avail_out, is_between_members_};
  }

 private:
  z_stream stream_{};
  bool is_between_members_ = false;
};

class Zstd {
 public:
  static constexpr std::string_view kName = "zstd";
  /// With a frame, or with one of those that a decoder skips.
  static bool starts(std::string_view head) {
    uint32_t magic = 0;
    head.copy(reinterpret_cast<char*>(&magic), sizeof magic);
    return magic == ZSTD_MAGICNUMBER || (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
  }

  Zstd() {
    if (!context_) throw std::bad_alloc();
  }

  Step decode(std::string_view in, std::span<char> out) {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const size_t wanted = ZSTD_decompressStream(context_.get(), &to, &from);
    if (ZSTD_isError(wanted) != 0) return {.fault = ZSTD_getErrorName(wanted)};
    return {from.pos, to.pos, wanted == 0};
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

template <class Decoder>
void unpack(const InputFile& file, int descriptor, const CancelToken& cancel) {
  const std::string name = printable(file.path());
  const std::string copy = "an unpacked copy of " + name;
  Decoder decoder;
  Array<char> out(kUnpackedBytes);
  Step step;
  uint64_t taken = 0;
  uint64_t written = 0;
  for (uint64_t offset = 0; offset < file.size(); offset += kPackedBytes) {
    const std::string packed = file.read(offset, kPackedBytes);
    for (std::string_view in = packed; !in.empty() || (step.made == out.size() && !step.is_complete);) {
      cancel.check();
      step = decoder.decode(in, out);
      if (step.fault) throw error(ErrorKind::BadData, "cannot unpack {} as {}: {}", name, Decoder::kName, step.fault);
      // By what has been read so far, so that the time until a refusal does not grow with the file.
      if ((written += step.made) > kAlwaysAllowed + (kMostGrowth * (taken += step.taken))) {
        throw error(ErrorKind::LimitExceeded, "{} grows more than {} times as it is unpacked", name, kMostGrowth)
            .hint("if that is right, unpack it first");
      }
      write_all(descriptor, {out.data(), step.made}, copy);
      in.remove_prefix(step.taken);
    }
  }
  if (!step.is_complete)
    throw error(ErrorKind::BadData, "{} is cut off: its {} data does not end", name, Decoder::kName);
}

}  // namespace

std::shared_ptr<const InputFile> unpacked(std::shared_ptr<const InputFile> file, const CancelToken& cancel) {
  const std::string head = file->read(0, 4);
  if (!Gzip::starts(head) && !Zstd::starts(head)) return file;
  const auto fill = [&](int descriptor) {
    Gzip::starts(head) ? unpack<Gzip>(*file, descriptor, cancel) : unpack<Zstd>(*file, descriptor, cancel);
  };
  return std::make_shared<const InputFile>(file->path(), fill);
}

std::string_view without_compression_ending(std::string_view path) {
  const size_t dot = path.rfind('.');
  const std::string ending = dot == std::string_view::npos ? "" : lower_case(path.substr(dot + 1));
  return ending == "gz" || ending == "gzip" || ending == "zst" || ending == "zstd" ? path.substr(0, dot) : path;
}

}  // namespace weft
