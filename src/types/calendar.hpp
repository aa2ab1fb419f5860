#pragma once

#include <cstdint>
#include <limits>

#include "types/decimal.hpp"
#include "types/fault.hpp"

// A date counts days, and a timestamp microseconds, from 2000-01-01 in UTC; a time counts microseconds from midnight.
// That is PostgreSQL's epoch: its whole range of timestamps fits 64 bits from no earlier one.
namespace weft {

inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;
inline constexpr int64_t kMicrosPerHour = 60 * kMicrosPerMinute;
inline constexpr int64_t kMicrosPerDay = 24 * kMicrosPerHour;
inline constexpr int64_t kDaysPerMonth = 30;  // where an interval's months must be measured in days
inline constexpr int64_t kUnixEpochDay = -10'957;
inline constexpr int64_t kJulianEpochDay = -2'451'545;

/// `infinity` and `-infinity`, as a date and as a timestamp.
inline constexpr int64_t kForever = std::numeric_limits<int64_t>::max();
inline constexpr int64_t kForeverAgo = std::numeric_limits<int64_t>::min();

constexpr bool is_finite_instant(int64_t value) { return value != kForever && value != kForeverAgo; }
/// From 4714 BC to the years 5874897 and 294276.
constexpr bool is_valid_date(int64_t day) { return day >= kJulianEpochDay && day < 2'145'031'949; }
constexpr bool is_valid_timestamp(Int128 micros) {
  return micros >= kJulianEpochDay * kMicrosPerDay && micros < 106'751'983 * kMicrosPerDay;
}

constexpr int64_t floor_div(int64_t a, int64_t b) { return (a / b) - (a % b < 0 ? 1 : 0); }
constexpr int64_t floor_mod(int64_t a, int64_t b) { return (a % b) + (a % b < 0 ? b : 0); }

/// A day of the proleptic Gregorian calendar. Year 0 is 1 BC.
struct CivilDate {
  int64_t year;
  int month;
  int day;
};

CivilDate to_civil(int64_t day);
/// The date must exist.
int64_t from_civil(const CivilDate& date);
int days_in_month(int64_t year, int month);
Fault make_date(int64_t year, int64_t month, int64_t day, int64_t& out);
/// 1 for Monday to 7 for Sunday.
constexpr int64_t iso_weekday(int64_t day) { return floor_mod(day + 5, 7) + 1; }
int64_t day_of_year(int64_t day);
int64_t iso_year(int64_t day);
int64_t iso_week(int64_t day);
/// The number of the year, century or millennium. There is none with the number 0.
int64_t ordinal_of_year(int64_t year, int64_t years_in_unit);

struct Interval {
  int32_t months = 0;
  int32_t days = 0;
  int64_t micros = 0;

  /// What intervals are compared by: a month is 30 days, and a day 24 hours.
  Int128 length() const { return (((Int128{months} * kDaysPerMonth) + days) * kMicrosPerDay) + micros; }
  friend bool operator==(const Interval& a, const Interval& b) { return a.length() == b.length(); }
  friend bool operator<(const Interval& a, const Interval& b) { return a.length() < b.length(); }
};

Fault make_interval(Int128 months, Int128 days, Int128 micros, Interval& out);
Fault add(const Interval& a, const Interval& b, Interval& out);
Fault negate(const Interval& a, Interval& out);
/// `a` * `factor` / `divisor`. Fractions of months spill into days, and fractions of days into time.
Fault scale(const Interval& a, double factor, double divisor, Interval& out);

/// Fails for a timestamp that is neither infinite nor in range.
constexpr Fault check_timestamp(int64_t micros) {
  return overflow_if(is_finite_instant(micros) && !is_valid_timestamp(micros));
}
Fault date_to_timestamp(int64_t day, int64_t& out);
Fault add_to_timestamp(int64_t timestamp, const Interval& interval, int64_t& out);
int64_t current_timestamp();

}  // namespace weft
