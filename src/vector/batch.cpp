#include "vector/batch.hpp"

#include <algorithm>

namespace weft {

Vector Vector::constant(ColumnPtr value, size_t size) {
  Vector vector(std::move(value));
  vector.size_ = size;
  vector.constant_ = true;
  return vector;
}

Vector Vector::select(const SelectionPtr& rows) const {
  if (constant_) return constant(column_, rows->size());
  if (!rows_) return {column_, rows};
  Selection composed(rows->size());
  std::transform(rows->begin(), rows->end(), composed.begin(), [own = rows_->data()](Row row) { return own[row]; });
  return {column_, share(std::move(composed))};
}

ColumnPtr Vector::flat() const {
  if (constant_) return share(Column::gather(column_, Selection(size_, 0)));
  return rows_ ? share(Column::gather(column_, *rows_)) : column_;
}

void Vector::append_to(Column& target) const {
  if (rows_) return target.append(*column_, *rows_);
  target.append(*column_, constant_ ? Selection(size_, 0) : consecutive_rows(0, size_));
}

Batch Batch::of(std::vector<Column> columns, size_t size) {
  Batch batch{.size = size};
  for (Column& column : columns) batch.columns.emplace_back(std::move(column));
  return batch;
}

Batch Batch::select(const SelectionPtr& rows) const {
  Batch selected{.size = rows->size(), .position = position};
  selected.columns.reserve(columns.size());
  // Neighbours mostly share their list of rows, and then share the composed one too.
  const Vector* previous = nullptr;
  for (const Vector& vector : columns) {
    const bool shared = vector.rows_ && previous && previous->rows_ == vector.rows_;
    selected.columns.push_back(shared ? Vector(vector.column_, selected.columns.back().rows_) : vector.select(rows));
    previous = &vector;
  }
  return selected;
}

Batch Batch::slice(size_t first, size_t count) const {
  return count == size ? *this : select(share(consecutive_rows(first, count)));
}

}  // namespace weft
