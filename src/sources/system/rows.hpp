#pragma once

#include "sources/system/snapshot.hpp"

namespace weft::system {

/// A scan of a catalog table, with what is known of the rows that the query has a use for.
struct Wanted {
  const Declaration& table;
  std::span<const Scan::Item> columns;
  ExprList conjuncts;
  std::vector<KeyFilter> keys;
};

/// At least the wanted rows. It asks no source, and looks up no table, that the filters rule out.
Batch rows_of(const Wanted& wanted, Snapshot& snapshot);

}  // namespace weft::system
