#include "sources/postgres/dialect.hpp"

#include "base/time_zone.hpp"
#include "functions/casts.hpp"
#include "logical/properties.hpp"
#include "vector/value_text.hpp"

namespace weft::postgres {
namespace {

using enum TypeId;

bool is_arithmetic(const Expr& call) {
  const bool is_total = call.calls("+") || call.calls("-") || call.calls("*") || call.calls("abs");
  const bool all_alike =
      std::ranges::all_of(call.args, [&](const Expr* arg) { return arg->type.id() == call.type.id(); });
  if (!all_alike) return false;
  if (call.type.is_integer()) return is_total || call.calls("/") || call.calls("%");
  return call.type.is_float() ? is_total || call.calls("/") : call.type.id() == Decimal && is_total;
}

std::string arithmetic(const Expr& call, std::span<const std::string> args) {
  const std::string_view name = call.function->name;
  if (args.size() == 1) return fmt::format("({}({}))", name, args[0]);
  const std::string sql = fmt::format("({} {} {})", args[0], name, args[1]);
  // The cast overflows where Weft does.
  return call.type.id() == Decimal && call.type.precision() == Type::kMaxPrecision ? sql + "::" + call.type.name()
                                                                                   : sql;
}

Sql cast(const Expr& call, const std::string& arg) {
  const Type& from = call.args[0]->type;
  const Type& to = call.type;
  if (from.id() == Decimal &&
      (to == Numeric || (is_lossless_cast(from, to) && to.id() == Decimal && to.scale() == from.scale())))
    return arg;
  const bool is_exact =
      (from.is_exact() && to.is_exact()) || ((from.is_fixed_point() || from == Real) && to == Double) ||
      (from.is_instant() && to.is_instant()) || (to == Text && (from.is_fixed_point() || from == Date || from == Uuid));
  return is_exact ? Sql(fmt::format("{}::{}", arg, to.name())) : std::nullopt;
}

/// These take an `integer` where Weft's take a `bigint`.
bool fits_integer(const Expr* arg) {
  return arg->type != BigInt || small_constant(*arg, -INT32_MAX) ||
         (arg->calls("$cast") && arg->args[0]->type == Integer);
}

std::span<const ExactFunction> functions() {
  static const std::vector<ExactFunction> kFunctions = {
      {"like", {Text, Text}, "({0} LIKE {1})"},
      {"||", {Text, Text}, "({0} || {1})"},
      {"length", {Text}, "length({0})"},
      {"octet_length", {Text}, "octet_length({0})"},
      {"substring", {Text, BigInt}, "substr({0}, {1})"},
      {"substring", {Text, BigInt, BigInt}, "substr({0}, {1}, {2})"},
      {"left", {Text, BigInt}, "left({0}, {1})"},
      {"right", {Text, BigInt}, "right({0}, {1})"},
      {"strpos", {Text, Text}, "strpos({0}, {1})"},
      {"starts_with", {Text, Text}, "starts_with({0}, {1})"},
      {"replace", {Text, Text, Text}, "replace({0}, {1}, {2})"},
      {"btrim", {Text}, "btrim({0})"},
      {"ltrim", {Text}, "ltrim({0})"},
      {"rtrim", {Text}, "rtrim({0})"},
      {"+", {Date, BigInt}, "({0} + {1})"},
      {"-", {Date, BigInt}, "({0} - {1})"},
      {"-", {Date, Date}, "({0} - {1})"},
      {"+", {Timestamp, Interval}, "({0} + {1})"},
      {"-", {Timestamp, Interval}, "({0} - {1})"},
      {"+", {TimestampTz, Interval}, "({0} + {1})"},
      {"-", {TimestampTz, Interval}, "({0} - {1})"},
  };
  return kFunctions;
}

/// Whether the node makes very many groups of a whole table, by a column that has an index.
bool groups_by_index(const Plan& plan) {
  constexpr double kManyGroups = 250'000;
  const Aggregate* aggregate = plan.as<Aggregate>();
  if (!aggregate || aggregate->keys.size() != 1) return false;
  const Plan* input = plan.input();
  while (input->kind == PlanKind::Project) input = input->input();
  const Scan* scan = input->as<Scan>();
  return scan && std::ranges::any_of(scan->columns, [&](const Scan::Item& item) {
           return aggregate->keys.contains(item.id) && scan->table->columns()[item.index].is_indexed &&
                  scan->table->statistics(item.index).distinct > kManyGroups;
         });
}

/// Earlier releases put the start of a bin before the origin into the bin before it.
bool bins_rightly(int version) {
  constexpr int kMajor = 10'000;
  constexpr auto kFirstRight = std::to_array({140'012, 150'007, 160'003});
  return version >= kFirstRight.back() || std::ranges::any_of(kFirstRight, [&](int first) {
           return version / kMajor == first / kMajor && version >= first;
         });
}

}  // namespace

PostgresDialect::PostgresDialect(bool stores_utf8, int version)
    : Dialect({.has_full_join = true,
               .has_values = true,
               .recases_ascii = stores_utf8,
               .not_distinct = "{} IS NOT DISTINCT FROM {}",
               .fence = "OFFSET 0",
               .most_bytes = 32 << 20}),
      stores_utf8_(stores_utf8),
      version_(version) {}

/// A database in another encoding fails on a character that it does not have.
Sql PostgresDialect::text_of(const Column& values, size_t row) const {
  if (values.type().is_nested() || values.type().is_json() || values.type() == Unknown) return std::nullopt;
  std::string text = value_text(values, row);
  return text.find('\0') == std::string::npos && (stores_utf8_ || is_ascii(text)) ? Sql(std::move(text)) : std::nullopt;
}

Sql PostgresDialect::literal(const Column& values, size_t row, bool is_compared) const {
  const Type& type = values.type();
  if (type == Boolean) return values.at<bool>(row) ? "true" : "false";
  const Sql digits = number_literal(values, row);
  const bool has_own_type = digits && (type == Integer || digits->find('.') != std::string::npos);
  if (digits && (is_compared || (has_own_type && !digits->starts_with('-')))) return digits;
  const Sql text = text_of(values, row);
  if (!text) return std::nullopt;
  if (type == Text && is_compared) return quote(*text, '\'');
  return fmt::format("{}::{}", quote(*text, '\''), type.id() == Decimal ? "numeric" : type.name());
}

Sql PostgresDialect::null(const Type& type) const {
  return type.is_nested() || type == Unknown ? std::nullopt : Sql("NULL::" + type.name());
}

Agreement PostgresDialect::agreement(const Type& type) const {
  return type == Text || type.is_nested() || type.is_json() ? Agreement::None : Agreement::Order;
}

Sql PostgresDialect::collated(const std::string& value, const Type& type, Use use) const {
  if (type != Text || (use == Use::Order && !stores_utf8_)) return std::nullopt;
  return fmt::format("({} COLLATE \"C\")", value);
}

Sql PostgresDialect::call(const Expr& call, std::span<const std::string> args) const {
  const auto involves = [&](TypeId type) {
    return call.type == type || std::ranges::any_of(call.args, [&](const Expr* arg) { return arg->type == type; });
  };
  // The session is in UTC.
  if (involves(TimestampTz) && !TimeZone::current().is_utc()) return std::nullopt;
  if (call.calls("extract") || call.calls("date_trunc")) return date_part(call, args);
  if (call.calls("date_bin") && bins_rightly(version_)) return fmt::format("date_bin({})", join(args, ", "));
  if (involves(Text) && !stores_utf8_) return std::nullopt;
  if (call.calls("$cast")) return cast(call, args[0]);
  if (is_arithmetic(call)) return arithmetic(call, args);
  if ((call.calls("greatest") || call.calls("least")) &&
      (agreement(call.type) == Agreement::Order || call.type == Text))
    return call.type == Text && call.columns.empty()
               ? std::nullopt
               : Sql(fmt::format("{}({})", call.function->name, join(args, ", ")));

  if (!std::ranges::all_of(call.args, fits_integer)) return std::nullopt;
  std::vector<std::string> narrowed(args.begin(), args.end());
  for (size_t i = 0; i < args.size(); ++i) {
    const std::optional<int64_t> number = small_constant(*call.args[i], 0);
    if (call.args[i]->type == BigInt) narrowed[i] = number ? std::to_string(*number) : args[i] + "::integer";
  }
  return call_from(functions(), call, narrowed);
}

/// Before version 14, `extract` gives a float.
Sql PostgresDialect::date_part(const Expr& call, std::span<const std::string> args) const {
  constexpr int kExactExtract = 140'000;
  constexpr auto kUnits =
      std::to_array<std::string_view>({"year", "quarter", "month", "week", "day", "hour", "minute"});
  if (args.size() != 2 || !call.args[0]->is_constant() || !call.args[1]->type.is_instant()) return std::nullopt;
  const std::string unit = lower_case(call.args[0]->value->text(0));
  if (std::ranges::count(kUnits, unit) == 0) return std::nullopt;
  if (call.calls("date_trunc")) return fmt::format("date_trunc('{}', {})", unit, args[1]);
  return version_ >= kExactExtract ? Sql(fmt::format("extract({} FROM {})", unit, args[1])) : std::nullopt;
}

Sql PostgresDialect::aggregate(const AggregateCall& call, const std::string& argument, bool /*in_window*/) {
  const std::string_view name = call.function->name;
  const Type input = call.signature.args.empty() ? Type() : call.signature.args[0];
  bool is_exact = name == "count" || name == "bool_and" || name == "bool_or" || name == "every";
  // It adds reals in single precision, and overflows in the squares that it keeps for a mean of floats.
  if (name == "sum") is_exact = input.is_exact() || input == Double || input == Interval;
  if (name == "avg") is_exact = input.is_fixed_point();
  if (name == "min" || name == "max")
    is_exact = input.is_number() || input.is_instant() || input == Text || input == Time;
  return is_exact ? Sql(fmt::format("{}({})", name, argument)) : std::nullopt;
}

/// With the default place for NULLs, an index can give the order.
std::string PostgresDialect::sort_key(const std::string& value, SortOrder order, bool can_be_null) const {
  return Dialect::sort_key(value, order, can_be_null && order.nulls_first != order.descending);
}

/// The server underrates such counts of groups, and so hashes them and spills, where the index has them in order.
std::string_view PostgresDialect::preamble(const Plan& fragment) const {
  return any_node(fragment, [](const Plan& node) { return groups_by_index(node); }) ? "SET LOCAL enable_hashagg = off; "
                                                                                    : "";
}

std::string array_text(std::span<const std::string> elements) {
  std::string text = "{";
  for (const std::string& element : elements) {
    const bool is_bare = !element.empty() && std::ranges::all_of(element, is_digit);
    text += text.size() > 1 ? "," : "";
    text += is_bare ? "" : "\"";
    for (const char c : element) {
      if (c == '"' || c == '\\') text += '\\';
      text += c;
    }
    text += is_bare ? "" : "\"";
  }
  return text + '}';
}

Sql PostgresDialect::array_of(const Column& values) const {
  std::vector<std::string> elements;
  for (size_t row = 0; row < values.size(); ++row) {
    Sql text = text_of(values, row);
    if (!text) return std::nullopt;
    elements.push_back(std::move(*text));
  }
  return quote(array_text(elements), '\'');
}

/// An array is one constant to the parser, however long. Without a type, it takes that of its column.
Sql PostgresDialect::key_test(std::span<const std::string> columns, std::span<const ColumnPtr> keys) const {
  std::vector<std::string> arrays;
  for (const ColumnPtr& key : keys) {
    const Sql array = array_of(*key);
    if (!array) return std::nullopt;
    if (keys.size() == 1) return fmt::format("{} = ANY ({})", columns[0], *array);
    arrays.push_back(fmt::format("{}::{}[]", *array, key->type().name()));
  }
  return fmt::format("({}) IN (SELECT * FROM unnest({}))", join(columns, ", "), join(arrays, ", "));
}

}  // namespace weft::postgres
