#include "formats/arrow/decimal256.hpp"

#include <gmp.h>

#include <algorithm>

namespace weft::arrow {
namespace {

constexpr mp_size_t kWords = 4;
constexpr int kDigitsInWord = 19;

mp_limb_t word_of_ten(int exponent) { return static_cast<mp_limb_t>(power_of_ten(exponent)); }

Decimal256 negated_if(bool condition, Decimal256 value) {
  if (condition) mpn_neg(value.words.data(), value.words.data(), kWords);
  return value;
}

}  // namespace

Decimal256 Decimal256::of(Int128 digits) {
  const uint64_t sign = digits < 0 ? ~uint64_t{0} : 0;
  return {{static_cast<uint64_t>(digits), static_cast<uint64_t>(digits >> 64U), sign, sign}};
}

std::optional<Decimal256> Decimal256::of(const Numeric& value) {
  const Numeric exact = value.scale > kNumericScale ? value.reduced() : value;
  int zeros = kNumericScale - exact.scale;
  if (!exact.is_finite() || zeros < 0 || count_digits(exact.digits) + zeros > kPrecision) return std::nullopt;
  Decimal256 size = of(exact.digits < 0 ? -exact.digits : exact.digits);
  for (; zeros > 0; zeros -= kDigitsInWord)
    mpn_mul_1(size.words.data(), size.words.data(), kWords, word_of_ten(std::min(zeros, kDigitsInWord)));
  return negated_if(exact.digits < 0, size);
}

std::optional<Int128> Decimal256::narrowed() const {
  const auto digits = static_cast<Int128>((UInt128{words[1]} << 64U) | words[0]);
  return of(digits).words == words ? std::optional(digits) : std::nullopt;
}

std::optional<Numeric> Decimal256::at_scale(int scale) const {
  const bool is_negative = static_cast<int64_t>(words.back()) < 0;
  Decimal256 size = negated_if(is_negative, *this);
  for (const int zeros : {16, 4, 1}) {
    for (Decimal256 shorter; scale >= zeros; scale -= zeros) {
      if (mpn_divrem_1(shorter.words.data(), 0, size.words.data(), kWords, word_of_ten(zeros)) != 0) break;
      size = shorter;
    }
  }
  std::optional<Int128> digits = size.narrowed();
  if (digits == 0) return Numeric();
  const int zeros = std::max(-scale, 0);
  if (!digits || zeros > Type::kMaxPrecision || !has_at_most_digits(*digits, Type::kMaxPrecision - zeros))
    return std::nullopt;
  return Numeric{(is_negative ? -*digits : *digits) * power_of_ten(zeros), scale + zeros};
}

}  // namespace weft::arrow
