#pragma once

#include "base/function_ref.hpp"
#include "catalog/threaded_source.hpp"
#include "exec/operators.hpp"

namespace weft {

/// Runs the rounds of a recursion, and delivers its rows with all its columns. Before each step, `set_working` gets
/// the rows that the last round added, laid out as the seed's are.
void run_rounds(const PhysicalNode& node, const OperatorContext& context, FunctionRef<void(Batch)> set_working,
                const ThreadedSource::Deliver& deliver);

}  // namespace weft
