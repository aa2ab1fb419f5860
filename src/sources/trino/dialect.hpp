#pragma once

#include "sources/sql/dialect.hpp"

namespace weft::trino {

/// Each value has the counterpart of its type there, though a whole number may be wider. A `numeric` and an interval
/// are texts.
class TrinoDialect final : public Dialect {
 public:
  /// Trino takes a million characters, and passed keys need their share.
  static constexpr size_t kLongestRequest = 650'000;

  explicit TrinoDialect(bool computes_numerics);

  Sql literal(const Column& values, size_t row, bool is_compared) const override;
  Sql null(const Type& type) const override;
  std::string selected(const std::string& value, const Type& type) const override;
  Agreement agreement(const Type& type) const override;
  Sql rank(const std::string& value, const Type& type, Use use) const override;
  Sql comparison(const Expr& test, const std::string& left, std::span<const std::string> right) const override;
  Sql call(const Expr& call, std::span<const std::string> args) const override;
  Sql aggregate(const AggregateCall& call, const std::string& argument, bool in_window) override;
  bool has_window_function(const WindowCall& call, bool is_ordered) const override;
  std::string sort_key(const std::string& value, SortOrder order, bool can_be_null) const override;
  Sql key_test(std::span<const std::string> columns, std::span<const ColumnPtr> keys) const override;

  /// Whether it has written a form that can fail where Weft would not.
  bool has_computed_numerics() const { return has_computed_numerics_; }

 private:
  bool may_compute_numerics() const { return has_computed_numerics_ = computes_numerics_; }
  Sql cast(const Expr& call, const std::string& arg) const;
  Sql numeric_arithmetic(const Expr& call, std::span<const std::string> args) const;

  bool computes_numerics_;
  mutable bool has_computed_numerics_ = false;
};

/// Nothing for a type that no value in a request has.
Sql type_name(const Type& type);

}  // namespace weft::trino
