#include <fmt/core.h>

#include "types/date_pattern.hpp"
#include "types/zoned_time.hpp"

namespace weft {
namespace {

/// A timestamp or an interval, taken apart.
struct Parts {
  CivilDate date;
  int64_t time = 0;
  std::optional<int64_t> day;  // only of a timestamp
  int64_t utc_offset = 0;
  std::string_view zone;

  int64_t year_shown(int64_t year) const { return day && year <= 0 ? 1 - year : year; }
  int64_t days_into_year() const {
    return day ? day_of_year(*day) : (((date.year * 12) + date.month) * kDaysPerMonth) + date.day;
  }
};

int64_t last_digits(int64_t year, size_t width) {
  return width < 4 ? year % static_cast<int64_t>(power_of_ten(static_cast<int>(width))) : year;
}

int64_t number_of(const DatePatternItem& item, const Parts& parts) {
  const int64_t hour = parts.time / kMicrosPerHour;
  const int64_t day = parts.day.value_or(0);
  switch (item.part) {
    case DatePart::Hour12: return hour % 12 == 0 ? 12 : hour % 12;
    case DatePart::Hour24: return hour;
    case DatePart::Minute: return parts.time / kMicrosPerMinute % 60;
    case DatePart::Second: return parts.time / kMicrosPerSecond % 60;
    case DatePart::Fraction:
    case DatePart::RoundedFraction:
      return parts.time % kMicrosPerSecond / static_cast<int64_t>(power_of_ten(6 - static_cast<int>(item.width)));
    case DatePart::SecondOfDay: return parts.time / kMicrosPerSecond;
    case DatePart::Year: return last_digits(parts.year_shown(parts.date.year), item.width);
    case DatePart::YearWithComma: return parts.year_shown(parts.date.year);
    case DatePart::Century: return parts.day ? ordinal_of_year(parts.date.year, 100) : parts.date.year / 100;
    case DatePart::Quarter: return ((parts.date.month - 1) / 3) + 1;
    case DatePart::Month: return parts.date.month;
    case DatePart::Day: return parts.date.day;
    case DatePart::DayOfYear: return parts.days_into_year();
    case DatePart::WeekOfMonth: return ((int64_t{parts.date.day} - 1) / 7) + 1;
    case DatePart::WeekOfYear: return ((parts.days_into_year() - 1) / 7) + 1;
    case DatePart::Weekday: return (iso_weekday(day) % 7) + 1;
    case DatePart::IsoYear: return last_digits(parts.year_shown(iso_year(day)), item.width);
    case DatePart::IsoWeek: return iso_week(day);
    case DatePart::IsoWeekday: return iso_weekday(day);
    case DatePart::IsoDayOfYear: return ((iso_week(day) - 1) * 7) + iso_weekday(day);
    default: return day - kJulianEpochDay;
  }
}

void write_number(const DatePatternItem& item, const Parts& parts, std::string& out) {
  if (item.part == DatePart::Quarter && parts.date.month == 0) return;
  const int64_t number = number_of(item, parts);
  const bool is_fraction = item.part == DatePart::Fraction || item.part == DatePart::RoundedFraction;
  const bool sign_is_extra =
      number < 0 && !is_fraction && item.part != DatePart::Day && item.part != DatePart::DayOfYear;
  const size_t width = item.is_padded || is_fraction ? item.width + (sign_is_extra ? 1 : 0) : 1;
  const std::string digits = item.part == DatePart::YearWithComma
                                 ? fmt::format("{},{:03}", number / 1000, number % 1000)
                                 : fmt::format("{:0{}}", number, width);
  out += digits;
  if (item.ordinal) out += ordinal_suffix(digits, *item.ordinal);
}

size_t word_index(DatePart part, const Parts& parts) {
  const int month = parts.date.month;
  switch (part) {
    case DatePart::Meridiem: return parts.time % kMicrosPerDay >= 12 * kMicrosPerHour ? 1 : 0;
    case DatePart::Era: return parts.date.year <= 0 ? 1 : 0;
    case DatePart::DayName: return static_cast<size_t>(iso_weekday(parts.day.value_or(0)) % 7);
    default: return static_cast<size_t>(floor_mod(month < 0 ? month : month - 1, 12));
  }
}

void write_word(const DatePatternItem& item, const Parts& parts, std::string& out) {
  const std::string_view word = item.words()[word_index(item.part, parts)];
  out += in_case(word, item.letters);
  if (item.is_padded) out.append(item.width - word.size(), ' ');
}

void write_item(const DatePatternItem& item, const Parts& parts, std::string& out) {
  const int64_t minutes = std::abs(parts.utc_offset) / kMicrosPerMinute;
  const char sign = parts.utc_offset < 0 ? '-' : '+';
  switch (item.part) {
    case DatePart::Text:
    case DatePart::Separator:
    case DatePart::Exact: out += item.text; return;
    case DatePart::Zone: out += in_case(parts.zone, item.letters); return;
    case DatePart::OffsetHours: out += fmt::format("{}{:02}", sign, minutes / 60); return;
    case DatePart::OffsetMinutes: out += fmt::format("{:02}", minutes % 60); return;
    case DatePart::Offset:
      out += fmt::format("{}{:0{}}", sign, minutes / 60, item.is_padded ? 2 : 1);
      if (minutes % 60 != 0) out += fmt::format(":{:02}", minutes % 60);
      return;
    default: return item.is_number() ? write_number(item, parts, out) : write_word(item, parts, out);
  }
}

}  // namespace

void format_timestamp(const DatePattern& pattern, int64_t timestamp, bool with_zone, std::string& out) {
  const int64_t local = with_zone ? to_local(timestamp) : timestamp;
  const int64_t day = floor_div(local, kMicrosPerDay);
  const Parts parts{to_civil(day), floor_mod(local, kMicrosPerDay), day, local - timestamp,
                    with_zone ? zone_abbreviation(timestamp) : ""};
  for (const DatePatternItem& item : pattern) write_item(item, parts, out);
}

Fault format_interval(const DatePattern& pattern, const Interval& interval, std::string& out) {
  const Parts parts{{interval.months / 12, interval.months % 12, interval.days}, interval.micros};
  for (const DatePatternItem& item : pattern) {
    if (item.part > DatePart::WeekOfYear && item.part != DatePart::Meridiem && item.part != DatePart::RomanMonth)
      return Fault::InvalidArgument;
    if (item.part != DatePart::RomanMonth || interval.months != 0) write_item(item, parts, out);
  }
  return Fault::None;
}

}  // namespace weft
