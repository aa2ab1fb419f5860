#pragma once

#include <optional>

#include "algorithms/algorithm.hpp"

// Algorithms that choose among rows.
namespace weft {

/// The first argument has what each row adds to the objective, and each further one what it adds to a limited sum.
/// A row whose objective is NULL takes no part, and any other NULL adds nothing.
struct Goal {
  struct Limit {
    std::optional<Numeric> least;
    std::optional<Numeric> most;
  };

  bool maximizes = false;
  std::vector<Limit> limits;

  std::string describe() const;
};

/// Gives the best subset of the rows, and none if no subset is within the limits. Of those that tie, it gives the one
/// with the fewest rows, and then the one with the earliest.
AlgorithmPtr best_subset(Goal goal);

/// Gives each row with a `numeric` share between the two bounds, by which its values count. If no shares are within
/// the limits, it gives no row.
AlgorithmPtr best_shares(Goal goal, Numeric least, Numeric most);

/// Gives rows that still have each combination of values that any `strength` of the arguments have. Unless the choice
/// `is_exact`, they need not be the fewest.
AlgorithmPtr cover(size_t strength, bool is_exact);

}  // namespace weft
