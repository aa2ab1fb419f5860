#include "catalog/placement.hpp"

#include <ranges>

#include "functions/casts.hpp"
#include "vector/compare.hpp"

namespace weft {

std::vector<size_t> ShardSet::numbers() const {
  std::vector<size_t> shards;
  for (size_t shard = 0; shard < flags_.size(); ++shard) {
    if (contains(shard)) shards.push_back(shard);
  }
  return shards;
}

ShardSet& ShardSet::operator&=(const ShardSet& other) {
  std::transform(flags_.begin(), flags_.end(), other.flags_.begin(), flags_.begin(), std::logical_and());
  return *this;
}

ShardSet& ShardSet::operator|=(const ShardSet& other) {
  std::transform(flags_.begin(), flags_.end(), other.flags_.begin(), flags_.begin(), std::logical_or());
  return *this;
}

ColumnPtr exactly_as(const ColumnPtr& values, const Type& type) {
  const ColumnPtr there = try_cast(values, type);
  const ColumnPtr back = there ? try_cast(there, values->type()) : nullptr;
  for (size_t row = 0; back && back != values && row < values->size(); ++row) {
    if (compare_rows(*values, row, *back, row) != 0) return nullptr;
  }
  return back ? there : nullptr;
}

std::optional<Placement> Placement::widened(const Type& first_key) const {
  if (is_modulo() || !is_monotonic_cast(bounds_[0]->type(), first_key)) return std::nullopt;
  std::vector<ColumnPtr> bounds = bounds_;
  bounds[0] = try_cast(bounds[0], first_key);
  return bounds[0] ? std::optional(by_bounds(std::move(bounds))) : std::nullopt;
}

size_t Placement::bounds_below(std::span<const Value> values, bool or_equal) const {
  const auto is_below = [&](size_t bound) {
    for (size_t key = 0; key < values.size(); ++key) {
      const int order = compare_rows(*bounds_[key], bound, *values[key].column, values[key].row);
      if (order != 0) return order < 0;
    }
    return or_equal;
  };
  const auto numbers = std::views::iota(size_t{0}, shards_ - 1);
  return static_cast<size_t>(std::ranges::partition_point(numbers, is_below) - numbers.begin());
}

std::pair<size_t, size_t> Placement::stretch_of(std::span<const Value> values) const {
  if (!is_modulo()) return {bounds_below(values, values.size() == width()), bounds_below(values, true)};
  const auto count = static_cast<int64_t>(shards_);
  const auto shard = static_cast<size_t>(((values[0].column->at<int64_t>(values[0].row) % count) + count) % count);
  return {shard, shard};
}

ShardSet Placement::shards_where(std::string_view comparison, std::span<const Value> values) const {
  if (comparison == "<>" || (is_modulo() && comparison != "=")) return ShardSet::all(shards_);
  auto [first, last] = stretch_of(values);
  if (comparison == "<") last = bounds_below(values, false);
  if (comparison == ">") first = last;
  if (comparison.starts_with('<')) first = 0;
  if (comparison.starts_with('>')) last = shards_ - 1;
  ShardSet shards = ShardSet::none(shards_);
  while (first <= last) shards.insert(first++);
  return shards;
}

ShardSet Placement::shards_of(const Column& keys) const {
  ShardSet shards = ShardSet::none(shards_);
  for (size_t row = 0; row < keys.size(); ++row) {
    if (keys.is_null(row)) continue;
    for (auto [first, last] = stretch_of(std::array{Value{&keys, row}}); first <= last; ++first) shards.insert(first);
  }
  return shards;
}

Selection Placement::keys_on(size_t shard, const Column& keys) const {
  Selection rows;
  for (Row row = 0; row < keys.size(); ++row) {
    if (keys.is_null(row)) continue;
    const auto [first, last] = stretch_of(std::array{Value{&keys, row}});
    if (first <= shard && shard <= last) rows.push_back(row);
  }
  return rows;
}

bool Placement::operator==(const Placement& other) const {
  const auto are_equal = [](const ColumnPtr& a, const ColumnPtr& b) {
    if (a->type() != b->type() && !(a->type().is_integer() && b->type().is_integer())) return false;
    return std::ranges::all_of(std::views::iota(size_t{0}, a->size()),
                               [&](size_t row) { return compare_rows(*a, row, *b, row) == 0; });
  };
  return shards_ == other.shards_ && std::ranges::equal(bounds_, other.bounds_, are_equal);
}

}  // namespace weft
