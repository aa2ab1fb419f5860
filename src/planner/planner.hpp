#pragma once

#include <optional>

#include "algorithms/solver.hpp"
#include "optimizer/optimizer.hpp"
#include "planner/physical_plan.hpp"

namespace weft {

struct PlannerOptions {
  size_t threads = 1;
  /// For every join that can be run that way.
  std::optional<JoinAlgorithm> forced_join;
  size_t batch_rows = kBatchRows;
  SolverCatalog solvers;
};

/// Fixes every physical choice for an optimized query.
PhysicalNode plan_query(const Query& query, const PlannerOptions& options, Rewriter rewriter);

}  // namespace weft
