#pragma once

#include "base/function_ref.hpp"
#include "exec/ordered_queue.hpp"
#include "logical/expr_factory.hpp"
#include "planner/physical_plan.hpp"

namespace weft {

/// Runs a plan. Each batch of the result, with its columns in the order of `result`, is encoded on a compute thread.
/// The encoded pieces go to `emit` in their order, on the calling thread.
void execute(const PhysicalNode& root, std::span<const ResultColumn> result, const ExprFactory& columns,
             const ExecContext& context, OrderedQueue::Encode encode, FunctionRef<void(std::string)> emit);

}  // namespace weft
