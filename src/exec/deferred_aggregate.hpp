#pragma once

#include "base/cancel.hpp"
#include "functions/aggregate.hpp"
#include "vector/sort.hpp"

namespace weft {

/// Gives any aggregate DISTINCT and ORDER BY: keeps the rows, and feeds them to it only at the end.
/// `update` takes the arguments and then one column for each of `order`; `types` lists them all.
std::unique_ptr<Accumulator> defer_aggregate(const AggregateSignature& signature, std::span<const Type> types,
                                             bool distinct, std::vector<SortOrder> order, const CancelToken& cancel);

}  // namespace weft
