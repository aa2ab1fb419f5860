#include "types/decimal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "types/scalar_text.hpp"
#include "types/wide_decimal.hpp"

namespace weft {
namespace {

constexpr int kMaxDigits = Type::kMaxPrecision;
using Kind = Numeric::Kind;

UInt128 magnitude(Int128 value) { return value < 0 ? -static_cast<UInt128>(value) : static_cast<UInt128>(value); }

template <class Integer>
Integer divide_rounding(const Integer& dividend, const Integer& divisor, Rounding rounding) {
  Integer quotient = dividend / divisor;
  const Integer rest = dividend < 0 ? Integer(-(dividend % divisor)) : Integer(dividend % divisor);
  const Integer unit = divisor < 0 ? Integer(-divisor) : divisor;
  const bool negative = (dividend < 0) != (divisor < 0);
  const bool away = rounding == Rounding::HalfAwayFromZero
                        ? rest >= unit - rest
                        : rest != 0 && rounding == (negative ? Rounding::Down : Rounding::Up);
  if (away) quotient += negative ? -1 : 1;
  return quotient;
}

/// Appends zeros to `digits`, if the result has at most 38 digits.
bool append_zeros(Int128 digits, int zeros, Int128& out) {
  if (digits != 0 && (zeros > kMaxDigits || !has_at_most_digits(digits, kMaxDigits - zeros))) return false;
  out = digits == 0 ? 0 : digits * power_of_ten(zeros);
  return true;
}

/// The result of an operation on NaN or an infinity, which floats already know.
Fault from_special(double result, Numeric& out) { return from_double(result, 1, out); }

double sign_or_special(const Numeric& a) {
  if (!a.is_finite()) return to_double(a);
  return static_cast<int>(a.digits > 0) - static_cast<int>(a.digits < 0);
}

/// The position and value of the first digit in base 10,000, from which PostgreSQL picks a result's scale.
struct Lead {
  int weight = 0;
  Int128 digit = 0;
};

Lead lead_of(const Numeric& a) {
  if (a.digits == 0) return {};
  const int weight = (count_digits(a.digits) - a.scale - 1) >> 2;
  const int below = a.scale + (4 * weight);
  const auto size = static_cast<Int128>(magnitude(a.digits));
  return {weight, below >= 0 ? size / power_of_ten(below) : size * power_of_ten(-below)};
}

bool parse_special(std::string_view text, Numeric& out) {
  double value = 0;
  return parse_float(text, value) == Fault::None && !std::isfinite(value) && from_special(value, out) == Fault::None;
}

}  // namespace

Wide wide_power_of_ten(int exponent) {
  Wide power;
  mpz_ui_pow_ui(power.get_mpz_t(), 10, static_cast<unsigned>(exponent));
  return power;
}

Wide widen(Int128 value, int zeros) {
  const UInt128 size = magnitude(value);
  Wide wide;
  mpz_import(wide.get_mpz_t(), 1, -1, sizeof size, 0, 0, &size);
  return (value < 0 ? Wide(-wide) : wide) * wide_power_of_ten(zeros);
}

Fault narrow(const Wide& dividend, const Wide& divisor, int scale, Numeric& out) {
  static const Wide kLimit = wide_power_of_ten(kMaxDigits);
  // mpz_sizeinbase may count one digit too many, so start one short.
  const auto length = static_cast<int>(mpz_sizeinbase(Wide(dividend / divisor).get_mpz_t(), 10));
  for (int dropped = std::max({0, length - kMaxDigits - 1, scale - Numeric::kMaxScale}); dropped <= scale; ++dropped) {
    const Wide digits =
        divide_rounding<Wide>(dividend, divisor * wide_power_of_ten(dropped), Rounding::HalfAwayFromZero);
    if (abs(digits) >= kLimit) continue;
    UInt128 size = 0;
    mpz_export(&size, nullptr, -1, sizeof size, 0, 0, digits.get_mpz_t());
    out = {digits < 0 ? -static_cast<Int128>(size) : static_cast<Int128>(size), scale - dropped};
    return Fault::None;
  }
  return Fault::Overflow;
}

int quotient_scale(const Numeric& a, const Numeric& b) {
  const Lead x = lead_of(a);
  const Lead y = lead_of(b);
  const int weight = x.weight - y.weight - (x.digit <= y.digit ? 1 : 0);
  return std::min(std::max({kQuotientDigits - (4 * weight), a.scale, b.scale}), Numeric::kMaxScale);
}

int count_digits(Int128 value) {
  const auto size = static_cast<Int128>(magnitude(value));
  return static_cast<int>(std::upper_bound(kPowersOfTen.begin() + 1, kPowersOfTen.end(), size) - kPowersOfTen.begin());
}

Numeric Numeric::reduced() const {
  Numeric value = *this;
  for (; value.scale > 0 && value.digits % 10 == 0; --value.scale) value.digits /= 10;
  return value;
}

int compare(const Numeric& a, const Numeric& b) {
  if (!a.is_finite() || !b.is_finite()) return static_cast<int>(a.kind) - static_cast<int>(b.kind);
  if (a.scale > b.scale) return -compare(b, a);
  Int128 aligned = 0;
  if (!append_zeros(a.digits, b.scale - a.scale, aligned)) return a.digits < 0 ? -1 : 1;
  return static_cast<int>(aligned > b.digits) - static_cast<int>(aligned < b.digits);
}

Numeric operator-(const Numeric& a) {
  return {-a.digits, a.scale, a.kind == Kind::NaN ? a.kind : static_cast<Kind>(-static_cast<int>(a.kind))};
}

Fault add(const Numeric& a, const Numeric& b, Numeric& out) {
  if (!a.is_finite() || !b.is_finite()) return from_special(sign_or_special(a) + sign_or_special(b), out);
  const int scale = std::max(a.scale, b.scale);
  Int128 x = 0;
  Int128 y = 0;
  if (append_zeros(a.digits, scale - a.scale, x) && append_zeros(b.digits, scale - b.scale, y) &&
      !__builtin_add_overflow(x, y, &x) && has_at_most_digits(x, kMaxDigits)) {
    out = {x, scale};
    return Fault::None;
  }
  return narrow(widen(a.digits, scale - a.scale) + widen(b.digits, scale - b.scale), 1, scale, out);
}

Fault subtract(const Numeric& a, const Numeric& b, Numeric& out) { return add(a, -b, out); }

Fault multiply(const Numeric& a, const Numeric& b, Numeric& out) {
  if (!a.is_finite() || !b.is_finite()) return from_special(sign_or_special(a) * sign_or_special(b), out);
  const int scale = a.scale + b.scale;
  Int128 product = 0;
  if (!__builtin_mul_overflow(a.digits, b.digits, &product) && has_at_most_digits(product, kMaxDigits) &&
      scale <= Numeric::kMaxScale) {
    out = {product, scale};
    return Fault::None;
  }
  return narrow(widen(a.digits) * widen(b.digits), 1, scale, out);
}

Fault divide(const Numeric& a, const Numeric& b, Numeric& out) {
  if (b.is_finite() && b.digits == 0 && a.kind != Kind::NaN) return Fault::DivisionByZero;
  if (!a.is_finite() || !b.is_finite()) return from_special(sign_or_special(a) / sign_or_special(b), out);
  const int scale = quotient_scale(a, b);
  const int zeros = scale - a.scale + b.scale;
  if (Int128 dividend = 0; append_zeros(a.digits, zeros, dividend)) {
    out = {divide_rounding(dividend, b.digits, Rounding::HalfAwayFromZero), scale};
    return Fault::None;
  }
  return narrow(widen(a.digits, zeros), widen(b.digits), scale, out);
}

Fault divide_to_whole(const Numeric& a, const Numeric& b, Numeric& out) {
  if (!a.is_finite() || !b.is_finite() || b.digits == 0) return divide(a, b, out);
  return narrow(widen(a.digits, b.scale) / widen(b.digits, a.scale), 1, 0, out);
}

Fault remainder(const Numeric& a, const Numeric& b, Numeric& out) {
  if (b.is_finite() && b.digits == 0 && a.kind != Kind::NaN) return Fault::DivisionByZero;
  if (!a.is_finite() || !b.is_finite()) {
    out = a.is_finite() && b.kind != Kind::NaN ? a : Numeric::special(Kind::NaN);
    return Fault::None;
  }
  const int scale = std::max(a.scale, b.scale);
  Int128 x = 0;
  Int128 y = 0;
  if (append_zeros(a.digits, scale - a.scale, x) && append_zeros(b.digits, scale - b.scale, y) && y != 0) {
    out = {x % y, scale};
    return Fault::None;
  }
  return narrow(widen(a.digits, scale - a.scale) % widen(b.digits, scale - b.scale), 1, scale, out);
}

Fault square_root(const Numeric& a, Numeric& out) {
  if (a < Numeric{}) return Fault::InvalidArgument;
  if (!a.is_finite()) return from_special(to_double(a), out);
  const int scale = std::max({kQuotientDigits - (2 * lead_of(a).weight) - 1, a.scale, 0});
  return narrow(sqrt(widen(a.digits, (2 * (scale + 1)) - a.scale)), 10, scale, out);
}

Fault round(const Numeric& a, int64_t scale, Rounding rounding, Numeric& out) {
  const auto wanted = static_cast<int>(std::clamp<int64_t>(scale, -Numeric::kMaxScale, Numeric::kMaxScale));
  out = a;
  if (!a.is_finite()) return Fault::None;
  if (wanted >= a.scale) {
    if (!append_zeros(a.digits, wanted - a.scale, out.digits))
      return narrow(widen(a.digits, wanted - a.scale), 1, wanted, out);
    out.scale = wanted;
    return Fault::None;
  }
  // A value far below the rounding unit rounds as a tenth of that unit does.
  const int dropped = out.scale - wanted;
  const Int128 kept = dropped > kMaxDigits
                          ? divide_rounding<Int128>(static_cast<Int128>(sign_or_special(a)), 10, rounding)
                          : divide_rounding(out.digits, power_of_ten(dropped), rounding);
  out.scale = std::max(wanted, 0);
  return overflow_if(!append_zeros(kept, out.scale - wanted, out.digits));
}

Fault to_decimal(const Numeric& value, int precision, int scale, Int128& out) {
  if (value.kind == Kind::NaN) {
    out = precision <= Type::kMaxInt64Precision ? kDecimalNaN<int64_t> : kDecimalNaN<Int128>;
    return Fault::None;
  }
  Numeric rounded;
  if (!value.is_finite() || round(value, scale, Rounding::HalfAwayFromZero, rounded) != Fault::None)
    return Fault::Overflow;
  out = rounded.digits;
  return overflow_if(rounded.scale != scale || !has_at_most_digits(out, precision));
}

double to_double(const Numeric& value) {
  if (value.kind == Kind::NaN) return std::numeric_limits<double>::quiet_NaN();
  if (!value.is_finite()) return static_cast<int>(value.kind) * std::numeric_limits<double>::infinity();
  // Both operands are exact as doubles, so their quotient is correctly rounded.
  if (has_at_most_digits(value.digits, 15) && value.scale <= Type::kMaxInt64Precision) {
    return static_cast<double>(static_cast<int64_t>(value.digits)) /
           static_cast<double>(static_cast<int64_t>(power_of_ten(value.scale)));
  }
  std::string text;
  format_numeric(value, text);
  double parsed = 0;
  return parse_float(text, parsed) == Fault::None ? parsed : 0;
}

Fault from_double(double value, int significant, Numeric& out) {
  if (std::isfinite(value)) return parse_numeric(fmt::format("{:.{}g}", value, significant), out);
  out = Numeric::special(value < 0 ? Kind::NegativeInfinity : Kind::Infinity);
  if (std::isnan(value)) out.kind = Kind::NaN;
  return Fault::None;
}

Fault parse_numeric(std::string_view text, Numeric& out) {
  text = trim(text);
  std::string_view rest = text;
  const bool negative = rest.starts_with('-');
  if (negative || rest.starts_with('+')) rest.remove_prefix(1);

  Int128 digits = 0;
  int64_t scale = 0;
  bool seen_digit = false;
  bool seen_point = false;
  bool lost_digit = false;
  for (; !rest.empty() && (is_digit(rest[0]) || (rest[0] == '.' && !seen_point)); rest.remove_prefix(1)) {
    if (rest[0] == '.') {
      seen_point = true;
    } else if (digits < power_of_ten(kMaxDigits - 1)) {
      seen_digit = true;
      digits = (digits * 10) + (rest[0] - '0');
      scale += seen_point ? 1 : 0;
    } else {
      lost_digit |= rest[0] != '0';
      scale -= seen_point ? 0 : 1;
    }
  }
  if (!seen_digit) return parse_special(text, out) ? Fault::None : Fault::InvalidText;
  if (!rest.empty()) {
    int64_t exponent = 0;
    if (to_lower(rest[0]) != 'e' || rest.size() < 2 || is_space(rest[1])) return Fault::InvalidText;
    if (const Fault fault = parse_integer(rest.substr(1), exponent); fault != Fault::None) return fault;
    scale -= std::clamp<int64_t>(exponent, INT32_MIN, INT32_MAX);
  }
  if (lost_digit || std::abs(scale) > Numeric::kMaxScale) return Fault::Overflow;
  out = {negative ? -digits : digits, static_cast<int32_t>(std::max<int64_t>(scale, 0))};
  return overflow_if(scale < 0 && !append_zeros(out.digits, static_cast<int>(-scale), out.digits));
}

void format_numeric(const Numeric& value, std::string& out) {
  if (!value.is_finite()) return format_float(to_double(value), false, out);
  std::array<char, kMaxDigits + 2> buffer{};
  const UInt128 size = magnitude(value.digits);
  const char* end = size >> 64U == 0 ? std::to_chars(buffer.begin(), buffer.end(), static_cast<uint64_t>(size)).ptr
                                     : std::to_chars(buffer.begin(), buffer.end(), size).ptr;
  const std::string_view digits(buffer.data(), end);
  const auto scale = static_cast<size_t>(value.scale);
  if (value.digits < 0) out += '-';
  if (digits.size() <= scale) {
    out.append("0.").append(scale - digits.size(), '0').append(digits);
    return;
  }
  out += digits.substr(0, digits.size() - scale);
  if (scale > 0) (out += '.') += digits.substr(digits.size() - scale);
}

}  // namespace weft
