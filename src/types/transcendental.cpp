// Exponentials and logarithms of decimals. MPFR computes them, and PostgreSQL's rules give their scales.

#include "types/wide_decimal.hpp"

// MPFR declares its functions for GMP's types only if these come first.
#include <mpfr.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>

#include "base/scoped.hpp"

namespace weft {
namespace {

/// A binary float with so many bits to spare that its first 38 digits are right.
class Precise {
 public:
  explicit Precise(const Numeric& number) {
    constexpr mpfr_prec_t kBits = 320;
    // MPFR keeps constants and scratch space for each thread, and threads come and go with the queries.
    static thread_local const AtEnd at_end([] { mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); });
    mpfr_init2(&value_, kBits);
    mpfr_set_z(&value_, widen(number.digits).get_mpz_t(), MPFR_RNDN);
    mpfr_div_z(&value_, &value_, wide_power_of_ten(number.scale).get_mpz_t(), MPFR_RNDN);
  }
  Precise(const Precise&) = delete;
  Precise& operator=(const Precise&) = delete;
  ~Precise() { mpfr_clear(&value_); }

  Precise& apply(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t)) {
    function(&value_, &value_, MPFR_RNDN);
    return *this;
  }
  Precise& apply(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t), const Precise& operand) {
    function(&value_, &value_, &operand.value_, MPFR_RNDN);
    return *this;
  }

  double estimate() const { return mpfr_get_d(&value_, MPFR_RNDN); }

  Fault round_to(int scale, Numeric& out) {
    if (std::isnan(estimate())) return Fault::InvalidArgument;
    if (std::abs(estimate()) > 1e39) return Fault::Overflow;
    // Forty more digits are kept for the last rounding, so that only a true tie looks like one.
    constexpr int kGuardDigits = 40;
    Wide digits;
    mpfr_mul_z(&value_, &value_, wide_power_of_ten(scale + kGuardDigits).get_mpz_t(), MPFR_RNDN);
    mpfr_get_z(digits.get_mpz_t(), &value_, MPFR_RNDN);
    return narrow(digits, wide_power_of_ten(kGuardDigits), scale, out);
  }

 private:
  __mpfr_struct value_{};
};

/// The scale that gives a result near 10^`magnitude` 16 digits, and is at least that of the arguments.
int result_scale(double magnitude, int least) {
  const auto digits = static_cast<int>(std::clamp<double>(magnitude, -Numeric::kMaxScale, Numeric::kMaxScale));
  return std::clamp(kQuotientDigits - digits, least, Numeric::kMaxScale);
}

/// Roughly the power of ten of a number's natural logarithm.
double logarithm_magnitude(const Numeric& a) {
  if (a < Numeric{9, 1} || Numeric{11, 1} < a) return std::trunc(std::log10(std::abs(std::log(to_double(a)))));
  Numeric distance;
  subtract(a, {1}, distance);
  return distance.digits == 0 ? 0 : count_digits(distance.digits) - distance.scale - 1;
}

/// The result for NaN or an infinity, which floats already know.
Fault from_special(double result, Numeric& out) { return from_double(result, DBL_DIG, out); }

bool is_positive(const Numeric& a) { return Numeric{} < a; }

}  // namespace

Fault exponential(const Numeric& a, Numeric& out) {
  if (!a.is_finite()) return from_special(std::exp(to_double(a)), out);
  return Precise(a).apply(mpfr_exp).round_to(result_scale(to_double(a) * std::numbers::log10e, a.scale), out);
}

Fault natural_logarithm(const Numeric& a, Numeric& out) {
  if (!is_positive(a)) return Fault::InvalidArgument;
  if (!a.is_finite()) return from_special(to_double(a), out);
  return Precise(a).apply(mpfr_log).round_to(result_scale(logarithm_magnitude(a), a.scale), out);
}

Fault logarithm(const Numeric& base, const Numeric& a, Numeric& out) {
  if (!is_positive(base) || !is_positive(a)) return Fault::InvalidArgument;
  if (!base.is_finite() || !a.is_finite()) return from_special(std::log(to_double(a)) / std::log(to_double(base)), out);
  if (base == Numeric{1}) return Fault::DivisionByZero;
  const int scale = result_scale(logarithm_magnitude(a) - logarithm_magnitude(base), std::max(base.scale, a.scale));
  return Precise(a).apply(mpfr_log).apply(mpfr_div, Precise(base).apply(mpfr_log)).round_to(scale, out);
}

Fault power(const Numeric& base, const Numeric& exponent, Numeric& out) {
  if (base == Numeric{} && exponent < Numeric{}) return Fault::InvalidArgument;
  if (!base.is_finite() || !exponent.is_finite())
    return from_special(std::pow(to_double(base), to_double(exponent)), out);
  const bool is_whole = exponent.reduced().scale == 0;
  if (base < Numeric{} && !is_whole) return Fault::InvalidArgument;
  Precise result(base);
  const double magnitude = std::log10(std::abs(result.apply(mpfr_pow, Precise(exponent)).estimate()));
  const int scale = is_whole || base.digits == 0 ? std::max(kQuotientDigits, base.scale)
                                                 : result_scale(magnitude, std::max(base.scale, exponent.scale));
  return result.round_to(scale, out);
}

}  // namespace weft
