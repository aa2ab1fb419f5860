#pragma once

#include <array>
#include <optional>

#include "types/decimal.hpp"

namespace weft::arrow {

/// The digits of one of Arrow's widest decimals, in two's complement with the lowest word first.
struct Decimal256 {
  static constexpr int kPrecision = 76;
  /// At which a `numeric` is given. Products of quotients need more digits after the point than any sum does before it.
  static constexpr int kNumericScale = 46;

  std::array<uint64_t, 4> words{};

  static Decimal256 of(Int128 digits);
  /// Empty unless the value is exact at `kNumericScale`.
  static std::optional<Decimal256> of(const Numeric& value);

  /// Empty if they take more than 128 bits.
  std::optional<Int128> narrowed() const;
  /// Without zeros at the end of its fraction. Empty if it has more than 38 other digits.
  std::optional<Numeric> at_scale(int scale) const;
};

}  // namespace weft::arrow
