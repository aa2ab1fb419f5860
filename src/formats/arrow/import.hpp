#pragma once

#include "formats/arrow/layout.hpp"
#include "vector/batch.hpp"

namespace weft::arrow {

/// A copy of `count` rows of a batch, from `first` on, with the chosen columns. Each value is checked, and one that
/// its type cannot hold exactly is an error.
Batch import_batch(const Layout& layout, const ArrowArray& array, std::span<const size_t> columns, int64_t first,
                   size_t count);

}  // namespace weft::arrow
