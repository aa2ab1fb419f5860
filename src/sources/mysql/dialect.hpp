#pragma once

#include "sources/mysql/connection.hpp"
#include "sources/sql/dialect.hpp"

namespace weft::mysql {

/// MySQL gives NULL or another type where Weft fails, and rounds quotients. So it gets nothing that can fail.
class MysqlDialect final : public Dialect {
 public:
  explicit MysqlDialect(Abilities abilities);

  Sql literal(const Column& values, size_t row, bool is_compared) const override;
  Sql null(const Type& type) const override;
  Agreement agreement(const Type& type) const override;
  Sql collated(const std::string& value, const Type& type, Use use) const override;
  Sql call(const Expr& call, std::span<const std::string> args) const override;
  Sql aggregate(const AggregateCall& call, const std::string& argument, bool in_window) override;
  bool has_window_function(const WindowCall& call, bool is_ordered) const override;
  std::string sort_key(const std::string& value, SortOrder order, bool can_be_null) const override;

 private:
  Abilities abilities_;
};

}  // namespace weft::mysql
