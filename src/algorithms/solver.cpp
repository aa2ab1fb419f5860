#include "algorithms/solver.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace weft {

SolverCatalog SolverCatalog::installed() {
  SolverCatalog catalog;
  catalog.add(cbc);
  return catalog;
}

std::vector<const Solver*> SolverCatalog::load(size_t most, std::optional<Error>& failure) const {
  std::vector<const Solver*> solvers;
  for (size_t i = 0; i < loaders_.size() && solvers.size() < most; ++i) {
    try {
      solvers.push_back(&loaders_[i]());
    } catch (const Error& missing) {
      failure = missing;
    }
  }
  return solvers;
}

std::vector<const Solver*> SolverCatalog::loadable() const {
  std::optional<Error> ignored;
  return load(loaders_.size(), ignored);
}

const Solver& SolverCatalog::find(std::string_view user) const {
  std::optional<Error> failure;
  if (const std::vector<const Solver*> found = load(1, failure); !found.empty()) return *found[0];
  throw error(ErrorKind::Environment, "{} needs a solver, but there is none{}", upper_case(user),
              failure ? ": " + failure->message() : "")
      .hint(failure ? failure->advice() : "");
}

}  // namespace weft
