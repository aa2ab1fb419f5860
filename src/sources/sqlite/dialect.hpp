#pragma once

#include "sources/sql/dialect.hpp"

namespace weft::sqlite {

/// SQLite runs in Weft's process, so it can call Weft for whatever it would compute in another way. Each request has a
/// dialect of its own, which lists those calls.
class SqliteDialect final : public Dialect {
 public:
  struct ExpressionCall {
    std::string name;
    const Expr* expr;
    std::vector<Type> args;  // of its columns, which follow a text that is only for readers of the plan
  };
  struct AggregateUse {
    std::string name;
    AggregateSignature signature;
  };

  SqliteDialect(const ExprFactory& names, bool stores_utf8);

  const std::vector<ExpressionCall>& expressions() const { return expressions_; }
  const std::vector<AggregateUse>& aggregates() const { return aggregates_; }

  Sql literal(const Column& values, size_t row, bool is_compared) const override;
  Sql null(const Type& type) const override;
  Agreement agreement(const Type& type) const override;
  /// Of what `weft_read` gives.
  static Agreement agreement_of(const Type& type, bool stores_utf8);
  Sql collated(const std::string& value, const Type& type, Use use) const override;
  Sql callback(const Expr& expr, std::span<const std::string> columns) override;
  Sql aggregate(const AggregateCall& call, const std::string& argument, bool in_window) override;
  bool has_window_function(const WindowCall& /*call*/, bool /*is_ordered*/) const override { return true; }
  Sql key_test(std::span<const std::string> columns, std::span<const ColumnPtr> keys) const override;

 private:
  const ExprFactory& names_;
  bool stores_utf8_;
  std::vector<ExpressionCall> expressions_;
  std::vector<AggregateUse> aggregates_;
};

}  // namespace weft::sqlite
