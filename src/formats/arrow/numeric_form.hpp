#pragma once

#include <cstdint>

namespace weft::arrow {

/// What a `numeric` becomes, since Arrow has no type in which each value carries its own scale.
enum class NumericForm : uint8_t { Decimal, Double, Text };

}  // namespace weft::arrow
