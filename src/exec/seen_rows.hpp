#pragma once

#include "vector/key_table.hpp"

namespace weft {

/// A set of rows that only grows. Where a row is one small integer, as the id of a node often is, it takes one bit.
class SeenRows {
 public:
  explicit SeenRows(std::span<const Type> types) : table_(types) {}

  size_t size() const { return table_.size() + bits_set_; }
  /// Gives the first copy of each row that is new.
  Selection add(std::span<const ColumnPtr> columns, size_t size);

 private:
  Selection add_to_table(std::span<const ColumnPtr> columns, size_t size);
  bool set_bit(uint64_t value);

  KeyTable table_;
  Array<uint64_t> bits_;
  size_t bits_set_ = 0;
  uint64_t least_in_table_ = UINT64_MAX;  // the bits never grow past it, so that each value has one place
};

}  // namespace weft
