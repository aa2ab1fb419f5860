// A segment tree of an aggregate's own states, after Leis and others (2015). State `i` of level `k` covers the rows
// from `i << k`, and any frame is made of at most two states of each level.
#include "exec/window_aggregate.hpp"

#include <algorithm>
#include <bit>

namespace weft {
namespace {

class SegmentTree {
 public:
  SegmentTree(const WindowCall& call, const WindowRows& rows, Row widest) {
    Selection counted = consecutive_rows(0, rows.size());
    if (const ColumnPtr wanted = call.filter ? rows.values(*call.filter) : nullptr) {
      const Row* end = std::remove_if(counted.begin(), counted.end(), [&](Row row) { return !wanted->at<bool>(row); });
      counted.resize(static_cast<size_t>(end - counted.begin()));
    }
    std::vector<ColumnPtr> args;
    for (const ColumnId id : call.args)
      args.push_back(call.filter ? share(Column::gather(rows.values(id), counted)) : rows.values(id));
    add_level(call, rows.size()).update(counted, args);

    for (size_t size = rows.size() / 2; levels_.size() < std::bit_width(widest); size /= 2) {
      const Selection from = consecutive_rows(0, 2 * size);
      Selection to(from.size());
      std::ranges::transform(from, to.begin(), [](Row state) { return state / 2; });
      const Accumulator& below = *levels_.back();
      add_level(call, size).merge(below, from, to);
    }
  }

  /// Adds the rows of each stretch to a group of `target`, counting from `first_group`. They go in from left to right.
  void add(std::span<const Stretch> stretches, Row first_group, Accumulator& target) const {
    std::vector<Picks> left(levels_.size());
    std::vector<Picks> right(levels_.size());
    for (Row group = first_group; const Stretch& stretch : stretches) {
      for (Row begin = stretch.begin, end = stretch.end, level = 0; begin < end; begin /= 2, end /= 2, ++level) {
        if (begin % 2 == 1) left[level].add(begin++, group);
        if (end % 2 == 1) right[level].add(--end, group);
      }
      ++group;
    }
    for (size_t level = 0; level < levels_.size(); ++level)
      target.merge(*levels_[level], left[level].states, left[level].groups);
    for (size_t level = levels_.size(); level-- > 0;)
      target.merge(*levels_[level], right[level].states, right[level].groups);
  }

 private:
  struct Picks {
    Selection states;
    Selection groups;

    void add(Row state, Row group) {
      states.push_back(state);
      groups.push_back(group);
    }
  };

  Accumulator& add_level(const WindowCall& call, size_t size) {
    levels_.emplace_back(call.signature.create(call.signature))->resize(size);
    return *levels_.back();
  }

  std::vector<std::unique_ptr<Accumulator>> levels_;
};

/// Drops each frame that repeats the one before, as those of peers do. Returns the number of each row's frame.
Selection drop_repeats(Frames& frames) {
  Selection numbers(frames[0].size());
  Row count = 0;
  for (size_t row = 0; row < numbers.size(); ++row) {
    if (row == 0 ||
        std::ranges::any_of(frames, [&](const Array<Stretch>& piece) { return piece[row] != piece[count - 1]; })) {
      for (Array<Stretch>& piece : frames) piece[count] = piece[row];
      ++count;
    }
    numbers[row] = count - 1;
  }
  for (Array<Stretch>& piece : frames) piece.resize(count);
  return numbers;
}

}  // namespace

Vector aggregate_frames(const WindowCall& call, const WindowRows& rows, const CancelToken& cancel) {
  Frames frames = rows.frames(call.frame);
  Selection numbers = drop_repeats(frames);
  Row widest = 0;
  for (const Array<Stretch>& piece : frames)
    widest = std::max(widest, std::ranges::max(piece, {}, &Stretch::size).size());
  const SegmentTree tree(call, rows, widest);

  const std::unique_ptr<Accumulator> results = call.signature.create(call.signature);
  const size_t count = frames[0].size();
  results->resize(count);
  for (size_t first = 0; first < count; first += kBatchRows) {
    cancel.check();
    for (const Array<Stretch>& piece : frames)
      tree.add({piece.data() + first, std::min(kBatchRows, count - first)}, static_cast<Row>(first), *results);
  }
  return {share(results->finish()), share(std::move(numbers))};
}

}  // namespace weft
