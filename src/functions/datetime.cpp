#include "functions/registry.hpp"
#include "functions/vectorize.hpp"
#include "types/calendar_text.hpp"
#include "types/zoned_time.hpp"

// Arithmetic on dates, times and intervals.
namespace weft {
namespace {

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

/// In years, months and days of the calendar. A borrowed month is as long as the earlier timestamp's.
Fault age(int64_t later, int64_t earlier, Interval& out) {
  if (!is_finite_instant(later) || !is_finite_instant(earlier)) return Fault::Overflow;
  if (later < earlier) {
    Interval opposite;
    age(earlier, later, opposite);
    return negate(opposite, out);
  }
  const CivilDate to = to_civil(floor_div(later, kMicrosPerDay));
  const CivilDate from = to_civil(floor_div(earlier, kMicrosPerDay));
  const int64_t micros = floor_mod(later, kMicrosPerDay) - floor_mod(earlier, kMicrosPerDay);
  const int64_t days = to.day - from.day - (micros < 0 ? 1 : 0);
  const int64_t months = ((to.year - from.year) * 12) + to.month - from.month - (days < 0 ? 1 : 0);
  return make_interval(months, days < 0 ? days + days_in_month(from.year, from.month) : days,
                       floor_mod(micros, kMicrosPerDay), out);
}

Fault age_of_instants(int64_t later, int64_t earlier, Interval& out) {
  return age(to_local(later), to_local(earlier), out);
}

Fault justify_hours(const Interval& a, Interval& out) {
  const Int128 micros = (Int128{a.days} * kMicrosPerDay) + a.micros;
  return make_interval(a.months, micros / kMicrosPerDay, micros % kMicrosPerDay, out);
}

Fault justify_days(const Interval& a, Interval& out) {
  const int64_t days = (a.months * kDaysPerMonth) + a.days;
  return make_interval(days / kDaysPerMonth, days % kDaysPerMonth, a.micros, out);
}

Fault justify_interval(const Interval& a, Interval& out) {
  const Int128 days = a.length() / kMicrosPerDay;
  return make_interval(days / kDaysPerMonth, days % kDaysPerMonth, a.length() % kMicrosPerDay, out);
}

bool is_finite_interval(const Interval&) { return true; }

/// An operand of OVERLAPS. Its ends may be given in either order, and where one is NULL, that is the later.
struct Period {
  std::optional<int64_t> start;
  std::optional<int64_t> end;

  Period(const Cell& a, const Cell& b) {
    if (!a.is_null()) start = a.as<int64_t>();
    if (!b.is_null()) end = b.as<int64_t>();
    if (!start || (end && *end < *start)) std::swap(start, end);
  }

  std::optional<bool> overlaps(const Period& other) const {
    if (!start || !other.start) return std::nullopt;
    if (*other.start < *start) return other.overlaps(*this);
    if (*start < *other.start && end && *other.start < *end) return true;
    return end && other.end ? std::optional(*start == *other.start) : std::nullopt;
  }
};

Fault overlaps(Invocation& call) {
  return for_each_row(call, [&](size_t row) {
    const std::optional<bool> answer = Period({call, 0}, {call, 1}).overlaps(Period({call, 2}, {call, 3}));
    call.out.values<bool>()[row] = answer.value_or(false);
    if (!answer) call.out.set_null(row);
    return Fault::None;
  });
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
  registry.add({"justify_hours", {kInterval}, kInterval, vectorize<justify_hours>()});
  registry.add({"justify_days", {kInterval}, kInterval, vectorize<justify_days>()});
  registry.add({"justify_interval", {kInterval}, kInterval, vectorize<justify_interval>()});
  registry.add({"isfinite", {kInterval}, TypeId::Boolean, vectorize<is_finite_interval>()});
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
  registry.add({"+", {Time, Date}, Timestamp, vectorize<swapped<date_at_time, int64_t, int64_t, int64_t>>()});
  registry.add({"-", {Time, Time}, Interval, vectorize<time_difference>()});
  register_shifts<add_to_time>(registry, Time);
  register_shifts<add_to_timestamp>(registry, Timestamp);
  register_shifts<add_to_instant>(registry, TimestampTz);
  for (const TypeId type : {Timestamp, TimestampTz})
    registry.add({"-", {type, type}, Interval, vectorize<time_between>()});
  registry.add({"age", {TimestampTz, TimestampTz}, Interval, vectorize<age_of_instants>()});
  registry.add({"age", {Timestamp, Timestamp}, Interval, vectorize<age>()});
  for (const TypeId type : {Date, Timestamp, TimestampTz})
    registry.add({"isfinite", {type}, Boolean, vectorize<is_finite_instant>()});
  for (const TypeId type : {TimestampTz, Timestamp, Time})
    registry.add({"overlaps", {type, type, type, type}, Boolean, {overlaps}, nullptr, Nulls::Handle});
}

}  // namespace weft
