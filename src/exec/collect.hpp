#pragma once

#include "exec/pipeline.hpp"

namespace weft {

/// A stream's rows in memory, each column in one piece.
struct Collected {
  std::vector<ColumnPtr> columns;
  size_t size = 0;

  Batch batch() const { return {{columns.begin(), columns.end()}, size}; }
};

enum class Padding : uint8_t { None, NullRow };

/// Runs the stream and keeps its rows, in their order. `Padding::NullRow` puts a row of NULLs after the last,
/// at `size`, where an outer join can point the rows that have no partner.
Collected collect(Stream stream, std::span<const Type> types, const ExecContext& context,
                  Padding padding = Padding::None);

}  // namespace weft
