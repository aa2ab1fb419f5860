#include "functions/casts.hpp"

#include <cfloat>
#include <cmath>

#include "functions/registry.hpp"
#include "functions/vectorize.hpp"
#include "types/scalar_text.hpp"
#include "types/zoned_time.hpp"
#include "vector/any_values.hpp"
#include "vector/value_text.hpp"

namespace weft {
namespace {

bool crosses_zones(const Type& from, const Type& to) {
  return (from == TypeId::TimestampTz) != (to == TypeId::TimestampTz);
}

/// Runs `convert(input column, its row, output row)` over the rows.
template <Fault (*Convert)(const Column&, size_t, Column&, size_t)>
Fault each_value(Invocation& call) {
  const Vector& from = call.args[0];
  return for_each_present_row(call, [&](size_t row) { return Convert(from.column(), from.row(row), call.out, row); });
}

Fault from_text(const Column& from, size_t at, Column& out, size_t row) { return parse_value(from.text(at), out, row); }

Fault to_text(const Column& from, size_t at, Column& out, size_t row) {
  std::string text;
  if (from.type().id() == TypeId::Boolean) {
    format_json(from, at, text);  // a cast spells it out
  } else {
    format_value(from, at, text);
  }
  out.set_text(row, text);
  return Fault::None;
}

Fault to_any(const Column& from, size_t at, Column& out, size_t row) {
  std::string bytes;
  write_any(from, at, AnyWriter(bytes));
  return store_any(Any(bytes), out, row, Conversion::Any);
}

Fault from_any(const Column& from, size_t at, Column& out, size_t row) {
  return store_any(Any(from.text(at)), out, row, Conversion::Any);
}

Fault exact_to_exact(const Column& from, size_t at, Column& out, size_t row) {
  return store_number(from.number(at), out, row);
}

Fault jsonb_to_integer(const Column& from, size_t at, Column& out, size_t row) {
  Numeric value;
  const Fault fault = parse_numeric(from.text(at), value);
  return fault == Fault::None ? store_number(value, out, row) : fault;
}

Fault number_to_real(const Column& from, size_t at, Column& out, size_t row) {
  const double wide = from.type().is_float() ? from.at<double>(at) : to_double(from.number(at));
  const auto narrow = static_cast<float>(wide);
  out.values<double>()[row] = narrow;
  return overflow_if((std::isinf(narrow) && !std::isinf(wide)) || (narrow == 0 && wide != 0));
}

Fault exact_to_double(const Column& from, size_t at, Column& out, size_t row) {
  out.values<double>()[row] = to_double(from.number(at));
  return Fault::None;
}

Fault float_to_decimal(const Column& from, size_t at, Column& out, size_t row) {
  Numeric value;
  const Fault fault = from_double(from.at<double>(at), from.type().id() == TypeId::Real ? FLT_DIG : DBL_DIG, value);
  return fault == Fault::None ? store_number(value, out, row) : fault;
}

Fault narrow_integer(Invocation& call, int64_t value, int64_t& out) {
  out = value;
  return overflow_if(!fits(value, call.out.type().id()));
}

Fault float_to_integer(Invocation& call, double value, int64_t& out) {
  const double rounded = std::rint(value);
  if (!(rounded >= -0x1p63 && rounded < 0x1p63)) return Fault::Overflow;
  return narrow_integer(call, static_cast<int64_t>(rounded), out);
}

/// To a decimal with room for every value.
template <class From, class To>
To widen_decimal(Invocation& call, From digits) {
  const Type& from = call.args[0].type();
  if (digits == kDecimalNaN<From> && !from.is_integer()) return kDecimalNaN<To>;
  return digits * static_cast<To>(power_of_ten(call.out.type().scale() - from.scale()));
}

template <class From, class To>
To convert(From value) {
  return static_cast<To>(value);
}

int64_t timestamp_to_date(int64_t micros) {
  return is_finite_instant(micros) ? floor_div(micros, kMicrosPerDay) : micros;
}

Fault timestamp_to_time(int64_t micros, int64_t& out) {
  out = floor_mod(micros, kMicrosPerDay);
  return overflow_if(!is_finite_instant(micros));
}

Fault instant_to_timestamp(int64_t instant, int64_t& out) { return check_timestamp(out = to_local(instant)); }
int64_t instant_to_date(int64_t instant) { return timestamp_to_date(to_local(instant)); }
Fault instant_to_time(int64_t instant, int64_t& out) { return timestamp_to_time(to_local(instant), out); }
Fault timestamp_to_instant(int64_t local, int64_t& out) { return check_timestamp(out = from_local(local)); }

Fault date_to_instant(int64_t day, int64_t& out) {
  const Fault fault = date_to_timestamp(day, out);
  return fault == Fault::None ? timestamp_to_instant(out, out) : fault;
}

Interval time_to_interval(int64_t micros) { return {.micros = micros}; }

int64_t interval_to_time(const Interval& interval) { return floor_mod(interval.micros, kMicrosPerDay); }

Fault cast_nested(Invocation& call) {
  // A list that shares its elements with other rows would cast those too, so take a compact copy.
  Column from(call.args[0].type());
  call.args[0].append_to(from);
  for (size_t i = 0; i < from.type().fields().size(); ++i) {
    if (const Fault fault = cast_column(from.shared_child(i), call.out.child(i)); fault != Fault::None) return fault;
  }
  return for_each_present_row(call, [&](size_t row) {
    if (from.type().id() == TypeId::List) call.out.values<ListRef>()[row] = from.at<ListRef>(row);
    return Fault::None;
  });
}

KernelInfo find_nested_cast(const Type& from, const Type& to) {
  if (from.id() != to.id() || from.fields().size() != to.fields().size()) return {};
  KernelInfo nested{cast_nested};
  for (size_t i = 0; i < from.fields().size(); ++i) {
    if (from.fields()[i].type == to.fields()[i].type) continue;
    const KernelInfo field = find_cast(from.fields()[i].type, to.fields()[i].type);
    if (!field.kernel) return {};
    nested.can_fail |= field.can_fail;
  }
  return nested;
}

KernelInfo find_number_cast(const Type& from, const Type& to) {
  if (to.id() == TypeId::Real) return {each_value<number_to_real>, !from.is_fixed_point()};
  if (to.id() == TypeId::Double) {
    if (from.is_float()) return vectorize<convert<double, double>>();
    return from.is_integer() ? vectorize<convert<int64_t, double>>() : KernelInfo{each_value<exact_to_double>};
  }
  if (from.is_float())
    return to.is_integer() ? vectorize<float_to_integer>() : KernelInfo{each_value<float_to_decimal>, true};
  const bool lossless = is_lossless_cast(from, to);
  if (from.is_integer() && to.is_integer())
    return lossless ? vectorize<convert<int64_t, int64_t>>() : vectorize<narrow_integer>();
  if (!lossless || to.id() == TypeId::Numeric) return {each_value<exact_to_exact>, !lossless};
  if (to.physical() == Physical::Int64) return vectorize<widen_decimal<int64_t, int64_t>>();
  return from.physical() == Physical::Int64 ? vectorize<widen_decimal<int64_t, Int128>>()
                                            : vectorize<widen_decimal<Int128, Int128>>();
}

KernelInfo find_zone_cast(TypeId from, TypeId to) {
  if (from == TypeId::Date) return vectorize<date_to_instant>();
  if (from == TypeId::Timestamp) return vectorize<timestamp_to_instant>();
  if (from != TypeId::TimestampTz) return {};
  if (to == TypeId::Date) return vectorize<instant_to_date>();
  if (to == TypeId::Time) return vectorize<instant_to_time>();
  return to == TypeId::Timestamp ? vectorize<instant_to_timestamp>() : KernelInfo{};
}

KernelInfo find_time_cast(const Type& from, const Type& to) {
  if (crosses_zones(from, to) && !TimeZone::current().is_utc()) return find_zone_cast(from.id(), to.id());
  if (from.is_instant() && to.is_instant()) {
    if (from.id() == TypeId::Date) return vectorize<date_to_timestamp>();
    return to.id() == TypeId::Date ? vectorize<timestamp_to_date>() : vectorize<convert<int64_t, int64_t>>();
  }
  if (from.is_instant() && from.id() != TypeId::Date && to.id() == TypeId::Time) return vectorize<timestamp_to_time>();
  if (from.id() == TypeId::Time && to.id() == TypeId::Interval) return vectorize<time_to_interval>();
  if (from.id() == TypeId::Interval && to.id() == TypeId::Time) return vectorize<interval_to_time>();
  return {};
}

bool fit_cast(Signature& signature) { return use(signature, find_cast(signature.args[0], signature.result)); }

}  // namespace

KernelInfo find_cast(const Type& from, const Type& to) {
  if (to.id() == TypeId::Text) return {each_value<to_text>};
  if (to == TypeId::Any) return {each_value<to_any>};
  if (from == TypeId::Any) return {each_value<from_any>, !to.is_json()};
  if ((from == TypeId::OffsetTimestamp && to.is_instant()) || (from.is_instant() && to == TypeId::OffsetTimestamp))
    return {each_value<to_any>, true};
  if (from.id() == TypeId::Text || from.id() == TypeId::Unknown) return {each_value<from_text>, true};
  if (from.is_json() && to.is_json()) return {each_value<from_text>};
  if (from.id() == TypeId::Jsonb && to.is_integer()) return {each_value<jsonb_to_integer>, true};
  if (from.id() == TypeId::Jsonb && (to.is_number() || to.id() == TypeId::Boolean))
    return {each_value<from_text>, true};
  if (from.is_nested()) return find_nested_cast(from, to);
  if (from.is_number() && to.is_number()) return find_number_cast(from, to);
  if (from.id() == TypeId::Boolean && to.is_integer()) return vectorize<convert<bool, int64_t>>();
  if (from.is_integer() && to.id() == TypeId::Boolean) return vectorize<convert<int64_t, bool>>();
  return find_time_cast(from, to);
}

Fault cast_column(const ColumnPtr& from, Column& out) {
  if (from->type() == out.type()) {
    out = Column::gather(from, consecutive_rows(0, from->size()));
    return Fault::None;
  }
  const Vector arg(from);
  out.resize(from->size());
  Invocation call{{&arg, 1}, out, nullptr};
  return find_cast(from->type(), out.type()).kernel(call);
}

ColumnPtr try_cast(const ColumnPtr& values, const Type& type) {
  if (values->type() == type) return values;
  Column out(type);
  const bool works = find_cast(values->type(), type).kernel && cast_column(values, out) == Fault::None;
  return works ? share(std::move(out)) : nullptr;
}

bool is_lossless_cast(const Type& from, const Type& to) {
  if (from.is_integer() && to.is_integer()) return from.id() <= to.id();
  if (from.is_fixed_point() && to.id() == TypeId::Decimal) {
    return to.scale() >= from.scale() && to.precision() - to.scale() >= from.precision() - from.scale();
  }
  if (to.id() == TypeId::Numeric) return from.is_exact();
  if (to == TypeId::Any) return from.is_exact() || from == TypeId::Text;
  if (to.id() == TypeId::Double) return from.is_float() || (from.is_fixed_point() && from.precision() <= DBL_DIG);
  if (crosses_zones(from, to) && !TimeZone::current().is_utc()) return false;
  return from.is_instant() && to.is_instant() && from.id() != TypeId::Date && to.id() != TypeId::Date;
}

bool is_monotonic_cast(const Type& from, const Type& to) {
  // Where the clocks jump, two local times are one instant. Some zones have skipped a whole day.
  if (crosses_zones(from, to) && !TimeZone::current().is_fixed()) return false;
  return is_lossless_cast(from, to) || (from.is_instant() && to.is_instant() && to.id() != TypeId::Date);
}

void register_casts(FunctionRegistry& registry) { registry.add({"$cast", {kAnyType}, kAnyType, {}, fit_cast}); }

}  // namespace weft
