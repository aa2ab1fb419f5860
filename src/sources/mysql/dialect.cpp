#include "sources/mysql/dialect.hpp"

#include <cmath>

#include "functions/casts.hpp"

namespace weft::mysql {
namespace {

using enum TypeId;

constexpr int kMostScale = 30;

bool is_plain_decimal(const Type& type) { return type.id() == Decimal && type.scale() <= kMostScale; }

std::string as_decimal(const std::string& value, const Type& type) {
  return fmt::format("CAST({} AS DECIMAL({}, {}))", value, type.precision(), type.scale());
}

Sql cast(const Type& from, const Type& to, const std::string& arg) {
  if (to == Double && (from.is_fixed_point() || from == Real)) return fmt::format("({} + 0e0)", arg);
  if (!is_lossless_cast(from, to)) return std::nullopt;
  if (to.is_integer() || to.is_instant()) return arg;
  if (!is_plain_decimal(to)) return std::nullopt;
  return from.id() == Decimal && from.scale() == to.scale() ? arg : as_decimal(arg, to);
}

std::span<const ExactFunction> functions() {
  static const std::vector<ExactFunction> kFunctions = {
      {"like", {Text, Text}, "(concat({0}) LIKE {1})"},  // a search in an index would end at U+FFFF
      {"length", {Text}, "char_length({0})"},
      {"substring", {Text, BigInt}, "substr({0}, {1})"},
      {"substring", {Text, BigInt, BigInt}, "substr({0}, {1}, {2})"},
      {"left", {Text, BigInt}, "left({0}, {1})"},
      {"right", {Text, BigInt}, "right({0}, {1})"},
      {"+", {Decimal, Decimal}, "({0} + {1})"},
      {"-", {Decimal, Decimal}, "({0} - {1})"},
      {"*", {Decimal, Decimal}, "({0} * {1})"},
      {"abs", {Decimal}, "abs({0})"},
  };
  return kFunctions;
}

}  // namespace

MysqlDialect::MysqlDialect(Abilities abilities)
    : Dialect({.composes = !abilities.exact_collation.empty(),
               .sorts_by_prefix = true,
               .recases_ascii = !abilities.exact_collation.empty(),
               .not_distinct = "({} <=> {}) = 1",  // as a key, it would let NULLs past an `=` beside it
               // MySQL 8.4 can look a bare column up in an index of its own making, and forget the subquery's WHERE.
               .sought = abilities.is_mariadb ? "{}" : "coalesce({})",
               .most_bytes = abilities.most_packet_bytes / 3}),
      abilities_(std::move(abilities)) {}

Sql MysqlDialect::literal(const Column& values, size_t row, bool is_compared) const {
  const Type& type = values.type();
  if (type == Boolean) return values.at<bool>(row) ? "true" : "false";
  if (type == Text) return quoted(values.text(row));
  if (type.is_instant()) return instant_literal(type, values.at<int64_t>(row), "");  // the session is in UTC
  if (type == Bytes) return fmt::format("x'{}'", hexadecimal(values.text(row)));
  if (type.is_float()) {
    const double value = values.at<double>(row);
    return std::isfinite(value) ? Sql(fmt::format("{:.17e}", value)) : std::nullopt;
  }
  const Sql digits = number_literal(values, row);
  if (!digits || values.number(row).scale > kMostScale) return std::nullopt;
  if (is_compared || type.is_integer()) return digits;
  // Without a point it would be an integer. A `numeric` would get the scale of the values beside it.
  return type == Numeric ? std::nullopt : (type.scale() > 0 ? digits : as_decimal(*digits, type));
}

/// A bare NULL would make a sum a float, and a column of texts binary.
Sql MysqlDialect::null(const Type& type) const {
  if (type.is_integer()) return "CAST(NULL AS SIGNED)";
  if (type == Text) return "nullif('', '')";  // unlike a cast, it yields to a column's collation
  return is_plain_decimal(type) ? as_decimal("NULL", type) : "NULL";
}

Agreement MysqlDialect::agreement(const Type& type) const {
  return type.is_number() || type.is_instant() || type == Boolean || type == Bytes ? Agreement::Order : Agreement::None;
}

Sql MysqlDialect::collated(const std::string& value, const Type& type, Use /*use*/) const {
  if (type != Text || abilities_.exact_collation.empty()) return std::nullopt;
  return fmt::format("({} COLLATE {})", value, abilities_.exact_collation);
}

Sql MysqlDialect::call(const Expr& call, std::span<const std::string> args) const {
  if (call.calls("$cast")) return cast(call.args[0]->type, call.type, args[0]);
  // It counts from the other end for a place that is not positive.
  const auto is_safe = [](const Expr* arg) { return arg->type != BigInt || small_constant(*arg, 1); };
  if (!std::ranges::all_of(call.args, is_safe) || call.type.scale() > kMostScale) return std::nullopt;
  return call_from(functions(), call, args);
}

/// It subtracts the rows that leave a frame, which for floats leaves a remainder.
Sql MysqlDialect::aggregate(const AggregateCall& call, const std::string& argument, bool in_window) {
  std::string_view name = call.function->name;
  const Type input = call.signature.args.empty() ? Type() : call.signature.args[0];
  if (name == "bool_and" || name == "every") name = "min";
  if (name == "bool_or") name = "max";
  const bool is_exact = name == "count" || name == "min" || name == "max" ||
                        (name == "sum" && (input.is_fixed_point() || (input == Double && !in_window)));
  return is_exact ? Sql(fmt::format("{}({})", name, argument)) : std::nullopt;
}

/// MariaDB rounds shares to ten digits, has no default for `lag`, and wants an order for all but `row_number`.
bool MysqlDialect::has_window_function(const WindowCall& call, bool is_ordered) const {
  if (!is_ordered) return call.kind == WindowKind::RowNumber;
  return call.kind != WindowKind::PercentRank && call.kind != WindowKind::CumeDist && call.args.size() < 3;
}

/// NULL is the least value there.
std::string MysqlDialect::sort_key(const std::string& value, SortOrder order, bool can_be_null) const {
  const std::string_view direction = order.descending ? " DESC" : "";
  if (!can_be_null || order.nulls_first != order.descending) return value + std::string(direction);
  return fmt::format("{0} IS NULL{1}, {0}{1}", value, direction);
}

}  // namespace weft::mysql
