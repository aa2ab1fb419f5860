#include "optimizer/optimizer.hpp"

namespace weft {

const Plan* push_limits(const Plan* plan, Rewriter rewriter) {
  PlanFactory& make = rewriter.make;
  if (const Limit* limit = plan->as<Limit>()) {
    const Plan* input = limit->input();
    // A projection keeps every row and their order.
    if (input->kind == PlanKind::Project && rewriter.rules.fire(Rule::LimitUnderProject)) {
      return make.with_inputs(input, {push_limits(make.with_inputs(limit, {input->input()}), rewriter)});
    }
    if (const Sort* sort = input->as<Sort>(); sort && rewriter.rules.fire(Rule::TopN)) {
      plan = make.add(TopN{sort->input(), {}, sort->keys, limit->range});
    }
  }
  return make.map_inputs(plan, [&](const Plan* input) { return push_limits(input, rewriter); });
}

}  // namespace weft
