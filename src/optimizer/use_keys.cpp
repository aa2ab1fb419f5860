// Grouping that the keys of its input make needless, in whole or in part.

#include "optimizer/optimizer.hpp"

namespace weft {
namespace {

const Plan* bottom_up(const Plan* plan, Rewriter rewriter, const Plan* (*rule)(const Aggregate&, Rewriter)) {
  plan = rewriter.make.map_inputs(plan, [&](const Plan* input) { return bottom_up(input, rewriter, rule); });
  const Aggregate* aggregate = plan->as<Aggregate>();
  const Plan* simpler = aggregate ? rule(*aggregate, rewriter) : nullptr;
  return simpler ? simpler : plan;
}

const Plan* without_distinct(const Aggregate& aggregate, Rewriter rewriter) {
  const Dependencies& dependencies = aggregate.input()->props.dependencies;
  if (aggregate.calls.empty()) {
    const bool is_needless =
        !aggregate.keys.empty() && dependencies.is_key(aggregate.keys) && rewriter.rules.fire(Rule::DropDistinct);
    return is_needless ? rewriter.make.project(aggregate.input(), aggregate.keys, {}) : nullptr;
  }
  // DISTINCT also sorts the values, which shows where the function depends on their order.
  std::vector<AggregateCall> calls = aggregate.calls;
  bool changed = false;
  for (AggregateCall& call : calls) {
    if (!call.distinct || call.function->depends_on_order ||
        !dependencies.is_key(aggregate.keys | ColumnSet(call.args)))
      continue;
    call.distinct = !rewriter.rules.fire(Rule::DropDistinct);
    changed |= !call.distinct;
  }
  return changed ? rewriter.make.add(Aggregate{aggregate.input(), aggregate.keys, std::move(calls)}) : nullptr;
}

/// A key that the others settle need not be hashed or compared: any row of the group has its value.
/// One key must stay, or there would be a row even for no input.
const Plan* with_fewer_keys(const Aggregate& aggregate, Rewriter rewriter) {
  if (aggregate.keys.size() < 2) return nullptr;
  Aggregate fewer{aggregate.input(), aggregate.input()->props.dependencies.reduced(aggregate.keys), aggregate.calls};
  if (fewer.keys.empty()) fewer.keys = {*aggregate.keys.begin()};
  if (fewer.keys == aggregate.keys || !rewriter.rules.fire(Rule::DropGroupKey)) return nullptr;
  for (const ColumnId id : aggregate.keys - fewer.keys)
    fewer.calls.emplace_back(rewriter.make.aggregate_call("any_value", {id})).id = id;
  return rewriter.make.add(std::move(fewer));
}

}  // namespace

const Plan* drop_needless_distinct(const Plan* plan, Rewriter rewriter) {
  return bottom_up(plan, rewriter, without_distinct);
}

const Plan* drop_needless_keys(const Plan* plan, Rewriter rewriter) {
  return bottom_up(plan, rewriter, with_fewer_keys);
}

}  // namespace weft
