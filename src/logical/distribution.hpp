#pragma once

#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "base/function_ref.hpp"
#include "logical/column_set.hpp"

namespace weft {

/// How a relation's rows are spread over partitions.
class Distribution {
 public:
  enum class Kind : uint8_t { Singleton, Hash, Range, Random, RoundRobin, Broadcast, Any };

  /// Only `Hash` and `Range` keep their keys: the first as a set, the second in order.
  Distribution(Kind kind = Kind::Any, std::vector<ColumnId> keys = {});

  Kind kind() const { return kind_; }
  const std::vector<ColumnId>& keys() const { return keys_; }

  /// With its keys renamed. If the mapping drops one, nothing is known.
  Distribution mapped(FunctionRef<std::optional<ColumnId>(ColumnId)> mapping) const;
  /// A partial order, whose top is `Any`.
  bool satisfies(const Distribution& required) const;
  /// Whether rows that agree on these columns are sure to be in one partition.
  bool keeps_together(const ColumnSet& columns) const;

  uint64_t hash() const;
  /// As in `hash[0, 1]`. Without `name_of`, keys are shown by their ids.
  std::string describe() const;
  std::string describe(FunctionRef<std::string(ColumnId)> name_of) const;
  auto operator<=>(const Distribution&) const = default;

 private:
  Kind kind_;
  std::vector<ColumnId> keys_;
};

}  // namespace weft
