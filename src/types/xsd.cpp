#include "types/xsd.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.hpp"

namespace weft {
namespace {

constexpr double kEndless = std::numeric_limits<double>::infinity();
constexpr NumberType kWhole = NumberType::Integer;

/// The first four are in the order of `NumberType`.
constexpr auto kTypes = std::to_array<XsdType>({
    {xsd::kInteger, kWhole},
    {xsd::kDecimal, NumberType::Decimal},
    {xsd::kFloat, NumberType::Float},
    {xsd::kDouble, NumberType::Double},
    {xsd::kBoolean},
    {xsd::kDateTime},
    {xsd::kDate},
    {"http://www.w3.org/2001/XMLSchema#long", kWhole, -0x1p63, 0x1p63},
    {"http://www.w3.org/2001/XMLSchema#int", kWhole, -0x1p31, 0x1p31 - 1},
    {"http://www.w3.org/2001/XMLSchema#short", kWhole, -0x1p15, 0x1p15 - 1},
    {"http://www.w3.org/2001/XMLSchema#byte", kWhole, -0x1p7, 0x1p7 - 1},
    {"http://www.w3.org/2001/XMLSchema#unsignedLong", kWhole, 0, 0x1p64},
    {"http://www.w3.org/2001/XMLSchema#unsignedInt", kWhole, 0, 0x1p32 - 1},
    {"http://www.w3.org/2001/XMLSchema#unsignedShort", kWhole, 0, 0x1p16 - 1},
    {"http://www.w3.org/2001/XMLSchema#unsignedByte", kWhole, 0, 0x1p8 - 1},
    {"http://www.w3.org/2001/XMLSchema#nonNegativeInteger", kWhole, 0, kEndless},
    {"http://www.w3.org/2001/XMLSchema#positiveInteger", kWhole, 1, kEndless},
    {"http://www.w3.org/2001/XMLSchema#nonPositiveInteger", kWhole, -kEndless, 0},
    {"http://www.w3.org/2001/XMLSchema#negativeInteger", kWhole, -kEndless, -1},
});

bool take_sign(std::string_view& text) { return take_prefix(text, "+") || take_prefix(text, "-"); }

bool is_numeral(std::string_view text, NumberType type) {
  take_sign(text);
  size_t digits = take_while(text, is_digit).size();
  if (type >= NumberType::Decimal && take_prefix(text, ".")) digits += take_while(text, is_digit).size();
  if (type >= NumberType::Float && (take_prefix(text, "e") || take_prefix(text, "E"))) {
    take_sign(text);
    if (take_while(text, is_digit).empty()) return false;
  }
  return digits > 0 && text.empty();
}

/// Takes a separator and two digits. Negative if they are not there.
int64_t take_field(std::string_view& text, std::string_view separator) {
  const std::string_view digits = take_prefix(text, separator) ? take_while(text, is_digit) : "";
  return digits.size() == 2 ? ((digits[0] - '0') * 10) + (digits[1] - '0') : -1;
}

std::optional<int64_t> take_time(std::string_view& text) {
  const int64_t hour = take_field(text, "T");
  const int64_t minute = take_field(text, ":");
  const int64_t second = take_field(text, ":");
  int64_t time = (hour * kMicrosPerHour) + (minute * kMicrosPerMinute) + (second * kMicrosPerSecond);
  if (take_prefix(text, ".")) {
    const std::string_view fraction = take_while(text, is_digit);
    if (fraction.empty()) return std::nullopt;
    for (int64_t unit = kMicrosPerSecond; const char digit : fraction) time += (digit - '0') * (unit /= 10);
  }
  const bool is_valid = std::min({hour, minute, second}) >= 0 && std::max(minute, second) < 60 && time <= kMicrosPerDay;
  return is_valid ? std::optional(time) : std::nullopt;
}

std::string canonical_float(double value, NumberType type) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-INF" : "INF";
  std::array<char, 32> buffer{};
  constexpr auto kFormat = std::chars_format::scientific;
  const auto written = type == NumberType::Float
                           ? std::to_chars(buffer.begin(), buffer.end(), static_cast<float>(value), kFormat)
                           : std::to_chars(buffer.begin(), buffer.end(), value, kFormat);
  const std::vector<std::string_view> parts = split({buffer.data(), written.ptr}, "e");
  const bool has_point = parts[0].find('.') != std::string_view::npos;
  return std::string(parts[0]) + (has_point ? "E" : ".0E") + std::to_string(std::stoi(std::string(parts[1])));
}

}  // namespace

std::span<const XsdType> xsd_types() { return kTypes; }

const XsdType* find_xsd_type(std::string_view iri) {
  const auto* found = std::ranges::find(kTypes, iri, &XsdType::iri);
  return found == kTypes.end() ? nullptr : found;
}

std::string_view iri_of(NumberType type) { return kTypes[static_cast<size_t>(type)].iri; }

std::string XsdNumber::canonical() const {
  if (!is_exact()) return canonical_float(approximate, type);
  const Numeric shortest = exact.reduced();
  std::string text;
  format_numeric(shortest, text);
  return type == NumberType::Decimal && shortest.scale <= 0 ? text + ".0" : text;
}

std::optional<XsdNumber> calculate(const XsdNumber& a, char operation, const XsdNumber& b) {
  const NumberType type = std::max({a.type, b.type, operation == '/' ? NumberType::Decimal : NumberType::Integer});
  if (type >= NumberType::Float) {
    const double x = rounded_to(type, a.approximate);
    const double y = rounded_to(type, b.approximate);
    return XsdNumber::of(type, operation == '+' ? x + y : operation == '-' ? x - y : operation == '*' ? x * y : x / y);
  }
  Numeric result;
  const Fault fault = operation == '+'   ? add(a.exact, b.exact, result)
                      : operation == '-' ? subtract(a.exact, b.exact, result)
                      : operation == '*' ? multiply(a.exact, b.exact, result)
                                         : divide(a.exact, b.exact, result);
  return fault == Fault::None ? std::optional(XsdNumber::of(type, result)) : std::nullopt;
}

std::optional<bool> parse_xsd_boolean(std::string_view text) {
  if (text == "true" || text == "1") return true;
  return text == "false" || text == "0" ? std::optional(false) : std::nullopt;
}

std::optional<double> parse_xsd_number(std::string_view text, const XsdType& type) {
  const bool is_special = text == "INF" || text == "+INF" || text == "-INF" || text == "NaN";
  if (is_special ? *type.number <= NumberType::Decimal : !is_numeral(text, *type.number)) return std::nullopt;
  take_prefix(text, "+");
  double value = 0;
  fast_float::from_chars(text.begin(), text.end(), value);
  return value < type.least || value > type.most ? std::nullopt : std::optional(rounded_to(*type.number, value));
}

std::optional<XsdInstant> parse_xsd_instant(std::string_view text, bool has_time) {
  constexpr int64_t kLastYear = 200'000;
  const int64_t era = take_prefix(text, "-") ? -1 : 1;
  const std::string_view digits = take_while(text, is_digit);
  int64_t year = kLastYear + 1;
  std::from_chars(digits.begin(), digits.end(), year);
  const auto month = static_cast<int>(take_field(text, "-"));
  const auto day = static_cast<int>(take_field(text, "-"));
  const std::optional<int64_t> time = has_time ? take_time(text) : 0;
  if (digits.size() < 4 || year > kLastYear || month < 1 || month > 12 || day < 1 ||
      day > days_in_month(era * year, month) || !time)
    return std::nullopt;

  XsdInstant instant{(from_civil({era * year, month, day}) * kMicrosPerDay) + *time, std::nullopt, text};
  if (take_prefix(text, "Z")) {
    instant.offset = 0;
  } else if (!text.empty()) {
    const bool is_west = text[0] == '-';
    const int64_t hours = take_field(text, is_west ? "-" : "+");
    const int64_t minutes = take_field(text, ":");
    if (hours < 0 || hours > 14 || minutes < 0 || minutes >= 60) return std::nullopt;
    instant.offset = (is_west ? -1 : 1) * ((hours * kMicrosPerHour) + (minutes * kMicrosPerMinute));
  }
  return text.empty() ? std::optional(instant) : std::nullopt;
}

}  // namespace weft
