#include "planner/ordering.hpp"

#include <algorithm>

namespace weft {

bool satisfies(const Ordering& delivered, const Ordering& required, const Properties& props) {
  const Dependencies& dependencies = props.dependencies;
  ColumnSet settled = dependencies.closure({});
  auto next = delivered.begin();
  for (const auto& [column, order] : required) {
    if (dependencies.key() && dependencies.key()->subset_of(settled)) return true;
    if (settled.contains(column)) continue;
    next = std::find_if(next, delivered.end(), [&](const SortKey& key) { return !settled.contains(key.column); });
    if (next == delivered.end() || next->order.descending != order.descending) return false;
    if (next->order.nulls_first != order.nulls_first && !props.not_null.contains(column)) return false;
    if (!dependencies.equal_to(column).contains(next->column)) return false;
    settled = dependencies.closure(std::move(settled) | ColumnSet{column});
  }
  return true;
}

Ordering grouping_order(const ColumnSet& columns, const Ordering& delivered, const Properties& props) {
  Ordering order;
  ColumnSet rest = columns;
  for (const SortKey& key : delivered) {
    const std::optional<ColumnId> column = visible_as(key.column, rest, props);
    if (!column) break;
    order.push_back({*column, key.order});
    rest = rest - ColumnSet{*column};
  }
  for (const ColumnId column : rest) order.push_back({column});
  return order;
}

std::optional<ColumnId> visible_as(ColumnId column, const ColumnSet& visible, const Properties& props) {
  if (visible.contains(column)) return column;
  const ColumnSet equal = props.dependencies.equal_to(column) & visible;
  return equal.empty() ? std::nullopt : std::optional(*equal.begin());
}

}  // namespace weft
