#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "base/cancel.hpp"
#include "base/error.hpp"

namespace weft {

/// The least sum of `costs` times their variables is wanted.
struct LinearProgram {
  static constexpr double kUnbounded = std::numeric_limits<double>::max();

  struct Variable {
    double cost = 0;
    double least = 0;
    double most = 1;
  };
  struct Constraint {
    std::vector<std::pair<int, double>> terms;  // each with the number of its variable
    double least = -kUnbounded;
    double most = kUnbounded;
  };

  std::vector<Variable> variables;
  std::vector<Constraint> constraints;
  bool is_integral = false;
};

/// Any number of threads may use one.
class Solver {
 public:
  virtual ~Solver() = default;

  virtual std::string name() const = 0;
  virtual std::string version() const = 0;
  /// Values that are proven to be the best, or nothing if it is proven that none meet the constraints. Any other
  /// outcome is an error. It throws as soon as the token is cancelled.
  virtual std::optional<std::vector<double>> solve(LinearProgram program, CancelToken& cancel) const = 0;
};

/// The solvers that a plan may use, in the order of preference.
class SolverCatalog {
 public:
  /// Throws if the solver is not there.
  using Load = std::function<const Solver&()>;

  /// Those that Weft knows how to load.
  static SolverCatalog installed();

  void add(Load load) { loaders_.push_back(std::move(load)); }
  /// The first that loads. `user` is for the error if none does.
  const Solver& find(std::string_view user) const;
  std::vector<const Solver*> loadable() const;

 private:
  /// Keeps the last failure.
  std::vector<const Solver*> load(size_t most, std::optional<Error>& failure) const;

  std::vector<Load> loaders_;
};

/// COIN-OR's Cbc, whose library is loaded on first use.
const Solver& cbc();

}  // namespace weft
