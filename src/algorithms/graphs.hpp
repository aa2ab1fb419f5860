#pragma once

#include "algorithms/algorithm.hpp"

// Algorithms on edges. Their first two arguments are the tail and the head, which have one type and no NULL.
namespace weft {

/// Gives each node, in ascending order, and the number of its component. Those count from 1 by their least nodes.
AlgorithmPtr components();

/// The further arguments are an exact weight, whether routes are wanted from the tail, and whether to the head. It
/// gives the two ends, the total and the nodes of the best route between each such pair, in which no node comes twice.
/// `is_reversed` lists those nodes from the last.
AlgorithmPtr best_routes(bool maximizes, bool is_reversed);

}  // namespace weft
