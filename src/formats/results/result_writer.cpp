#include "formats/results/result_writer.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "types/json.hpp"
#include "vector/value_text.hpp"

namespace weft {
namespace {

/// Rewrites the cell that starts at `start` and runs to the end of `out`.
using Escape = void (*)(std::string& out, size_t start);

bool has_any_of(std::string_view text, char a, char b, char c, char d) {
  bool found = false;
  for (const char byte : text) found |= (byte == a) | (byte == b) | (byte == c) | (byte == d);
  return found;
}

/// An empty string is quoted, which tells it from NULL.
template <char Separator>
void quote_if_needed(std::string& out, size_t start) {
  const std::string_view cell = std::string_view(out).substr(start);
  if (cell.empty() || has_any_of(cell, Separator, '"', '\n', '\r')) out.replace(start, cell.size(), quote(cell, '"'));
}

void escape_markdown(std::string& out, size_t start) {
  std::string escaped;
  for (const char c : std::string_view(out).substr(start)) {
    if (c == '\n') {
      escaped += "<br>";
    } else if (c != '\r') {
      (escaped += std::string_view("\\|<&*`[").find(c) == std::string_view::npos ? "" : "\\") += c;
    }
  }
  out.replace(start, std::string::npos, escaped);
}

/// A format whose rows are cells between fixed pieces of text.
struct RowLayout {
  std::string header;
  std::vector<std::string> before_cell;
  std::string after_row = "\n";
  Escape escape = nullptr;  // null writes cells as JSON
  std::string between_rows;
  std::string footer;
};

class RowWriter final : public ResultWriter {
 public:
  explicit RowWriter(RowLayout layout) : layout_(std::move(layout)) {}

  std::string encode(const Batch& batch) const override {
    std::string out;
    for (size_t row = 0; row < batch.size; ++row) {
      out += layout_.between_rows;
      for (size_t i = 0; i < batch.columns.size(); ++i)
        write_cell(batch.columns[i], row, out += layout_.before_cell[i]);
      out += layout_.after_row;
      if (row == 0) out.reserve(std::min<size_t>(out.size(), 1024) * batch.size * 5 / 4);
    }
    return out;
  }

  std::string append(std::string encoded) override {
    if (!std::exchange(started_, true)) encoded.replace(0, layout_.between_rows.size(), layout_.header);
    return encoded;
  }

  std::string finish() override { return (started_ ? "" : layout_.header) + layout_.footer; }

 private:
  void write_cell(const Vector& vector, size_t row, std::string& out) const {
    if (!layout_.escape) return format_json(vector.column(), vector.row(row), out);
    if (vector.is_null(row)) return;
    const size_t start = out.size();
    format_value(vector.column(), vector.row(row), out);
    if (vector.type().id() >= TypeId::Text) layout_.escape(out, start);
  }

  RowLayout layout_;
  bool started_ = false;
};

RowLayout lines_of_cells(const Schema& schema, std::string_view first, std::string_view separator,
                         std::string_view last, Escape escape) {
  RowLayout layout{.after_row = std::string(last), .escape = escape};
  for (const Field& field : schema) {
    layout.header += layout.before_cell.emplace_back(layout.before_cell.empty() ? first : separator);
    const size_t start = layout.header.size();
    escape(layout.header += field.name, start);
  }
  layout.header += last;
  return layout;
}

RowLayout markdown_rows(const Schema& schema) {
  RowLayout layout = lines_of_cells(schema, "| ", " | ", " |\n", escape_markdown);
  for (const Field& field : schema) layout.header += field.type.is_number() ? "| --: " : "| --- ";
  layout.header += "|\n";
  return layout;
}

RowLayout json_rows(const Schema& schema, bool in_array) {
  const std::string open = in_array ? "\n{" : "{";
  RowLayout layout{.after_row = (schema.empty() ? open : "") + (in_array ? "}" : "}\n")};
  for (const Field& field : schema) {
    std::string& key = layout.before_cell.emplace_back(layout.before_cell.empty() ? open : ",");
    format_json_string(field.name, key);
    key += ':';
  }
  if (in_array) {
    layout.header = "[";
    layout.between_rows = ",";
    layout.footer = "\n]\n";
  }
  return layout;
}

}  // namespace

ResultFormat parse_result_format(std::string_view name) {
  const std::vector<std::string> names = {"table", "csv", "tsv", "json", "ndjson", "markdown"};
  const auto found = std::ranges::find(names, lower_case(name));
  if (found == names.end())
    throw error(ErrorKind::Usage, "there is no format \"{}\"", printable(name)).hint(suggest(name, names));
  return static_cast<ResultFormat>(found - names.begin());
}

std::unique_ptr<ResultWriter> make_result_writer(ResultFormat format, Schema schema) {
  switch (format) {
    case ResultFormat::Table: return make_table_writer(std::move(schema));
    case ResultFormat::Csv:
      return std::make_unique<RowWriter>(lines_of_cells(schema, "", ",", "\n", quote_if_needed<','>));
    case ResultFormat::Tsv:
      return std::make_unique<RowWriter>(lines_of_cells(schema, "", "\t", "\n", quote_if_needed<'\t'>));
    case ResultFormat::Json: return std::make_unique<RowWriter>(json_rows(schema, true));
    case ResultFormat::Ndjson: return std::make_unique<RowWriter>(json_rows(schema, false));
    case ResultFormat::Markdown: return std::make_unique<RowWriter>(markdown_rows(schema));
  }
  unreachable("result format");
}

}  // namespace weft
