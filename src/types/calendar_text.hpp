#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "base/time_zone.hpp"
#include "types/calendar.hpp"

// Dates, times and intervals, read and written as PostgreSQL does with its default styles.
namespace weft {

inline constexpr std::array<std::string_view, 12> kMonthNames = {"january",   "february", "march",    "april",
                                                                 "may",       "june",     "july",     "august",
                                                                 "september", "october",  "november", "december"};

inline constexpr std::array<std::string_view, 7> kDayNames = {"sunday",   "monday", "tuesday", "wednesday",
                                                              "thursday", "friday", "saturday"};

/// 1 to 12 for the name of a month or its abbreviation, in any letter case. Otherwise -1.
int64_t month_named(std::string_view word);

enum class TimeUnit : uint8_t {
  Microsecond,
  Millisecond,
  Second,
  Minute,
  Hour,
  Day,
  Week,
  Month,
  Quarter,
  Year,
  Decade,
  Century,
  Millennium,
};

std::optional<TimeUnit> parse_time_unit(std::string_view word);
Interval one(TimeUnit unit);

/// Which of two numbers before a year is the month, as in 03/04/2031.
enum class DateOrder : uint8_t { MonthFirst, DayFirst };

/// A date and what follows it, as written.
struct WrittenInstant {
  int64_t day = 0;
  std::optional<int64_t> time;
  std::optional<int64_t> utc_offset;  // microseconds east

  /// A timestamp without a time zone ignores the offset. One with a zone takes a missing offset for UTC.
  Fault to_timestamp(bool with_zone, int64_t& out) const;
  /// Without an offset, it is a local time of the zone.
  Fault to_instant(const TimeZone& zone, int64_t& out) const;
};

/// Mail and HTTP start a date with its day of the week, which says nothing new.
std::string_view without_weekday(std::string_view text);

/// Reads only what means the same on any day and in any zone. The next three also know `today` and names of zones.
Fault parse_instant(std::string_view text, DateOrder order, WrittenInstant& out);
Fault parse_date(std::string_view text, int64_t& out);
Fault parse_time(std::string_view text, int64_t& out);
Fault parse_timestamp(std::string_view text, bool with_zone, int64_t& out);
/// A number without a unit counts in `bare_unit`.
Fault parse_interval(std::string_view text, Interval& out, TimeUnit bare_unit = TimeUnit::Second);

void format_date(int64_t day, std::string& out);
void format_time(int64_t micros, std::string& out);
void format_timestamp(int64_t micros, bool with_zone, std::string& out);
/// As in `+02` or `-03:30`.
void format_utc_offset(int64_t micros, std::string& out);
/// With the T of ISO 8601, and the minutes of any offset.
void format_iso_timestamp(int64_t micros, bool with_zone, std::string& out);
void format_interval(const Interval& interval, std::string& out);

}  // namespace weft
