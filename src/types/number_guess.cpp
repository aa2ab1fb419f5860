#include "types/number_guess.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "types/scalar_text.hpp"

namespace weft {
namespace {

struct WrittenNumber {
  size_t whole_digits;
  size_t scale;
  size_t significant_digits;
  bool has_exponent;
};

bool is_special(std::string_view text) { return text == "NaN" || text == "Infinity" || text == "-Infinity"; }

std::optional<WrittenNumber> take_apart(std::string_view text) {
  const auto take = [&](std::string_view choices) {  // one or two
    const bool found = !text.empty() && (text[0] == choices.front() || text[0] == choices.back());
    if (found) text.remove_prefix(1);
    return found;
  };
  const auto digits = [&] { return take_while(text, is_digit); };
  take("-");
  const std::string_view whole = digits();
  const bool has_point = take(".");
  const std::string_view fraction = digits();
  const bool has_exponent = take("eE");
  if (has_exponent) take("+-");
  if ((has_point ? fraction : whole).empty() || (has_exponent && digits().empty()) || !text.empty())
    return std::nullopt;
  if (whole.size() > 1 && whole[0] == '0') return std::nullopt;
  const size_t zeros =
      whole.empty() || whole == "0" ? whole.size() + std::min(fraction.find_first_not_of('0'), fraction.size()) : 0;
  return WrittenNumber{whole.size(), fraction.size(), whole.size() + fraction.size() - zeros, has_exponent};
}

}  // namespace

bool NumberGuess::is_number(std::string_view text) { return take_apart(text) || is_special(text); }

bool NumberGuess::add(std::string_view text) {
  if (!possible_) return false;
  const std::optional<WrittenNumber> number = take_apart(text);
  if (!number) {
    fits_bigint_ = has_one_scale_ = false;
    return possible_ = is_special(text);
  }
  constexpr size_t kDoubleDigits = 17;
  has_exponent_ |= number->has_exponent;
  has_one_scale_ &= !number->has_exponent && (!any_ || scale_ == number->scale);
  fits_bigint_ &= has_one_scale_ && number->scale == 0;
  fits_double_ &= number->significant_digits <= kDoubleDigits;
  if (number->has_exponent || number->whole_digits + number->scale > Type::kMaxInt64Precision) {
    int64_t whole = 0;
    double rounded = 0;
    Numeric exact;
    fits_bigint_ = fits_bigint_ && parse_integer(text, whole) == Fault::None;
    fits_double_ = fits_double_ && parse_float(text, rounded) == Fault::None;
    fits_numeric_ = fits_numeric_ && parse_numeric(text, exact) == Fault::None;
  }
  scale_ = number->scale;
  whole_digits_ = std::max(whole_digits_, number->whole_digits);
  return any_ = true;
}

void NumberGuess::merge(const NumberGuess& other) {
  possible_ &= other.possible_;
  has_one_scale_ &= other.has_one_scale_ && (!any_ || !other.any_ || scale_ == other.scale_);
  fits_bigint_ &= other.fits_bigint_;
  fits_numeric_ &= other.fits_numeric_;
  fits_double_ &= other.fits_double_;
  has_exponent_ |= other.has_exponent_;
  if (other.any_) scale_ = other.scale_;
  whole_digits_ = std::max(whole_digits_, other.whole_digits_);
  any_ |= other.any_;
}

std::optional<Type> NumberGuess::type() const {
  if (!possible_ || !any_) return std::nullopt;
  if (fits_bigint_) return TypeId::BigInt;
  if (has_exponent_ && fits_double_) return TypeId::Double;
  // Values that were not looked at may be longer, so the precision leaves room.
  constexpr size_t kSpareDigits = 3;
  for (const int precision : {15, Type::kMaxInt64Precision, Type::kMaxPrecision}) {
    if (has_one_scale_ && whole_digits_ + scale_ + kSpareDigits <= static_cast<size_t>(precision)) {
      return Type::decimal(precision, static_cast<int>(scale_));
    }
  }
  return fits_numeric_ ? std::optional<Type>(TypeId::Numeric) : std::nullopt;
}

}  // namespace weft
