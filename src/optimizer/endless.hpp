#pragma once

#include "optimizer/optimizer.hpp"

// Series that never end. Whether a query over one can run must not depend on which rules are on.
namespace weft {

/// Ends each series at the greatest value that the filters and joins above it let through.
const Plan* bound_series(const Plan* plan, Rewriter rewriter);

/// Throws if an operator would wait for the end of an endless input.
void refuse_endless_waits(const Plan& plan);

}  // namespace weft
