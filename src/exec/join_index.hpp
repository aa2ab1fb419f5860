#pragma once

#include <span>

#include "base/scheduler.hpp"
#include "exec/key_bitmap.hpp"

namespace weft {

/// Rows of the probing batch and of the build side, pair by pair.
struct Pairs {
  Selection probe;
  Selection build;

  /// For `set` to fill.
  static Pairs with_room(size_t size) { return {Selection(size), Selection(size)}; }
  Pairs copy() const;

  size_t size() const { return probe.size(); }
  void resize(size_t size) {
    probe.resize(size);
    build.resize(size);
  }
  void set(size_t position, Row probe_row, Row build_row) {
    probe[position] = probe_row;
    build[position] = build_row;
  }
  void add(Row probe_row, Row build_row) {
    probe.push_back(probe_row);
    build.push_back(build_row);
  }
  /// Keeps the pairs at these ascending positions.
  void keep(Rows positions);
  /// Keeps those whose position passes the test.
  template <class Test>
  void keep_if(Test test) {
    size_t count = 0;
    for (size_t i = 0, end = size(); i < end; ++i) {
      const bool is_kept = test(i);
      set(count, probe[i], build[i]);
      count += is_kept ? 1 : 0;
    }
    resize(count);
  }
};

/// Chains the rows of a join's build side by their keys. Without keys, one chain holds every row.
///
/// Integers that lie close together find their chain through a bitmap, and other keys by hash. Each bucket has a small
/// Bloom filter of its chain, so that most rows without a partner are turned away by a single memory access.
class JoinIndex {
 public:
  static constexpr Row kEnd = ~Row{0};

  /// Leaves out the rows that `skip` flags. It may be empty.
  JoinIndex(std::vector<ColumnPtr> keys, size_t size, const Array<bool>& skip, Scheduler& scheduler);

  /// For a merge join, whose rows are sorted on both sides. It has no buckets: each run of equal keys is a chain.
  JoinIndex(std::vector<ColumnPtr> keys, size_t size, const Array<bool>& skip);

  std::span<const ColumnPtr> keys() const { return keys_; }
  /// Whether no chain has a second link. It may not know.
  bool is_unique() const { return next_.empty(); }

  /// The rows of a batch that may have a partner, each with the first link of its chain.
  Pairs start_chains(std::span<const ColumnPtr> keys, size_t size) const;
  Row next(Row row) const { return next_[row]; }
  /// Brings the links of some first chains into the cache, for one who will follow each to its end. Says of how many.
  size_t warm_chains(Rows first_links) const;
  /// Keeps the pairs from its chains whose keys are equal.
  void keep_equal(std::span<const ColumnPtr> keys, Pairs& pairs) const;

 private:
  static constexpr size_t kCachedLinks = 1 << 17;

  /// A bucket's low half is its first row, and its high half the filter.
  static uint64_t filter_bits(uint64_t hash) {
    return (uint64_t{1} << (32 + (hash >> 16U & 31U))) | (uint64_t{1} << (32 + (hash >> 21U & 31U)));
  }

  bool chain_by_rank(size_t size, const Array<bool>& skip);
  void chain_by_hash(size_t size, const Array<bool>& skip, Scheduler& scheduler);
  void prefetch(uint64_t hash) const { __builtin_prefetch(&buckets_[hash >> shift_]); }
  void insert(Row row, uint64_t hash);
  Pairs look_up(const Column& keys, size_t size) const;
  Pairs look_up(std::span<const ColumnPtr> keys, size_t size) const;
  Pairs merge(std::span<const ColumnPtr> keys, size_t size) const;
  int compare(Row own, std::span<const ColumnPtr> keys, Row row) const;

  std::vector<ColumnPtr> keys_;
  std::optional<KeyBitmap> bitmap_;
  Array<uint64_t> buckets_;
  Selection starts_;  // of each rank's chain, unless that is the rank itself; or of each run
  Selection next_;
  int shift_ = 0;
};

}  // namespace weft
