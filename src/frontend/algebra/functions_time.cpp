#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "frontend/algebra/functions.hpp"
#include "types/calendar.hpp"

namespace weft::algebra {
namespace {

template <TypeId As>
const Expr* current(const Call& call) {
  return call.operations.cast(call.make.constant(single_value(TypeId::Timestamp, call.now), call.span), As, call.span);
}

template <TypeId To>
const Expr* conversion(const Call& call) {
  return call.operations.cast(call.args[0], To, call.span);
}

/// The function is named as its field is.
const Expr* calendar_field(const Call& call) {
  return call.to("extract", {call.make.text(call.name), wall_clock(call.args[0], call)});
}

const Expr* clock_field(const Call& call) {
  const Expr* value = call.args[0]->type.is_instant() ? call.args[0] : conversion<TypeId::Time>(call);
  const Expr* field = call.to("extract", {call.make.text(call.name), value});
  return call.name == "second" ? call.to("trunc", {field}) : field;
}

const Expr* epoch(const Call& call) {
  const Expr* value = call.operands.plain(call.args[0]);
  if (value->type.is_number() || value->type.is_nested() || value->type == TypeId::Boolean)
    throw wrong_type(*value, "the argument of EPOCH", "a date, a time or a duration");
  return call.to("$algebra:epoch", {value});
}

template <int64_t Micros>
const Expr* whole_units(const Call& call) {
  return call.to("div", {epoch(call), call.make.integer(Micros / kMicrosPerSecond)});
}

/// SQL's function goes to databases, but knows more units and no offsets.
const Expr* date_trunc(const Call& call) {
  constexpr auto kUnits = std::to_array<std::string_view>({"year", "month", "day", "hour", "minute", "second"});
  const Expr* unit = call.args[0];
  const bool is_plain = call.args[1]->type.is_instant() && unit->is_constant() &&
                        std::ranges::count(kUnits, lower_case(unit->value->text(0))) > 0;
  return call.to(is_plain ? "date_trunc" : "$algebra:date_trunc", call.args);
}

const Expr* datediff(const Call& call) {
  const auto local = [&](size_t i) {
    return call.operands.converted(wall_clock(call.args[i], call), TypeId::Timestamp);
  };
  return call.to("$algebra:datediff", {call.args[0], local(1), local(2)});
}

const Expr* date_sub(const Call& call) {
  return call.to("$algebra:date_add", {call.args[0], call.to("-", {call.args[1]})});
}

const Expr* age(const Call& call) {
  const auto instant = [&](size_t i) { return call.operations.cast(call.args[i], TypeId::Timestamp, call.span); };
  return call.to("age", {instant(0), instant(1)});
}

}  // namespace

const Expr* wall_clock(const Expr* value, const Call& call) {
  return value->type.is_instant() ? value : call.to("$algebra:wall_clock", {value});
}

std::vector<Builtin> time_functions() {
  using enum Param;
  return {
      {"NOW CURRENT_TIMESTAMP LOCALTIMESTAMP", {}, current<TypeId::Timestamp>},
      {"CURRENT_DATE", {}, current<TypeId::Date>},
      {"CURRENT_TIME LOCALTIME", {}, current<TypeId::Time>},

      {"YEAR MONTH DAY QUARTER DOY DOW ISODOW WEEK ISOYEAR", {Dated}, calendar_field},
      {"HOUR MINUTE SECOND", {Timed}, clock_field},
      {"EPOCH", {Value}, epoch},
      {"DAYS", {Duration}, whole_units<kMicrosPerDay>},
      {"MINUTES", {Duration}, whole_units<kMicrosPerMinute>},
      {"SECONDS", {Duration}, whole_units<kMicrosPerSecond>},

      {"DATE_TRUNC", {String, Instant}, date_trunc},
      {"DATEDIFF", {String, Dated, Dated}, datediff},
      {"DATEADD TIMESTAMPADD", {String, Count, Dated}, "$algebra:dateadd"},
      {"ADD_MONTHS", {Dated, Count}, "$algebra:add_months"},
      {"DATE_ADD", {Dated, Duration}, "$algebra:date_add"},
      {"DATE_SUB", {Dated, Duration}, date_sub},
      {"AGE", {Dated, Dated}, age},
      {"MAKE_DATE", {Count, Count, Count}, "make_date"},
      {"LAST_DAY", {Dated}, "$algebra:last_day"},

      {"to_date", {Value}, conversion<TypeId::Date>},
      {"to_time", {Value}, conversion<TypeId::Time>},
      {"to_timestamp", {Value}, conversion<TypeId::Timestamp>},
      {"to_timestamptz", {Value}, conversion<TypeId::OffsetTimestamp>},
      {"TIMEZONE", {String, Instant}, "$algebra:timezone"},
      {"FROM_TZ", {Instant, String}, "$algebra:from_tz"},
  };
}

}  // namespace weft::algebra
