#include "sources/trino/dialect.hpp"

#include <cmath>

#include "base/time_zone.hpp"
#include "sources/trino/numerics.hpp"
#include "sources/trino/types.hpp"
#include "vector/value_text.hpp"

namespace weft::trino {
namespace {

using enum TypeId;
using Args = std::span<const std::string>;

std::string cast_to(const Type& type, std::string_view value) {
  return fmt::format("CAST({} AS {})", value, type_name(type).value());
}

bool is_one_of(const Expr& call, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, call.function->name) > 0;
}

/// In 64 bits, whose overflow Trino always notices.
std::string integer_arithmetic(const Expr& call, Args args) {
  const std::string_view name = call.function->name;
  const std::string first = call.type == BigInt ? args[0] : cast_to(BigInt, args[0]);
  const std::string sql =
      args.size() == 1 ? fmt::format("({}({}))", name, first) : fmt::format("({} {} {})", first, name, args[1]);
  return call.type == BigInt ? sql : cast_to(call.type, sql);
}

/// Trino goes on with infinity or zero where Weft fails. The test repeats the operands, so they must be short.
Sql float_arithmetic(std::string_view name, Args args) {
  constexpr size_t kLongestOperands = 2000;
  if (args[0].size() + args[1].size() > kLongestOperands) return std::nullopt;
  const std::string result = fmt::format("({} {} {})", args[0], name, args[1]);
  std::string sql = "CASE";
  if (name == "/")
    sql += fmt::format(" WHEN {} = 0 AND NOT is_nan({}) THEN fail('{}')", args[1], args[0], kDivisionByZero);
  const std::string vanishes =
      name == "*" || name == "/" ? fmt::format(" OR {} = 0 AND {} <> 0 AND {} <> 0", result, args[0], args[1]) : "";
  return sql +
         fmt::format(" WHEN (is_infinite({0}){1}) AND is_finite({2}) AND is_finite({3}) THEN fail('{4}') ELSE {0} END",
                     result, vanishes, args[0], args[1], kOutOfRange);
}

Sql arithmetic(const Expr& call, Args args) {
  const std::string_view name = call.function->name;
  if (call.type.is_integer()) return integer_arithmetic(call, args);
  if (args.size() == 1) return fmt::format("({}({}))", name, args[0]);
  if (call.type.is_float()) return name == "%" ? std::nullopt : float_arithmetic(name, args);
  return is_one_of(call, {"+", "-", "*"}) ? Sql(fmt::format("({} {} {})", args[0], name, args[1])) : std::nullopt;
}

/// Trino has no escape unless it is told, and then only for the wildcards and for the escape itself.
Sql like(const Expr& pattern, Args args) {
  if (!pattern.is_constant() || pattern.is_null()) return std::nullopt;
  const std::string_view text = pattern.value->text(0);
  for (size_t at = text.find('\\'); at != std::string_view::npos; at = text.find('\\', at + 2)) {
    if (text.find_first_of("%_\\", at + 1) != at + 1) return std::nullopt;
  }
  return fmt::format("({} LIKE {}{})", args[0], args[1],
                     text.find('\\') == std::string_view::npos ? "" : " ESCAPE '\\'");
}

Sql date_part(const Expr& call, Args args) {
  if (args.size() != 2 || !call.args[0]->is_constant() || !call.args[1]->type.is_instant()) return std::nullopt;
  const Type& type = call.args[1]->type;
  const std::string unit = lower_case(call.args[0]->value->text(0));
  const bool is_of_date = unit == "year" || unit == "quarter" || unit == "month" || unit == "week" || unit == "day";
  if (!is_of_date && (type == Date || (unit != "hour" && unit != "minute"))) return std::nullopt;
  const std::string instant = type == TimestampTz ? fmt::format("at_timezone({}, 'UTC')", args[1]) : args[1];
  if (call.calls("date_trunc")) return fmt::format("date_trunc('{}', {})", unit, instant);
  // Weft has no year 0.
  const std::string part = fmt::format("{}({})", unit, instant);
  return cast_to(call.type, unit == "year" ? fmt::format("{0} - if({0} < 1, 1, 0)", part) : part);
}

/// By a constant interval, in whole milliseconds.
Sql shifted(const Expr& call, const std::string& instant) {
  constexpr int64_t kMicrosPerMilli = 1000;
  const Expr& length = *call.args[1];
  if (!length.is_constant() || length.is_null() || length.value->at<weft::Interval>(0).micros % kMicrosPerMilli != 0)
    return std::nullopt;
  const auto& [months, days, micros] = length.value->at<weft::Interval>(0);
  std::string sql = cast_to(Timestamp, instant);
  for (const auto& [unit, count] : {std::pair<std::string_view, int64_t>{"month", months},
                                    {"day", days},
                                    {"millisecond", micros / kMicrosPerMilli}}) {
    if (count != 0) sql = fmt::format("date_add('{}', {}, {})", unit, call.calls("-") ? -count : count, sql);
  }
  return sql;
}

std::span<const ExactFunction> functions() {
  static const std::vector<ExactFunction> kFunctions = {
      {"||", {Text, Text}, "({0} || {1})"},
      {"length", {Text}, "length({0})"},
      {"octet_length", {Text}, "length(to_utf8({0}))"},
      {"substring", {Text, BigInt}, "substr({0}, {1})"},
      {"substring", {Text, BigInt, BigInt}, "substr({0}, {1}, {2})"},
      {"left", {Text, BigInt}, "substr({0}, 1, {1})"},
      {"strpos", {Text, Text}, "strpos({0}, {1})"},
      {"starts_with", {Text, Text}, "starts_with({0}, {1})"},
      {"replace", {Text, Text, Text}, "replace({0}, {1}, {2})"},
      {"btrim", {Text}, "trim(BOTH ' ' FROM {0})"},
      {"ltrim", {Text}, "trim(LEADING ' ' FROM {0})"},
      {"rtrim", {Text}, "trim(TRAILING ' ' FROM {0})"},
      {"+", {Date, BigInt}, "date_add('day', {1}, {0})"},
      {"-", {Date, BigInt}, "date_add('day', -{1}, {0})"},
      {"-", {Date, Date}, "date_diff('day', {1}, {0})"},
  };
  return kFunctions;
}

/// Trino hashes only on `=`. Any value of the type will do in place of NULL.
Sql not_distinct(const Type& type, const std::string& left, const std::string& right) {
  const std::string_view any = type.is_instant() ? "DATE '2000-01-01'" : (type == Boolean ? "false" : "0");
  if (!type.is_fixed_point() && !type.is_instant() && type != Boolean && type != Text) return std::nullopt;
  return fmt::format("(coalesce({0}, {2}) = coalesce({1}, {2}) AND ({0} IS NULL) = ({1} IS NULL))", left, right,
                     cast_to(type, any));
}

std::string exact_sum(const AggregateCall& call, std::string_view argument) {
  // Trino adds whole numbers in 64 bits.
  if (call.signature.args[0] != BigInt) return fmt::format("sum({})", argument);
  const std::string_view distinct = take_prefix(argument, "DISTINCT ") ? "DISTINCT " : "";
  return fmt::format("sum({}{})", distinct, cast_to(Type::decimal(Type(BigInt).precision(), 0), argument));
}

}  // namespace

Sql type_name(const Type& type) {
  switch (type.id()) {
    case Boolean:
    case SmallInt:
    case Integer:
    case BigInt:
    case Real:
    case Date:
    case Uuid: return type.name();
    case Decimal: return fmt::format("decimal({}, {})", type.precision(), type.scale());
    case Double: return "double";
    case Numeric:
    case TypeId::Interval:
    case Text: return "varchar";
    case Bytes: return "varbinary";
    case Time: return "time(6)";
    case Timestamp: return "timestamp(6)";
    case TimestampTz: return "timestamp(6) with time zone";
    default: return std::nullopt;
  }
}

/// Trino moves no test across a column that is not deterministic.
TrinoDialect::TrinoDialect(bool computes_numerics)
    : Dialect({.has_full_join = true,
               .has_values = true,
               .compares_any_exact_numbers = false,
               .offset_comes_first = true,
               .repeats_with = true,
               .not_distinct = "{} IS NOT DISTINCT FROM {}",
               .column_fence = "if(random() < 2, {})",
               .most_bytes = 300'000,
               .most_rows = INT32_MAX}),
      computes_numerics_(computes_numerics) {}

Sql TrinoDialect::literal(const Column& values, size_t row, bool is_compared) const {
  const Type& type = values.type();
  if (!type_name(type)) return std::nullopt;
  if (type.is_instant()) return instant_literal(type, values.at<int64_t>(row), " UTC");
  if (type == Boolean) return values.at<bool>(row) ? "true" : "false";
  if (type.is_fixed_point() && !values.number(row).is_finite()) return std::nullopt;
  if (type == Time && values.at<int64_t>(row) == kMicrosPerDay) return std::nullopt;
  const std::string text = value_text(values, row);
  if (type == Bytes) return fmt::format("X'{}'", text.substr(2));
  if (type.is_integer() && (is_compared || type == Integer)) return text;
  if (type_name(type) == "varchar") return text.find('\0') == std::string::npos ? Sql(quote(text, '\'')) : std::nullopt;
  const std::string name = upper_case(*type_name(type));
  return fmt::format("{} '{}'", name.substr(0, name.find('(')), text);
}

Sql TrinoDialect::null(const Type& type) const { return type_name(type) ? Sql(cast_to(type, "NULL")) : std::nullopt; }

std::string TrinoDialect::selected(const std::string& value, const Type& type) const {
  return type == TimestampTz ? fmt::format("at_timezone({}, 'UTC')", value) : value;
}

/// NaN equals nothing there.
Agreement TrinoDialect::agreement(const Type& type) const {
  if (type == Uuid) return Agreement::Equality;
  const bool is_native = type_name(type) && !type.is_float() && type != Numeric && type != TypeId::Interval;
  return is_native ? Agreement::Order : Agreement::None;
}

/// A float's bits are in order once those of a negative one are turned over. Adding 0 leaves only one zero.
Sql TrinoDialect::rank(const std::string& value, const Type& type, Use use) const {
  if (type == Numeric) return use == Use::Order ? numerics::rank(value) : numerics::reduced(value);
  if (!type.is_float()) return std::nullopt;
  return fmt::format("bitwise_xor({0}, bitwise_right_shift(bitwise_right_shift_arithmetic({0}, 63), 1))",
                     fmt::format("from_big_endian_64(to_ieee754_64({} + 0e0))", value));
}

Sql TrinoDialect::comparison(const Expr& test, const std::string& left, Args right) const {
  const Type& type = test.args[0]->type;
  const Expr& other = *test.args[1];
  // In this form, Trino can pass over the files and partitions that have no such value.
  if (type.is_float() && test.is_comparison() && other.is_constant() && !std::isnan(other.value->at<double>(0))) {
    const std::string plain = fmt::format("({} {} {})", left, test.function->name, right[0]);
    return is_one_of(test, {">", ">="}) && !other.is_null() ? fmt::format("({} OR is_nan({}))", plain, left) : plain;
  }
  const Use use = is_one_of(test, {"<", "<=", ">", ">="}) ? Use::Order : Use::Equality;
  const Sql ranked = rank(left, type, use);
  const auto rank_of = [&](const std::string& value) { return ranked ? *rank(value, type, use) : value; };
  if (test.calls("$not_distinct") && (ranked || !other.is_constant()))
    return not_distinct(ranked ? Type(type == Numeric ? Text : BigInt) : type, rank_of(left), rank_of(right[0]));
  if (!ranked) return std::nullopt;
  return fmt::format("({} {} ({}))", *ranked, test.calls("$in") ? "IN" : test.function->name,
                     join(right, ", ", rank_of));
}

Sql TrinoDialect::cast(const Expr& call, const std::string& arg) const {
  const Type& from = call.args[0]->type;
  const Type& to = call.type;
  if (from == Numeric && to.is_fixed_point()) {
    if (!may_compute_numerics()) return std::nullopt;
    return cast_to(to, to.is_integer() ? cast_to(Type::decimal(Type::kMaxPrecision, 0), arg) : arg);
  }
  // By way of its text, a decimal becomes the nearest float.
  if (from.id() == Decimal && to == Double) return cast_to(to, cast_to(Text, arg));
  if (from == TimestampTz && to.is_instant()) return cast_to(to, selected(arg, from));
  const bool is_exact = (from.is_exact() && (to.is_exact() || to == Text || to == Double)) ||
                        (from == Real && to == Double) || (from.is_instant() && to.is_instant()) ||
                        (from == Uuid && to == Text);
  return is_exact ? Sql(cast_to(to, arg)) : std::nullopt;
}

/// A product of two quotients, or a division by one, would nearly always take more than 38 digits.
Sql TrinoDialect::numeric_arithmetic(const Expr& call, Args args) const {
  if (args.size() != 2 || !may_compute_numerics()) return std::nullopt;
  const auto is_short = [](const Expr* arg) {
    return arg->is_constant() || (arg->calls("$cast") && arg->args[0]->type.is_fixed_point());
  };
  if (is_one_of(call, {"+", "-"})) return numerics::sum_of_two(args[0], call.function->name, args[1]);
  if (call.calls("*") && std::ranges::any_of(call.args, is_short)) return numerics::product(args[0], args[1]);
  return call.calls("/") && is_short(call.args[1]) ? Sql(numerics::quotient(args[0], args[1])) : std::nullopt;
}

Sql TrinoDialect::call(const Expr& call, Args args) const {
  const auto has_type = [&](TypeId type) {
    return std::ranges::any_of(call.args, [&](const Expr* arg) { return arg->type == type; });
  };
  // The session is in UTC.
  if ((call.type == TimestampTz || has_type(TimestampTz)) && !TimeZone::current().is_utc()) return std::nullopt;
  if (call.calls("$cast")) return cast(call, args[0]);
  if (call.calls("like")) return like(*call.args[1], args);
  if (is_one_of(call, {"extract", "date_part", "date_trunc"})) return date_part(call, args);
  if (is_one_of(call, {"+", "-"}) && call.type == Timestamp && call.args[1]->type == TypeId::Interval)
    return shifted(call, args[0]);
  if (is_one_of(call, {"+", "-", "*", "/", "%", "abs"}) && call.type.is_number() &&
      std::ranges::all_of(call.args, [&](const Expr* arg) { return arg->type.id() == call.type.id(); }))
    return call.type == Numeric ? numeric_arithmetic(call, args) : arithmetic(call, args);

  // It counts from the other end for a place that is not positive, and finds an empty text between all characters.
  const auto is_safe = [](const Expr* arg) { return arg->type != BigInt || small_constant(*arg, 1); };
  if (!std::ranges::all_of(call.args, is_safe) ||
      (call.calls("replace") && (!call.args[1]->is_constant() || call.args[1]->value->text(0).empty())))
    return std::nullopt;
  return call_from(functions(), call, args);
}

/// Its `avg` keeps only the scale of its input.
Sql TrinoDialect::aggregate(const AggregateCall& call, const std::string& argument, bool in_window) {
  const std::string_view name = call.function->name;
  const Type input = call.signature.args.empty() ? Type() : call.signature.args[0];
  if (name == "count" || name == "bool_and" || name == "bool_or" || name == "every" || name == "min" || name == "max")
    return fmt::format("{}({})", name, argument);
  if (name != "sum") return std::nullopt;
  if (input.is_fixed_point()) return exact_sum(call, argument);
  if (in_window || call.distinct) return std::nullopt;
  if (input == Numeric && may_compute_numerics()) return numerics::sum(argument);
  if (input != Double) return std::nullopt;
  return fmt::format("if(is_infinite(sum({0})) AND bool_and(is_finite({0})), fail('{1}'), sum({0}))", argument,
                     kOutOfRange);
}

bool TrinoDialect::has_window_function(const WindowCall& call, bool is_ordered) const {
  return is_ordered || (call.kind != WindowKind::Lag && call.kind != WindowKind::Lead);
}

/// NULLs come last there, in either direction.
std::string TrinoDialect::sort_key(const std::string& value, SortOrder order, bool can_be_null) const {
  return Dialect::sort_key(value, order, can_be_null && order.nulls_first);
}

/// A connector can use a list for each column, but not a list of rows.
Sql TrinoDialect::key_test(Args columns, std::span<const ColumnPtr> keys) const {
  return key_test_by_column(columns, keys);
}

}  // namespace weft::trino
