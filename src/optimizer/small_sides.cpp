// A join with a few local rows keeps from the shards all that stands above it. Passing its keys spares them rows, but
// only if they have the rows themselves can they also group, or cut, what the join gives.

#include "optimizer/small_inputs.hpp"

namespace weft {
namespace {

const Plan* with_small_side_sent(const Join& join, Rewriter rewriter) {
  constexpr size_t kMostRows = 500;
  if (join.type == JoinType::Full) return &join;
  for (size_t small = join.type == JoinType::Inner ? 0 : 1; small < 2; ++small) {
    if (!rewriter.estimator.spread(*join.inputs[1 - small]).database()) continue;
    std::vector<const Plan*> inputs = join.inputs;
    inputs[small] = as_values(*inputs[small], kMostRows, rewriter);
    if (inputs[small] && rewriter.rules.fire(Rule::SendSmallSide))
      return rewriter.make.with_inputs(&join, std::move(inputs));
  }
  return &join;
}

/// `is_reduced` says whether an operator above would leave fewer of the rows.
const Plan* rewrite(const Plan* plan, bool is_reduced, Rewriter rewriter) {
  rewriter.estimator.define(*plan);
  const PlanKind kind = plan->kind;
  const bool passes =
      kind == PlanKind::Filter || kind == PlanKind::Project || kind == PlanKind::Join || kind == PlanKind::Sort;
  const bool reduces = kind == PlanKind::Aggregate || kind == PlanKind::Limit || kind == PlanKind::TopN;
  plan = rewriter.make.map_inputs(
      plan, [&](const Plan* input) { return rewrite(input, reduces || (passes && is_reduced), rewriter); });
  return is_reduced && kind == PlanKind::Join ? with_small_side_sent(plan->to<Join>(), rewriter) : plan;
}

}  // namespace

const Plan* send_small_sides(const Plan* plan, Rewriter rewriter) {
  const Rules& rules = rewriter.rules;
  const bool is_on =
      rules.enabled(Rule::MergeRequests) && rules.enabled(Rule::RunOnShards) && rules.enabled(Rule::SendSmallSide);
  return is_on && reads_shards(*plan) ? rewrite(plan, false, rewriter) : plan;
}

}  // namespace weft
