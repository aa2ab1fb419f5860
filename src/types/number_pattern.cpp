#include "types/number_pattern.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "types/date_pattern.hpp"
#include "types/scalar_text.hpp"

namespace weft {
namespace {

constexpr size_t kRomanWidth = 15;

std::string roman_numeral(std::string_view digits) {
  constexpr auto kNumerals = std::to_array<std::pair<int, std::string_view>>({{1000, "M"},
                                                                              {900, "CM"},
                                                                              {500, "D"},
                                                                              {400, "CD"},
                                                                              {100, "C"},
                                                                              {90, "XC"},
                                                                              {50, "L"},
                                                                              {40, "XL"},
                                                                              {10, "X"},
                                                                              {9, "IX"},
                                                                              {5, "V"},
                                                                              {4, "IV"},
                                                                              {1, "I"}});
  int64_t number = 0;
  if (parse_integer(digits, number) != Fault::None || number < 1 || number > 3999) return std::string(kRomanWidth, '#');
  std::string numeral;
  for (const auto& [value, letters] : kNumerals) {
    for (; number >= value; number -= value) numeral += letters;
  }
  return numeral;
}

LetterCase case_of(std::string_view word) {
  return word[0] == to_lower(word[0]) ? LetterCase::Lower : LetterCase::Upper;
}

}  // namespace

/// Each digit and the point of the pattern is a cell. The sign goes before the first cell that is not blank.
class NumberPattern::Writer {
 public:
  Writer(const NumberPattern& pattern, std::string_view number, std::string& out)
      : pattern_(pattern), number_(number), is_negative_(take_prefix(number, "-")), out_(out) {
    fill_cells(number);
  }

  void write(const Item& item) {
    switch (item.part) {
      case Part::Text: out_ += item.text; return;
      case Part::Digit:
      case Part::Zero:
      case Part::Point: return write_cell();
      case Part::Comma: return put(next_ > 0 && next_ <= cells_.size() && is_figure(cells_[next_ - 1]) ? ',' : ' ');
      case Part::Currency: out_ += ' '; return;
      case Part::Minus: return put(is_negative_ ? '-' : ' ');
      case Part::Plus: return put(is_negative_ ? ' ' : '+');
      case Part::PlusOrMinus: return put(sign());
      case Part::Roman:
        out_ += fmt::format("{:>{}}", in_case(roman_numeral(number_), case_of(item.text)), fills() ? 1 : kRomanWidth);
        return;
      case Part::Ordinal:
        if (!is_negative_ && !pattern_.has(Part::Point) && !pattern_.has(Part::Roman) && !cells_.ends_with('#'))
          out_ += ordinal_suffix(number_, case_of(item.text));
        return;
      default: return;
    }
  }

 private:
  static bool is_figure(char cell) { return cell != ' ' && cell != '.'; }
  bool fills() const { return pattern_.has(Part::Fill); }
  char sign() const { return is_negative_ ? '-' : '+'; }
  bool sign_follows() const { return pattern_.digits_before_sign_ >= pattern_.whole_digits_; }

  void put(char c) {
    if (c != ' ' || !fills()) out_ += c;
  }

  void fill_cells(std::string_view number) {
    std::string_view whole = number.substr(0, number.find('.'));
    std::string_view fraction = number.substr(whole.size());
    if (whole.size() > pattern_.whole_digits_) {
      cells_.assign(pattern_.whole_digits_, '#');
      if (pattern_.has(Part::Point)) cells_.append(".").append(pattern_.fraction_digits_, '#');
      return;
    }
    while (fills() && fraction.ends_with('0') && fraction.size() > pattern_.forced_fraction_digits_ + 1)
      fraction.remove_suffix(1);
    if (whole == "0" && fraction.size() > 1) whole = {};
    const size_t padding = pattern_.whole_digits_ - whole.size();
    const size_t blanks = std::min(padding, pattern_.first_zero_.value_or(padding));
    cells_.append(blanks, ' ').append(padding - blanks, '0').append(whole).append(fraction);
  }

  void write_cell() {
    if (pattern_.has(Part::Roman) || next_ >= cells_.size()) {
      ++next_;
      return;
    }
    if (cells_[next_] != ' ' && (next_ == 0 || cells_[next_ - 1] == ' ')) open();
    put(cells_[next_]);
    if (++next_ == cells_.size()) close();
  }

  void open() {
    if (pattern_.has(Part::Minus) || pattern_.has(Part::PlusOrMinus)) return;
    if (!pattern_.has(Part::Sign)) return put(!is_negative_ ? ' ' : pattern_.has(Part::Brackets) ? '<' : '-');
    if (!sign_follows()) put(sign());
  }

  void close() {
    if (pattern_.has(Part::Brackets)) put(is_negative_ ? '>' : ' ');
    if (pattern_.has(Part::Sign) && sign_follows()) put(sign());
  }

  const NumberPattern& pattern_;
  std::string_view number_;
  bool is_negative_;
  std::string& out_;
  std::string cells_;
  size_t next_ = 0;
};

/// As lenient as PostgreSQL: each part of the pattern passes over about one character, and keeps it if it is a digit.
class NumberPattern::Reader {
 public:
  Reader(const NumberPattern& pattern, std::string_view text) : pattern_(pattern), rest_(text) {}

  void read(const Item& item) {
    switch (item.part) {
      case Part::Text: rest_.remove_prefix(character_offset(rest_, count_characters(item.text))); return;
      case Part::Digit:
      case Part::Zero:
      case Part::Point: return read_cell(item.part);
      case Part::Comma:
        if (!pattern_.has(Part::Fill)) take_prefix(rest_, ",");
        return;
      case Part::Currency: return skip_marks(1);
      case Part::Ordinal: return skip_marks(pattern_.has(Part::Point) ? 0 : 2);
      case Part::Minus:
      case Part::Plus:
      case Part::PlusOrMinus:
        if (!take_sign()) skip_marks(1);
        return;
      default: return;
    }
  }

  Fault finish(Numeric& out) const {
    if (const Fault fault = parse_numeric(digits_, out); fault != Fault::None) return fault;
    if (sign_ == '-') out = -out;
    if (out.digits != 0 && count_digits(out.digits) - out.scale > static_cast<int64_t>(pattern_.whole_digits_))
      return Fault::Overflow;
    if (!pattern_.has(Part::Shift)) return Fault::None;
    Numeric factor;
    const Fault fault = power({10}, {-static_cast<int64_t>(pattern_.shift_)}, factor);
    return fault == Fault::None ? multiply(Numeric(out), factor, out) : fault;
  }

 private:
  bool take_sign() {
    if (!rest_.starts_with('-') && !rest_.starts_with('+')) return false;
    sign_ = take_character(rest_)[0];
    return true;
  }

  void skip_marks(int count) {
    while (count-- > 0 && rest_.find_first_of("0123456789.,+-") != 0) take_character(rest_);
  }

  void read_cell(Part part) {
    take_prefix(rest_, " ");
    if (part != Part::Point && sign_ == 0 && digits_.size() <= (has_point_ ? 1 : 0)) {
      if (!take_sign() && pattern_.has(Part::Brackets) && take_prefix(rest_, "<")) sign_ = '-';
    }
    if (rest_.empty()) return;
    const char c = take_character(rest_)[0];
    const bool is_point = c == '.' && pattern_.has(Part::Point) && !has_point_;
    if (is_digit(c) && has_point_ && fraction_digits_++ >= pattern_.fraction_digits_) return;
    has_point_ |= is_point;
    if (is_digit(c) || is_point) {
      digits_ += c;
      if (sign_ == 0 && pattern_.has(Part::Sign)) take_sign();
    } else if (sign_ == 0 && !digits_.empty() && pattern_.has_fixed_sign() && (c == '-' || c == '+')) {
      sign_ = c;
    }
  }

  const NumberPattern& pattern_;
  std::string_view rest_;
  std::string digits_;
  char sign_ = 0;
  bool has_point_ = false;
  size_t fraction_digits_ = 0;
};

NumberPattern::Item NumberPattern::take_item(std::string_view& text) {
  using enum Part;
  constexpr auto kKeywords = std::to_array<std::pair<std::string_view, Part>>({
      {"9", Digit},       {"0", Zero},     {".", Point},     {"D", Point},    {",", Comma},
      {"G", Comma},       {"L", Currency}, {"MI", Minus},    {"PL", Plus},    {"SG", PlusOrMinus},
      {"SP", Ignored},    {"S", Sign},     {"PR", Brackets}, {"TH", Ordinal}, {"RN", Roman},
      {"EEEE", Exponent}, {"V", Shift},    {"FM", Fill},     {"B", Ignored},  {"C", Ignored},
  });
  for (const auto& [spelling, part] : kKeywords) {
    for (const std::string& written : {std::string(spelling), lower_case(spelling)}) {
      if (take_prefix(text, written)) return {part, written};
    }
  }
  return {Text, take_pattern_text(text)};
}

bool NumberPattern::add(Item item) {
  const Part part = item.part;
  const bool is_digit = part == Part::Digit || part == Part::Zero;
  if ((part == Part::Point || part == Part::Sign) && has(part)) return false;
  if ((is_digit && has(Part::Brackets)) || (part != Part::Text && has(Part::Exponent))) return false;
  if (part == Part::Zero && has(Part::Point)) forced_fraction_digits_ = fraction_digits_ + 1;
  if (part == Part::Zero && !has(Part::Point) && !first_zero_) first_zero_ = whole_digits_;
  if (part == Part::Sign) digits_before_sign_ = whole_digits_;
  if (part == Part::Digit && has(Part::Shift)) ++shift_;
  if (is_digit) ++(has(Part::Point) ? fraction_digits_ : whole_digits_);
  parts_ |= 1U << static_cast<unsigned>(part);
  items_.push_back(std::move(item));
  return true;
}

std::optional<NumberPattern> NumberPattern::compile(std::string_view text) {
  NumberPattern pattern;
  while (!text.empty()) {
    if (!pattern.add(take_item(text))) return std::nullopt;
  }
  const int kinds_of_sign = pattern.has(Part::Sign) + pattern.has(Part::Brackets) + pattern.has_fixed_sign();
  if (kinds_of_sign > 1 || (pattern.has(Part::Shift) && pattern.has(Part::Point))) return std::nullopt;
  if (pattern.has(Part::Exponent) && (kinds_of_sign > 0 || pattern.has(Part::Fill))) return std::nullopt;
  return pattern;
}

void NumberPattern::lay_out(std::string_view number, std::string& out) const {
  Writer writer(*this, number, out);
  for (const Item& item : items_) writer.write(item);
}

void NumberPattern::format_scientific(double value, std::string& out) const {
  if (std::isfinite(value)) {
    out += fmt::format("{: .{}e}", value, fraction_digits_);
  } else {
    out.append(" ").append(whole_digits_, '#').append(".").append(fraction_digits_ + 4, '#');
  }
}

Fault NumberPattern::format(const Numeric& value, std::string& out) const {
  const auto shown = static_cast<int64_t>(fraction_digits_);
  Numeric rounded;
  if (has(Part::Exponent)) {
    const int64_t exponent = count_digits(value.digits) - value.scale - 1;
    const Fault fault = round(value, shown - exponent, Rounding::HalfAwayFromZero, rounded);
    format_scientific(to_double(rounded), out);
    return fault;
  }
  if (shift_ >= Type::kMaxPrecision) return Fault::Overflow;
  Numeric shifted;
  Fault fault = multiply(value, {power_of_ten(static_cast<int>(shift_))}, shifted);
  if (fault == Fault::None)
    fault = round(shifted, std::min<int64_t>(shown, shifted.scale), Rounding::HalfAwayFromZero, rounded);
  std::string number;
  format_numeric(rounded, number);
  if (rounded.is_finite() && rounded.scale < shown)
    number.append(rounded.scale == 0 ? "." : "").append(static_cast<size_t>(shown - rounded.scale), '0');
  lay_out(number, out);
  return fault;
}

void NumberPattern::format(double value, int significant, std::string& out) const {
  if (has(Part::Exponent)) return format_scientific(value, out);
  value *= std::pow(10.0, static_cast<double>(shift_));
  std::string number;
  if (std::isfinite(value)) {
    const int64_t room = significant - std::ssize(fmt::format("{:.0f}", std::abs(value)));
    number = fmt::format("{:.{}f}", value, std::clamp<int64_t>(room, 0, static_cast<int64_t>(fraction_digits_)));
  } else {
    format_float(value, false, number);
  }
  lay_out(number, out);
}

Fault NumberPattern::parse(std::string_view text, Numeric& out) const {
  if (has(Part::Roman) || has(Part::Exponent)) return Fault::Unsupported;
  Reader reader(*this, text);
  for (const Item& item : items_) reader.read(item);
  return reader.finish(out);
}

}  // namespace weft
