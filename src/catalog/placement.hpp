#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "vector/column.hpp"

namespace weft {

/// Some of a table's shards: a flag for each.
class ShardSet {
 public:
  static ShardSet all(size_t count) { return {count, true}; }
  static ShardSet none(size_t count) { return {count, false}; }

  bool contains(size_t shard) const { return flags_[shard]; }
  void insert(size_t shard) { flags_[shard] = true; }
  std::vector<size_t> numbers() const;
  ShardSet& operator&=(const ShardSet& other);
  ShardSet& operator|=(const ShardSet& other);

 private:
  ShardSet(size_t count, bool flag) : flags_(count, flag) {}

  std::vector<bool> flags_;
};

/// The function from a key to its shard: the key modulo the number of shards, or its place among bounds.
/// It does not place a row whose first key is NULL.
class Placement {
 public:
  /// One row of a column.
  struct Value {
    const Column* column;
    size_t row;
  };

  static Placement modulo(size_t shards) { return {shards, {}}; }
  /// A column for each leading key, with a row for each shard but the first.
  static Placement by_bounds(std::vector<ColumnPtr> bounds) {
    const size_t shards = bounds[0]->size() + 1;
    return {shards, std::move(bounds)};
  }

  bool is_modulo() const { return bounds_.empty(); }
  const std::vector<ColumnPtr>& bounds() const { return bounds_; }
  /// How many of the leading keys it looks at.
  size_t width() const { return is_modulo() ? 1 : bounds_.size(); }

  /// The shards that can have a row whose leading keys, taken together, compare so with these values of their types.
  ShardSet shards_where(std::string_view comparison, std::span<const Value> values) const;
  /// The shards that can have any of these first keys.
  ShardSet shards_of(const Column& keys) const;
  /// The rows of the first keys that a shard can have.
  Selection keys_on(size_t shard, const Column& keys) const;
  /// The first and the last shard that can have these leading keys.
  std::pair<size_t, size_t> stretch_of(std::span<const Value> values) const;

  /// The same bounds for a first key that has been cast, if that keeps the order of its values.
  std::optional<Placement> widened(const Type& first_key) const;

  bool operator==(const Placement& other) const;

 private:
  Placement(size_t shards, std::vector<ColumnPtr> bounds) : shards_(shards), bounds_(std::move(bounds)) {}

  size_t bounds_below(std::span<const Value> values, bool or_equal) const;

  size_t shards_;
  std::vector<ColumnPtr> bounds_;
};

/// The values in another type, or null if that would change any.
ColumnPtr exactly_as(const ColumnPtr& values, const Type& type);

}  // namespace weft
