#pragma once

#include <unordered_set>

#include "optimizer/optimizer.hpp"

// What offering subtrees to a source has in common with offering them to a cluster.
namespace weft {

/// Whether the test holds for any of the plan's requests.
bool has_request(const Plan& plan, FunctionRef<bool(const Request&)> test);
bool asks_a_server(const Plan& plan);

/// What takes the place of a subtree that has been accepted.
const Plan* as_fetch(const Plan* plan, const Translation& translation, std::vector<Refusal> refusals,
                     PlanFactory& make);

/// A source that rounds a mean in its own way can still give the sum and the count. Null if there is no mean.
const Plan* with_averages_split(const Plan& plan, PlanFactory& make);

/// The nodes above one that was declined. Passing over them keeps the offers from taking time by the square of a
/// plan's depth.
class Hopeless {
 public:
  bool contains(const Plan* plan) const { return nodes_.contains(plan); }
  /// Says whether the obstacle is within the plan.
  bool add_above(const Plan* obstacle, const Plan& plan);

 private:
  std::unordered_set<const Plan*> nodes_;
};

}  // namespace weft
