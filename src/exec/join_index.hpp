#pragma once

#include <span>

#include "base/function_ref.hpp"
#include "base/scheduler.hpp"
#include "vector/column.hpp"

namespace weft {

/// Chains the rows of a join's build side by the hash of their keys. Without keys, one chain holds every row.
///
/// Each bucket also has a small Bloom filter of its chain, so that most rows without a partner are turned away
/// by a single memory access.
class JoinIndex {
 public:
  static constexpr Row kEnd = ~Row{0};

  /// Leaves out the rows that `skip` flags. It may be empty.
  JoinIndex(std::vector<ColumnPtr> keys, size_t size, const Array<bool>& skip, Scheduler& scheduler);

  std::span<const ColumnPtr> keys() const { return keys_; }

  void prefetch(uint64_t hash) const { __builtin_prefetch(&buckets_[hash >> shift_]); }
  void prefetch_link(Row row) const { __builtin_prefetch(&next_[row]); }
  /// The first row that may have this hash, or `kEnd`.
  Row first(uint64_t hash) const {
    const uint64_t bucket = buckets_[hash >> shift_];
    return (bucket & filter_bits(hash)) == filter_bits(hash) ? static_cast<Row>(bucket) : kEnd;
  }
  Row next(Row row) const { return next_[row]; }

 private:
  /// A bucket's low half is its first row, and its high half the filter.
  static uint64_t filter_bits(uint64_t hash) {
    return (uint64_t{1} << (32 + (hash >> 16U & 31U))) | (uint64_t{1} << (32 + (hash >> 21U & 31U)));
  }

  void insert(Row row, uint64_t hash);

  std::vector<ColumnPtr> keys_;
  Array<uint64_t> buckets_;
  Selection next_;
  int shift_;
};

}  // namespace weft
