#pragma once

#include "formats/csv/column_guess.hpp"
#include "formats/csv/records.hpp"
#include "vector/column.hpp"

namespace weft::csv {

/// Fills `out` from field `index` of each row. Returns the number of the first field that does not fit the format.
std::optional<size_t> decode_column(const Records& records, std::span<const uint32_t> rows, size_t index,
                                    const ColumnFormat& format, const Conventions& conventions, Column& out);

}  // namespace weft::csv
