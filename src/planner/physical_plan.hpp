#pragma once

#include <string_view>
#include <vector>

#include "logical/plan.hpp"

namespace weft {

enum class Side : uint8_t { Left, Right };

/// How a join is run. One side is built into a table, and the other probes it. Without keys, that is a nested loop.
struct JoinMethod {
  Side build = Side::Right;
  bool overruled = false;  // the side is not the default, but was clearly cheaper
  std::vector<Equality> keys;
  ExprList residual;
  // The same two for the `test` of a mark join.
  std::vector<Equality> test_keys;
  ExprList test_residual;
};

/// An operator with every choice made. Its batches have the `columns`, in that order.
struct PhysicalNode {
  const Plan* plan;
  ColumnSet columns;
  std::vector<PhysicalNode> children;
  std::vector<SortKey> ordering;
  JoinMethod join;
};

}  // namespace weft
