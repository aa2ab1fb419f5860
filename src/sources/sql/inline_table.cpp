#include "sources/sql/inline_table.hpp"

namespace weft {
namespace {

using Texts = std::vector<std::string>;

/// SQLite takes only 500 terms in one union, so a longer one is a union of unions.
std::string union_of(Texts selects, std::string_view fence, SelectWriter& writer, size_t& levels) {
  constexpr size_t kMostTerms = 250;
  // Without the fence, the query around it could be run once for each row.
  const auto unite = [&](std::span<const std::string> terms) {
    return fmt::format("({}{}{})", join(terms, " UNION ALL "), fence.empty() ? "" : " ", fence);
  };
  for (; selects.size() > kMostTerms; ++levels) {
    Texts groups;
    for (size_t first = 0; first < selects.size(); first += kMostTerms) {
      const auto terms = std::span(selects).subspan(first, std::min(kMostTerms, selects.size() - first));
      groups.push_back(fmt::format("SELECT * FROM {} {}", unite(terms), writer.new_alias()));
    }
    selects = std::move(groups);
  }
  return unite(selects);
}

/// The first of a union's SELECTs names the columns, and any may come to be the first.
std::string select_of(const Texts& row, const Texts& names) {
  Texts items;
  for (size_t i = 0; i < row.size(); ++i) items.push_back(row[i] + " AS " + names[i]);
  return "SELECT " + join(items, ", ");
}

}  // namespace

std::optional<Select> inline_table(const Values& values, const ColumnSet& needed, const Dialect& dialect,
                                   SelectWriter& writer, ExprFactory& make) {
  const std::string alias = writer.new_alias();
  Select select{.levels = 1};
  Texts names;
  // A table without rows gets its types from one of NULLs.
  std::vector<Texts> rows(std::max<size_t>(values.rows.size(), 1));
  for (size_t column = 0; const ColumnId id : values.columns) {
    const size_t place = column++;
    if (!needed.contains(id)) continue;
    SqlTerm& term = select.terms[id] = SelectWriter::outside({.type = make.type_of(id)}, alias, id);
    names.push_back(term.sql.substr(alias.size() + 1));
    for (size_t row = 0; row < rows.size(); ++row) {
      const std::optional<SqlTerm> cell =
          writer.expressions().cell(values.rows.empty() ? *make.null(term.type) : *values.rows[row][place]);
      if (!cell) return std::nullopt;
      term.is_long |= cell->is_long;
      rows[row].push_back(cell->sql);
    }
  }
  if (names.empty()) {
    names = {"one"};
    std::ranges::fill(rows, Texts{"1"});
  }

  if (values.rows.empty()) {
    select.from = fmt::format("({} LIMIT 0) {}", select_of(rows[0], names), alias);
  } else if (dialect.features().has_values) {
    const auto bracketed = [](const Texts& row) { return '(' + join(row, ", ") + ')'; };
    select.from = fmt::format("(VALUES {}) {}({})", join(rows, ", ", bracketed), alias, join(names, ", "));
  } else {
    Texts selects;
    for (const Texts& row : rows) selects.push_back(select_of(row, names));
    select.from = union_of(std::move(selects), dialect.features().fence, writer, select.levels) + ' ' + alias;
  }
  return select;
}

}  // namespace weft
