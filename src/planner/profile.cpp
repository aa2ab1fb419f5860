#include "planner/profile.hpp"

namespace weft {

void Profile::add(const PhysicalNode& node) {
  measures_.try_emplace(&node);
  for (const PhysicalNode& child : node.children) add(child);
}

void Profile::record(const PhysicalNode& node, Estimator& estimator, ObservedRows& observed) const {
  const Measure& measure = of(node);
  const auto is_whole = [&](const PhysicalNode& each) { return of(each).is_whole() && !each.is_narrowed; };
  if (is_whole(node)) observed.record(estimator.fingerprint(*node.plan), measure.rows);

  const Join* join = node.is_exchange ? nullptr : node.plan->as<Join>();
  if (join && join->type == JoinType::Inner && !join->on.empty() && is_whole(node)) {
    const Measure& left = of(node.children[0]);
    const Measure& right = of(node.children[1]);
    const double pairs = static_cast<double>(left.rows) * static_cast<double>(right.rows);
    if (std::ranges::all_of(node.children, is_whole) && pairs > 0) {
      observed.record(estimator.condition_fingerprint(*join),
                      static_cast<uint64_t>(std::min(pairs / std::max(1.0, static_cast<double>(measure.rows)), 1e18)));
    }
  }

  // How far the input of a limit ran ahead depends on the threads. One round of a recursion tells nothing.
  const Limit* limit = node.is_exchange ? nullptr : node.plan->as<Limit>();
  if (limit && measure.rows == limit->range.count) return;
  for (const PhysicalNode& child : node.children) {
    record(child, estimator, observed);
    if (node.plan->kind == PlanKind::Recursion) break;
  }
}

}  // namespace weft
