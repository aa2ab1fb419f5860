#pragma once

#include "optimizer/optimizer.hpp"

namespace weft {

/// Runs a plan now, and gives its rows as `Values` that travel. Null unless it reads only what Weft has at hand, is
/// cheap, and gives no more than so many rows.
const Plan* as_values(const Plan& plan, size_t most_rows, Rewriter rewriter);

}  // namespace weft
