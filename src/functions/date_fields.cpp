#include <array>
#include <optional>

#include "base/text.hpp"
#include "functions/registry.hpp"
#include "functions/remembered.hpp"
#include "functions/vectorize.hpp"
#include "types/calendar_text.hpp"
#include "types/zoned_time.hpp"

// Taking dates and times apart, cutting them off, and seeing them from another zone.
namespace weft {
namespace {

/// What `extract` can ask for: a unit, or one of the counts after them.
enum class Extra : uint8_t { None, Epoch, Weekday, IsoWeekday, DayOfYear, IsoYear, Julian, Zone, ZoneHour, ZoneMinute };

struct DateField {
  TimeUnit unit = TimeUnit::Day;
  Extra extra = Extra::None;

  static std::optional<DateField> parse(std::string_view word) {
    if (const std::optional<TimeUnit> unit = parse_time_unit(word)) return DateField{*unit};
    constexpr std::array<std::string_view, 9> kExtras = {
        "epoch", "dow", "isodow", "doy", "isoyear", "julian", "timezone", "timezone_hour", "timezone_minute"};
    for (size_t i = 0; i < kExtras.size(); ++i) {
      if (equal_ignoring_case(word, kExtras[i])) return DateField{.extra = static_cast<Extra>(i + 1)};
    }
    return std::nullopt;
  }
};

Numeric clock_field(TimeUnit unit, int64_t micros) {
  switch (unit) {
    case TimeUnit::Hour: return {micros / kMicrosPerHour};
    case TimeUnit::Minute: return {micros / kMicrosPerMinute % 60};
    case TimeUnit::Second: return {micros % kMicrosPerMinute, 6};
    case TimeUnit::Millisecond: return {micros % kMicrosPerMinute, 3};
    default: return {micros % kMicrosPerMinute};
  }
}

int64_t calendar_field(DateField field, int64_t day) {
  switch (field.extra) {
    case Extra::Epoch: return (day - kUnixEpochDay) * (kMicrosPerDay / kMicrosPerSecond);
    case Extra::Weekday: return iso_weekday(day) % 7;
    case Extra::IsoWeekday: return iso_weekday(day);
    case Extra::DayOfYear: return day_of_year(day);
    case Extra::IsoYear: return ordinal_of_year(iso_year(day), 1);
    case Extra::Julian: return day - kJulianEpochDay;
    default: break;
  }
  const CivilDate date = to_civil(day);
  switch (field.unit) {
    case TimeUnit::Day: return date.day;
    case TimeUnit::Week: return iso_week(day);
    case TimeUnit::Month: return date.month;
    case TimeUnit::Quarter: return ((date.month - 1) / 3) + 1;
    case TimeUnit::Decade: return floor_div(date.year, 10);
    default: return ordinal_of_year(date.year, one(field.unit).months / 12);
  }
}

Numeric interval_field(DateField field, const Interval& interval) {
  if (field.extra == Extra::Epoch) {
    const Int128 quarter_days = interval.months / 12 * 21;  // a year has 365.25 days, not 360
    return {interval.length() + (quarter_days * kMicrosPerDay / 4), 6};
  }
  switch (field.unit) {
    case TimeUnit::Day: return {interval.days};
    case TimeUnit::Month: return {interval.months % 12};
    case TimeUnit::Quarter: return {(interval.months % 12 / 3) + 1};
    default:
      return field.unit < TimeUnit::Day ? clock_field(field.unit, interval.micros)
                                        : Numeric{interval.months / one(field.unit).months};
  }
}

Numeric zone_field(Extra field, int64_t offset) {
  if (field == Extra::ZoneHour) return {offset / kMicrosPerHour};
  return {field == Extra::ZoneMinute ? offset / kMicrosPerMinute % 60 : offset / kMicrosPerSecond};
}

Numeric timestamp_field(DateField field, int64_t micros) {
  if (field.extra == Extra::Julian) {
    Numeric fraction;
    Numeric days;
    divide({floor_mod(micros, kMicrosPerDay)}, {kMicrosPerDay}, fraction);
    add({floor_div(micros, kMicrosPerDay) - kJulianEpochDay}, fraction, days);
    return days;
  }
  if (field.unit >= TimeUnit::Day) return {calendar_field(field, floor_div(micros, kMicrosPerDay))};
  return clock_field(field.unit, floor_mod(micros, kMicrosPerDay));
}

bool has_field(TypeId type, DateField field) {
  if (field.extra == Extra::Epoch) return true;
  if (field.extra >= Extra::Zone) return type == TypeId::TimestampTz;
  if (type == TypeId::Date) return field.unit >= TimeUnit::Day;
  if (type == TypeId::Time) return field.unit < TimeUnit::Day;
  return type != TypeId::Interval || (field.extra == Extra::None && field.unit != TimeUnit::Week);
}

/// Null for a field that infinity does not have.
std::optional<Numeric> field_of(DateField field, const Cell& source) {
  const TypeId type = source.column.type().id();
  if (type == TypeId::Interval) return interval_field(field, source.as<Interval>());
  const int64_t value = source.as<int64_t>();
  if (!is_finite_instant(value)) {
    const bool grows = field.extra == Extra::Epoch || field.extra == Extra::IsoYear || field.extra == Extra::Julian;
    if (field.unit < TimeUnit::Year && !grows) return std::nullopt;
    return Numeric::special(value < 0 ? Numeric::Kind::NegativeInfinity : Numeric::Kind::Infinity);
  }
  if (type == TypeId::Date) return Numeric{calendar_field(field, value)};
  if (field.extra == Extra::Epoch)
    return Numeric{Int128{value} - (type == TypeId::Time ? 0 : kUnixEpochDay * kMicrosPerDay), 6};
  if (type == TypeId::Time) return clock_field(field.unit, value);
  const int64_t local = type == TypeId::TimestampTz ? to_local(value) : value;
  return field.extra >= Extra::Zone ? zone_field(field.extra, local - value) : timestamp_field(field, local);
}

/// The field named by the first argument, which is nearly always a constant.
std::optional<DateField> named_field(const Invocation& call, std::string_view name) {
  return call.state ? call.prepared<DateField>() : DateField::parse(name);
}

Fault extract(Invocation& call) {
  return for_each_present_row(call, [&](size_t row) {
    const std::optional<DateField> field = named_field(call, Cell(call, 0).text());
    if (!field || !has_field(call.args[1].type().id(), *field)) return Fault::InvalidArgument;
    const std::optional<Numeric> value = field_of(*field, Cell(call, 1));
    if (!value) {
      call.out.set_null(row);
    } else if (call.out.type().is_float()) {
      call.out.values<double>()[row] = to_double(*value);
    } else {
      call.out.values<Numeric>()[row] = *value;
    }
    return Fault::None;
  });
}

int64_t first_day_of(TimeUnit unit, int64_t day) {
  if (unit == TimeUnit::Week) return day + 1 - iso_weekday(day);
  const int64_t months = one(unit).months;
  const int64_t origin = unit >= TimeUnit::Century ? 12 : 0;  // a century starts in a year that ends in 01
  const CivilDate date = to_civil(day);
  const int64_t month = (floor_div((date.year * 12) + date.month - 1 - origin, months) * months) + origin;
  return from_civil({floor_div(month, 12), static_cast<int>(floor_mod(month, 12)) + 1, 1});
}

int64_t truncate(TimeUnit unit, int64_t instant, const TimeZone& zone) {
  if (!is_finite_instant(instant)) return instant;
  const int64_t local = to_local(instant, zone);
  // Less than a day keeps its offset, so that an hour which the clocks show twice stays two hours.
  if (unit < TimeUnit::Day) return instant - floor_mod(local, one(unit).micros);
  const int64_t day = floor_div(local, kMicrosPerDay);
  return from_local((unit == TimeUnit::Day ? day : first_day_of(unit, day)) * kMicrosPerDay, zone);
}

Fault truncate_in(Invocation& call, std::string_view name, int64_t instant, const TimeZone& zone, int64_t& out) {
  const std::optional<DateField> field = named_field(call, name);
  if (!field || field->extra != Extra::None) return Fault::InvalidArgument;
  return check_timestamp(out = truncate(field->unit, instant, zone));
}

Fault truncate_timestamp(Invocation& call, std::string_view name, int64_t timestamp, int64_t& out) {
  static const TimeZone kUtc;
  return truncate_in(call, name, timestamp, kUtc, out);
}

Fault truncate_instant(Invocation& call, std::string_view name, int64_t instant, int64_t& out) {
  return truncate_in(call, name, instant, TimeZone::current(), out);
}

Fault unknown_zone(Invocation& call) {
  return call.refuse("a time zone is a name such as Europe/Oslo, or an abbreviation such as PST");
}

Fault truncate_in_zone(Invocation& call, std::string_view name, int64_t instant, std::string_view zone, int64_t& out) {
  const std::optional<TimeZone>& found = remembered<find_time_zone>(zone);
  return found ? truncate_in(call, name, instant, *found, out) : unknown_zone(call);
}

Fault truncate_interval(Invocation& call, std::string_view name, const Interval& interval, Interval& out) {
  const std::optional<DateField> field = named_field(call, name);
  if (!field || field->extra != Extra::None || field->unit == TimeUnit::Week) return Fault::InvalidArgument;
  const Interval unit = one(field->unit);
  out.months = interval.months - (unit.months > 0 ? interval.months % unit.months : 0);
  out.days = unit.months > 0 ? 0 : interval.days;
  out.micros = unit.micros > 0 ? interval.micros - (interval.micros % unit.micros) : 0;
  return Fault::None;
}

template <bool UnitsOnly>
bool fit_field(Signature& signature) {
  const Column* word = signature.constant(0);
  const std::optional<DateField> field = word ? DateField::parse(word->text(0)) : std::nullopt;
  if (field) signature.state = std::make_shared<DateField>(*field);
  signature.can_fail =
      !field || !has_field(signature.args[1].id(), *field) || (UnitsOnly && field->extra != Extra::None);
  return true;
}

bool fit_part_of_date(Signature& signature) {
  signature.args[1] = TypeId::Timestamp;
  return fit_field<false>(signature);
}

Fault date_bin(const Interval& stride, int64_t timestamp, int64_t origin, int64_t& out) {
  out = timestamp;
  if (!is_finite_instant(timestamp)) return Fault::None;
  if (!is_finite_instant(origin) || stride.months != 0 || stride.length() <= 0) return Fault::InvalidArgument;
  const Int128 past = (Int128{timestamp} - origin) % stride.length();
  const Int128 start = timestamp - past - (past < 0 ? stride.length() : 0);
  out = static_cast<int64_t>(start);
  return overflow_if(!is_valid_timestamp(start));
}

/// A cast with a precision. It rounds away from the year 2000, as PostgreSQL does.
Fault round_micros(int64_t micros, int64_t digits, int64_t& out) {
  Numeric rounded;
  round({micros}, digits - 6, Rounding::HalfAwayFromZero, rounded);
  out = is_finite_instant(micros) ? static_cast<int64_t>(rounded.digits) : micros;
  return overflow_if(is_finite_instant(micros) && out != rounded.digits);
}

Fault round_interval(const Interval& interval, int64_t digits, Interval& out) {
  out = interval;
  return round_micros(interval.micros, digits, out.micros);
}

using ZoneShift = int64_t (*)(int64_t, const TimeZone&);

template <ZoneShift Shift>
Fault at_named_zone(Invocation& call, std::string_view name, int64_t value, int64_t& out) {
  const std::optional<TimeZone>& zone = remembered<find_time_zone>(name);
  return zone ? check_timestamp(out = Shift(value, *zone)) : unknown_zone(call);
}

template <int Sign>
Fault at_offset(const Interval& offset, int64_t value, int64_t& out) {
  if (offset.months != 0 || offset.days != 0) return Fault::InvalidArgument;
  return add_to_timestamp(value, {.micros = Sign * (offset.micros / kMicrosPerSecond) * kMicrosPerSecond}, out);
}

}  // namespace

void register_date_fields(FunctionRegistry& registry) {
  using enum TypeId;
  for (const TypeId type : {TimestampTz, Timestamp, Date, Time, Interval}) {
    registry.add({"extract", {Text, type}, Numeric, {extract}, fit_field<false>, Nulls::Handle});
    registry.add({"date_part",
                  {Text, type},
                  Double,
                  {extract},
                  type == Date ? fit_part_of_date : fit_field<false>,
                  Nulls::Handle});
  }
  registry.add({"date_trunc", {Text, TimestampTz}, TimestampTz, vectorize<truncate_instant>(), fit_field<true>});
  registry.add({"date_trunc", {Text, Timestamp}, Timestamp, vectorize<truncate_timestamp>(), fit_field<true>});
  registry.add({"date_trunc", {Text, Interval}, Interval, vectorize<truncate_interval>(), fit_field<true>});
  registry.add({"date_trunc", {Text, TimestampTz, Text}, TimestampTz, vectorize<truncate_in_zone>()});
  for (const TypeId type : {TimestampTz, Timestamp})
    registry.add({"date_bin", {Interval, type, type}, type, vectorize<date_bin>()});
  for (const TypeId type : {TimestampTz, Timestamp, Time})
    registry.add({"$round_seconds", {type, BigInt}, type, vectorize<round_micros>()});
  registry.add({"$round_seconds", {Interval, BigInt}, Interval, vectorize<round_interval>()});

  registry.add({"timezone", {Text, TimestampTz}, Timestamp, vectorize<at_named_zone<to_local>>()});
  registry.add({"timezone", {Text, Timestamp}, TimestampTz, vectorize<at_named_zone<from_local>>()});
  registry.add({"timezone", {Interval, TimestampTz}, Timestamp, vectorize<at_offset<1>>()});
  registry.add({"timezone", {Interval, Timestamp}, TimestampTz, vectorize<at_offset<-1>>()});
}

}  // namespace weft
