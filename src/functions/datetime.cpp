#include <array>
#include <optional>

#include "base/text.hpp"
#include "functions/registry.hpp"
#include "functions/vectorize.hpp"
#include "types/calendar_text.hpp"

namespace weft {
namespace {

// Arithmetic. The time zone is UTC, so both kinds of timestamp share their kernels.

Fault add_days(int64_t day, int64_t days, int64_t& out) {
  out = day;
  return overflow_if(is_finite_instant(day) && (__builtin_add_overflow(day, days, &out) || !is_valid_date(out)));
}

Fault subtract_days(int64_t day, int64_t days, int64_t& out) {
  return days == kForeverAgo ? Fault::Overflow : add_days(day, -days, out);
}

Fault days_between(int64_t a, int64_t b, int64_t& out) {
  return overflow_if(!is_finite_instant(a) || !is_finite_instant(b) || __builtin_sub_overflow(a, b, &out));
}

Fault time_between(int64_t a, int64_t b, Interval& out) {
  int64_t micros = 0;
  const Fault fault = days_between(a, b, micros);
  return fault == Fault::None ? make_interval(0, micros / kMicrosPerDay, micros % kMicrosPerDay, out) : fault;
}

Fault date_at_time(int64_t day, int64_t time, int64_t& out) {
  return WrittenInstant{day, time}.to_timestamp(false, out);
}

Fault add_to_time(int64_t time, const Interval& interval, int64_t& out) {
  out = floor_mod(time + (interval.micros % kMicrosPerDay), kMicrosPerDay);
  return Fault::None;
}

Interval time_difference(int64_t a, int64_t b) { return {.micros = a - b}; }
Fault add_intervals(Interval a, const Interval& b, Interval& out) { return add(a, b, out); }
Fault multiply_interval(const Interval& a, double factor, Interval& out) { return scale(a, factor, 1, out); }
Fault divide_interval(const Interval& a, double divisor, Interval& out) { return scale(a, 1, divisor, out); }

template <class T, Fault (*Add)(T, const Interval&, T&)>
Fault subtract_interval(T value, const Interval& interval, T& out) {
  Interval opposite;
  const Fault fault = negate(interval, opposite);
  return fault == Fault::None ? Add(value, opposite, out) : fault;
}

template <auto F, class A, class B, class Result>
Fault swapped(A a, B b, Result& out) {
  return F(b, a, out);
}

// Fields.

/// What `extract` can ask for: a unit, or one of the counts after them.
enum class Extra : uint8_t { None, Epoch, Weekday, IsoWeekday, DayOfYear, IsoYear };

struct DateField {
  TimeUnit unit = TimeUnit::Day;
  Extra extra = Extra::None;

  static std::optional<DateField> parse(std::string_view word) {
    if (const std::optional<TimeUnit> unit = parse_time_unit(word)) return DateField{*unit};
    constexpr std::array<std::string_view, 5> kExtras = {"epoch", "dow", "isodow", "doy", "isoyear"};
    for (size_t i = 0; i < kExtras.size(); ++i) {
      if (equal_ignoring_case(word, kExtras[i])) return DateField{.extra = static_cast<Extra>(i + 1)};
    }
    return std::nullopt;
  }
};

/// There is no year 0 when counting, nor a century 0.
int64_t ordinal(int64_t year, int64_t years_in_unit) {
  const int64_t index = floor_div(year - 1, years_in_unit);
  return index >= 0 ? index + 1 : index;
}

int64_t day_of_year(int64_t day) { return day - from_civil({to_civil(day).year, 1, 1}) + 1; }
/// An ISO week belongs to the year of its Thursday.
int64_t thursday_of(int64_t day) { return day + 4 - iso_weekday(day); }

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
    case Extra::IsoYear: return ordinal(to_civil(thursday_of(day)).year, 1);
    case Extra::None: break;
  }
  const CivilDate date = to_civil(day);
  switch (field.unit) {
    case TimeUnit::Day: return date.day;
    case TimeUnit::Week: return ((day_of_year(thursday_of(day)) - 1) / 7) + 1;
    case TimeUnit::Month: return date.month;
    case TimeUnit::Quarter: return ((date.month - 1) / 3) + 1;
    case TimeUnit::Decade: return floor_div(date.year, 10);
    default: return ordinal(date.year, one(field.unit).months / 12);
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

bool has_field(TypeId type, DateField field) {
  if (field.extra == Extra::Epoch) return true;
  if (type == TypeId::Date) return field.unit >= TimeUnit::Day;
  if (type == TypeId::Time) return field.unit < TimeUnit::Day;
  return type != TypeId::Interval || (field.extra == Extra::None && field.unit != TimeUnit::Week);
}

/// Null for a field that infinity does not have.
std::optional<Numeric> field_of(DateField field, const Column& column, size_t row) {
  const TypeId type = column.type().id();
  if (type == TypeId::Interval) return interval_field(field, column.at<Interval>(row));
  const int64_t value = column.at<int64_t>(row);
  if (!is_finite_instant(value)) {
    if (field.unit < TimeUnit::Year && field.extra != Extra::Epoch && field.extra != Extra::IsoYear)
      return std::nullopt;
    return Numeric::special(value < 0 ? Numeric::Kind::NegativeInfinity : Numeric::Kind::Infinity);
  }
  if (type == TypeId::Date) return Numeric{calendar_field(field, value)};
  if (field.extra == Extra::Epoch)
    return Numeric{Int128{value} - (type == TypeId::Time ? 0 : kUnixEpochDay * kMicrosPerDay), 6};
  if (field.unit >= TimeUnit::Day) return Numeric{calendar_field(field, floor_div(value, kMicrosPerDay))};
  return clock_field(field.unit, type == TypeId::Time ? value : floor_mod(value, kMicrosPerDay));
}

/// The field named by the first argument, which is nearly always a constant.
std::optional<DateField> field_at(const Invocation& call, size_t row) {
  return call.state ? call.prepared<DateField>() : DateField::parse(call.args[0].column().text(call.args[0].row(row)));
}

Fault extract(Invocation& call) {
  const Vector& source = call.args[1];
  return for_each_present_row(call, [&](size_t row) {
    const std::optional<DateField> field = field_at(call, row);
    if (!field || !has_field(source.type().id(), *field)) return Fault::InvalidArgument;
    const std::optional<Numeric> value = field_of(*field, source.column(), source.row(row));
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

Fault date_trunc(Invocation& call) {
  return for_each_present_row(call, [&](size_t row) {
    const std::optional<DateField> field = field_at(call, row);
    if (!field || field->extra != Extra::None) return Fault::InvalidArgument;
    int64_t& value = call.out.values<int64_t>()[row] = call.args[1].column().at<int64_t>(call.args[1].row(row));
    if (!is_finite_instant(value)) return Fault::None;
    if (field->unit <= TimeUnit::Day) {
      value -= floor_mod(value, static_cast<int64_t>(one(field->unit).length()));
    } else {
      value = first_day_of(field->unit, floor_div(value, kMicrosPerDay)) * kMicrosPerDay;
    }
    return Fault::None;
  });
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

Fault date_from_parts(int64_t year, int64_t month, int64_t day, int64_t& out) {
  return year == 0 ? Fault::InvalidArgument : make_date(year < 0 ? year + 1 : year, month, day, out);
}

template <Fault (*Add)(int64_t, const Interval&, int64_t&)>
void register_shifts(FunctionRegistry& registry, TypeId type) {
  registry.add({"+", {type, TypeId::Interval}, type, vectorize<Add>()});
  registry.add({"+", {TypeId::Interval, type}, type, vectorize<swapped<Add, Interval, int64_t, int64_t>>()});
  registry.add({"-", {type, TypeId::Interval}, type, vectorize<subtract_interval<int64_t, Add>>()});
}

void register_interval_arithmetic(FunctionRegistry& registry) {
  constexpr TypeId kInterval = TypeId::Interval;
  registry.add({"+", {kInterval, kInterval}, kInterval, vectorize<add_intervals>()});
  registry.add({"-", {kInterval, kInterval}, kInterval, vectorize<subtract_interval<Interval, add_intervals>>()});
  registry.add({"-", {kInterval}, kInterval, vectorize<negate>()});
  registry.add({"*", {kInterval, TypeId::Double}, kInterval, vectorize<multiply_interval>()});
  registry.add({"*",
                {TypeId::Double, kInterval},
                kInterval,
                vectorize<swapped<multiply_interval, double, Interval, Interval>>()});
  registry.add({"/", {kInterval, TypeId::Double}, kInterval, vectorize<divide_interval>()});
}

}  // namespace

void register_datetime(FunctionRegistry& registry) {
  using enum TypeId;
  register_interval_arithmetic(registry);
  registry.add({"+", {Date, BigInt}, Date, vectorize<add_days>()});
  registry.add({"+", {BigInt, Date}, Date, vectorize<swapped<add_days, int64_t, int64_t, int64_t>>()});
  registry.add({"-", {Date, BigInt}, Date, vectorize<subtract_days>()});
  registry.add({"-", {Date, Date}, Integer, vectorize<days_between>()});
  registry.add({"+", {Date, Time}, Timestamp, vectorize<date_at_time>()});
  registry.add({"-", {Time, Time}, Interval, vectorize<time_difference>()});
  register_shifts<add_to_time>(registry, Time);
  for (const TypeId type : {Timestamp, TimestampTz}) {
    register_shifts<add_to_timestamp>(registry, type);
    registry.add({"-", {type, type}, Interval, vectorize<time_between>()});
    registry.add({"date_trunc", {Text, type}, type, {date_trunc}, fit_field<true>, Nulls::Propagate});
  }
  registry.add({"date_trunc", {Text, Date}, TimestampTz, {date_trunc}, [](Signature& signature) {
                  signature.args[1] = TimestampTz;
                  return fit_field<true>(signature);
                }});
  for (const TypeId type : {Timestamp, TimestampTz, Date, Time, Interval}) {
    registry.add({"extract", {Text, type}, Numeric, {extract}, fit_field<false>, Nulls::Handle});
    if (type != Date) registry.add({"date_part", {Text, type}, Double, {extract}, fit_field<false>, Nulls::Handle});
  }
  registry.add({"make_date", {BigInt, BigInt, BigInt}, Date, vectorize<date_from_parts>()});
}

}  // namespace weft
