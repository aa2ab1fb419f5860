#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"
#include "types/calendar_text.hpp"
#include "types/scalar_text.hpp"
#include "types/zoned_time.hpp"

namespace weft {
namespace {

class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(trim(text)) {}

  bool at_end() const { return rest_.empty(); }
  char peek() const { return at_end() ? '\0' : rest_[0]; }
  /// Takes the next character if it is one of `choices`.
  bool take(std::string_view choices) {
    const bool found = !at_end() && choices.find(rest_[0]) != std::string_view::npos;
    if (found) rest_.remove_prefix(1);
    return found;
  }
  void skip(std::string_view choices = " \t") {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(choices), rest_.size()));
  }
  std::string_view digits() { return take_while(rest_, is_digit); }
  std::string_view word() { return take_while(rest_, is_letter); }
  bool take_word(std::string_view wanted) {
    Cursor ahead = *this;
    ahead.skip();
    if (!equal_ignoring_case(ahead.word(), wanted)) return false;
    *this = ahead;
    return true;
  }
  /// The digits after a point, if there is one, as a fraction.
  double fraction() {
    const char* point = rest_.data();
    double value = 0;
    if (take(".") && !digits().empty()) parse_float({point, rest_.data()}, value);
    return value;
  }

 private:
  std::string_view rest_;
};

/// The value of up to 18 digits, or -1.
int64_t number(std::string_view digits) {
  if (digits.empty() || digits.size() > 18 || !is_digit(digits[0])) return -1;
  int64_t value = 0;
  for (const char c : digits) value = (value * 10) + (c - '0');
  return value;
}

struct DateFields {
  int64_t year = -1;
  int64_t month = -1;
  int64_t day = -1;
};

/// Reads 2031-03-04, 20310304, 03/04/2031, 4 Mar 2031 or March 4, 2031. A year has at least three digits.
DateFields take_date(Cursor& cursor, DateOrder order) {
  std::array<std::string_view, 3> parts;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) cursor.skip("-/., ");
    parts[i] = is_digit(cursor.peek()) ? cursor.digits() : cursor.word();
    if (const int64_t packed = number(parts[0]); i == 0 && parts[0].size() == 8 && packed >= 0) {
      return {packed / 10'000, packed / 100 % 100, packed % 100};
    }
  }
  const auto month = [](std::string_view part) { return std::max(number(part), month_named(part)); };
  if (parts[0].size() > 2 && is_digit(parts[0][0])) return {number(parts[0]), month(parts[1]), number(parts[2])};
  if (parts[2].size() <= 2) return {};
  const bool day_first = month_named(parts[0]) < 0 && (month_named(parts[1]) > 0 || order == DateOrder::DayFirst);
  return {number(parts[2]), month(parts[day_first ? 1 : 0]), number(parts[day_first ? 0 : 1])};
}

/// Reads the `:mm[:ss[.fff]]` after an hour.
std::optional<int64_t> take_minutes_and_seconds(Cursor& cursor) {
  if (!cursor.take(":")) return std::nullopt;
  const int64_t minutes = number(cursor.digits());
  const bool has_seconds = cursor.take(":");
  const int64_t seconds = has_seconds ? number(cursor.digits()) : 0;
  if (minutes < 0 || minutes > 59 || seconds < 0 || seconds > 60) return std::nullopt;
  const int64_t micros = has_seconds ? std::llrint(cursor.fraction() * kMicrosPerSecond) : 0;
  return (minutes * kMicrosPerMinute) + (seconds * kMicrosPerSecond) + micros;
}

std::optional<int64_t> take_time(Cursor& cursor) {
  int64_t hour = number(cursor.digits());
  const std::optional<int64_t> rest = take_minutes_and_seconds(cursor);
  if (hour < 0 || hour > 24 || !rest) return std::nullopt;
  if (const bool afternoon = cursor.take_word("pm"); afternoon || cursor.take_word("am")) {
    if (hour > 12) return std::nullopt;
    hour = (hour % 12) + (afternoon ? 12 : 0);
  }
  const int64_t time = (hour * kMicrosPerHour) + *rest;
  return time <= kMicrosPerDay ? std::optional(time) : std::nullopt;
}

/// Leaves the cursor where it was if no offset follows.
std::optional<int64_t> take_utc_offset(Cursor& cursor) {
  if (cursor.take_word("z") || cursor.take_word("utc") || cursor.take_word("gmt")) return 0;
  Cursor ahead = cursor;
  ahead.skip();
  const int sign = ahead.peek() == '-' ? -1 : 1;
  if (!ahead.take("+-")) return std::nullopt;
  const std::string_view digits = ahead.digits();
  const bool packed = digits.size() > 2;
  const int64_t hours = packed ? number(digits) / 100 : number(digits);
  std::optional<int64_t> rest = packed ? number(digits) % 100 * kMicrosPerMinute : 0;
  if (ahead.peek() == ':') rest = take_minutes_and_seconds(ahead);
  if (digits.empty() || digits.size() > 4 || hours > 15 || !rest || *rest >= kMicrosPerHour) return std::nullopt;
  cursor = ahead;
  return sign * ((hours * kMicrosPerHour) + *rest);
}

/// Adds up the terms of an interval.
struct IntervalSum {
  Int128 months = 0;
  Int128 days = 0;
  Int128 micros = 0;

  void add(int sign, int64_t whole, double fraction, TimeUnit unit) {
    const Interval step = one(unit);
    months += Int128{sign} * whole * step.months;
    days += Int128{sign} * whole * step.days;
    micros += Int128{sign} * whole * step.micros;
    fraction *= sign;
    if (step.months > 1) {
      months += std::llrint(fraction * step.months);
      return;
    }
    const double spilled = fraction * static_cast<double>((step.months * kDaysPerMonth) + step.days);
    days += static_cast<int64_t>(spilled);
    micros +=
        std::llrint(((spilled - std::trunc(spilled)) * kMicrosPerDay) + (fraction * static_cast<double>(step.micros)));
  }
};

struct Quantity {
  int sign;
  int64_t whole;
  double fraction;
};

std::optional<Quantity> take_quantity(Cursor& cursor) {
  const int sign = cursor.peek() == '-' ? -1 : 1;
  if (cursor.take("+-")) cursor.skip();
  const int64_t whole = cursor.peek() == '.' ? 0 : number(cursor.digits());
  if (whole < 0) return std::nullopt;
  return Quantity{sign, whole, cursor.fraction()};
}

/// What follows the P of ISO 8601's P1Y2M3DT4H5M6S.
bool take_iso_interval(Cursor& cursor, IntervalSum& sum) {
  for (bool in_time = false; !cursor.at_end();) {
    in_time |= cursor.take("T");
    const std::optional<Quantity> quantity = take_quantity(cursor);
    const char letter = cursor.peek();
    if (!quantity || !cursor.take(in_time ? "HMS" : "YMWD")) return false;
    const TimeUnit unit =
        letter == 'M' && !in_time ? TimeUnit::Month : parse_time_unit({&letter, 1}).value_or(TimeUnit::Second);
    sum.add(quantity->sign, quantity->whole, quantity->fraction, unit);
  }
  return true;
}

/// One of `3 days`, `04:05:06`, `1-2` (years and months) or a bare number.
bool take_interval_term(Cursor& cursor, TimeUnit bare_unit, IntervalSum& sum) {
  const std::optional<Quantity> quantity = take_quantity(cursor);
  if (!quantity) return false;
  const auto [sign, whole, fraction] = *quantity;
  if (cursor.peek() == ':') {
    const std::optional<int64_t> rest = take_minutes_and_seconds(cursor);
    sum.micros += sign * ((Int128{whole} * kMicrosPerHour) + rest.value_or(0));
    return rest.has_value();
  }
  if (cursor.take("-")) {
    const int64_t months = number(cursor.digits());
    sum.months += sign * ((Int128{whole} * 12) + months);
    return months >= 0 && months < 12;
  }
  cursor.skip();
  const std::string_view word = cursor.word();
  std::optional<TimeUnit> unit = cursor.at_end() ? bare_unit : TimeUnit::Day;  // the 3 of `3 04:05:06`
  if (!word.empty()) unit = parse_time_unit(word);
  if (unit) sum.add(sign, whole, fraction, *unit);
  return unit.has_value();
}

std::optional<WrittenInstant> relative_instant(std::string_view word) {
  const int64_t now = current_timestamp();
  const int64_t local = to_local(now);
  const int64_t today = floor_div(local, kMicrosPerDay);
  if (equal_ignoring_case(word, "now")) return WrittenInstant{today, floor_mod(local, kMicrosPerDay), local - now};
  for (const auto& [name, days] : {std::pair("yesterday", -1), {"today", 0}, {"tomorrow", 1}}) {
    if (equal_ignoring_case(word, name)) return WrittenInstant{today + days};
  }
  return std::nullopt;
}

/// An instant whose last word names a zone.
Fault parse_in_named_zone(std::string_view text, WrittenInstant& out) {
  const size_t space = text.rfind(' ');
  if (space == std::string_view::npos || !is_letter(text[space + 1])) return Fault::InvalidText;
  int64_t local = 0;
  Fault fault = parse_instant(text.substr(0, space), DateOrder::MonthFirst, out);
  if (fault == Fault::None) fault = out.to_timestamp(false, local);
  if (fault != Fault::None) return fault;
  const std::optional<TimeZone> zone = find_time_zone(text.substr(space + 1));
  if (!zone || out.utc_offset) return Fault::InvalidText;
  out.utc_offset = local - from_local(local, *zone);
  return Fault::None;
}

Fault parse_literal(std::string_view text, WrittenInstant& out) {
  if (const Fault fault = parse_instant(text, DateOrder::MonthFirst, out); fault != Fault::InvalidText) return fault;
  if (const std::optional<WrittenInstant> relative = relative_instant(trim(text))) {
    out = *relative;
    return Fault::None;
  }
  text = without_weekday(trim(text));
  const Fault fault = parse_instant(text, DateOrder::MonthFirst, out);
  return fault == Fault::InvalidText ? parse_in_named_zone(text, out) : fault;
}

}  // namespace

int64_t month_named(std::string_view word) {
  if (word.empty() || !is_letter(word[0])) return -1;
  for (size_t i = 0; i < kMonthNames.size(); ++i) {
    if (equal_ignoring_case(word, kMonthNames[i]) || equal_ignoring_case(word, kMonthNames[i].substr(0, 3))) {
      return static_cast<int64_t>(i) + 1;
    }
  }
  return equal_ignoring_case(word, "sept") ? 9 : -1;
}

std::optional<TimeUnit> parse_time_unit(std::string_view word) {
  constexpr std::array<std::string_view, 13> kSpellings = {" microsecond microseconds us usec usecs ",
                                                           " millisecond milliseconds ms msec msecs ",
                                                           " second seconds s sec secs ",
                                                           " minute minutes m min mins ",
                                                           " hour hours h hr hrs ",
                                                           " day days d ",
                                                           " week weeks w ",
                                                           " month months mon mons ",
                                                           " quarter qtr ",
                                                           " year years y yr yrs ",
                                                           " decade decades ",
                                                           " century centuries ",
                                                           " millennium millennia "};
  if (word.find(' ') != std::string_view::npos) return std::nullopt;
  const std::string wanted = ' ' + lower_case(word) + ' ';
  for (size_t i = 0; i < kSpellings.size(); ++i) {
    if (kSpellings[i].find(wanted) != std::string_view::npos) return static_cast<TimeUnit>(i);
  }
  return std::nullopt;
}

Interval one(TimeUnit unit) {
  constexpr std::array<Interval, 13> kUnits = {{{0, 0, 1},
                                                {0, 0, 1000},
                                                {0, 0, kMicrosPerSecond},
                                                {0, 0, kMicrosPerMinute},
                                                {0, 0, kMicrosPerHour},
                                                {0, 1, 0},
                                                {0, 7, 0},
                                                {1, 0, 0},
                                                {3, 0, 0},
                                                {12, 0, 0},
                                                {120, 0, 0},
                                                {1200, 0, 0},
                                                {12'000, 0, 0}}};
  return kUnits[static_cast<size_t>(unit)];
}

Fault WrittenInstant::to_timestamp(bool with_zone, int64_t& out) const {
  if (const Fault fault = date_to_timestamp(day, out); fault != Fault::None) return fault;
  return add_to_timestamp(out, {.micros = time.value_or(0) - (with_zone ? utc_offset.value_or(0) : 0)}, out);
}

Fault WrittenInstant::to_instant(const TimeZone& zone, int64_t& out) const {
  if (const Fault fault = to_timestamp(true, out); fault != Fault::None || utc_offset) return fault;
  return check_timestamp(out = from_local(out, zone));
}

Fault parse_instant(std::string_view text, DateOrder order, WrittenInstant& out) {
  out = {};
  Cursor cursor(text);
  if (!is_digit(cursor.peek())) {
    for (const auto& [word, day] :
         {std::pair("infinity", kForever), {"-infinity", kForeverAgo}, {"epoch", kUnixEpochDay}}) {
      out.day = day;
      if (equal_ignoring_case(trim(text), word)) return Fault::None;
    }
  }
  const DateFields date = take_date(cursor, order);
  if (!cursor.take("Tt")) cursor.skip(", ");
  if (is_digit(cursor.peek())) {
    out.time = take_time(cursor);
    if (!out.time) return Fault::InvalidText;
  }
  if (!cursor.at_end()) out.utc_offset = take_utc_offset(cursor);
  const bool before_christ = !cursor.at_end() && cursor.take_word("bc");
  if (!cursor.at_end() && !before_christ) cursor.take_word("ad");
  if (!cursor.at_end() || date.year < 1) return Fault::InvalidText;
  const Fault fault = make_date(before_christ ? 1 - date.year : date.year, date.month, date.day, out.day);
  return fault == Fault::InvalidArgument ? Fault::InvalidText : fault;
}

Fault parse_date(std::string_view text, int64_t& out) {
  WrittenInstant instant;
  const Fault fault = parse_literal(text, instant);
  out = instant.day;
  return fault;
}

Fault parse_time(std::string_view text, int64_t& out) {
  Cursor cursor(text);
  std::optional<int64_t> time = take_time(cursor);
  take_utc_offset(cursor);
  if (WrittenInstant instant; !time || !cursor.at_end()) {
    time = parse_literal(text, instant) == Fault::None ? instant.time : std::nullopt;
  }
  out = time.value_or(0);
  return time ? Fault::None : Fault::InvalidText;
}

Fault parse_timestamp(std::string_view text, bool with_zone, int64_t& out) {
  WrittenInstant instant;
  if (const Fault fault = parse_literal(text, instant); fault != Fault::None) return fault;
  return with_zone ? instant.to_instant(TimeZone::current(), out) : instant.to_timestamp(false, out);
}

Fault parse_interval(std::string_view text, Interval& out, TimeUnit bare_unit) {
  Cursor cursor(text);
  IntervalSum sum;
  int sign = 1;
  if (cursor.take("P")) {
    if (cursor.at_end() || !take_iso_interval(cursor, sum)) return Fault::InvalidText;
  } else {
    cursor.skip("@ ");
    do {
      if (!take_interval_term(cursor, bare_unit, sum)) return Fault::InvalidText;
      cursor.skip(", ");
      if (cursor.take_word("ago")) sign = -1;
    } while (!cursor.at_end() && sign > 0);
  }
  if (!cursor.at_end()) return Fault::InvalidText;
  return make_interval(sign * sum.months, sign * sum.days, sign * sum.micros, out);
}

std::string_view without_weekday(std::string_view text) {
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_letter));
  const bool is_weekday = std::ranges::any_of(kDayNames, [&](std::string_view name) {
    return equal_ignoring_case(word, name) || equal_ignoring_case(word, name.substr(0, 3));
  });
  return is_weekday ? text.substr(std::min(text.find_first_not_of(", ", word.size()), text.size())) : text;
}

}  // namespace weft
