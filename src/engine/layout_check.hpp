#pragma once

#include "catalog/catalog.hpp"
#include "engine/statement.hpp"

namespace weft {

/// Reads the shards of every sharded table, and gives a query whose rows are the ways in which they differ from their
/// layouts: a table, a shard and a fault.
Query find_layout_faults(Catalog& catalog, const Attempt& attempt, CancelToken& cancel);

}  // namespace weft
