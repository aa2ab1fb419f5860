#pragma once

#include <optional>

#include "algorithms/algorithm.hpp"

namespace weft {

/// Equations in named variables.
struct Equations {
  struct Term {
    enum class Kind : uint8_t { Constant, Variable, Sum, Difference, Product, Quotient };

    Kind kind;
    size_t left = 0;  // an earlier term, or the variable
    size_t right = 0;
    Numeric value;
  };

  std::vector<std::string> variables;
  std::vector<Term> terms;
  std::vector<std::pair<size_t, size_t>> sides;
  /// For a search.
  Numeric tolerance{1, 10};
  uint64_t most_rounds = 100;

  std::string describe() const;
};

// The arguments of these two are exact numbers: the value of each variable, and then where a search for each starts.
// They give every row, with a `numeric` for each variable in which the blanks are filled.

/// Solves each row that has as many blanks as there are equations, if those determine them.
AlgorithmPtr solve_rows(Equations equations);
/// Fits the variables that are blank in all rows, by least squares over the rows that have all the others.
AlgorithmPtr fit_rows(Equations equations);

}  // namespace weft
