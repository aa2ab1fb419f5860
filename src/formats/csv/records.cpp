#include "formats/csv/records.hpp"

#include "base/text.hpp"

namespace weft::csv {

Records::Records(Block block, char delimiter)
    : block_(std::move(block)), delimiter_(delimiter), separators_(find_separators(block_.text, delimiter)) {}

std::optional<std::string_view> Records::text(size_t field, bool padded, std::string& scratch) const {
  std::string_view rest = padded ? trim(raw(field)) : raw(field);
  if (rest.ends_with('\r')) rest.remove_suffix(1);
  if (rest.empty()) return std::nullopt;
  if (rest[0] != '"') return rest;
  rest.remove_prefix(1);
  scratch.clear();
  for (size_t quote = rest.find('"'); quote != std::string_view::npos; quote = rest.find('"')) {
    const std::string_view after = rest.substr(quote + 1);
    if (trim(after).empty()) return scratch.empty() ? rest.substr(0, quote) : scratch.append(rest, 0, quote);
    if (after[0] != '"') break;
    scratch.append(rest, 0, quote + 1);
    rest = after.substr(1);
  }
  return raw(field);
}

Records::Line Records::line_at(uint32_t field) const {
  uint32_t last = field;
  while (!ends_line(last)) ++last;
  return {field, last - field + 1};
}

uint32_t Records::used_fields(Line line) const {
  while (line.fields > 0 && trim(raw(line.first_field + line.fields - 1)).empty()) --line.fields;
  return line.fields;
}

/// The usual block, in which every line has just the right fields, is told from the separators at the lines' ends.
bool Records::find_regular_rows(uint32_t width) {
  if (separators_.lines * width != field_count()) return false;
  rows_.resize(separators_.lines);
  size_t count = 0;
  for (uint32_t field = 0; field < field_count(); field += width) {
    if (!ends_line(field + width - 1)) return false;
    const std::string_view first = raw(field);
    rows_[count] = field;
    count += (!first.empty() && !is_space(first[0])) || used_fields({field, width}) > 0 ? 1U : 0U;
  }
  rows_.resize(count);
  return true;
}

std::optional<Records::Line> Records::find_rows(uint32_t width) {
  if (find_regular_rows(width)) return std::nullopt;
  rows_.clear();
  for (uint32_t field = 0; field < field_count();) {
    const Line line = line_at(field);
    field += line.fields;
    const uint32_t used = used_fields(line);
    if (used == 0) continue;
    if (line.fields < width || used > width) return line;
    rows_.push_back(line.first_field);
  }
  return std::nullopt;
}

}  // namespace weft::csv
