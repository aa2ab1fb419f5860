#include "optimizer/optimizer.hpp"

#include "optimizer/endless.hpp"
#include "optimizer/inputs.hpp"

namespace weft {

Query optimize(Query query, Rewriter rewriter) {
  const ColumnSet needed = query.outputs();
  const Plan* plan = supply_inputs(query.plan, rewriter);
  plan = inline_single_uses(plan, rewriter);
  plan = simplify_expressions(plan, rewriter);
  // While the inputs are as they were written, and so alike.
  plan = simplify_set_operations(plan, rewriter);
  // Before filters move, so that they, join keys and requests have bare columns in place of paths.
  plan = read_paths(plan, rewriter);

  // Before decorrelation, which may have to compute a subquery's outer side once and share it, as it then stands.
  plan = bound_series(push_filters(bound_series(plan, rewriter), rewriter), rewriter);
  // After filters, which would not get into what is shared, and before pruning, which makes the copies differ.
  plan = share_subplans(plan, rewriter);
  plan = prune_columns(plan, needed, rewriter);
  plan = decorrelate(plan, rewriter);
  // Again, for the joins that decorrelation made, and the constants that met when projections were crossed.
  plan = simplify_expressions(plan, rewriter);
  plan = push_filters(plan, rewriter);
  if (const Plan* carried = filter_shared(carry_predicates(plan, rewriter), rewriter); carried != plan) {
    // The copies must meet the other filters before their bounds can be compared.
    plan = push_filters(simplify_expressions(push_filters(carried, rewriter), rewriter), rewriter);
  }
  plan = bound_series(drop_trivial_inputs(plan, rewriter), rewriter);
  // Before the rules that drop a sort or a grouping, so that no rule decides whether a query is refused.
  refuse_endless_waits(*plan);
  plan = seed_from_joins(plan, rewriter);
  // Both before join ordering, which sees through no DISTINCT, and through a projection only if it computes nothing.
  plan = drop_needless_distinct(plan, rewriter);
  plan = prune_columns(plan, needed, rewriter);
  plan = order_joins(plan, rewriter);
  // These two once the joins are in place, since whether they pay depends on their order.
  plan = send_small_sides(plan, rewriter);
  plan = push_aggregates(plan, rewriter);
  plan = push_limits(plan, rewriter);
  plan = add_shortcuts(plan, rewriter);
  // Last, so that no other pass has to work on a copy for each shard.
  plan = plan_shards(plan, rewriter);
  plan = make_requests(plan, needed, rewriter);
  plan = use_cluster(plan, needed, rewriter);
  // Only for the groupings that stay in Weft.
  query.plan = drop_needless_keys(plan, rewriter);
  return query;
}

}  // namespace weft
