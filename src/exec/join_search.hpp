#pragma once

#include <memory>

#include "exec/pipeline.hpp"
#include "exec/spool.hpp"

// Indexes on the built side of a join for other tests than equal keys.
namespace weft {

struct JoinShape;

/// The candidates for the rows of one probing batch.
class Search {
 public:
  static constexpr Row kEnd = ~Row{0};

  virtual ~Search() = default;
  /// Each call for a row gives another built row, until there is none.
  virtual Row next(Row probing) = 0;
};

class SearchIndex {
 public:
  virtual ~SearchIndex() = default;
  /// The candidates have the keys of their rows.
  virtual std::unique_ptr<Search> search(Batch& probe, std::span<const ColumnPtr> keys) const = 0;
};

/// The candidates of a row are just those within its bounds, and the one that is furthest along comes first. It leaves
/// out the rows that `skip` flags, if that is not empty.
std::unique_ptr<const SearchIndex> index_for_sweep(const JoinShape& shape, const Collected& rows,
                                                   const Array<bool>& skip);

std::unique_ptr<const SearchIndex> index_for_similarity(const JoinShape& shape, const Collected& rows);

}  // namespace weft
