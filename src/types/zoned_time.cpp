#include "types/zoned_time.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "types/calendar_text.hpp"
#include "types/scalar_text.hpp"

namespace weft {
namespace {

struct Abbreviation {
  std::string_view name;
  int minutes_east;
};

/// The common ones, as PostgreSQL reads them by default: IST is Israel's, and CST is Chicago's.
constexpr auto kAbbreviations = std::to_array<Abbreviation>({
    {"ACDT", 630}, {"ACST", 570}, {"ADT", -180},  {"AEDT", 660}, {"AEST", 600}, {"AKDT", -480}, {"AKST", -540},
    {"AST", -240}, {"AWST", 480}, {"BRST", -120}, {"BRT", -180}, {"BST", 60},   {"CDT", -300},  {"CEST", 120},
    {"CET", 60},   {"COT", -300}, {"CST", -360},  {"EAT", 180},  {"EDT", -240}, {"EEST", 180},  {"EET", 120},
    {"EST", -300}, {"GMT", 0},    {"HKT", 480},   {"HST", -600}, {"ICT", 420},  {"IDT", 180},   {"IST", 120},
    {"JST", 540},  {"KST", 540},  {"MDT", -360},  {"MEST", 120}, {"MESZ", 120}, {"MET", 60},    {"MEZ", 60},
    {"MSK", 180},  {"MST", -420}, {"MYT", 480},   {"NDT", -150}, {"NPT", 345},  {"NST", -210},  {"NZDT", 780},
    {"NZST", 720}, {"PDT", -420}, {"PET", -300},  {"PHT", 480},  {"PKT", 300},  {"PST", -480},  {"SAST", 120},
    {"SGT", 480},  {"UT", 0},     {"UTC", 0},     {"WAT", 60},   {"WET", 0},    {"Z", 0},       {"ZULU", 0},
});

int64_t unix_seconds(int64_t micros) {
  return floor_div(micros, kMicrosPerSecond) - (kUnixEpochDay * (kMicrosPerDay / kMicrosPerSecond));
}

/// Without an abbreviation, the offset serves as one. No literal can spell an offset of 16 hours or more.
std::optional<TimeZone> fixed_zone(const Interval& east, std::optional<std::string> abbreviation = std::nullopt) {
  constexpr int64_t kLimit = 16 * kMicrosPerHour;
  if (east.months != 0 || east.days != 0 || east.micros <= -kLimit || east.micros >= kLimit) return std::nullopt;
  if (!abbreviation) format_utc_offset(east.micros, abbreviation.emplace());
  return TimeZone(east.micros / kMicrosPerSecond, std::move(*abbreviation));
}

/// POSIX counts hours to the west.
std::optional<TimeZone> posix_zone(std::string_view text) {
  const std::string_view letters(text.begin(), std::ranges::find_if_not(text, is_letter));
  const std::string_view offset = text.substr(letters.size());
  Interval west;
  Interval east;
  if (offset.find_first_not_of("+-0123456789:") != std::string_view::npos ||
      parse_interval(offset, west, TimeUnit::Hour) != Fault::None || negate(west, east) != Fault::None) {
    return std::nullopt;
  }
  return fixed_zone(east, upper_case(letters));
}

std::optional<TimeZone> named_zone(std::string_view text) {
  std::optional<TimeZone> zone = posix_zone(text);
  return zone ? zone : TimeZone::load(text);
}

}  // namespace

int64_t to_local(int64_t instant, const TimeZone& zone) {
  return is_finite_instant(instant) ? instant + (zone.offset_at(unix_seconds(instant)) * kMicrosPerSecond) : instant;
}

int64_t from_local(int64_t local, const TimeZone& zone) {
  if (!is_finite_instant(local)) return local;
  return local - (zone.offset_when_clocks_show(unix_seconds(local)) * kMicrosPerSecond);
}

std::string_view zone_abbreviation(int64_t instant) {
  return TimeZone::current().abbreviation_at(unix_seconds(instant));
}

Fault add_to_instant(int64_t instant, const Interval& interval, int64_t& out) {
  const TimeZone& zone = TimeZone::current();
  if (zone.is_utc()) return add_to_timestamp(instant, interval, out);
  for (const Interval& step : {Interval{.months = interval.months}, Interval{.days = interval.days}}) {
    if (step == Interval{}) continue;
    if (const Fault fault = add_to_timestamp(to_local(instant, zone), step, out); fault != Fault::None) return fault;
    instant = from_local(out, zone);
  }
  return add_to_timestamp(instant, {.micros = interval.micros}, out);
}

std::optional<TimeZone> find_time_zone(std::string_view text) {
  const auto* known = std::ranges::find(kAbbreviations, upper_case(text), &Abbreviation::name);
  if (known == kAbbreviations.end()) return named_zone(text);
  return TimeZone(int64_t{known->minutes_east} * 60, std::string(known->name));
}

std::optional<TimeZone> parse_time_zone_setting(std::string_view text) {
  constexpr std::string_view kIntervalStart = "interval '";
  Interval east;
  if (double hours = 0; parse_float(text, hours) == Fault::None)
    return scale(one(TimeUnit::Hour), hours, 1, east) == Fault::None ? fixed_zone(east) : std::nullopt;
  if (!lower_case(text).starts_with(kIntervalStart) || !text.ends_with('\'')) return named_zone(text);
  text = text.substr(kIntervalStart.size(), text.size() - kIntervalStart.size() - 1);
  return parse_interval(text, east) == Fault::None ? fixed_zone(east) : std::nullopt;
}

}  // namespace weft
