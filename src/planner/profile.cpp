#include "planner/profile.hpp"

namespace weft {

void Profile::add(const PhysicalNode& node) {
  measures_.try_emplace(&node);
  for (const PhysicalNode& child : node.children) add(child);
}

void Profile::record(const PhysicalNode& node, Estimator& estimator, ObservedRows& observed) const {
  const Measure& measure = of(node);
  if (measure.runs == 1 && measure.unfinished == 0) observed.record(estimator.fingerprint(*node.plan), measure.rows);

  // How far the input of a limit ran ahead depends on the threads. One round of a recursion tells nothing.
  const Limit* limit = node.is_exchange ? nullptr : node.plan->as<Limit>();
  if (limit && measure.rows == limit->range.count) return;
  for (const PhysicalNode& child : node.children) {
    record(child, estimator, observed);
    if (node.plan->kind == PlanKind::Recursion) break;
  }
}

}  // namespace weft
