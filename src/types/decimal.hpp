#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "types/fault.hpp"
#include "types/type.hpp"

namespace weft {

using Int128 = __int128;
using UInt128 = unsigned __int128;

inline constexpr std::array<Int128, Type::kMaxPrecision + 1> kPowersOfTen = [] {
  std::array<Int128, Type::kMaxPrecision + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

constexpr Int128 power_of_ten(int exponent) { return kPowersOfTen[static_cast<size_t>(exponent)]; }

constexpr bool has_at_most_digits(Int128 value, int digits) {
  return value < power_of_ten(digits) && value > -power_of_ten(digits);
}

int count_digits(Int128 value);

/// A fixed-scale decimal is its digits as an integer. NaN is the greatest integer, which no decimal reaches,
/// so that comparing, hashing and sorting need not know about it.
template <class Digits>
inline constexpr Digits kDecimalNaN = std::numeric_limits<Digits>::max();
template <>
inline constexpr Int128 kDecimalNaN<Int128> = static_cast<Int128>(~UInt128{0} >> 1U);

enum class Rounding : uint8_t { HalfAwayFromZero, TowardZero, Down, Up };

/// An exact decimal of up to 38 significant digits that carries its own scale: `digits` / 10^`scale`.
struct Numeric {
  static constexpr int kMaxScale = 1000;
  enum class Kind : int8_t { NegativeInfinity = -1, Finite, Infinity, NaN };  // in ascending order

  Int128 digits = 0;
  int32_t scale = 0;
  Kind kind = Kind::Finite;

  static constexpr Numeric special(Kind kind) { return {0, 0, kind}; }
  template <class Digits>
  static constexpr Numeric from_decimal(Digits digits, int scale) {
    return digits == kDecimalNaN<Digits> ? special(Kind::NaN) : Numeric{digits, scale};
  }

  bool is_finite() const { return kind == Kind::Finite; }
  /// The same value without trailing zeros after the point.
  Numeric reduced() const;
};

int compare(const Numeric& a, const Numeric& b);
inline bool operator==(const Numeric& a, const Numeric& b) { return compare(a, b) == 0; }
inline bool operator<(const Numeric& a, const Numeric& b) { return compare(a, b) < 0; }
Numeric operator-(const Numeric& a);

// Results have the scale that PostgreSQL gives them. Where that takes more than 38 digits, the last digits after
// the point are rounded away; more than 38 digits before it overflow.
Fault add(const Numeric& a, const Numeric& b, Numeric& out);
Fault subtract(const Numeric& a, const Numeric& b, Numeric& out);
Fault multiply(const Numeric& a, const Numeric& b, Numeric& out);
Fault divide(const Numeric& a, const Numeric& b, Numeric& out);
Fault divide_to_whole(const Numeric& a, const Numeric& b, Numeric& out);
Fault remainder(const Numeric& a, const Numeric& b, Numeric& out);
Fault square_root(const Numeric& a, Numeric& out);
Fault exponential(const Numeric& a, Numeric& out);
Fault natural_logarithm(const Numeric& a, Numeric& out);
Fault logarithm(const Numeric& base, const Numeric& a, Numeric& out);
Fault power(const Numeric& base, const Numeric& exponent, Numeric& out);
/// A negative `scale` rounds to tens, hundreds and so on.
Fault round(const Numeric& a, int64_t scale, Rounding rounding, Numeric& out);

/// The digits of `value` in a `numeric(precision, scale)` column, rounded.
Fault to_decimal(const Numeric& value, int precision, int scale, Int128& out);
double to_double(const Numeric& value);
/// Keeps `significant` digits, as a float has no more that mean anything.
Fault from_double(double value, int significant, Numeric& out);

/// Never drops a digit other than a trailing zero: text with more than 38 overflows.
Fault parse_numeric(std::string_view text, Numeric& out);
void format_numeric(const Numeric& value, std::string& out);

}  // namespace weft
