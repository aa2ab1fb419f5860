#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "catalog/source.hpp"

namespace weft {

/// What is known about the values of columns, and so about the fraction of rows that a predicate keeps.
class Selectivity {
 public:
  // Each says where a column's values come from, unless that is known already. `rows` are those of its relation.
  void trace(const Scan& scan, double rows);
  void trace(const Assignment& item, double rows);
  void trace_copy(ColumnId id, ColumnId source);
  void trace_union(const Union::Item& item, double rows);
  void trace_new(ColumnId id, double distinct, double rows);
  /// Notes that a filter leaves columns fewer values, so that a join on them does not count it a second time.
  void narrow(const ExprList& conjuncts);

  /// The fraction of rows, or of pairs of rows, that pass.
  double of(const ExprList& conjuncts);
  double distinct_values(ColumnId id);
  /// Whether that rests on a table's statistics.
  bool knows_distinct(ColumnId id);
  /// The most distinct rows that these columns can have together.
  double combinations(const ColumnSet& columns);
  bool is_indexed(ColumnId id) const;
  /// The column's one value, or null.
  const Column* constant(ColumnId id) const;

 private:
  struct Origin {
    ColumnId relation;  // its first column: tells two scans of one table apart
    double rows;
    const Table* table = nullptr;
    size_t index = 0;
    DocumentPath path;
    std::optional<double> distinct;  // of a column that is not a table's
    ColumnPtr constant;
    ExprList narrowed_by;
    mutable ColumnStatistics* statistics = nullptr;  // once they have been looked up
  };

  const Origin* origin_of(const Expr& expr) const;
  ColumnStatistics& statistics(const Origin& origin);
  std::optional<double> distinct_values(const Origin& origin);
  double remaining_values(const Origin& origin);
  double of_one_relation(const ExprList& conjuncts);
  std::optional<Batch> sample_of(const ColumnSet& layout);
  std::optional<double> by_sample(const ExprList& conjuncts);
  std::optional<double> by_histogram(const ExprList& conjuncts);
  double by_guess(const Expr& predicate);
  double of_keys(const ExprList& equalities);
  double lift(ColumnId key, const Origin& referring);

  std::unordered_map<ColumnId, Origin> origins_;
  std::map<std::tuple<const Table*, size_t, DocumentPath>, ColumnStatistics> statistics_;
  std::map<ExprList, double> fractions_;
  std::map<ColumnId, ExprList> filters_;  // by relation
  std::map<std::pair<ColumnId, const ColumnStatistics*>, double> lifts_;
};

}  // namespace weft
