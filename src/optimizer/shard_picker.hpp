#pragma once

#include "optimizer/estimator.hpp"

namespace weft {

/// Finds the shards on which a split plan can have rows, from what it asks of their keys.
class ShardPicker {
 public:
  explicit ShardPicker(Estimator& estimator) : estimator_(estimator) {}

  /// Among those of the plan's `Spread::table`.
  const ShardSet& shards_of(const Plan& plan);
  /// The node as one shard needs it: without the listed keys, and the rows that travel, that belong to others.
  const Plan* with_own_keys(const Plan& plan, size_t shard, PlanFactory& make);

 private:
  ShardSet derive(const Plan& plan);
  ShardSet of_input(const Plan& plan, size_t input);

  Estimator& estimator_;
  std::unordered_map<const Plan*, ShardSet> known_;
};

}  // namespace weft
