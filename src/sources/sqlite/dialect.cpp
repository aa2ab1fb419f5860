#include "sources/sqlite/dialect.hpp"

#include <cmath>

#include "logical/describe.hpp"
#include "sources/sqlite/encoding.hpp"
#include "vector/value_text.hpp"

namespace weft::sqlite {

/// Its parser has a stack of 100 symbols, and an expression can be 1,000 levels deep.
SqliteDialect::SqliteDialect(const ExprFactory& names, bool stores_utf8)
    : Dialect({.compares_any_exact_numbers = false,
               .not_distinct = "{} IS {}",
               .fence = "LIMIT -1 OFFSET 0",
               .most_terms = 900,
               .most_levels = 3,
               .most_subquery_levels = 5,
               .most_bytes = 32 << 20}),
      names_(names),
      stores_utf8_(stores_utf8) {}

Sql SqliteDialect::literal(const Column& values, size_t row, bool /*is_compared*/) const {
  const Type& type = values.type();
  if (type == TypeId::Boolean) return values.at<bool>(row) ? "1" : "0";
  if (is_encoded_as_integer(type)) return std::to_string(values.at<int64_t>(row));
  if (type.is_float()) {
    // It does not read every fraction as the nearest float.
    const double value = values.at<double>(row);
    const bool is_whole = std::abs(value) < 1e15 && value == std::trunc(value) && !(value == 0 && std::signbit(value));
    return is_whole ? Sql(fmt::format("{:.1f}", value)) : std::nullopt;
  }
  if (!can_encode(type)) return std::nullopt;
  const std::string text = value_text(values, row);
  if (type == TypeId::Bytes) return fmt::format("x'{}'", text.substr(2));
  return text.find('\0') == std::string::npos ? Sql(quote(text, '\'')) : std::nullopt;
}

Sql SqliteDialect::null(const Type& type) const { return can_encode(type) ? Sql("NULL") : std::nullopt; }

/// A computed text takes on any collation that is named within it, even in the condition of a CASE.
Agreement SqliteDialect::agreement(const Type& type) const {
  return type == TypeId::Text ? Agreement::None : agreement_of(type, stores_utf8_);
}

Agreement SqliteDialect::agreement_of(const Type& type, bool stores_utf8) {
  if (type == TypeId::Text) return stores_utf8 ? Agreement::Order : Agreement::Equality;
  return is_encoded_as_integer(type) || type.is_float() || type == TypeId::Bytes ? Agreement::Order : Agreement::None;
}

/// The `+` keeps numbers out of an automatic index, whose filter takes texts of different lengths to differ.
Sql SqliteDialect::collated(const std::string& value, const Type& type, Use /*use*/) const {
  if (type == TypeId::Text) return fmt::format("({} COLLATE {})", value, stores_utf8_ ? "BINARY" : "weft_text");
  return type.is_exact() ? Sql(fmt::format("(+{} COLLATE weft_number)", value)) : std::nullopt;
}

Sql SqliteDialect::callback(const Expr& expr, std::span<const std::string> columns) {
  constexpr size_t kMostArguments = 100;
  constexpr size_t kLongestDescription = 200;
  ExpressionCall call{fmt::format("weft_{}", expressions_.size() + 1), &expr};
  for (const ColumnId id : expr.columns) call.args.push_back(names_.type_of(id));
  if (!can_encode(expr.type) || columns.size() > kMostArguments) return std::nullopt;
  std::string sql =
      fmt::format("{}({}", call.name, quote(abbreviate(describe(expr, names_), kLongestDescription), '\''));
  for (const std::string& column : columns) sql += ", " + column;
  expressions_.push_back(std::move(call));
  return sql + ')';
}

Sql SqliteDialect::aggregate(const AggregateCall& call, const std::string& argument, bool /*in_window*/) {
  const std::string_view name = call.function->name;
  if (name == "count" || name == "min" || name == "max") return fmt::format("{}({})", name, argument);
  if (call.args.empty() || !can_encode(call.signature.result)) return std::nullopt;
  const std::string_view word = name.substr(name.find_last_of("$:") + 1);
  aggregates_.push_back({fmt::format("weft_{}_{}", word, aggregates_.size() + 1), call.signature});
  return fmt::format("{}({})", aggregates_.back().name, argument);
}

/// A list of rows uses no index there, but a list for each column does.
Sql SqliteDialect::key_test(std::span<const std::string> columns, std::span<const ColumnPtr> keys) const {
  return key_test_by_column(columns, keys);
}

}  // namespace weft::sqlite
