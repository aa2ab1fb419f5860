#pragma once

#include "sources/sql/expression_writer.hpp"
#include "sources/sql/request.hpp"

namespace weft {

/// One SELECT, whose list of columns is still open.
struct Select {
  /// The last clause that it has. An operator that belongs before that one needs a SELECT around it.
  enum class Stage : uint8_t { Rows, Groups, Windows, Limit };

  Stage stage = Stage::Rows;
  std::string from;
  std::vector<std::string> where;
  ColumnSet testable;  // the columns of the tables that `where` filters
  std::vector<std::string> group_by;
  std::vector<SortKey> order;  // that the rows must keep, also through the SELECTs around
  ColumnSet not_null;
  RowRange range;
  Terms terms;
  size_t tables = 1;
  size_t levels = 0;  // of subqueries
  bool is_join = false;
  bool is_total = false;  // it aggregates all rows into one
  bool needs_fence = false;
};

/// Puts SELECTs together, and into words. Where it gives nothing, `expressions()` has the reason.
class SelectWriter {
 public:
  SelectWriter(Dialect& dialect, const ExprFactory& names, SqlRequest& request)
      : dialect_(dialect), expressions_(dialect, names), request_(request) {}

  ExpressionWriter& expressions() { return expressions_; }
  std::string new_alias() { return fmt::format("t{}", ++aliases_); }

  std::string text(const Select& select, std::span<const std::string> items, bool is_outermost = false);
  /// Its conditions after a WHERE, or else after those that an ON has already.
  std::string conditions(const Select& select, bool starts_where);

  /// A SELECT of the `needed` columns from this one.
  Select wrapped(const Select& inner, const ColumnSet& needed);
  std::string subquery(const Select& select, const ColumnSet& columns);
  /// A column of a subquery. No name means two values in one request, since MariaDB moves conditions by their names.
  static std::string named(const std::string& value, ColumnId id);
  /// The term for a column of a subquery, from its term within.
  static SqlTerm outside(SqlTerm term, const std::string& alias, ColumnId id);

  /// Nothing for a column that the database cannot sort or group by.
  Sql key(ColumnId id, Use use, const Select& select);
  /// What the dialect sorts or groups such a column by in its place, if anything.
  Sql rank(ColumnId id, Use use, const Select& select) const;
  Sql key_or_rank(ColumnId id, Use use, const Select& select);
  /// The keys of an ORDER BY. Constants are left out, as SQL would take them for positions.
  Sql sort_keys(std::span<const SortKey> keys, const Select& select);

 private:
  Dialect& dialect_;
  ExpressionWriter expressions_;
  SqlRequest& request_;
  size_t aliases_ = 0;
};

}  // namespace weft
