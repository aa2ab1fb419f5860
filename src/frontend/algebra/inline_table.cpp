#include "frontend/algebra/inline_table.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/plural.hpp"
#include "frontend/algebra/operations.hpp"
#include "vector/any_values.hpp"
#include "vector/value_text.hpp"

namespace weft::algebra {
namespace {

constexpr size_t kNone = std::string_view::npos;

using Line = RawTable::Line;

/// Reads a table's text from front to back.
class Cutter {
 public:
  Cutter(std::string_view text, uint32_t offset)
      : rest_(text), start_(offset), end_(offset + static_cast<uint32_t>(text.size())) {}

  RawTable markdown() && {
    for (skip(" \t\r\n"); !closes(); skip(" \t\r\n")) {
      if (rest_[0] != '|') {
        rest_.starts_with("--") ? skip_until("\r\n") : skip_unbracketed_until("\r\n");
        continue;
      }
      Line line{.span = {position(), 1}};
      bool is_rule = true;
      while (take_prefix(rest_, "|") && !ends_markdown_row(line, is_rule)) {
        const std::string cell = markdown_cell();
        is_rule &= cell.find('-') != kNone && cell.find_first_not_of("-:") == kNone;
        add(cell, line);
      }
      if (!is_rule) finish(std::move(line));
    }
    return std::move(table_);
  }

  RawTable csv() && {
    for (skip(" \t\r\n"); !closes(); skip(" \t\r\n")) {
      Line line{.span = {position(), 1}};
      do csv_cell(line);
      while (take_prefix(rest_, ","));
      finish(std::move(line));
    }
    return std::move(table_);
  }

 private:
  uint32_t position() const { return end_ - static_cast<uint32_t>(rest_.size()); }
  void skip(std::string_view blanks) { rest_.remove_prefix(std::min(rest_.find_first_not_of(blanks), rest_.size())); }

  std::string_view skip_until(std::string_view ends) {
    const std::string_view skipped = rest_.substr(0, rest_.find_first_of(ends));
    rest_.remove_prefix(skipped.size());
    return skipped;
  }

  /// Also stops at the table's end. Brackets that the text opens, it also closes.
  std::string_view skip_unbracketed_until(std::string_view ends) {
    size_t length = 0;
    for (size_t depth = 0; length < rest_.size() && ends.find(rest_[length]) == kNone; ++length) {
      if (rest_[length] == '[') ++depth;
      if (rest_[length] == ']' && depth-- == 0) break;
    }
    return std::exchange(rest_, rest_.substr(length)).substr(0, length);
  }

  bool closes() {
    if (rest_.empty()) throw Error(ErrorKind::Syntax, "this table is never closed with ]").at({start_ - 1, 1});
    if (!take_prefix(rest_, "]")) return false;
    if (table_.lines.empty()) throw Error(ErrorKind::Syntax, "this table has no header").at({start_ - 1, 1});
    table_.end = position();
    return true;
  }

  /// After a bar: the end of the line, a comment, or the end of the table.
  bool ends_markdown_row(const Line& line, bool is_rule) {
    skip(" \t");
    if (rest_.empty() || rest_[0] == '\r' || rest_[0] == '\n') return true;
    if (rest_[0] != ']' && !rest_.starts_with("--")) return false;
    // A cell may start with these too, so a later bar decides, unless the row needs no more cells.
    if (table_.lines.empty() ? !is_rule : line.cells.size() >= table_.lines[0].cells.size()) return true;
    const size_t next = rest_.find_first_of("|\r\n");
    return next == kNone || rest_[next] != '|';
  }

  std::string markdown_cell() {
    std::string cell(skip_until("|\r\n"));
    while (cell.ends_with('\\') && take_prefix(rest_, "|")) {
      cell.back() = '|';
      cell += skip_until("|\r\n");
    }
    return std::string(trim(cell));
  }

  void csv_cell(Line& line) {
    skip(" \t");
    if (!rest_.starts_with('"')) return add(trim(skip_unbracketed_until(",\r\n")), line);
    const Span opening{position(), 1};
    std::string cell;
    for (bool is_first = true; take_prefix(rest_, "\""); is_first = false) {
      cell.append(is_first ? "" : "\"").append(skip_until("\""));
      if (!take_prefix(rest_, "\"")) throw Error(ErrorKind::Syntax, "this quote is never closed").at(opening);
    }
    if (!trim(skip_until(",\r\n]")).empty()) throw Error(ErrorKind::Syntax, "text follows a closing quote").at(opening);
    line.cells.push_back(cell.empty() ? std::nullopt : std::optional(std::move(cell)));
  }

  void add(std::string_view cell, Line& line) const {
    const bool is_null = cell.empty() || (!table_.lines.empty() && (equal_ignoring_case(cell, "NULL") || cell == "⊥"));
    line.cells.push_back(is_null ? std::nullopt : std::optional(std::string(cell)));
  }

  void finish(Line line) {
    line.span.length = position() - line.span.offset;
    if (!table_.lines.empty() && line.cells.size() != table_.lines[0].cells.size()) {
      throw error(ErrorKind::Syntax, "this row has {}, but the header has {}", quantity(line.cells.size(), "cell"),
                  table_.lines[0].cells.size())
          .at(line.span);
    }
    table_.lines.push_back(std::move(line));
  }

  std::string_view rest_;
  uint32_t start_;
  uint32_t end_;
  RawTable table_;
};

std::vector<std::string> names_in(const Line& header) {
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (const std::optional<std::string>& cell : header.cells) {
    if (!cell)
      throw error(ErrorKind::Syntax, "column {} of the header has an empty name", names.size() + 1).at(header.span);
    if (!seen.insert(lower_case(*cell)).second)
      throw error(ErrorKind::Syntax, "the header names \"{}\" twice", abbreviate(*cell)).at(header.span);
    if (const size_t colon = cell->rfind(':'); colon != kNone && scalar_type_named(trim(cell->substr(colon + 1)))) {
      throw error(ErrorKind::Syntax, "a header has only names, but \"{}\" has a type", abbreviate(*cell))
          .at(header.span)
          .hint("write schema { name: TYPE } after the table");
    }
    names.push_back(*cell);
  }
  return names;
}

/// The fastest that holds the column's numbers, or text if it has anything else. Without a value it is ANY.
Type inferred_type(std::span<const Line> rows, size_t column) {
  int whole_digits = 0;
  int scale = 0;
  bool are_integers = true;
  for (const Line& row : rows) {
    if (!row.cells[column]) continue;
    Numeric number;
    const Fault fault = parse_numeric(*row.cells[column], number);
    if (fault == Fault::InvalidText || !number.is_finite()) return TypeId::Text;
    whole_digits =
        std::max({whole_digits, 1, fault == Fault::None ? count_digits(number.digits) - number.scale : INT16_MAX});
    scale = std::max(scale, fault == Fault::None ? number.scale : 0);
    are_integers &= row.cells[column]->find_first_of(".eE") == kNone;
  }
  if (whole_digits == 0) return TypeId::Any;
  if (whole_digits + scale > Type::kMaxInt64Precision) return TypeId::Numeric;
  return are_integers ? TypeId::BigInt : Type::decimal(whole_digits + scale, scale);
}

Type column_type(std::span<const Line> rows, size_t column, const DeclaredColumn* declared) {
  if (declared && declared->type != TypeId::Numeric) return declared->type;
  const Type inferred = inferred_type(rows, column);
  return declared && !inferred.is_number() ? declared->type : inferred;
}

}  // namespace

RawTable cut_markdown_table(std::string_view text, uint32_t offset) { return Cutter(text, offset).markdown(); }

RawTable cut_csv_table(std::string_view text, uint32_t offset) { return Cutter(text, offset).csv(); }

InlineTable typed_table(const RawTable& raw, const Heading& declared) {
  InlineTable table{names_in(raw.lines[0])};
  for (const DeclaredColumn& column : declared) {
    if (!Identifier{column.name}.find(table.names, std::identity())) {
      throw error(ErrorKind::UnknownColumn, "the table has no column \"{}\"", printable(column.name))
          .at(column.span)
          .hint(suggest(column.name, table.names));
    }
    if (column.type.is_nested() || column.type == TypeId::Any || column.is_input || column.at || column.binding)
      throw Error(ErrorKind::InvalidQuery, "a column of an inline table takes only a scalar type other than ANY")
          .at(column.span);
  }
  const std::span<const Line> rows = std::span(raw.lines).subspan(1);
  for (size_t i = 0; i < table.names.size(); ++i) {
    Column values(column_type(rows, i, Identifier{table.names[i]}.find(declared, &DeclaredColumn::name)));
    for (const Line& row : rows) {
      std::string cell;
      row.cells[i] ? AnyWriter(cell).text(*row.cells[i]) : AnyWriter(cell).null();
      const Fault fault = store_any(Any(cell), values, values.add_row(), Conversion::Any);
      if (fault == Fault::None) continue;
      throw error(ErrorKind::InvalidValue, "\"{}\" in the column \"{}\" is {} {}", abbreviate(*row.cells[i]),
                  printable(table.names[i]), fault == Fault::Overflow ? "out of range for" : "not a valid",
                  type_name(values.type()))
          .at(row.span);
    }
    table.columns.push_back(share(std::move(values)));
  }
  return table;
}

}  // namespace weft::algebra
