#include <unordered_map>

#include "optimizer/optimizer.hpp"

namespace weft {
namespace {

/// A definition that is read once gains nothing from being shared, and in place it can take filters from above.
class Inliner {
 public:
  explicit Inliner(Rewriter rewriter) : make_(rewriter.make), rules_(rewriter.rules) {}

  /// The step of a recursion is run many times.
  void count_uses(const Plan& plan, size_t times = 1) {
    if (const Reuse* reuse = plan.as<Reuse>()) uses_[reuse->with] += times;
    if (const With* with = plan.as<With>()) {
      count_uses(*with->body());
      if (uses_[with->id] > 0) count_uses(*with->definition());
      return;
    }
    for (const Plan* input : plan.inputs)
      count_uses(*input, plan.kind == PlanKind::Recursion && input != plan.input() ? 2 : times);
  }

  const Plan* rewrite(const Plan* plan) {
    if (const With* with = plan->as<With>();
        with && uses_[with->id] <= 1 &&
        (rules_.fire(Rule::InlineView) || uses_[with->id] == 0 || may_be_endless(*with))) {
      if (uses_[with->id] == 1) inlined_[with->id] = rewrite(with->definition());
      return rewrite(with->body());
    }
    if (const Reuse* reuse = plan->as<Reuse>(); reuse && inlined_.contains(reuse->with)) {
      std::vector<Assignment> items;
      for (const Reuse::Item& item : reuse->columns) items.push_back({item.id, make_.column(item.source)});
      return make_.project(inlined_[reuse->with], std::move(items));
    }
    return make_.map_inputs(plan, [&](const Plan* input) { return rewrite(input); });
  }

 private:
  /// Only in place can a `LIMIT` end it, so this does not depend on the rule.
  static bool may_be_endless(const With& with) { return with.definition()->kind == PlanKind::Recursion; }
  PlanFactory& make_;
  Rules& rules_;
  std::unordered_map<uint32_t, size_t> uses_;
  std::unordered_map<uint32_t, const Plan*> inlined_;
};

}  // namespace

const Plan* inline_single_uses(const Plan* plan, Rewriter rewriter) {
  Inliner inliner(rewriter);
  inliner.count_uses(*plan);
  return inliner.rewrite(plan);
}

}  // namespace weft
