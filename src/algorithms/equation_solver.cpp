// An unknown that comes once in one equation is found by undoing the operations around it. Linear equations are solved
// by elimination, and the others by the damped steps of Levenberg and Marquardt.
#include "algorithms/equation_solver.hpp"

#include <algorithm>

namespace weft {
namespace {

using Term = Equations::Term;
using enum Term::Kind;

bool is_operation(const Term& term) { return term.kind >= Sum; }

Real applied(Term::Kind kind, const Real& a, const Real& b) {
  if (kind == Sum) return a + b;
  if (kind == Difference) return a - b;
  return kind == Product ? a * b : a / b;
}

Real ten_to_minus(int places) { return Real(Numeric{1, places}); }

/// What is left of a difference of equal numbers by the rounding of their last digits counts as zero.
Real difference(const Real& a, const Real& b) {
  constexpr int kSurePlaces = 28;
  const Real result = a - b;
  return result.magnitude() <= a.magnitude() * ten_to_minus(kSurePlaces) ? 0 : result;
}

}  // namespace

EquationSolver::EquationSolver(const Equations& equations, std::vector<size_t> unknowns, size_t rows,
                               FunctionRef<void(size_t, Values&)> read_row, const CancelToken& cancel)
    : equations_(equations),
      unknowns_(std::move(unknowns)),
      rows_(rows),
      read_row_(read_row),
      cancel_(cancel),
      variables_(equations.variables.size()),
      values_(equations.terms.size()) {
  for (const Term& term : equations.terms) {
    if (!is_operation(term)) {
      mentions_.push_back(term.kind == Variable ? static_cast<size_t>(std::ranges::count(unknowns_, term.left)) : 0);
      continue;
    }
    const size_t left = mentions_[term.left];
    const size_t right = mentions_[term.right];
    is_linear_ &= term.kind < Product || right == 0 || (term.kind == Product && left == 0);
    mentions_.push_back(std::min<size_t>(left + right, 2));
  }
}

std::optional<EquationSolver::Values> EquationSolver::solve(const Values& start) {
  const auto [left, right] = equations_.sides[0];
  if (is_exact() && unknowns_.size() == 1 && mentions_[left] + mentions_[right] == 1) return invert();
  slopes_.resize(values_.size() * unknowns_.size());
  if (is_linear_) return eliminate(linearized(Values(unknowns_.size()), !is_exact()).step);

  // Values that no equation is likely to single out.
  constexpr int kPlaces = 6;
  Values ordinary;
  for (size_t i = 0; i < unknowns_.size(); ++i)
    ordinary.emplace_back(Numeric{1'130'917 + (Int128{412'379} * i), kPlaces});
  if (!eliminate(linearized(ordinary, true).step)) return std::nullopt;
  // A start at which the equations are flat, or alike, leads nowhere.
  for (const Values& from : {start, ordinary}) {
    if (std::optional<Values> found = search(from)) return found;
  }
  throw error(ErrorKind::InvalidValue, "there is no solution, or the search does not converge within {} rounds",
              equations_.most_rounds);
}

std::optional<EquationSolver::Values> EquationSolver::invert() {
  read_row_(0, variables_);
  for (size_t i = 0; i < values_.size(); ++i) {
    const Term& term = equations_.terms[i];
    if (mentions_[i] > 0) continue;
    values_[i] = is_operation(term) ? applied(term.kind, values_[term.left], values_[term.right])
                                    : (term.kind == Variable ? variables_[term.left] : Real(term.value));
  }
  auto [open, known] = equations_.sides[0];
  if (mentions_[open] == 0) std::swap(open, known);
  Real value = values_[known];
  for (const Term* term = &equations_.terms[open]; is_operation(*term);) {
    const bool is_left = mentions_[term->left] > 0;
    const Real& other = values_[is_left ? term->right : term->left];
    const bool is_divided = term->kind == Quotient && is_left;
    if (term->kind >= Product && other.is_zero()) {
      if (value.is_zero() && !is_divided) return std::nullopt;
      throw Error(ErrorKind::DivisionByZero, "it divides by zero");
    }
    if (term->kind >= Product) {
      value = is_divided ? value * other : (term->kind == Product ? value / other : other / value);
    } else {
      value = term->kind == Sum ? value - other : (is_left ? value + other : other - value);
    }
    term = &equations_.terms[is_left ? term->left : term->right];
  }
  return Values{value};
}

void EquationSolver::evaluate(size_t row, const Values& unknowns) {
  const size_t count = unknowns.size();
  read_row_(row, variables_);
  for (size_t u = 0; u < count; ++u) variables_[unknowns_[u]] = unknowns[u];
  for (size_t i = 0; i < values_.size(); ++i) {
    const Term& term = equations_.terms[i];
    if (!is_operation(term)) {
      values_[i] = term.kind == Variable ? variables_[term.left] : Real(term.value);
      for (size_t u = 0; u < count; ++u)
        slopes_[(i * count) + u] = mentions_[i] > 0 && unknowns_[u] == term.left ? 1 : 0;
      continue;
    }
    const Real& a = values_[term.left];
    const Real& b = values_[term.right];
    values_[i] = applied(term.kind, a, b);
    for (size_t u = 0; mentions_[i] > 0 && u < count; ++u) {
      const Real& of_a = slopes_[(term.left * count) + u];
      const Real& of_b = slopes_[(term.right * count) + u];
      Real& slope = slopes_[(i * count) + u];
      if (term.kind < Product) slope = difference(of_a, term.kind == Sum ? -of_b : of_b);
      if (term.kind == Product) slope = difference(of_a * b, -(a * of_b));
      if (term.kind == Quotient) slope = difference(of_a, values_[i] * of_b) / b;
    }
  }
}

EquationSolver::Linearization EquationSolver::linearized(const Values& unknowns, bool by_least_squares) {
  const size_t count = unknowns.size();
  Linearization result{by_least_squares ? System(count, Values(count + 1)) : System()};
  Values equation(count + 1);
  for (size_t row = 0; row < rows_; ++row) {
    cancel_.check();
    evaluate(row, unknowns);
    for (const auto& [left, right] : equations_.sides) {
      for (size_t u = 0; u < count; ++u)
        equation[u] = difference(slopes_[(left * count) + u], slopes_[(right * count) + u]);
      const Real miss = equation[count] = values_[right] - values_[left];
      if (!by_least_squares) {
        result.step.push_back(equation);
        continue;
      }
      const Real size = std::max({Real(1), values_[left].magnitude(), values_[right].magnitude()});
      result.holds &= miss.magnitude() <= Real(equations_.tolerance) * size;
      if (!is_linear_) result.error = result.error + (miss * miss);
      for (size_t i = 0; i < count; ++i) {
        for (size_t j = 0; j <= count; ++j) result.step[i][j] = result.step[i][j] + (equation[i] * equation[j]);
      }
    }
  }
  return result;
}

/// It goes on for a little after the steps are within the tolerance, since near a double root they only halve.
std::optional<EquationSolver::Values> EquationSolver::search(Values values) {
  const auto linearized_if_defined = [&](const Values& at) -> std::optional<Linearization> {
    try {
      return linearized(at, true);
    } catch (const Error& failure) {
      if (!is_fault(failure.kind())) throw;
      return std::nullopt;
    }
  };
  std::optional<Linearization> here = linearized_if_defined(values);
  if (!here) return std::nullopt;
  const Real tolerance(equations_.tolerance);
  const Real most_damping(Numeric{power_of_ten(12)});
  Real damping = ten_to_minus(3);
  bool has_converged = false;
  for (uint64_t round = 0; round < equations_.most_rounds && !here->error.is_zero() && damping < most_damping;
       ++round) {
    System damped = here->step;
    for (size_t u = 0; u < values.size(); ++u) damped[u][u] = damped[u][u].is_zero() ? 1 : damped[u][u] * (damping + 1);
    const std::optional<Values> step = eliminate(std::move(damped));
    if (!step) break;
    Values next(values.size());
    std::ranges::transform(values, *step, next.begin(), std::plus());
    std::optional<Linearization> there = linearized_if_defined(next);
    const bool improves = there && there->error < here->error;
    if (improves) {
      values = std::move(next);
      here = std::move(there);
    }
    damping = std::max(improves ? damping / 10 : damping * 10, ten_to_minus(20));
    const Real move = std::ranges::max(*step, {}, &Real::magnitude).magnitude();
    has_converged = move <= tolerance;
    if (move <= std::min(tolerance, ten_to_minus(12))) break;
  }
  const bool is_found = here->error.is_zero() || (has_converged && (here->holds || !is_exact()));
  return is_found ? std::optional(std::move(values)) : std::nullopt;
}

/// Gauss's, with partial pivoting. Empty if the system is singular.
std::optional<EquationSolver::Values> EquationSolver::eliminate(System system) {
  const size_t count = system.size();
  for (size_t column = 0; column < count; ++column) {
    const std::span<Values> rest = std::span(system).subspan(column);
    std::swap(rest[0], *std::ranges::max_element(rest, {}, [&](const Values& row) { return row[column].magnitude(); }));
    if (rest[0][column].is_zero()) return std::nullopt;
    for (Values& row : rest.subspan(1)) {
      const Real factor = row[column] / rest[0][column];
      for (size_t j = column + 1; j <= count; ++j) row[j] = difference(row[j], factor * rest[0][j]);
    }
  }
  Values solution(count);
  for (size_t i = count; i-- > 0;) {
    Real rest = system[i][count];
    for (size_t j = i + 1; j < count; ++j) rest = difference(rest, system[i][j] * solution[j]);
    solution[i] = rest / system[i][i];
  }
  return solution;
}

}  // namespace weft
