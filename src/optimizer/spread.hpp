#pragma once

#include "catalog/sharded_table.hpp"

namespace weft {

/// How the rows of a plan lie if each shard runs all of it on its own tables.
struct Spread {
  enum class Kind : uint8_t {
    None,        // the shards cannot run it apart
    Everywhere,  // each gives all the rows
    Split,       // each gives a share, and together they give every row once
  };

  Kind kind = Kind::None;
  const ShardedTable* table = nullptr;  // whose shards those are; null for rows that travel with a request
  /// They stand for the table's shard keys, and may be known only through the plan's dependencies. Empty if lost.
  std::vector<ColumnId> keys;

  bool is_split() const { return kind == Kind::Split; }
  bool is_everywhere() const { return kind == Kind::Everywhere; }
  /// A database that has one of the shards, or null.
  Source* database() const;
  /// Whether rows of the plan that agree on these columns lie on one shard.
  bool keeps_together(const ColumnSet& columns, const Plan& plan) const;
};

/// From the spreads of its inputs.
Spread derive_spread(const Plan& plan, std::span<const Spread> inputs);

/// Whether two split plans hold the rows that agree on their keys on matching shards.
bool are_colocated(const Spread& left, const Spread& right, FunctionRef<bool(ColumnId, ColumnId)> are_joined);

}  // namespace weft
