#pragma once

#include <compare>

#include "base/error.hpp"
#include "types/decimal.hpp"

namespace weft {

/// A number with 38 significant digits, so that arithmetic on decimals stays exact for as long as it can, and no result
/// depends on the processor. An operation that fails throws.
class Real {
 public:
  Real(int value = 0) : value_{value} {}
  explicit Real(const Numeric& value) : value_(value) {}

  Numeric rounded(int places) const;
  Real magnitude() const { return value_.digits < 0 ? -*this : *this; }
  bool is_zero() const { return value_.digits == 0; }

  Real operator-() const { return Real(-value_); }
  friend Real operator+(const Real& a, const Real& b) { return apply(add, a, b); }
  friend Real operator-(const Real& a, const Real& b) { return apply(subtract, a, b); }
  friend Real operator*(const Real& a, const Real& b) { return apply(multiply, a, b); }
  friend Real operator/(const Real& a, const Real& b) { return apply(divide, a.widened(), b); }
  friend std::strong_ordering operator<=>(const Real& a, const Real& b) { return compare(a.value_, b.value_) <=> 0; }
  friend bool operator==(const Real& a, const Real& b) { return a.value_ == b.value_; }

 private:
  static Real apply(Fault (*operation)(const Numeric&, const Numeric&, Numeric&), const Real& a, const Real& b);
  /// With zeros after its last digit, since a quotient has no more places than its operands ask for.
  Real widened() const;

  Numeric value_;
};

}  // namespace weft
