#pragma once

#include <span>

#include "base/function_ref.hpp"
#include "base/scheduler.hpp"
#include "vector/column.hpp"

namespace weft {

/// Rows of the probing batch and of the build side, pair by pair.
struct Pairs {
  Selection probe;
  Selection build;

  size_t size() const { return probe.size(); }
  void add(Row probe_row, Row build_row) {
    probe.push_back(probe_row);
    build.push_back(build_row);
  }
  /// Keeps the pairs at these ascending positions.
  void keep(Rows positions);
};

/// Chains the rows of a join's build side by the hash of their keys. Without keys, one chain holds every row.
///
/// Each bucket also has a small Bloom filter of its chain, so that most rows without a partner are turned away
/// by a single memory access.
class JoinIndex {
 public:
  static constexpr Row kEnd = ~Row{0};

  /// Leaves out the rows that `skip` flags. It may be empty.
  JoinIndex(std::vector<ColumnPtr> keys, size_t size, const Array<bool>& skip, Scheduler& scheduler);

  /// For a merge join, whose rows are sorted on both sides. It has no buckets: each run of equal keys is a chain.
  JoinIndex(std::vector<ColumnPtr> keys, size_t size, const Array<bool>& skip);

  std::span<const ColumnPtr> keys() const { return keys_; }

  /// The given rows of a batch of `size` that may have a partner, each with the first link of its chain.
  Pairs start_chains(std::span<const ColumnPtr> keys, size_t size, Rows rows) const;
  void prefetch_link(Row row) const { __builtin_prefetch(&next_[row]); }
  Row next(Row row) const { return next_[row]; }

 private:
  /// A bucket's low half is its first row, and its high half the filter.
  static uint64_t filter_bits(uint64_t hash) {
    return (uint64_t{1} << (32 + (hash >> 16U & 31U))) | (uint64_t{1} << (32 + (hash >> 21U & 31U)));
  }

  void prefetch(uint64_t hash) const { __builtin_prefetch(&buckets_[hash >> shift_]); }
  void insert(Row row, uint64_t hash);
  Pairs look_up(std::span<const ColumnPtr> keys, size_t size, Rows rows) const;
  Pairs merge(std::span<const ColumnPtr> keys, Rows rows) const;
  int compare(Row own, std::span<const ColumnPtr> keys, Row row) const;

  std::vector<ColumnPtr> keys_;
  Array<uint64_t> buckets_;
  Selection run_starts_;
  Selection next_;
  int shift_ = 0;
};

}  // namespace weft
