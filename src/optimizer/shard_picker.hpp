#pragma once

#include "optimizer/estimator.hpp"

namespace weft {

/// Finds the shards on which a split plan can have rows, from what it asks of their keys.
class ShardPicker {
 public:
  explicit ShardPicker(Estimator& estimator) : estimator_(estimator) {}

  /// Among those of the plan's `Spread::table`.
  const ShardSet& shards_of(const Plan& plan);

 private:
  ShardSet derive(const Plan& plan);
  ShardSet of_input(const Plan& plan, size_t input);

  Estimator& estimator_;
  std::unordered_map<const Plan*, ShardSet> known_;
};

}  // namespace weft
