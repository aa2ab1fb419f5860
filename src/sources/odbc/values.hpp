#pragma once

#include "sources/odbc/connection.hpp"
#include "sources/sql/dialect.hpp"

namespace weft::odbc {

/// The database behind a driver is not known. It gets comparisons of numbers and dates, and a search for a text as a
/// superset.
class CautiousDialect final : public Dialect {
 public:
  /// So few bytes hold no list of more than 1,000 values, which is Oracle's limit.
  CautiousDialect() : Dialect({.composes = false, .most_terms = 500, .most_bytes = 3000}) {}

  Sql literal(const Column& values, size_t row, bool is_compared) const override;
  Sql null(const Type& /*type*/) const override { return std::nullopt; }
  Agreement agreement(const Type& type) const override;
  Sql key_test(std::span<const std::string> columns, std::span<const ColumnPtr> keys) const override {
    return key_test_by_column(columns, keys);
  }
};

/// A type that is not known is read as text.
Type type_of(const ResultField& field);
RemoteColumn treatment_of(const ResultField& field, const Session& session);

/// How to read a field of a result into a column of this type.
SQLSMALLINT c_type_for(const ResultField& field, const Type& type);
/// Stores what was read, unless it does not fit. A text is left in UTF-8.
bool store_field(const ResultField& field, std::optional<std::string>& value, Column& column, size_t row);

}  // namespace weft::odbc
