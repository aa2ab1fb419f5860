#pragma once

#include "algorithms/equations.hpp"
#include "algorithms/real.hpp"

namespace weft {

/// Finds values for some variables of equations, from rows that have all the others.
class EquationSolver {
 public:
  using Values = std::vector<Real>;

  /// `read_row` sets the known variables. Several rows, or more equations than unknowns, are fitted by least squares.
  EquationSolver(const Equations& equations, std::vector<size_t> unknowns, size_t rows,
                 FunctionRef<void(size_t row, Values& variables)> read_row, const CancelToken& cancel);

  /// A value for each unknown. Empty if the equations do not determine them. Throws if they have no solution, or if a
  /// search from `start` does not find one.
  std::optional<Values> solve(const Values& start);

 private:
  /// Square, with one more column for the right-hand sides.
  using System = std::vector<Values>;

  /// The equations near some values of the unknowns.
  struct Linearization {
    System step;  // for the change that would make them hold, or fit best
    Real error;   // the sum of the squares by which they miss
    bool holds = true;
  };

  bool is_exact() const { return rows_ * equations_.sides.size() == unknowns_.size(); }
  void evaluate(size_t row, const Values& unknowns);
  Linearization linearized(const Values& unknowns, bool by_least_squares);
  std::optional<Values> invert();
  std::optional<Values> search(Values values);
  static std::optional<Values> eliminate(System system);

  const Equations& equations_;
  std::vector<size_t> unknowns_;
  size_t rows_;
  FunctionRef<void(size_t, Values&)> read_row_;
  const CancelToken& cancel_;
  std::vector<size_t> mentions_;  // of unknowns within each term, up to 2
  bool is_linear_ = true;

  Values variables_;
  Values values_;  // of each term
  Values slopes_;  // of each term, by each unknown
};

}  // namespace weft
