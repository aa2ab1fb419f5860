#include "algorithms/numbering.hpp"

#include "base/text.hpp"
#include "vector/any_values.hpp"

namespace weft {

Selection number_keys(KeyTable& table, std::span<const ColumnPtr> keys, size_t size, const CancelToken& cancel) {
  if (size <= kBatchRows) return table.insert(keys, size);
  Selection numbers;
  numbers.reserve(size);
  std::vector<ColumnPtr> some(keys.size());
  for (size_t first = 0; first < size; first += kBatchRows) {
    cancel.check();
    const Selection rows = consecutive_rows(first, std::min(kBatchRows, size - first));
    for (size_t k = 0; k < keys.size(); ++k) some[k] = share(Column::gather(keys[k], rows));
    numbers.append(table.insert(some, rows.size()));
  }
  return numbers;
}

Numbered::Numbered(std::span<const ColumnPtr> keys, size_t size, const CancelToken& cancel) {
  std::vector<Type> types;
  for (const ColumnPtr& key : keys) types.push_back(key->type());
  KeyTable table(types);
  numbers = number_keys(table, keys, size, cancel);
  Selection in_order(table.size(), KeyTable::kAbsent);
  for (Row row = 0; row < size; ++row) {
    Row& number = in_order[numbers[row]];
    if (number == KeyTable::kAbsent) {
      number = static_cast<Row>(first_rows.size());
      first_rows.push_back(row);
    }
    numbers[row] = number;
  }
}

Scaled::Scaled(const Column& numbers, Rows rows, int least_scale) : values(rows.size(), 0), scale(least_scale) {
  for (const Row row : rows) {
    if (!numbers.is_null(row)) scale = std::max(scale, numbers.number(row).reduced().scale);
  }
  for (size_t i = 0; i < rows.size(); ++i) {
    if (numbers.is_null(rows[i])) continue;
    const Numeric value = numbers.number(rows[i]);
    if (!value.is_finite()) throw error(ErrorKind::InvalidValue, "{} is not a finite number", shown(numbers, rows[i]));
    if (scale > Type::kMaxPrecision || to_decimal(value, Type::kMaxPrecision, scale, values[i]) != Fault::None) {
      throw error(ErrorKind::Overflow, "with the {} places of other values, {} has more than {} digits", scale,
                  shown(numbers, rows[i]), Type::kMaxPrecision);
    }
  }
}

std::string shown(const Column& column, size_t row) {
  if (column.is_null(row)) return "NULL";
  std::string bytes;
  std::string text;
  write_any(column, row, AnyWriter(bytes));
  format_any(Any(bytes), AnyNotation::Plain, text);
  return abbreviate(text);
}

}  // namespace weft
