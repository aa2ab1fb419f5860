#pragma once

#include "logical/expr_factory.hpp"
#include "planner/physical_plan.hpp"

namespace weft {

/// The keys of the side of a join that ran first.
struct PassedKeys {
  const JoinMethod* method;
  std::vector<ColumnPtr> values;  // for each of the join's keys that a route names
  size_t size;
};

/// The keys themselves if they are few enough, else their range, else nothing.
std::optional<KeyFilter> filter_for(const KeyRoute& route, const PassedKeys& keys, const ExprFactory& columns);

}  // namespace weft
