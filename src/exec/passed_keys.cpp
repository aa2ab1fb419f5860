#include "exec/passed_keys.hpp"

#include "catalog/sharded_table.hpp"
#include "functions/casts.hpp"
#include "optimizer/inputs.hpp"
#include "vector/compare.hpp"
#include "vector/key_table.hpp"

namespace weft {
namespace {

using Columns = std::vector<ColumnPtr>;

Columns gathered(const Columns& columns, Rows rows) {
  Columns some;
  for (const ColumnPtr& column : columns) some.push_back(share(Column::gather(column, rows)));
  return some;
}

Selection rows_without_nulls(const Columns& columns, size_t first, size_t end) {
  Selection rows;
  for (size_t row = first; row < end; ++row) {
    if (std::ranges::none_of(columns, [&](const ColumnPtr& column) { return column->is_null(row); }))
      rows.push_back(static_cast<Row>(row));
  }
  return rows;
}

/// Stops as soon as there are more than `most`.
std::optional<Columns> distinct_keys(const Columns& columns, size_t size, size_t most) {
  std::vector<Type> types;
  for (const ColumnPtr& column : columns) types.push_back(column->type());
  KeyTable seen(types);
  for (size_t first = 0; first < size && seen.size() <= most; first += kBatchRows) {
    const Selection rows = rows_without_nulls(columns, first, std::min(size, first + kBatchRows));
    seen.insert(gathered(columns, rows), rows.size());
  }
  return seen.size() <= most ? std::optional(seen.take_keys()) : std::nullopt;
}

/// For a column that is not all NULL.
ColumnPtr least_and_greatest(const ColumnPtr& column, size_t size) {
  std::optional<std::array<Row, 2>> ends;
  for (Row row = 0; row < size; ++row) {
    if (column->is_null(row)) continue;
    if (!ends) ends = {row, row};
    if (compare_rows(*column, row, *column, (*ends)[0]) < 0) (*ends)[0] = row;
    if (compare_rows(*column, row, *column, (*ends)[1]) > 0) (*ends)[1] = row;
  }
  return share(Column::gather(column, ends.value()));
}

/// A key that does not fit the type equals no value of it.
Columns converted(Columns keys, const std::vector<Type>& types) {
  for (size_t i = 0; i < keys.size(); ++i) {
    if (ColumnPtr all = try_cast(keys[i], types[i])) {
      keys[i] = std::move(all);
      continue;
    }
    Selection fitting;
    for (Row row = 0; row < keys[i]->size(); ++row) {
      if (try_cast(share(Column::gather(keys[i], {&row, 1})), types[i])) fitting.push_back(row);
    }
    keys = gathered(keys, fitting);
    keys[i] = try_cast(keys[i], types[i]);
  }
  return keys;
}

}  // namespace

std::optional<KeyFilter> filter_for(const KeyRoute& route, const PassedKeys& keys, const ExprFactory& columns) {
  KeyFilter filter = route.filter;
  Columns values;
  std::vector<Type> types;
  for (const size_t key : route.keys) {
    const Type& type = columns.type_of(filter.columns[values.size()]);
    types.push_back(type == TypeId::Term ? keys.values[key]->type() : type);
    const bool* nulls = values.emplace_back(keys.values[key])->nulls();
    if (!nulls || std::find(nulls, nulls + keys.size, true) == nulls + keys.size) continue;
    // There is no request for NULL, and none for all rows.
    if (is_input_key(*keys.method->all_keys()[key].left) || is_input_key(*keys.method->all_keys()[key].right)) continue;
    // Whether NULL is IN some rows depends on whether there are any at all.
    if (key >= keys.method->keys.size()) return std::nullopt;
    filter.keeps_nulls |= keys.method->keys[key].nulls_match;
  }
  if (const std::optional<Columns> distinct = distinct_keys(values, keys.size, route.most_keys)) {
    filter.values = converted(*distinct, types);
    if (const Scan* scan = route.shard)
      filter.values =
          gathered(filter.values, scan->part_of->placement()->keys_on(scan->shard, *filter.values[route.shard_key]));
    return filter;
  }
  // Values of several kinds have no range.
  if (std::ranges::any_of(values, [](const ColumnPtr& column) { return column->type() == TypeId::Any; }))
    return std::nullopt;
  filter.is_range = true;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!filter.values.emplace_back(try_cast(least_and_greatest(values[i], keys.size), types[i]))) return std::nullopt;
  }
  return filter;
}

}  // namespace weft
