#pragma once

#include "base/cancel.hpp"
#include "exec/window_frames.hpp"

namespace weft {

/// Any aggregate over the frame of each row, in time that grows with the logarithm of a frame's size.
Vector aggregate_frames(const WindowCall& call, const WindowRows& rows, const CancelToken& cancel);

}  // namespace weft
