#pragma once

#include "exec/pipeline.hpp"

namespace weft {

/// Cuts each batch whose values are long into several. Rows that share a value take little memory until they are
/// written out, and then it is memory that no budget counts.
Stream in_portions(Stream rows);

}  // namespace weft
