#include "exec/join_index.hpp"

#include <atomic>
#include <bit>

#include "vector/compare.hpp"

namespace weft {

void Pairs::keep(Rows positions) {
  for (size_t i = 0; i < positions.size(); ++i) {
    probe[i] = probe[positions[i]];
    build[i] = build[positions[i]];
  }
  probe.resize(positions.size());
  build.resize(positions.size());
}

JoinIndex::JoinIndex(std::vector<ColumnPtr> keys, size_t size, const Array<bool>& skip)
    : keys_(std::move(keys)), next_(size, kEnd) {
  for (Row row = 0; row < size; ++row) {
    if (!skip.empty() && skip[row]) continue;
    if (row > 0 && compare(row - 1, keys_, row) == 0) {
      next_[row - 1] = row;
    } else {
      run_starts_.push_back(row);
    }
  }
}

Pairs JoinIndex::start_chains(std::span<const ColumnPtr> keys, size_t size, Rows rows) const {
  return buckets_.empty() ? merge(keys, rows) : look_up(keys, size, rows);
}

Pairs JoinIndex::look_up(std::span<const ColumnPtr> keys, size_t size, Rows rows) const {
  const Array<uint64_t> hashes = hash_keys(keys.first(keys_.size()), size);
  for (const Row row : rows) prefetch(hashes[row]);
  Pairs chains{Selection(rows.size()), Selection(rows.size())};
  size_t count = 0;
  for (const Row row : rows) {
    const uint64_t bucket = buckets_[hashes[row] >> shift_];
    const uint64_t bits = filter_bits(hashes[row]);
    chains.probe[count] = row;
    chains.build[count] = (bucket & bits) == bits ? static_cast<Row>(bucket) : kEnd;
    count += chains.build[count] != kEnd ? 1 : 0;
  }
  chains.probe.resize(count);
  chains.build.resize(count);
  return chains;
}

/// Each batch is merged by itself. The steps double while they fall short, so a gap costs its logarithm.
Pairs JoinIndex::merge(std::span<const ColumnPtr> keys, Rows rows) const {
  Pairs chains;
  const Row* run = run_starts_.begin();
  for (const Row row : rows) {
    const auto is_before = [&](Row own) { return compare(own, keys, row) < 0; };
    ptrdiff_t step = 1;
    for (; step < run_starts_.end() - run && is_before(run[step - 1]); step *= 2) run += step;
    run = std::partition_point(run, run + std::min(step, run_starts_.end() - run), is_before);
    if (run == run_starts_.end()) break;
    if (compare(*run, keys, row) == 0) chains.add(row, *run);
  }
  return chains;
}

int JoinIndex::compare(Row own, std::span<const ColumnPtr> keys, Row row) const {
  int order = 0;
  for (size_t k = 0; k < keys_.size() && order == 0; ++k) order = compare_rows(*keys_[k], own, *keys[k], row);
  return order;
}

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
