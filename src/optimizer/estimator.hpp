#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "catalog/observed_rows.hpp"
#include "optimizer/fingerprint.hpp"
#include "optimizer/selectivity.hpp"
#include "optimizer/spread.hpp"

namespace weft {

/// Estimates how many rows plans give, on demand. The estimates are kept here, beside the plan.
/// A count that an earlier run observed takes the place of any estimate.
class Estimator {
 public:
  explicit Estimator(const ObservedRows* observed = nullptr)
      : observed_(observed && !observed->empty() ? observed : nullptr) {}

  /// Empty if a source below has no idea.
  std::optional<double> rows(const Plan& plan);
  /// For choices that must be made all the same.
  double rows_or_guess(const Plan& plan) { return estimate(plan).rows; }
  bool has_observations() const { return observed_ != nullptr; }
  bool is_observed(const Plan& plan) { return estimate(plan).observed; }
  uint64_t fingerprint(const Plan& plan);
  /// The count under this one is the pairs of rows for each match. It holds for any order of the joins around it.
  uint64_t condition_fingerprint(const Join& join) { return fingerprints_.of_condition(join); }

  /// For a join that has no node yet. The plans that supply its columns must have been estimated.
  double join_rows(JoinType type, double left, double right, const ExprList& on);
  double group_count(const Plan& input, const ColumnSet& keys);
  Selectivity& selectivity() { return selectivity_; }
  /// The one database that has all that the plan reads, or null.
  Source* site(const Plan& plan);
  const Spread& spread(const Plan& plan);
  /// Says that a plan is the copy of another for one of so many shards. Its columns' statistics are still the whole's.
  void share_out(const Plan& whole, const Plan& copy, size_t shards);

  /// Says what the `Reuse` nodes below this node read, if it is one that they can name.
  /// A plan that has those can be estimated apart from this node only afterwards.
  void define(const Plan& plan);

 private:
  struct Estimate {
    double rows;
    bool known = true;
    bool observed = false;
  };

  Estimate estimate(const Plan& plan);
  Estimate derive(const Plan& plan);
  Estimate derive_unnest(const Unnest& unnest, double input);
  void trace_columns(const Plan& plan, double rows);

  const ObservedRows* observed_;
  Fingerprints::Definitions definitions_;
  Fingerprints fingerprints_{definitions_};
  Selectivity selectivity_;
  std::unordered_map<const Plan*, Estimate> estimates_;
  std::unordered_map<const Plan*, Source*> sites_;
  std::unordered_map<const Plan*, Spread> spreads_;
};

/// The work of a join, in rows handled. It is what join orders are compared by.
double join_cost(double left, double right, bool has_key);

}  // namespace weft
