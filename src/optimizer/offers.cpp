#include "optimizer/offers.hpp"

#include "logical/properties.hpp"

namespace weft {

bool has_request(const Plan& plan, FunctionRef<bool(const Request&)> test) {
  return any_node(plan,
                  [&](const Plan& node) { return node.kind == PlanKind::Fetch && test(*node.to<Fetch>().request); });
}

bool asks_a_server(const Plan& plan) {
  return has_request(plan, [](const Request& request) { return request.is_remote; });
}

const Plan* as_fetch(const Plan* plan, const Translation& translation, std::vector<Refusal> refusals,
                     PlanFactory& make) {
  // The request's rows are estimated from what the source computes.
  if (!translation.recheck.empty()) {
    plan = make.map_expressions(plan, [&](const Expr* conjunct) {
      return contains(translation.recheck, *conjunct) ? make.boolean(true) : conjunct;
    });
  }
  return make.filter(make.add(Fetch{{}, translation.request, plan, translation.columns, std::move(refusals)}),
                     translation.recheck);
}

const Plan* with_averages_split(const Plan& plan, PlanFactory& make) {
  const Aggregate* aggregate = plan.as<Aggregate>();
  if (!aggregate) return nullptr;
  Aggregate parts{aggregate->input(), aggregate->keys};
  std::vector<Assignment> means;
  for (const AggregateCall& call : aggregate->calls) {
    const Type& mean = call.signature.result;
    if (call.function->name != "avg" ||
        (!call.signature.args[0].is_exact() && call.signature.args[0] != TypeId::Double)) {
      parts.calls.push_back(call);
      continue;
    }
    ExprList operands;
    for (const std::string_view name : {"sum", "count"}) {
      AggregateCall& part = parts.calls.emplace_back(make.aggregate_call(name, call.args));
      std::tie(part.distinct, part.filter, part.span) = std::tie(call.distinct, call.filter, call.span);
      operands.push_back(make.cast(make.column(part.id), mean));
    }
    // Where the count is 0, the sum is NULL.
    means.push_back({call.id, make.call("/", operands, call.span)});
  }
  if (means.empty()) return nullptr;
  const ColumnSet kept = plan.props.outputs - ColumnSet::of(means, &Assignment::id);
  return make.project(make.add(std::move(parts)), kept, std::move(means));
}

bool Hopeless::add_above(const Plan* obstacle, const Plan& plan) {
  if (&plan == obstacle) return true;
  const bool is_above =
      std::ranges::any_of(plan.inputs, [&](const Plan* input) { return add_above(obstacle, *input); });
  if (is_above) nodes_.insert(&plan);
  return is_above;
}

}  // namespace weft
