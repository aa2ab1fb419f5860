#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/memory.hpp"

namespace weft::csv {

// The first pass over CSV text, 64 bytes at a time. The text starts at a record, and has a block's padding.

/// The delimiters and line ends that are outside quotes.
struct Separators {
  /// Field `i` lies between `offsets[i]` and `offsets[i + 1]`. The first offset is -1, and a last line without
  /// an end is given one.
  Array<uint32_t> offsets;
  size_t lines = 0;
  bool ends_in_quotes = false;
  std::optional<size_t> text_after_quote;
};

Separators find_separators(std::string_view text, char delimiter);

/// The bytes up to the end of the last whole line.
size_t whole_records(std::string_view text, char delimiter);

}  // namespace weft::csv
