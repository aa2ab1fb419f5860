#include "formats/results/result_writer.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "formats/results/format_names.hpp"
#include "types/json.hpp"
#include "vector/value_text.hpp"

namespace weft {
namespace {

struct RowLayout;

/// Rewrites the cell that starts at `start` and runs to the end of `out`.
using Escape = void (*)(std::string& out, size_t start, const RowLayout& layout);

/// A format whose rows are cells between fixed pieces of text.
struct RowLayout {
  std::string header;
  std::vector<std::string> before_cell;
  std::string after_row = "\n";
  Escape escape = nullptr;  // null writes cells as JSON
  bool escapes_numbers = false;
  char separator = '\0';
  std::string null_text;
  std::string between_rows;
  std::string footer;
};

bool has_any_of(std::string_view text, char a, char b, char c, char d) {
  bool found = false;
  for (const char byte : text) found |= (byte == a) | (byte == b) | (byte == c) | (byte == d);
  return found;
}

/// Text that looks like NULL is quoted, which tells the two apart.
void quote_if_needed(std::string& out, size_t start, const RowLayout& layout) {
  const std::string_view cell = std::string_view(out).substr(start);
  if (cell == layout.null_text || has_any_of(cell, layout.separator, '"', '\n', '\r'))
    out.replace(start, cell.size(), quote(cell, '"'));
}

void escape_with_backslashes(std::string& out, size_t start, const RowLayout& layout) {
  constexpr std::string_view kControls = "\b\f\n\r\t\v";
  std::string escaped;
  for (const char c : std::string_view(out).substr(start)) {
    const size_t control = kControls.find(c);
    if (control != std::string_view::npos || c == '\\' || c == layout.separator) escaped += '\\';
    escaped += control == std::string_view::npos ? c : "bfnrtv"[control];
  }
  out.replace(start, std::string::npos, escaped);
}

void escape_markdown(std::string& out, size_t start, const RowLayout& /*layout*/) {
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
    if (vector.is_null(row)) {
      out += layout_.null_text;
      return;
    }
    const size_t start = out.size();
    format_value(vector.column(), vector.row(row), out);
    if (vector.type().id() >= TypeId::Text || layout_.escapes_numbers) layout_.escape(out, start, layout_);
  }

  RowLayout layout_;
  bool started_ = false;
};

RowLayout with_cells(RowLayout layout, const Schema& schema, std::string_view first, std::string_view separator) {
  for (const Field& field : schema) {
    layout.header += layout.before_cell.emplace_back(layout.before_cell.empty() ? first : separator);
    const size_t start = layout.header.size();
    layout.escape(layout.header += field.name, start, layout);
  }
  layout.header += layout.after_row;
  return layout;
}

RowLayout delimited_rows(const Schema& schema, const ResultStyle& style) {
  const bool quotes = style.format != ResultFormat::Escaped;
  RowLayout layout = with_cells({.escape = quotes ? quote_if_needed : escape_with_backslashes,
                                 .escapes_numbers = style.delimiter || style.null_text,
                                 .separator = style.separator(),
                                 .null_text = style.null_text.value_or(quotes ? "" : "\\N")},
                                schema, "", std::string(1, style.separator()));
  if (!style.header) layout.header.clear();
  return layout;
}

RowLayout markdown_rows(const Schema& schema) {
  RowLayout layout = with_cells({.after_row = " |\n", .escape = escape_markdown}, schema, "| ", " | ");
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
  const std::vector<std::string> names(kFormatNames.begin(), kFormatNames.end());
  const auto found = std::ranges::find(names, lower_case(name));
  if (found == names.end())
    throw error(ErrorKind::Usage, "there is no format \"{}\"", printable(name)).hint(suggest(name, names));
  return static_cast<ResultFormat>(found - names.begin());
}

std::unique_ptr<ResultWriter> make_result_writer(const ResultStyle& style, ResultShape shape, Schema schema) {
  if (shape != ResultShape::Rows && is_delimited(style.format)) return make_rdf_writer(style.format, shape, schema);
  switch (style.format) {
    case ResultFormat::SparqlJson:
    case ResultFormat::SparqlXml:
    case ResultFormat::Turtle:
    case ResultFormat::NTriples: return make_rdf_writer(style.format, shape, schema);
    case ResultFormat::Table: return make_table_writer(std::move(schema));
    case ResultFormat::Csv:
    case ResultFormat::Tsv:
    case ResultFormat::Escaped: return std::make_unique<RowWriter>(delimited_rows(schema, style));
    case ResultFormat::Dot:
      throw error(ErrorKind::Usage, "the format dot is for plans").hint("add --explain or --analyze");
    case ResultFormat::Json: return std::make_unique<RowWriter>(json_rows(schema, true));
    case ResultFormat::Ndjson: return std::make_unique<RowWriter>(json_rows(schema, false));
    case ResultFormat::Markdown: return std::make_unique<RowWriter>(markdown_rows(schema));
    case ResultFormat::Binary:
      throw error(ErrorKind::Unsupported, "only a client of weft serve can get the binary format of COPY");
    case ResultFormat::Parquet: break;
  }
  unreachable("result format");
}

}  // namespace weft
