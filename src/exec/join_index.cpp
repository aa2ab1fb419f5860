#include "exec/join_index.hpp"

#include <atomic>
#include <bit>

#include "vector/compare.hpp"

namespace weft {

JoinIndex::JoinIndex(std::vector<ColumnPtr> keys, size_t size, const Array<bool>& skip, Scheduler& scheduler)
    : keys_(std::move(keys)),
      buckets_(std::bit_ceil(keys_.empty() ? 2 : size + (size / 2) + 2), kEnd),
      next_(size),
      shift_(std::countl_zero(buckets_.size()) + 1) {
  constexpr size_t kRowsPerTask = 16 * kBatchRows;
  constexpr size_t kLookAhead = 16;
  // Rows go in from the last, so that a chain built by one thread is in the order of the input.
  const size_t tasks = (size + kRowsPerTask - 1) / kRowsPerTask;
  scheduler.for_each(tasks, [&](size_t task) {
    const size_t first = (tasks - 1 - task) * kRowsPerTask;
    const Array<uint64_t> hashes = hash_keys(keys_, std::min(kRowsPerTask, size - first), first);
    for (size_t i = hashes.size(); i-- > 0;) {
      if (i >= kLookAhead) prefetch(hashes[i - kLookAhead]);
      if (skip.empty() || !skip[first + i]) insert(static_cast<Row>(first + i), hashes[i]);
    }
  });
}

void JoinIndex::insert(Row row, uint64_t hash) {
  const std::atomic_ref bucket(buckets_[hash >> shift_]);
  uint64_t old = bucket.load(std::memory_order_relaxed);
  while (!bucket.compare_exchange_weak(old, (old & ~uint64_t{kEnd}) | filter_bits(hash) | row,
                                       std::memory_order_relaxed)) {
  }
  next_[row] = static_cast<Row>(old);
}

}  // namespace weft
