#pragma once

#include <span>

#include "base/cancel.hpp"
#include "base/scheduler.hpp"
#include "vector/column.hpp"

namespace weft {

struct SortOrder {
  bool descending = false;
  bool nulls_first = false;
  bool operator==(const SortOrder&) const = default;
};

struct SortColumn {
  const Column* column;
  SortOrder order;
};

/// Negative if row `a` comes before row `b`, zero for a tie.
int compare_in_order(const Column& a, size_t row_a, const Column& b, size_t row_b, SortOrder order);

/// Rows 0 to `size` - 1 in the order of the keys. Ties keep their order. With a scheduler, all its threads work.
Selection sorted_rows(std::span<const SortColumn> keys, size_t size, const CancelToken& cancel,
                      Scheduler* scheduler = nullptr);

}  // namespace weft
