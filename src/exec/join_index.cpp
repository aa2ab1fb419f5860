#include "exec/join_index.hpp"

#include <array>
#include <atomic>
#include <bit>

#include "base/wide.hpp"
#include "vector/compare.hpp"

namespace weft {

void Pairs::keep(Rows positions) {
  for (size_t i = 0; i < positions.size(); ++i) {
    set(i, probe[positions[i]], build[positions[i]]);
  }
  resize(positions.size());
}

Pairs Pairs::copy() const {
  Pairs pairs;
  pairs.probe.append(probe);
  pairs.build.append(build);
  return pairs;
}

JoinIndex::JoinIndex(std::vector<ColumnPtr> keys, size_t size, const Array<bool>& skip)
    : keys_(std::move(keys)), next_(size, kEnd) {
  for (Row row = 0; row < size; ++row) {
    if (!skip.empty() && skip[row]) continue;
    if (row > 0 && compare(row - 1, keys_, row) == 0) {
      next_[row - 1] = row;
    } else {
      starts_.push_back(row);
    }
  }
}

Pairs JoinIndex::start_chains(std::span<const ColumnPtr> keys, size_t size) const {
  Pairs chains = bitmap_ ? look_up(*keys[0], size) : buckets_.empty() ? merge(keys, size) : look_up(keys, size);
  for (size_t i = 0; !is_unique() && i < chains.size(); ++i) __builtin_prefetch(&next_[chains.build[i]]);
  return chains;
}

/// The chains are walked side by side, so that their waits for memory overlap.
size_t JoinIndex::warm_chains(Rows first_links) const {
  constexpr size_t kDepth = 16;
  if (next_.size() <= kCachedLinks) return first_links.size();
  std::array<Row, 64> links{};
  const size_t chains = std::min(links.size(), first_links.size());
  std::copy_n(first_links.begin(), chains, links.begin());
  for (size_t depth = 0, open = chains; depth < kDepth && open > 0; ++depth) {
    for (const Row link : std::span(links).first(std::exchange(open, 0))) {
      links[open] = next_[link];
      open += links[open] == kEnd ? 0U : 1U;
    }
    for (const Row link : std::span(links).first(open)) __builtin_prefetch(&next_[link]);
  }
  return chains;
}

void JoinIndex::keep_equal(std::span<const ColumnPtr> keys, Pairs& pairs) const {
  if (buckets_.empty() || keys_.empty()) return;
  Array<bool> equal(pairs.size(), true);
  for (size_t k = 0; k < keys_.size(); ++k) match_rows(*keys[k], pairs.probe, *keys_[k], pairs.build, equal.data());
  pairs.keep_if([&](size_t i) { return equal[i]; });
}

Pairs JoinIndex::look_up(const Column& keys, size_t size) const {
  Pairs chains{bitmap_->find(keys, size)};
  chains.build.resize(chains.size());
  const auto* values = keys.values<int64_t>();
  Row* __restrict links = chains.build.data();
  widest([&] {
    for (size_t i = 0; i < chains.size(); ++i) links[i] = bitmap_->rank(values[chains.probe[i]]);
  });
  for (size_t i = 0; !starts_.empty() && i < chains.size(); ++i) links[i] = starts_[links[i]];
  return chains;
}

Pairs JoinIndex::look_up(std::span<const ColumnPtr> keys, size_t size) const {
  constexpr size_t kLookAhead = 32;
  const Array<uint64_t> hashes = hash_keys(keys.first(keys_.size()), size);
  Pairs chains = Pairs::with_room(size);
  size_t count = 0;
  for (Row row = 0; row < size; ++row) {
    if (row + kLookAhead < size) prefetch(hashes[row + kLookAhead]);
    const uint64_t bucket = buckets_[hashes[row] >> shift_];
    const uint64_t bits = filter_bits(hashes[row]);
    chains.set(count, row, static_cast<Row>(bucket));
    count += (bucket & bits) == bits ? 1 : 0;
  }
  chains.resize(count);
  return chains;
}

/// Each batch is merged by itself. The steps double while they fall short, so a gap costs its logarithm.
Pairs JoinIndex::merge(std::span<const ColumnPtr> keys, size_t size) const {
  Pairs chains;
  const Row* run = starts_.begin();
  for (Row row = 0; row < size; ++row) {
    const auto is_before = [&](Row own) { return compare(own, keys, row) < 0; };
    ptrdiff_t step = 1;
    for (; step < starts_.end() - run && is_before(run[step - 1]); step *= 2) run += step;
    run = std::partition_point(run, run + std::min(step, starts_.end() - run), is_before);
    if (run == starts_.end()) break;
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
    : keys_(std::move(keys)) {
  if (!chain_by_rank(size, skip)) chain_by_hash(size, skip, scheduler);
}

/// A bitmap leaves out just the rows whose key is NULL.
bool JoinIndex::chain_by_rank(size_t size, const Array<bool>& skip) {
  if (keys_.size() != 1 || keys_[0]->type().physical() != Physical::Int64) return false;
  const Column& column = *keys_[0];
  const auto all_keys = [&](FunctionRef<void(const Column&, size_t)> take) { take(column, size); };
  const KeyRange range(all_keys);
  const auto skipped = static_cast<size_t>(std::ranges::count(skip, true));
  if (!KeyBitmap::suits(range) || skipped != size - range.count) return false;
  for (size_t row = 0; row < skip.size(); ++row) {
    if (skip[row] != column.is_null(row)) return false;
  }
  const KeyBitmap& bitmap = bitmap_.emplace(range, all_keys);
  const auto* values = column.values<int64_t>();
  if (bitmap.size() == size && std::is_sorted(values, values + size)) return true;
  starts_.resize(bitmap.size(), kEnd);
  if (bitmap.size() < range.count) next_.resize(size);
  constexpr Row kLookAhead = 32;
  const bool is_large = starts_.size() > kCachedLinks;
  widest([&] {
    for (auto row = static_cast<Row>(size); row-- > 0;) {
      if (is_large && row >= kLookAhead && !column.is_null(row - kLookAhead))
        __builtin_prefetch(&starts_[bitmap.rank(values[row - kLookAhead])]);
      if (column.is_null(row)) continue;
      const Row following = std::exchange(starts_[bitmap.rank(values[row])], row);
      if (!is_unique()) next_[row] = following;
    }
  });
  return true;
}

void JoinIndex::chain_by_hash(size_t size, const Array<bool>& skip, Scheduler& scheduler) {
  buckets_.resize(std::bit_ceil(keys_.empty() ? 2 : size + (size / 2) + 2), kEnd);
  next_.resize(size);
  shift_ = std::countl_zero(buckets_.size()) + 1;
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
