#pragma once

#include "optimizer/optimizer.hpp"
#include "planner/physical_plan.hpp"

namespace weft {

/// Fixes every physical choice for an optimized query.
PhysicalNode plan_query(const Query& query, Rewriter rewriter);

}  // namespace weft
