#pragma once

#include "exec/pipeline.hpp"

namespace weft {

/// Integers that compare as values do, so that a search needs to know only one type.
class OrderCodes {
 public:
  /// For the first `size` values. Reversed, greater ones get lesser codes.
  OrderCodes(ColumnPtr values, size_t size, bool is_reversed, const ExecContext& context);

  /// The code of a NULL means nothing.
  Array<int64_t> own() const;
  /// Those of other values of the type. They compare rightly with its own, but not with each other.
  Array<int64_t> of(const Column& others, size_t size) const;

 private:
  bool is_ranked() const;
  int64_t directed(int64_t code) const { return is_reversed_ ? ~code : code; }

  ColumnPtr values_;
  size_t size_;
  bool is_reversed_;
  Selection sorted_;  // the rows in the order of their values, if those are ranked
};

}  // namespace weft
