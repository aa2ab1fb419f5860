// A limit, or a top-N, moves down through what keeps every row, and is copied where only its first rows can count.

#include "optimizer/optimizer.hpp"

namespace weft {
namespace {

bool keeps_each_left_row(JoinType type) {
  return type == JoinType::Left || type == JoinType::Mark || type == JoinType::AsOf;
}

class LimitPusher {
 public:
  explicit LimitPusher(Rewriter rewriter) : make_(rewriter.make), rules_(rewriter.rules) {}

  const Plan* rewrite(const Plan* plan) {
    if (const Limit* limit = plan->as<Limit>()) return push(plan->input(), {}, limit->range);
    return make_.map_inputs(plan, [&](const Plan* input) { return rewrite(input); });
  }

 private:
  using Order = std::vector<SortKey>;

  /// The range of the plan's rows, in this order or else in their own.
  const Plan* push(const Plan* plan, const Order& order, RowRange range) {
    const ColumnSet keys = ColumnSet::of(order, &SortKey::column);
    if (plan->kind == PlanKind::Project && keys.subset_of(plan->input()->props.outputs) &&
        rules_.fire(Rule::LimitUnderProject)) {
      return make_.with_inputs(plan, {push(plan->input(), order, range)});
    }
    if (const Sort* sort = plan->as<Sort>(); sort && order.empty() && rules_.fire(Rule::TopN))
      return push(plan->input(), sort->keys, range);

    const RowRange first{0, range.end()};
    const bool is_bounded = range.end() < RowRange::kAll;
    const Join* join = plan->as<Join>();
    if (const Union* all = plan->as<Union>(); all && is_bounded && rules_.fire(Rule::LimitIntoUnion)) {
      std::vector<const Plan*> inputs;
      for (const Plan* input : all->inputs)
        inputs.push_back(push(input, order_within(*all, inputs.size(), order), first));
      plan = make_.with_inputs(plan, std::move(inputs));
    } else if (join && keeps_each_left_row(join->type) && is_bounded && keys.subset_of(join->left()->props.outputs) &&
               rules_.fire(Rule::LimitIntoJoin)) {
      plan = make_.with_inputs(plan, {push(join->left(), order, first), rewrite(join->right())});
    } else {
      plan = rewrite(plan);
    }
    return order.empty() ? make_.add(Limit{plan, range}) : make_.add(TopN{plan, {}, order, range});
  }

  static Order order_within(const Union& all, size_t input, Order order) {
    for (SortKey& key : order)
      key.column = std::ranges::find(all.columns, key.column, &Union::Item::id)->sources[input];
    return order;
  }

  PlanFactory& make_;
  Rules& rules_;
};

}  // namespace

const Plan* push_limits(const Plan* plan, Rewriter rewriter) { return LimitPusher(rewriter).rewrite(plan); }

}  // namespace weft
