#include "catalog/source.hpp"
#include "logical/properties.hpp"
#include "optimizer/optimizer.hpp"

namespace weft {
namespace {

/// Offers each source the largest subtree that reads nothing else, and smaller ones until it accepts.
class RequestMaker {
 public:
  explicit RequestMaker(Rewriter rewriter) : make_(rewriter.make), rules_(rewriter.rules) {}

  /// `refusals` are those for the nearest offer above that had any.
  const Plan* rewrite(const Plan* plan, const ColumnSet& needed, std::vector<Refusal> refusals = {}) {
    if (const Plan* fetch = offer(plan, needed, refusals)) return fetch;
    std::vector<const Plan*> inputs;
    for (size_t i = 0; i < plan->inputs.size(); ++i)
      inputs.push_back(rewrite(plan->inputs[i], columns_needed(*plan, i, needed), refusals));
    return make_.with_inputs(plan, std::move(inputs));
  }

 private:
  const Plan* offer(const Plan* plan, const ColumnSet& needed, std::vector<Refusal>& refusals) {
    const bool is_plain = plan->kind == PlanKind::Scan;
    Source* source = is_plain || rules_.enabled(Rule::MergeRequests) ? only_source(*plan) : nullptr;
    if (!source) return nullptr;
    const Translation translation = source->translate(*plan, is_plain ? plan->props.outputs : needed, make_.arena());
    if (!translation.refusals.empty()) refusals = translation.refusals;
    if (!translation.request) return nullptr;
    if (!is_plain) rules_.fire(Rule::MergeRequests);
    return make_.filter(
        make_.add(Fetch{{}, translation.request, without(plan, translation.recheck), translation.columns, refusals}),
        translation.recheck);
  }

  /// The fragment as the source computes it, which is what the request's rows are estimated from.
  const Plan* without(const Plan* plan, const ExprList& recheck) {
    if (recheck.empty()) return plan;
    plan = make_.map_inputs(plan, [&](const Plan* input) { return without(input, recheck); });
    return plan->kind != PlanKind::Filter ? plan : make_.map_expressions(plan, [&](const Expr* conjunct) {
      return contains(recheck, *conjunct) ? make_.boolean(true) : conjunct;
    });
  }

  Source* only_source(const Plan& plan) {
    if (const Scan* scan = plan.as<Scan>()) return &scan->table->source();
    const auto [known, is_new] = sources_.emplace(&plan, nullptr);
    if (!is_new || plan.inputs.empty()) return known->second;
    Source* source = only_source(*plan.input());
    const bool shared =
        std::ranges::all_of(plan.inputs, [&](const Plan* input) { return only_source(*input) == source; });
    return sources_[&plan] = shared ? source : nullptr;
  }

  PlanFactory& make_;
  Rules& rules_;
  std::unordered_map<const Plan*, Source*> sources_;
};

}  // namespace

const Plan* make_requests(const Plan* plan, const ColumnSet& needed, Rewriter rewriter) {
  return RequestMaker(rewriter).rewrite(plan, needed);
}

}  // namespace weft
