#include "formats/tabular/spellings.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace weft::tabular {
namespace {

using Spellings = std::span<const std::string_view>;

constexpr auto kInvisible = std::to_array<std::string_view>({"\u00A0", "\u200B", "\u3000", "\uFEFF"});
constexpr auto kThousandsSeparators =
    std::to_array<std::string_view>({",", ".", " ", "'", "\u00A0", "\u2009", "\u202F", "\u2019"});
constexpr auto kSignsOfAmounts = std::to_array<std::string_view>({"$", "£", "€", "¥", "₹", "%", "(", ")"});
constexpr auto kOrdinalEndings = std::to_array<std::string_view>({"st", "nd", "rd", "th"});
constexpr auto kDateUnits = std::to_array<std::string_view>({"年", "月", "日", "년", "월", "일"});

/// Takes off the text whichever of the choices it starts with.
std::string_view take_any(std::string_view& text, Spellings choices) {
  const auto found = std::ranges::find_if(choices, [&](std::string_view each) { return take_prefix(text, each); });
  return found == choices.end() ? std::string_view() : *found;
}

/// `Friday, 14th March 31` as `14 March 2031`, and `2031年3月14日` as `2031 3 14`.
std::string bare_date(std::string_view text, bool short_years) {
  text = without_weekday(text);
  std::array<std::string_view, 3> parts;
  std::string_view separator;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) separator = take_while(text, [](char c) { return c == ' ' || (c >= ',' && c <= '/'); });
    parts[i] = take_while(text, is_digit);
    if (parts[i].empty()) {
      parts[i] = take_while(text, is_letter);
    } else if (take_any(text, kOrdinalEndings).empty()) {
      take_any(text, kDateUnits);
    }
  }
  const bool is_version = separator == "." && (parts[0].size() < 2 || parts[1].size() < 2);
  const bool is_short =
      short_years && parts[2].size() == 2 && !is_version && (parts[0].size() <= 2 || is_letter(parts[0][0]));
  const std::string_view century = !is_short ? "" : (parts[2] < "69" ? "20" : "19");
  return fmt::format("{} {} {}{}{}", parts[0], parts[1], century, parts[2], text);
}

std::optional<WrittenInstant> parse_with_full_year(std::string_view text, DateOrder order) {
  WrittenInstant instant;
  // 20310314 is a number.
  const bool is_packed = std::ranges::all_of(text, is_digit) || text.find_first_not_of("0123456789") == 8;
  if ((is_packed && text.find(':') == std::string_view::npos) || parse_instant(text, order, instant) != Fault::None)
    return std::nullopt;
  if (!is_finite_instant(instant.day) || (instant.utc_offset && !instant.time)) return std::nullopt;
  const int64_t year = to_civil(instant.day).year;
  const bool has_four_digits = year >= 1000 || (year >= 1 && text.size() > 4 && text[0] == '0' && text[4] == '-');
  return has_four_digits && year <= 9999 ? std::optional(instant) : std::nullopt;
}

}  // namespace

std::string_view trim_invisible(std::string_view text) {
  for (size_t size = 0; size != text.size();) {
    text = trim(text);
    size = text.size();
    if (size == 0 || (static_cast<unsigned char>(text.front() | text.back()) < 0x80)) break;
    take_any(text, kInvisible);
    for (const std::string_view space : kInvisible) text.remove_suffix(text.ends_with(space) ? space.size() : 0);
  }
  return text;
}

std::optional<bool> TruthWords::read(std::string_view text) const {
  if (equal_ignoring_case(text, yes)) return true;
  return equal_ignoring_case(text, no) ? std::optional(false) : std::nullopt;
}

PlainNumber plain_number(std::string_view text, char mark, std::string& scratch) {
  std::string_view rest = text;
  const bool has_odd_minus = take_prefix(rest, "\u2212");
  const bool is_negative = has_odd_minus || take_prefix(rest, "-");
  const std::string_view leading = take_while(rest, is_digit);
  if (!has_odd_minus && (rest.empty() || (mark == '.' && rest[0] == '.'))) return {text, !rest.empty()};

  PlainNumber number{.leading_digits = leading.size()};
  scratch.assign(is_negative ? "-" : "").append(leading);
  if (!leading.empty() && leading.size() <= 3 && leading[0] != '0' && !rest.starts_with(mark))
    number.separator = take_any(rest, kThousandsSeparators);
  for (bool more = !number.separator.empty(); more; more = take_prefix(rest, number.separator)) {
    const std::string_view group = take_while(rest, is_digit);
    if (group.size() != 3) return {};
    scratch += group;
  }
  number.has_fraction = take_prefix(rest, {&mark, 1});
  if (rest.find('.') != std::string_view::npos) return {};
  number.text = scratch.append(number.has_fraction ? "." : "").append(rest);
  return number;
}

bool is_amount(std::string_view text) {
  bool has_digit = false;
  bool has_sign = text.ends_with('-');
  take_prefix(text, "-");
  while (!text.empty() && text != "-") {
    if (!take_while(text, is_digit).empty()) {
      has_digit = true;
    } else if (!take_any(text, kSignsOfAmounts).empty()) {
      has_sign = true;
      if (!has_digit) take_prefix(text, "-");
    } else if (take_any(text, kThousandsSeparators).empty()) {
      return false;
    }
  }
  return has_digit && has_sign;
}

bool parse_time_of_day(std::string_view text, int64_t& out) {
  return text.find(':') <= 2 && (std::ranges::count(text, ':') == 2 || to_lower(text.back()) == 'm') &&
         text.find_first_of("+-ZzUuGg") == std::string_view::npos && parse_time(text, out) == Fault::None;
}

std::optional<WrittenInstant> parse_calendar_text(std::string_view text, DateOrder order, bool short_years) {
  constexpr size_t kShortest = 6;
  constexpr size_t kLongest = 64;
  if (text.size() < kShortest || text.size() > kLongest) return std::nullopt;
  const std::optional<WrittenInstant> instant = parse_with_full_year(text, order);
  return instant ? instant : parse_with_full_year(bare_date(text, short_years), order);
}

}  // namespace weft::tabular
