#include "optimizer/offers.hpp"

#include "logical/properties.hpp"
#include "optimizer/two_phases.hpp"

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
    if (call.function->name != "avg" ||
        (!call.signature.args[0].is_exact() && call.signature.args[0] != TypeId::Double)) {
      parts.calls.push_back(call);
      continue;
    }
    const auto add = [&](std::string_view name, std::string_view /*second*/) {
      return make.column(parts.calls.emplace_back(part_of(call, name, make)).id);
    };
    means.push_back({call.id, from_two_phases(call, add, make)});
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
