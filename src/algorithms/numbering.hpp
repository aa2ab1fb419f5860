#pragma once

#include "base/cancel.hpp"
#include "vector/key_table.hpp"

// Turning values into small integers.
namespace weft {

/// `KeyTable::insert` for any number of rows.
Selection number_keys(KeyTable& table, std::span<const ColumnPtr> keys, size_t size, const CancelToken& cancel);

/// Numbers for the distinct keys of some rows, from 0 in the order of their first rows. NULL is a key like any other.
struct Numbered {
  Numbered(std::span<const ColumnPtr> keys, size_t size, const CancelToken& cancel);

  Selection numbers;     // for each row
  Selection first_rows;  // for each number
};

/// Exact numbers as integers, all multiplied by one power of ten.
struct Scaled {
  /// A NULL counts as 0. Throws for a number that is not finite, or if one would need more than 38 digits.
  Scaled(const Column& numbers, Rows rows, int least_scale = 0);

  Array<Int128> values;  // for each of `rows`
  int scale;
};

/// The value as the algebra prints it, cut short for a message.
std::string shown(const Column& column, size_t row);

}  // namespace weft
