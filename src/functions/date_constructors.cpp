#include <cmath>

#include "functions/registry.hpp"
#include "functions/remembered.hpp"
#include "functions/vectorize.hpp"
#include "types/calendar_text.hpp"
#include "types/zoned_time.hpp"

// Dates, times and intervals made from numbers.
namespace weft {
namespace {

/// Empty if no interval is that long.
std::optional<Int128> micros_in(double seconds) {
  return std::abs(seconds) < 1e13 ? std::optional(static_cast<Int128>(std::rint(seconds * kMicrosPerSecond)))
                                  : std::nullopt;
}

Fault date_from_parts(int64_t year, int64_t month, int64_t day, int64_t& out) {
  return year == 0 ? Fault::InvalidArgument : make_date(year < 0 ? year + 1 : year, month, day, out);
}

Fault time_from_parts(int64_t hour, int64_t minute, double second, int64_t& out) {
  if (hour < 0 || hour > 24 || minute < 0 || minute > 59 || !(second >= 0 && second <= 60))
    return Fault::InvalidArgument;
  out = (hour * kMicrosPerHour) + (minute * kMicrosPerMinute) + std::llrint(second * kMicrosPerSecond);
  return out <= kMicrosPerDay ? Fault::None : Fault::InvalidArgument;
}

Fault timestamp_from_parts(int64_t year, int64_t month, int64_t day, int64_t hour, int64_t minute, double second,
                           int64_t& out) {
  WrittenInstant instant;
  Fault fault = date_from_parts(year, month, day, instant.day);
  if (fault == Fault::None) fault = time_from_parts(hour, minute, second, instant.time.emplace());
  return fault == Fault::None ? instant.to_timestamp(false, out) : fault;
}

Fault instant_from_parts(int64_t year, int64_t month, int64_t day, int64_t hour, int64_t minute, double second,
                         int64_t& out) {
  const Fault fault = timestamp_from_parts(year, month, day, hour, minute, second, out);
  return fault == Fault::None ? check_timestamp(out = from_local(out)) : fault;
}

/// Here alone, a bare offset counts to the east.
std::optional<TimeZone> offset_or_zone(std::string_view text) {
  if (!text.starts_with('+') && !text.starts_with('-')) return find_time_zone(text);
  return find_time_zone(std::string(text[0] == '+' ? "-" : "+").append(text.substr(1)));
}

Fault instant_in_zone(int64_t year, int64_t month, int64_t day, int64_t hour, int64_t minute, double second,
                      std::string_view name, int64_t& out) {
  const std::optional<TimeZone>& zone = remembered<offset_or_zone>(name);
  const Fault fault = zone ? timestamp_from_parts(year, month, day, hour, minute, second, out) : Fault::InvalidArgument;
  return fault == Fault::None ? check_timestamp(out = from_local(out, *zone)) : fault;
}

Fault instant_from_epoch(double seconds, int64_t& out) {
  constexpr double kSecondsTo2000 = -kUnixEpochDay * 86'400.0;
  out = seconds < 0 ? kForeverAgo : kForever;
  if (std::isinf(seconds)) return Fault::None;
  const std::optional<Int128> micros = micros_in(seconds - kSecondsTo2000);
  out = static_cast<int64_t>(micros.value_or(0));
  return overflow_if(!micros || !is_valid_timestamp(*micros));
}

Fault interval_from_parts(int64_t years, int64_t months, int64_t weeks, int64_t days, int64_t hours, int64_t minutes,
                          double seconds, Interval& out) {
  const std::optional<Int128> micros = micros_in(seconds);
  if (!micros) return Fault::Overflow;
  return make_interval((Int128{years} * 12) + months, (Int128{weeks} * 7) + days,
                       (Int128{hours} * kMicrosPerHour) + (Int128{minutes} * kMicrosPerMinute) + *micros, out);
}

}  // namespace

void register_date_constructors(FunctionRegistry& registry) {
  using enum TypeId;
  std::vector<Type> parts = {BigInt, BigInt, BigInt, BigInt, BigInt, Double};
  registry.add({"make_date", {BigInt, BigInt, BigInt}, Date, vectorize<date_from_parts>()});
  registry.add({"make_time", {BigInt, BigInt, Double}, Time, vectorize<time_from_parts>()});
  registry.add({"make_timestamp", parts, Timestamp, vectorize<timestamp_from_parts>()});
  registry.add({"make_timestamptz", parts, TimestampTz, vectorize<instant_from_parts>()});
  parts.emplace_back(Text);
  registry.add({"make_timestamptz", parts, TimestampTz, vectorize<instant_in_zone>()});
  registry.add({"to_timestamp", {Double}, TimestampTz, vectorize<instant_from_epoch>()});
  registry.add(
      {"make_interval",
       {BigInt, BigInt, BigInt, BigInt, BigInt, BigInt, Double},
       Interval,
       vectorize<interval_from_parts>()},
      {{"years", "0"}, {"months", "0"}, {"weeks", "0"}, {"days", "0"}, {"hours", "0"}, {"mins", "0"}, {"secs", "0"}});
}

}  // namespace weft
