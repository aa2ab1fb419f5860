#pragma once

#include <gmpxx.h>

#include "types/decimal.hpp"

// For the few files that compute past 128 bits.
namespace weft {

using Wide = mpz_class;

/// The fewest significant digits that PostgreSQL gives an inexact result.
inline constexpr int kQuotientDigits = 16;

Wide wide_power_of_ten(int exponent);
Wide widen(Int128 value, int zeros = 0);
/// `dividend` / `divisor` / 10^`scale`, at `scale` or else the greatest scale that fits.
Fault narrow(const Wide& dividend, const Wide& divisor, int scale, Numeric& out);
/// The scale of `a` / `b`. It depends only on their scales and their first digits.
int quotient_scale(const Numeric& a, const Numeric& b);

}  // namespace weft
