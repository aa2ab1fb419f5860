#pragma once

#include "optimizer/optimizer.hpp"

// What the parts of decorrelation share.
namespace weft {

/// A subquery without its correlation, and the conjuncts that must now be tested above it.
struct Lifted {
  const Plan* plan;
  ExprList conjuncts;
};

std::optional<Lifted> lift_correlation(const Plan* plan, PlanFactory& make);

/// A dependent join with the first of the rows that lie before, or after, an outer value is an as-of join. Null if it
/// is no such join.
const Plan* as_nearest_match(const Join& join, Rewriter rewriter);

/// Removes the dependence of any join, by computing its right side for all distinct outer values at once.
const Plan* join_on_domain(const Join& join, PlanFactory& make);

/// A `Limit`, with the sort below it if there is one, as a `TopN` that can be given a partition.
TopN as_top_n(const Plan& limit);

/// Each left row with the aggregates of its group, or with those of no rows if it has none.
const Plan* join_groups(const Plan* left, Aggregate groups, ExprList on, PlanFactory& make);

}  // namespace weft
