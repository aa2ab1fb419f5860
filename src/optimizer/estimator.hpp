#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "catalog/source.hpp"
#include "logical/plan.hpp"

namespace weft {

/// Estimates how many rows plans give, on demand. The estimates are kept here, beside the plan.
class Estimator {
 public:
  /// Empty if a source below has no idea.
  std::optional<double> rows(const Plan& plan);
  /// For choices that must be made all the same.
  double rows_or_guess(const Plan& plan) { return estimate(plan).rows; }

  /// The fraction of rows, or of pairs of rows, that pass. The plans that supply the columns must have been estimated.
  double selectivity(const ExprList& conjuncts);
  /// The fraction of left rows that have a match.
  double match_fraction(const Plan& right, const ExprList& on);

  /// Says what the `Reuse` nodes of a `With` read. The plans above them can be estimated only after this.
  void define(uint32_t with, const Plan& definition) { definitions_[with] = &definition; }

 private:
  struct Estimate {
    double rows;
    bool known = true;
  };

  /// The table column whose values a column holds.
  struct Origin {
    ColumnId scan;  // the first column of the scan: tells two scans of one table apart
    const Table* table;
    size_t index;
  };

  Estimate estimate(const Plan& plan);
  Estimate derive(const Plan& plan);
  Estimate derive_scan(const Scan& scan);
  Estimate derive_join(const Join& join);
  Estimate derive_reuse(const Reuse& reuse);
  void inherit_origin(ColumnId id, ColumnId source);
  double group_count(const ColumnSet& keys, double rows);

  const Origin* origin_of(const Expr& expr) const;
  const ColumnStatistics& statistics(const Origin& origin);
  double distinct_values(const Origin& origin);
  std::optional<double> sampled_selectivity(const ExprList& conjuncts);
  double guessed_selectivity(const Expr& predicate);
  double key_selectivity(const ExprList& equalities);

  std::unordered_map<const Plan*, Estimate> estimates_;
  std::unordered_map<uint32_t, const Plan*> definitions_;
  std::unordered_map<ColumnId, Origin> origins_;
  std::map<std::pair<const Table*, size_t>, ColumnStatistics> statistics_;
  std::map<ExprList, std::optional<double>> sampled_;
};

}  // namespace weft
