#pragma once

#include "logical/plan_factory.hpp"
#include "optimizer/estimator.hpp"
#include "optimizer/rules.hpp"

namespace weft {

class Cluster;

/// What every pass works with.
struct Rewriter {
  PlanFactory& make;
  Rules& rules;
  Estimator& estimator;
  /// Runs a query to its end, for a choice that depends on the data. It may be null.
  const std::function<Batch(const Query&, PlanFactory&)>* evaluate = nullptr;
  Cluster* cluster = nullptr;
  CancelToken* cancel = nullptr;  // set if `cluster` is
};

/// The result has no correlation left, and a `Fetch` in place of each `Scan`, whichever rules are off.
Query optimize(Query query, Rewriter rewriter);

// The passes. Each keeps the rows of the plan and at least the `needed` columns, and raises no error at run time
// that the plan it was given would not.

const Plan* inline_single_uses(const Plan* plan, Rewriter rewriter);
const Plan* simplify_expressions(const Plan* plan, Rewriter rewriter);
const Plan* read_paths(const Plan* plan, Rewriter rewriter);
const Plan* simplify_set_operations(const Plan* plan, Rewriter rewriter);
const Plan* push_filters(const Plan* plan, Rewriter rewriter);
const Plan* drop_trivial_inputs(const Plan* plan, Rewriter rewriter);
const Plan* share_subplans(const Plan* plan, Rewriter rewriter);
const Plan* decorrelate(const Plan* plan, Rewriter rewriter);
const Plan* seed_from_joins(const Plan* plan, Rewriter rewriter);
const Plan* carry_predicates(const Plan* plan, Rewriter rewriter);
const Plan* drop_needless_distinct(const Plan* plan, Rewriter rewriter);
const Plan* prune_columns(const Plan* plan, const ColumnSet& needed, Rewriter rewriter);
const Plan* order_joins(const Plan* plan, Rewriter rewriter);
const Plan* filter_shared(const Plan* plan, Rewriter rewriter);
const Plan* send_small_sides(const Plan* plan, Rewriter rewriter);
const Plan* push_aggregates(const Plan* plan, Rewriter rewriter);
const Plan* drop_needless_keys(const Plan* plan, Rewriter rewriter);
const Plan* push_limits(const Plan* plan, Rewriter rewriter);
const Plan* add_shortcuts(const Plan* plan, Rewriter rewriter);
const Plan* plan_shards(const Plan* plan, Rewriter rewriter);
const Plan* make_requests(const Plan* plan, const ColumnSet& needed, Rewriter rewriter);
const Plan* use_cluster(const Plan* plan, const ColumnSet& needed, Rewriter rewriter);

// Steps of pruning, which knows what is `needed`. Each gives null if it does not apply.

const Plan* cancel_unnest(const Unnest& unnest, const ColumnSet& needed, Rewriter rewriter);
const Plan* left_join_as_anti(const Filter& filter, const ColumnSet& needed, Rewriter rewriter);

/// Whether it has a scan of a sharded table.
bool reads_shards(const Plan& plan);

}  // namespace weft
