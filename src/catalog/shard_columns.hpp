#pragma once

#include "catalog/source.hpp"

namespace weft {

/// One part, or one copy, of a sharded table.
struct Shard {
  std::string name;
  TablePtr table;
  /// Where it has each column of the whole. Only a table without a schema may lack one, which is then NULL.
  std::vector<std::optional<size_t>> columns;

  Source& source() const { return table->source(); }
  /// Whether it can be asked for more than its rows.
  bool is_in_database() const { return source().profile().request_cost > 0; }
};

/// The columns that the shards have, by name, each in a type that holds the values of all. It fills in
/// `Shard::columns`, and may open a file again. Throws if a shard disagrees.
std::vector<TableColumn> common_columns(const std::string& table, std::span<Shard> shards, CancelToken& cancel);

}  // namespace weft
