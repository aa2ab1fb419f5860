#include "exec/seen_rows.hpp"

#include <algorithm>
#include <utility>

#include "exec/spill_file.hpp"

namespace weft {

Selection SeenRows::add(std::span<const ColumnPtr> columns, size_t size) {
  if (columns.size() != 1 || columns[0]->type().physical() != Physical::Int64) return add_to_table(columns, size);
  constexpr uint64_t kMostBits = 1 << 25;
  const Column& column = *columns[0];
  const uint64_t most_bits = std::max<uint64_t>(bits_.size() * 64, std::min<uint64_t>(kMostBits, memory_allowance()));
  Selection fresh(size);
  Selection others;
  size_t count = 0;
  for (Row row = 0; row < size; ++row) {
    const uint64_t value = column.is_null(row) ? UINT64_MAX : static_cast<uint64_t>(column.at<int64_t>(row));
    if (value < std::min(most_bits, least_in_table_)) {
      fresh[count] = row;
      count += set_bit(value) ? 1U : 0U;
    } else {
      least_in_table_ = std::min(least_in_table_, value);
      others.push_back(row);
    }
  }
  bits_set_ += count;
  fresh.resize(count);
  if (others.empty()) return fresh;
  for (const Row row : add_to_table(std::array{share(Column::gather(columns[0], others))}, others.size()))
    fresh.push_back(others[row]);
  std::inplace_merge(fresh.begin(), fresh.begin() + count, fresh.end());
  return fresh;
}

/// Whether it was not set before.
bool SeenRows::set_bit(uint64_t value) {
  if (value / 64 >= bits_.size()) bits_.resize((value / 64) + 1, 0);
  const uint64_t bit = uint64_t{1} << (value % 64);
  uint64_t& word = bits_[value / 64];
  return (std::exchange(word, word | bit) & bit) == 0;
}

Selection SeenRows::add_to_table(std::span<const ColumnPtr> columns, size_t size) {
  const size_t known = table_.size();
  const Selection numbers = table_.insert(columns, size);
  Array<bool> taken(table_.size() - known, false);
  Selection fresh;
  for (Row row = 0; row < size; ++row) {
    if (numbers[row] >= known && !std::exchange(taken[numbers[row] - known], true)) fresh.push_back(row);
  }
  return fresh;
}

}  // namespace weft
