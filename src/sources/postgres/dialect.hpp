#pragma once

#include "sources/sql/dialect.hpp"

namespace weft::postgres {

/// Weft's SQL is PostgreSQL's, so most is exact there. What is not depends on collations, time zones, or numbers of
/// more than 38 digits.
class PostgresDialect final : public Dialect {
 public:
  PostgresDialect(bool stores_utf8, int version);

  Sql literal(const Column& values, size_t row, bool is_compared) const override;
  Sql null(const Type& type) const override;
  Agreement agreement(const Type& type) const override;
  Sql collated(const std::string& value, const Type& type, Use use) const override;
  Sql call(const Expr& call, std::span<const std::string> args) const override;
  Sql aggregate(const AggregateCall& call, const std::string& argument, bool in_window) override;
  bool has_window_function(const WindowCall& /*call*/, bool /*is_ordered*/) const override { return true; }
  std::string sort_key(const std::string& value, SortOrder order, bool can_be_null) const override;
  Sql key_test(std::span<const std::string> columns, std::span<const ColumnPtr> keys) const override;
  std::string_view preamble(const Plan& fragment) const override;

 private:
  Sql text_of(const Column& values, size_t row) const;
  Sql array_of(const Column& values) const;
  Sql date_part(const Expr& call, std::span<const std::string> args) const;

  bool stores_utf8_;
  int version_;
};

/// An array in PostgreSQL's text format.
std::string array_text(std::span<const std::string> elements);

}  // namespace weft::postgres
