#pragma once

#include "base/function_ref.hpp"
#include "exec/pipeline.hpp"
#include "planner/profile.hpp"

namespace weft {

/// The stream that `open` gives, counted and timed.
Stream measured(Measure& measure, FunctionRef<Stream()> open);

}  // namespace weft
