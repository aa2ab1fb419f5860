// Operators over a relation without rows, or over the one row without columns.

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "logical/properties.hpp"
#include "optimizer/optimizer.hpp"
#include "optimizer/set_operation.hpp"

namespace weft {
namespace {

bool is_no_rows(const Plan& plan) { return plan.kind == PlanKind::Values && plan.to<Values>().rows.empty(); }

class TrivialInputs {
 public:
  explicit TrivialInputs(Rewriter rewriter) : make_(rewriter.make), rules_(rewriter.rules) {}

  const Plan* rewrite(const Plan* plan) {
    if (!is_no_rows(*plan) && is_empty(*plan) && rules_.fire(Rule::SpreadEmptiness))
      return make_.no_rows(plan->props.outputs);
    plan = make_.map_inputs(plan, [&](const Plan* input) { return rewrite(input); });
    const Plan* simpler = nullptr;
    if (const Union* all = plan->as<Union>()) simpler = without_empty_inputs(*all);
    if (const Join* join = plan->as<Join>()) simpler = without_unit(*join);
    return simpler ? simpler : plan;
  }

 private:
  bool is_empty(const Plan& plan) {
    if (const auto known = empty_.find(&plan); known != empty_.end()) return known->second;
    const bool empty = derive_emptiness(plan);
    return empty_[&plan] = empty;
  }

  bool derive_emptiness(const Plan& plan) {
    if (plan.inputs.empty()) return is_no_rows(plan);
    if (const std::optional<SetOperation> operation = as_set_operation(plan, make_)) {
      const bool left = is_empty(*operation->operands->inputs[0]);
      const bool right = is_empty(*operation->operands->inputs[1]);
      return (left && (right || !operation->keeps_right_only)) || (right && !operation->keeps_left_only);
    }
    switch (plan.kind) {
      case PlanKind::Join: {
        const auto& join = plan.to<Join>();
        if (join.type == JoinType::Full) return is_empty(*join.left()) && is_empty(*join.right());
        return is_empty(*join.left()) || (needs_partner(join.type) && is_empty(*join.right()));
      }
      case PlanKind::Union:
        return std::ranges::all_of(plan.inputs, [&](const Plan* input) { return is_empty(*input); });
      // Without keys it gives one row even for no input.
      case PlanKind::Aggregate: return !plan.to<Aggregate>().keys.empty() && is_empty(*plan.input());
      case PlanKind::With: return is_empty(*plan.to<With>().body());
      case PlanKind::Recursion: return !plan.to<Recursion>().replaces && is_empty(*plan.input());
      default: return is_empty(*plan.input());
    }
  }

  /// The union's columns keep their ids, so it does not matter which input goes.
  const Plan* without_empty_inputs(const Union& all) {
    Union rest;
    for (const Union::Item& item : all.columns) rest.columns.push_back({item.id});
    for (size_t i = 0; i < all.inputs.size(); ++i) {
      if (is_no_rows(*all.inputs[i])) continue;
      rest.inputs.push_back(all.inputs[i]);
      for (size_t column = 0; column < all.columns.size(); ++column)
        rest.columns[column].sources.push_back(all.columns[column].sources[i]);
    }
    if (rest.inputs.empty() || rest.inputs == all.inputs || !rules_.fire(Rule::DropEmptyInput)) return nullptr;
    if (rest.inputs.size() > 1) return make_.add(std::move(rest));
    std::vector<Assignment> items;
    for (const Union::Item& item : rest.columns) items.push_back({item.id, make_.column(item.sources[0])});
    return make_.project(rest.input(), std::move(items));
  }

  /// Each row has just one partner, which adds no column.
  const Plan* without_unit(const Join& join) {
    if (join.type != JoinType::Inner || (!is_unit(*join.left()) && !is_unit(*join.right())) ||
        !rules_.fire(Rule::DropUnit))
      return nullptr;
    return make_.filter(is_unit(*join.left()) ? join.right() : join.left(), join.on);
  }

  PlanFactory& make_;
  Rules& rules_;
  std::unordered_map<const Plan*, bool> empty_;
};

}  // namespace

const Plan* drop_trivial_inputs(const Plan* plan, Rewriter rewriter) {
  const bool has_any = any_node(*plan, [](const Plan& node) { return is_no_rows(node) || is_unit(node); });
  return has_any ? TrivialInputs(rewriter).rewrite(plan) : plan;
}

}  // namespace weft
