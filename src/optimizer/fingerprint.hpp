#pragma once

#include <unordered_map>

#include "logical/plan.hpp"

namespace weft {

/// Numbers a plan by the rows that it gives, so that a later run can recognize them. The number does not depend on
/// aliases, on which columns are read, on where a filter stands, or on the order of inner joins.
/// Two plans that share one by accident only get a wrong estimate.
class Fingerprints {
 public:
  /// What the `Reuse` nodes read.
  using Definitions = std::unordered_map<uint32_t, const Plan*>;

  explicit Fingerprints(const Definitions& definitions) : definitions_(definitions) {}

  uint64_t of(const Plan& plan);
  /// Numbers an inner join's condition with the filtered relations that it reads, whatever else they were joined to.
  uint64_t of_condition(const Join& join);

 private:
  /// Tables and conditions are added up, in whatever order they come. Equalities between columns count only by
  /// their columns, since each join order picks others from those that are implied.
  struct Parts {
    uint64_t sum = 0;
    ColumnSet equated;
  };

  const Parts& parts_of(const Plan& plan);
  Parts derive(const Plan& plan);
  Parts derive_join(const Join& join);
  Parts tested(Parts parts, const ExprList& conjuncts);
  uint64_t total(const Parts& parts);
  uint64_t sum_of(const ColumnSet& columns);
  template <class Thing>
  uint64_t hash_of(const Thing& thing);

  const Definitions& definitions_;
  std::unordered_map<const Plan*, Parts> plans_;
  std::unordered_map<ColumnId, uint64_t> columns_;  // by where their values come from
};

}  // namespace weft
