#include "formats/json/records.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace weft::json {
namespace {

constexpr size_t kNoEnd = std::string_view::npos;

size_t skip_space(std::string_view text, size_t offset) {
  while (offset < text.size() && is_space(text[offset])) ++offset;
  return offset;
}

/// The offset of the quote that closes a string.
size_t string_end(std::string_view text, size_t open) {
  for (size_t quote = text.find('"', open + 1); quote != kNoEnd; quote = text.find('"', quote + 1)) {
    size_t backslashes = 0;
    while (text[quote - backslashes - 1] == '\\') ++backslashes;
    if (backslashes % 2 == 0) return quote;
  }
  return kNoEnd;
}

/// Where the value that starts at `offset` ends, by its brackets alone. The parser checks the rest.
size_t value_end(std::string_view text, size_t offset) {
  if (text[offset] != '{' && text[offset] != '[' && text[offset] != '"')
    return text.find_first_of(",] \t\r\n", offset + 1);
  for (size_t depth = 0; offset < text.size(); ++offset) {
    const char c = text[offset];
    if (c == '"' && (offset = string_end(text, offset)) == kNoEnd) break;
    depth += c == '{' || c == '[' ? 1 : 0;
    depth -= c == '}' || c == ']' ? 1 : 0;
    if (depth == 0) return offset + 1;
  }
  return kNoEnd;
}

}  // namespace

RecordFile::RecordFile(std::shared_ptr<const InputFile> file) : file_(std::move(file)), start_(text_start(*file_)) {
  const std::string head = file_->read(start_, BlockReader::kBlockBytes);
  const size_t first = skip_space(head, 0);
  if (start_ + first == file_->size())
    throw error(ErrorKind::BadData, "{} is empty: it holds no JSON", printable(file_->path()));
  if (first == head.size() || head[first] != '[') return;
  // An array on each line is a record on each line.
  const size_t end = value_end(head, first);
  const size_t next = end == kNoEnd ? head.size() : skip_space(head, end);
  in_array_ = next == head.size() || head[next] != '[';
  if (in_array_) start_ += first + 1;
}

std::unique_ptr<BlockReader> RecordFile::blocks() const {
  return std::make_unique<BlockReader>(
      file_, start_, [this](std::string_view text) { return whole_records(text); },
      "is a bracket or a quote not closed?");
}

/// A block ends just after a record, so the next starts with its comma, and the array's end is in the last.
size_t RecordFile::whole_records(std::string_view text) const {
  for (size_t whole = 0;;) {
    size_t offset = skip_space(text, whole);
    if (offset < text.size() && text[offset] == ',') offset = skip_space(text, offset + 1);
    const size_t end = offset == text.size() || (in_array_ && text[offset] == ']') ? kNoEnd : value_end(text, offset);
    if (end == kNoEnd) return whole;
    whole = end;
  }
}

void RecordFile::for_each(const Block& block, FunctionRef<void(const JsonNode&)> visit) const {
  const std::string_view text = block.text;
  JsonParser& parser = JsonParser::local();
  bool needs_comma = in_array_ && block.offset != start_;
  for (size_t offset = skip_space(text, 0); offset < text.size(); needs_comma = in_array_) {
    if (in_array_ && text[offset] == ']') {
      offset = skip_space(text, offset + 1);
      if (offset < text.size()) throw invalid(block, offset, "text follows the end of the array");
      return;
    }
    if (needs_comma && text[offset] != ',') throw invalid(block, offset, "a comma is missing between two records");
    if (needs_comma && (offset = skip_space(text, offset + 1)) == text.size()) break;

    size_t end = value_end(text, offset);
    if (end == kNoEnd && std::string_view("{[\"").find(text[offset]) == std::string_view::npos) end = text.size();
    if (end == kNoEnd) throw invalid(block, offset, "the file ends before this record does: is it cut off?");
    const JsonNode* record = parser.parse(text.substr(offset, end - offset));
    if (!record) throw invalid(block, std::min(offset + parser.failure().offset, end - 1), parser.failure().reason);
    visit(*record);
    offset = skip_space(text, end);
  }
  if (in_array_ && block.is_last) {
    throw file_->locate(error(ErrorKind::BadData, "invalid JSON: the file ends before its array does: is it cut off?"),
                        file_->size() - 1);
  }
}

Error RecordFile::invalid(const Block& block, size_t offset, std::string_view reason) const {
  return file_->locate(error(ErrorKind::BadData, "invalid JSON: {}", reason), block.offset + offset);
}

}  // namespace weft::json
