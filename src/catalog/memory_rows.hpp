#pragma once

#include <memory>
#include <vector>

#include "catalog/row_source.hpp"

namespace weft {

/// Rows that are in memory already. The batches can have any size, and each is a partition.
std::unique_ptr<RowSource> read_batches(std::shared_ptr<const std::vector<Batch>> batches, const ReadContext& context);

}  // namespace weft
