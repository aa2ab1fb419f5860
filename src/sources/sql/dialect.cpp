#include "sources/sql/dialect.hpp"

#include "vector/value_text.hpp"

namespace weft {

std::string Dialect::sort_key(const std::string& value, SortOrder order, bool can_be_null) const {
  const std::string_view nulls = order.nulls_first ? " NULLS FIRST" : " NULLS LAST";
  return fmt::format("{}{}{}", value, order.descending ? " DESC" : "", can_be_null ? nulls : "");
}

Sql Dialect::key_test(std::span<const std::string> columns, std::span<const ColumnPtr> keys) const {
  const bool is_tuple = columns.size() > 1;
  std::string test = is_tuple ? fmt::format("({}) IN (", join(columns, ", ")) : columns[0] + " IN (";
  for (size_t row = 0; row < keys[0]->size(); ++row) {
    test += row == 0 ? "" : ", ";
    for (const ColumnPtr& key : keys) {
      const Sql value = literal(*key, row, true);
      if (!value) return std::nullopt;
      if (is_tuple) test += &key == keys.data() ? "(" : ", ";
      test += *value;
    }
    test += is_tuple ? ")" : "";
  }
  return test + ')';
}

Sql Dialect::key_test_by_column(std::span<const std::string> columns, std::span<const ColumnPtr> keys) const {
  std::vector<std::string> tests;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (Sql test = Dialect::key_test(columns.subspan(i, 1), keys.subspan(i, 1))) tests.push_back(std::move(*test));
  }
  return tests.empty() ? std::nullopt : Sql(join(tests, " AND "));
}

Sql Dialect::spell(const SqlTerm& term, Use use) const {
  const RemoteColumn* stored = term.stored();
  if (use == Use::Result) return stored ? replaced(stored->selected, "{}", term.sql) : selected(term.sql, term.type);
  if (stored && stored->value.empty()) return std::nullopt;
  const std::string value = stored ? replaced(stored->value, "{}", term.sql) : term.sql;
  const Agreement given = stored ? stored->exact : agreement(term.type);
  if (use <= Use::Value || given >= (use == Use::Order ? Agreement::Order : Agreement::Equality)) return value;
  return collated(value, term.type, use);
}

Sql Dialect::call_from(std::span<const ExactFunction> functions, const Expr& call, std::span<const std::string> args) {
  const auto has_type = [](const Expr* arg, TypeId type) { return arg->type.id() == type; };
  const auto is_called = [&](std::string_view name) {
    return call.calls(name) || (name == "length" && call.calls("char_length")) ||
           (name == "substring" && call.calls("substr")) || (name == "strpos" && call.calls("position"));
  };
  for (const ExactFunction& function : functions) {
    if (!is_called(function.name) || !std::ranges::equal(call.args, function.params, has_type)) continue;
    const auto arg = [&](size_t i) { return i < args.size() ? std::string_view(args[i]) : ""; };
    return fmt::format(fmt::runtime(function.pattern), arg(0), arg(1), arg(2));
  }
  return std::nullopt;
}

std::optional<int64_t> small_constant(const Expr& expr, int64_t least) {
  if (!expr.is_constant() || expr.is_null() || !expr.type.is_integer()) return std::nullopt;
  const int64_t value = expr.value->at<int64_t>(0);
  return value >= least && fits(value, TypeId::Integer) ? std::optional(value) : std::nullopt;
}

Sql number_literal(const Column& values, size_t row) {
  if (!values.type().is_exact() || !values.number(row).is_finite()) return std::nullopt;
  return value_text(values, row);
}

Sql instant_literal(const Type& type, int64_t value, std::string_view zone) {
  using enum TypeId;
  if (!is_finite_instant(value)) return std::nullopt;
  const int64_t year = to_civil(type == Date ? value : floor_div(value, kMicrosPerDay)).year;
  if (year < 1 || year > 9999) return std::nullopt;
  return fmt::format("{} '{}{}'", type == Date ? "DATE" : "TIMESTAMP",
                     value_text(*single_value(type == Date ? Date : Timestamp, value)),
                     type == TimestampTz ? zone : "");
}

}  // namespace weft
