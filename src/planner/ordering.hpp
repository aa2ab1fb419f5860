#pragma once

#include <optional>
#include <vector>

#include "logical/plan.hpp"

namespace weft {

/// It may name columns that are no longer output, since one that is may equal them.
using Ordering = std::vector<SortKey>;

/// Whether rows with these properties, in the `delivered` order, are in the `required` one too.
/// Equal columns stand for each other, and a column that earlier ones settle is of no account.
bool satisfies(const Ordering& delivered, const Ordering& required, const Properties& props);

/// An order that brings rows which agree on `columns` together, and that follows `delivered` as far as it can.
Ordering grouping_order(const ColumnSet& columns, const Ordering& delivered, const Properties& props);

/// The column, or else an equal one, among those that are `visible`.
std::optional<ColumnId> visible_as(ColumnId column, const ColumnSet& visible, const Properties& props);

}  // namespace weft
