#include "catalog/local_table.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/hash.hpp"
#include "vector/compare.hpp"
#include "vector/value_text.hpp"

namespace weft {

LocalTable::LocalTable(Source& source, std::string name, std::vector<Declaration> declarations)
    : Table(source, std::move(name)), declarations_(std::move(declarations)) {
  for (const Declaration& column : declarations_) {
    add_column(column);
    values_.push_back(std::make_shared<Column>(column.type));
  }
}

/// It follows the rows, since the next script may fill a table of this name with others.
std::string LocalTable::identity() const { return fmt::format("{}:{}:{}", name(), size_, digest_); }

ColumnStatistics LocalTable::statistics(size_t column) const {
  constexpr size_t kSampleRows = 1024;
  // One row from each equal stretch, at no fixed place in it, which could fall in step with the data.
  Selection rows(std::min(size_, kSampleRows));
  for (size_t i = 0; i < rows.size(); ++i) {
    const size_t first = i * size_ / rows.size();
    rows[i] = static_cast<Row>(first + ((mix(0, i) >> 32U) % (((i + 1) * size_ / rows.size()) - first)));
  }
  return {.sample = rows.empty() ? nullptr : share(Column::gather(values_[column], rows))};
}

Batch LocalTable::read(std::span<const size_t> columns) const {
  Batch rows{.size = size_};
  for (const size_t column : columns) rows.columns.emplace_back(ColumnPtr(values_[column]));
  return rows;
}

Batch LocalTable::read_all() const {
  std::vector<size_t> all(values_.size());
  std::iota(all.begin(), all.end(), 0);
  return read(all);
}

std::shared_ptr<LocalTable> LocalTable::copy(Source& source, size_t most_rows) const {
  auto copy = std::make_shared<LocalTable>(source, name(), declarations_);
  copy->insert(read_all().slice(0, std::min(size_, most_rows)));
  for (const Unique& unique : uniques_) copy->add_unique(unique.name, unique.columns);
  return copy;
}

void LocalTable::insert(const Batch& rows) {
  Column::check_size(size_ + rows.size);
  for (size_t i = 0; i < values_.size(); ++i) check_values(rows.columns[i], declarations_[i]);
  std::vector<KeyTable> keys;
  for (Unique& unique : uniques_) {
    keys.push_back(new_keys(unique, rows));
    unique.seen.reserve(unique.seen.size() + keys.back().size());
  }

  try {
    for (size_t i = 0; i < values_.size(); ++i) rows.columns[i].append_to(*values_[i]);
    for (auto added = keys.begin(); Unique & unique : uniques_) {
      unique.seen.insert(*added, consecutive_rows(0, added->size()));
      ++added;
    }
  } catch (const Error&) {
    for (const auto& column : values_) column->resize(size_);
    throw;
  }
  size_ += rows.size;
  for (const auto& column : values_) digest_ = size_ == 0 ? 0 : mix(digest_, hash_row(*column, size_ - 1));
}

void LocalTable::check_values(const Vector& values, const Declaration& column) const {
  const bool is_bounded = column.size && column.type == TypeId::Text;
  for (size_t i = 0; i < values.size() && (column.not_null || is_bounded); ++i) {
    if (column.not_null && values.is_null(i))
      throw error(ErrorKind::Constraint, R"(column "{}" of "{}" cannot be NULL)", printable(column.name),
                  printable(name()));
    if (const std::string_view text = is_bounded ? values.column().text(values.row(i)) : "";
        is_bounded && count_characters(text) > *column.size) {
      throw error(ErrorKind::Constraint, R"('{}' is too long for column "{}", which holds {} characters)",
                  abbreviate(text), printable(column.name), *column.size);
    }
  }
}

KeyTable LocalTable::new_keys(const Unique& unique, const Batch& rows) const {
  Selection whole;
  for (Row row = 0; row < rows.size; ++row) {
    if (std::ranges::none_of(unique.columns, [&](size_t column) { return rows.columns[column].is_null(row); }))
      whole.push_back(row);
  }
  const SelectionPtr counted = share(std::move(whole));
  std::vector<ColumnPtr> keys;
  std::vector<Type> types;
  for (const size_t column : unique.columns)
    types.push_back(keys.emplace_back(rows.columns[column].select(counted).flat())->type());

  KeyTable fresh(types);
  const Selection numbers = fresh.insert(keys, counted->size());
  const Selection earlier = unique.seen.find(keys, counted->size());
  Array<bool> taken(fresh.size(), false);
  for (size_t row = 0; row < counted->size(); ++row) {
    if (earlier[row] == KeyTable::kAbsent && !std::exchange(taken[numbers[row]], true)) continue;
    throw error(ErrorKind::Constraint, "two rows of \"{}\" would have the key ({}) = ({})", printable(name()),
                printable(join(unique.columns, ", ", [&](size_t column) { return declarations_[column].name; })),
                join(keys, ", ", [&](const ColumnPtr& key) { return describe_value(*key, row); }));
  }
  return fresh;
}

void LocalTable::add_unique(std::string name, std::vector<size_t> columns) {
  std::vector<Type> types;
  for (const size_t column : columns) types.push_back(declarations_[column].type);
  Unique unique{std::move(name), std::move(columns), KeyTable(types)};
  unique.seen = new_keys(unique, read_all());
  add_key(uniques_.emplace_back(std::move(unique)).columns);
}

void LocalTable::drop_unique(const std::string& name) {
  std::erase_if(uniques_, [&](const Unique& unique) { return unique.name == name; });
  clear_keys();
  for (const Unique& unique : uniques_) add_key(unique.columns);
}

}  // namespace weft
