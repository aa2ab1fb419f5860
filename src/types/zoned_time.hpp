#pragma once

#include <optional>
#include <string_view>

#include "base/time_zone.hpp"
#include "types/calendar.hpp"

// Between an instant, which is what a `timestamptz` holds, and the local time that a zone's clocks then show.
namespace weft {

/// Infinities stay as they are. The result may lie some hours outside the range of timestamps.
int64_t to_local(int64_t instant, const TimeZone& zone = TimeZone::current());
int64_t from_local(int64_t local, const TimeZone& zone = TimeZone::current());
std::string_view zone_abbreviation(int64_t instant);

/// Months and days move the local time, so a day may have 23 or 25 hours.
Fault add_to_instant(int64_t instant, const Interval& interval, int64_t& out);

/// A zone as a literal or `AT TIME ZONE` names it: by an abbreviation, by its name, or as POSIX's `UTC+3`.
std::optional<TimeZone> find_time_zone(std::string_view text);
/// A zone as a setting names it: by hours east, by `INTERVAL '05:30'`, by its name, or as POSIX's `UTC+3`.
std::optional<TimeZone> parse_time_zone_setting(std::string_view text);

}  // namespace weft
