#pragma once

#include "optimizer/optimizer.hpp"

// What the two halves of decorrelation share.
namespace weft {

/// Removes the dependence of any join, by computing its right side for all distinct outer values at once.
const Plan* join_on_domain(const Join& join, PlanFactory& make);

/// A `Limit`, with the sort below it if there is one, as a `TopN` that can be given a partition.
TopN as_top_n(const Plan& limit);

/// Each left row with the aggregates of its group, or with those of no rows if it has none.
const Plan* join_groups(const Plan* left, Aggregate groups, ExprList on, PlanFactory& make);

}  // namespace weft
