#pragma once

#include "sources/sql/select.hpp"

namespace weft {

/// Writes calls of aggregates and window functions over the rows of a SELECT.
class CallWriter {
 public:
  CallWriter(Dialect& dialect, SelectWriter& writer) : dialect_(dialect), writer_(writer) {}

  std::optional<SqlTerm> aggregate(const AggregateCall& call, const Select& rows, bool in_window = false);
  std::optional<SqlTerm> window(const WindowCall& call, const ColumnSet& partition, std::span<const SortKey> order,
                                const Select& rows);

 private:
  std::optional<SqlTerm> extreme_by_rank(const AggregateCall& call, const Select& rows);
  std::optional<SqlTerm> window_function(const WindowCall& call, bool is_ordered, const Select& rows);
  Sql frame(const WindowCall& call, bool is_ordered);

  Dialect& dialect_;
  SelectWriter& writer_;
  ExpressionWriter& expressions_ = writer_.expressions();
};

}  // namespace weft
