#include "formats/json/records.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/json/brackets.hpp"
#include "formats/json/locate.hpp"

namespace weft::json {
namespace {

/// A line cannot end within a string, and within a value no bracket opens right after one has closed. So a line end
/// between two such brackets lies between two records. This finds the last one, or gives 0.
size_t last_line_of_records(std::string_view text) {
  for (size_t end = text.rfind('\n'); end != kNoEnd; end = text.rfind('\n', end)) {
    const size_t next = skip_space(text, end);
    end = text.find_last_not_of(" \t\r\n", end);
    if (end == kNoEnd) break;
    if (next < text.size() && (text[end] == '}' || text[end] == ']') && (text[next] == '{' || text[next] == '['))
      return end + 1;
  }
  return 0;
}

const JsonNode* parse_record(std::string_view text, const JsonFilter& filter, JsonParser& parser) {
  return parser.parse(text, text.starts_with('{') ? filter : JsonFilter::everything());
}

/// Visits records for as long as each is just one line, which saves looking for its end. Says how far it got.
size_t for_each_line(std::string_view text, const JsonFilter& filter, FunctionRef<void(const JsonNode&)> visit) {
  JsonParser& parser = JsonParser::local();
  size_t offset = skip_space(text, 0);
  while (offset < text.size()) {
    const std::string_view line = text.substr(offset, text.find('\n', offset) - offset);
    const JsonNode* record = parse_record(line, filter, parser);
    if (!record) break;
    visit(*record);
    offset = skip_space(text, offset + line.size());
  }
  return offset;
}

}  // namespace

RecordFile::RecordFile(std::shared_ptr<const InputFile> file, DocumentPath path, const CancelToken& cancel)
    : file_(std::move(file)),
      path_(std::move(path)),
      range_(path_.empty() ? ByteRange{text_start(*file_), file_->size()} : find_path(cancel)) {
  const std::string head = file_->read(range_.start, std::min<uint64_t>(size(), BlockReader::kBlockBytes));
  size_t first = skip_space(head, 0);
  if (first == size()) throw error(ErrorKind::BadData, "{} is empty: it holds no JSON", printable(file_->path()));
  if (first < head.size() && head[first] == '[') {
    // An array on each line is a record on each line.
    const size_t next = skip_space(head, value_end(head, first));
    in_array_ = next >= head.size() || head[next] != '[';
  }
  if (in_array_) {
    range_.start += first + 1;
    first = skip_space(head, first + 1);
  }
  has_long_records_ = first < head.size() && value_end(head, first) == kNoEnd;
}

ByteRange RecordFile::find_path(const CancelToken& cancel) const {
  const std::string name = printable('$' + describe(path_));
  const std::optional<ByteRange> found = locate(*file_, path_, cancel);
  if (!found)
    throw error(ErrorKind::BadData, "{} has no records: there is nothing at {}", printable(file_->path()), name);
  if (const std::string first = file_->read(found->start, 1); first != "[" && first != "{")
    throw file_->locate(error(ErrorKind::BadData, "the records at {} must be an array or an object", name),
                        found->start);
  return *found;
}

std::unique_ptr<BlockReader> RecordFile::blocks() const {
  // The first few blocks are the sample, which must hold a record.
  const size_t block_bytes = has_long_records_ ? BlockReader::kLongestRecord / 8 : BlockReader::kBlockBytes;
  return std::make_unique<BlockReader>(
      file_, range_, [this](std::string_view text) { return whole_records(text); },
      "is a bracket or a quote not closed, or is the option \"records\" needed to say where the rows are?",
      block_bytes);
}

/// A block ends just after a record, so the next starts with its comma, and the array's end is in the last.
size_t RecordFile::whole_records(std::string_view text) const {
  if (const size_t lines = in_array_ ? 0 : last_line_of_records(text); lines > 0) return lines;
  for (size_t whole = 0;;) {
    size_t offset = skip_space(text, whole);
    if (offset < text.size() && text[offset] == ',') offset = skip_space(text, offset + 1);
    const size_t end = offset == text.size() || (in_array_ && text[offset] == ']') ? kNoEnd : value_end(text, offset);
    if (end == kNoEnd) return whole;
    whole = end;
  }
}

void RecordFile::for_each(const Block& block, const JsonFilter& filter,
                          FunctionRef<void(const JsonNode&)> visit) const {
  const std::string_view text = block.text;
  JsonParser& parser = JsonParser::local();
  bool needs_comma = in_array_ && block.offset != range_.start;
  for (size_t offset = in_array_ ? skip_space(text, 0) : for_each_line(text, filter, visit); offset < text.size();
       needs_comma = in_array_) {
    if (in_array_ && text[offset] == ']') {
      offset = skip_space(text, offset + 1);
      if (offset < text.size()) throw invalid(block, offset, "text follows the end of the array");
      return;
    }
    if (needs_comma && text[offset] != ',') throw invalid(block, offset, "a comma is missing between two records");
    if (needs_comma && (offset = skip_space(text, offset + 1)) == text.size()) break;

    size_t end = value_end(text, offset);
    if (end == kNoEnd && !is_enclosed(text[offset])) end = text.size();
    if (end == kNoEnd) throw invalid(block, offset, "this record does not end: is it cut off?");
    const JsonNode* record = parse_record(text.substr(offset, end - offset), filter, parser);
    if (!record) throw invalid(block, std::min(offset + parser.failure().offset, end - 1), parser.failure().reason);
    visit(*record);
    offset = skip_space(text, end);
  }
  if (in_array_ && block.is_last)
    throw invalid_json(*file_, range_.end - 1, "the file ends before its array does: is it cut off?");
}

Error RecordFile::invalid(const Block& block, size_t offset, std::string_view reason) const {
  return invalid_json(*file_, block.offset + offset, reason);
}

}  // namespace weft::json
