#pragma once

#include "functions/scalar.hpp"

namespace weft {

/// The kernel is null if there is no such cast.
KernelInfo find_cast(const Type& from, const Type& to);

/// Casts a whole column. After a fault, `out` is of no use.
Fault cast_column(const ColumnPtr& from, Column& out);
/// The same, but null if there is no such cast or if it fails.
ColumnPtr try_cast(const ColumnPtr& values, const Type& type);

/// Whether the cast never fails, keeps the order of values, and keeps unequal values apart.
bool is_lossless_cast(const Type& from, const Type& to);
/// The same, except that it may fail for a value out of range.
bool is_monotonic_cast(const Type& from, const Type& to);

}  // namespace weft
