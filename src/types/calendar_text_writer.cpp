#include <cstdlib>

#include "types/calendar_text.hpp"
#include "types/scalar_text.hpp"
#include "types/zoned_time.hpp"

namespace weft {
namespace {

void append_two_digits(int64_t value, std::string& out) {
  (out += static_cast<char>('0' + (value / 10))) += static_cast<char>('0' + (value % 10));
}

void append_clock(uint64_t micros, std::string& out) {
  const auto hours = static_cast<int64_t>(micros / kMicrosPerHour);
  const auto rest = static_cast<int64_t>(micros % kMicrosPerHour);
  if (hours >= 100) format_integer(hours / 100, out);
  append_two_digits(hours % 100, out);
  append_two_digits(rest / kMicrosPerMinute, out += ':');
  append_two_digits(rest / kMicrosPerSecond % 60, out += ':');
  if (const int64_t fraction = rest % kMicrosPerSecond; fraction != 0) {
    out += '.';
    for (const int64_t unit : {10'000, 100, 1}) append_two_digits(fraction / unit % 100, out);
    while (out.back() == '0') out.pop_back();
  }
}

/// Returns the era to print after the whole value.
std::string_view append_day(int64_t day, std::string& out) {
  const CivilDate date = to_civil(day);
  const int64_t year = date.year > 0 ? date.year : 1 - date.year;
  if (year >= 10'000) format_integer(year / 10'000, out);
  append_two_digits(year / 100 % 100, out);
  append_two_digits(year % 100, out);
  append_two_digits(date.month, out += '-');
  append_two_digits(date.day, out += '-');
  return date.year > 0 ? "" : " BC";
}

std::string_view infinity_text(int64_t value) { return value == kForever ? "infinity" : "-infinity"; }

void append_timestamp(int64_t micros, bool with_zone, bool is_iso, std::string& out) {
  if (!is_finite_instant(micros)) return format_date(micros, out);
  const int64_t local = with_zone ? to_local(micros) : micros;
  const std::string_view era = append_day(floor_div(local, kMicrosPerDay), out);
  format_time(floor_mod(local, kMicrosPerDay), out += is_iso ? 'T' : ' ');
  if (with_zone) format_utc_offset(local - micros, out);
  if (with_zone && is_iso && (local - micros) % kMicrosPerHour == 0) out += ":00";
  out += era;
}

}  // namespace

void format_date(int64_t day, std::string& out) {
  out += is_finite_instant(day) ? append_day(day, out) : infinity_text(day);
}

void format_time(int64_t micros, std::string& out) { append_clock(static_cast<uint64_t>(micros), out); }

void format_timestamp(int64_t micros, bool with_zone, std::string& out) {
  append_timestamp(micros, with_zone, false, out);
}

void format_iso_timestamp(int64_t micros, bool with_zone, std::string& out) {
  append_timestamp(micros, with_zone, true, out);
}

void format_utc_offset(int64_t micros, std::string& out) {
  append_clock(static_cast<uint64_t>(std::abs(micros)), out += micros < 0 ? '-' : '+');
  for (const int64_t unit : {kMicrosPerMinute, kMicrosPerHour}) {
    if (micros % unit == 0) out.resize(out.size() - 3);
  }
}

void format_interval(const Interval& interval, std::string& out) {
  const size_t start = out.size();
  bool after_negative = false;
  const auto begin_term = [&](int64_t value) {
    if (out.size() > start) out += ' ';
    if (after_negative && value > 0) out += '+';
    after_negative = value < 0;
  };
  for (const auto& [count, unit] :
       {std::pair(interval.months / 12, " year"), {interval.months % 12, " mon"}, {interval.days, " day"}}) {
    if (count == 0) continue;
    begin_term(count);
    format_integer(count, out);
    out.append(unit).append(count == 1 ? "" : "s");
  }
  if (interval.micros == 0 && out.size() > start) return;
  begin_term(interval.micros);
  const auto micros = static_cast<uint64_t>(interval.micros);
  append_clock(interval.micros < 0 ? -micros : micros, out += interval.micros < 0 ? "-" : "");
}

}  // namespace weft
