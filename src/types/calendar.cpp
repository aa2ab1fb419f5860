#include "types/calendar.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace weft {
namespace {

namespace chrono = std::chrono;

// The calendar repeats every 400 years. <chrono> ends at the year 32767, so it is asked about one era only.
constexpr int64_t kEraYears = 400;
constexpr int64_t kEraDays = 146'097;
constexpr int kEpochYear = 2000;

chrono::year year_in_era(int64_t year) {
  return chrono::year(kEpochYear + static_cast<int>(floor_mod(year, kEraYears)));
}

/// An ISO week belongs to the year of its Thursday.
int64_t thursday_of(int64_t day) { return day + 4 - iso_weekday(day); }

double round_to_micros(double value) { return std::rint(value * 1e6) / 1e6; }

}  // namespace

CivilDate to_civil(int64_t day) {
  const chrono::year_month_day date(chrono::sys_days(chrono::days(floor_mod(day, kEraDays) - kUnixEpochDay)));
  return {static_cast<int>(date.year()) + (floor_div(day, kEraDays) * kEraYears),
          static_cast<int>(static_cast<unsigned>(date.month())), static_cast<int>(static_cast<unsigned>(date.day()))};
}

int64_t from_civil(const CivilDate& date) {
  const chrono::sys_days day = year_in_era(date.year) / date.month / date.day;
  return day.time_since_epoch().count() + kUnixEpochDay + (floor_div(date.year - kEpochYear, kEraYears) * kEraDays);
}

int days_in_month(int64_t year, int month) {
  return static_cast<int>(static_cast<unsigned>((year_in_era(year) / month / chrono::last).day()));
}

Fault make_date(int64_t year, int64_t month, int64_t day, int64_t& out) {
  if (month < 1 || month > 12 || day < 1 || (day > 28 && day > days_in_month(year, static_cast<int>(month)))) {
    return Fault::InvalidArgument;
  }
  if (!fits(year, TypeId::Integer)) return Fault::Overflow;
  out = from_civil({year, static_cast<int>(month), static_cast<int>(day)});
  return overflow_if(!is_valid_date(out));
}

int64_t day_of_year(int64_t day) { return day - from_civil({to_civil(day).year, 1, 1}) + 1; }

int64_t iso_year(int64_t day) { return to_civil(thursday_of(day)).year; }

int64_t iso_week(int64_t day) { return ((day_of_year(thursday_of(day)) - 1) / 7) + 1; }

int64_t ordinal_of_year(int64_t year, int64_t years_in_unit) {
  const int64_t index = floor_div(year - 1, years_in_unit);
  return index >= 0 ? index + 1 : index;
}

Fault make_interval(Int128 months, Int128 days, Int128 micros, Interval& out) {
  out = {static_cast<int32_t>(months), static_cast<int32_t>(days), static_cast<int64_t>(micros)};
  return overflow_if(out.months != months || out.days != days || out.micros != micros);
}

Fault add(const Interval& a, const Interval& b, Interval& out) {
  return make_interval(Int128{a.months} + b.months, Int128{a.days} + b.days, Int128{a.micros} + b.micros, out);
}

Fault negate(const Interval& a, Interval& out) {
  return make_interval(-Int128{a.months}, -Int128{a.days}, -Int128{a.micros}, out);
}

Fault scale(const Interval& a, double factor, double divisor, Interval& out) {
  if (divisor == 0) return Fault::DivisionByZero;
  constexpr double kSecondsPerDay = 86'400;
  const double months = a.months * factor / divisor;
  const double days = a.days * factor / divisor;
  const double micros = static_cast<double>(a.micros) * factor / divisor;
  if (!(std::abs(months) + std::abs(days) + std::abs(micros) < 1e30)) return Fault::Overflow;

  const double spilled_days = round_to_micros((months - std::trunc(months)) * kDaysPerMonth);
  const double seconds =
      round_to_micros((days - std::trunc(days) + spilled_days - std::trunc(spilled_days)) * kSecondsPerDay);
  const double whole_days = std::trunc(days) + std::trunc(spilled_days) + std::trunc(seconds / kSecondsPerDay);
  return make_interval(static_cast<Int128>(months), static_cast<Int128>(whole_days),
                       static_cast<Int128>(std::rint(micros + (std::fmod(seconds, kSecondsPerDay) * 1e6))), out);
}

Fault date_to_timestamp(int64_t day, int64_t& out) {
  if (is_finite_instant(day) && !is_valid_timestamp(Int128{day} * kMicrosPerDay)) return Fault::Overflow;
  out = is_finite_instant(day) ? day * kMicrosPerDay : day;
  return Fault::None;
}

Fault add_to_timestamp(int64_t timestamp, const Interval& interval, int64_t& out) {
  out = timestamp;
  if (!is_finite_instant(timestamp)) return Fault::None;
  int64_t day = floor_div(timestamp, kMicrosPerDay);
  if (interval.months != 0) {
    CivilDate date = to_civil(day);
    const int64_t months = (date.year * 12) + (date.month - 1) + interval.months;
    date.year = floor_div(months, 12);
    date.month = static_cast<int>(floor_mod(months, 12)) + 1;
    date.day = std::min(date.day, days_in_month(date.year, date.month));
    day = from_civil(date);
  }
  const Int128 sum =
      (Int128{day + interval.days} * kMicrosPerDay) + floor_mod(timestamp, kMicrosPerDay) + interval.micros;
  out = static_cast<int64_t>(sum);
  return overflow_if(!is_valid_timestamp(sum));
}

int64_t current_timestamp() {
  const auto now = chrono::time_point_cast<chrono::microseconds>(chrono::system_clock::now());
  return now.time_since_epoch().count() + (kUnixEpochDay * kMicrosPerDay);
}

}  // namespace weft
