#include "algorithms/real.hpp"

#include <algorithm>

namespace weft {

Real Real::apply(Fault (*operation)(const Numeric&, const Numeric&, Numeric&), const Real& a, const Real& b) {
  Numeric result;
  const Fault fault = operation(a.value_, b.value_, result);
  if (fault == Fault::DivisionByZero) throw Error(ErrorKind::DivisionByZero, "it divides by zero");
  if (fault != Fault::None || !result.is_finite())
    throw error(ErrorKind::Overflow, "a number has more than {} digits", Type::kMaxPrecision);
  return Real(result);
}

Real Real::widened() const {
  const int zeros = std::min(Type::kMaxPrecision - count_digits(value_.digits), Numeric::kMaxScale - value_.scale);
  return Real(Numeric{value_.digits * power_of_ten(zeros), value_.scale + zeros, value_.kind});
}

Numeric Real::rounded(int places) const {
  Numeric result;
  return value_.scale <= places || round(value_, places, Rounding::HalfAwayFromZero, result) != Fault::None
             ? value_.reduced()
             : result.reduced();
}

}  // namespace weft
