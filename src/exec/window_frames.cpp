#include "exec/window_frames.hpp"

#include <algorithm>
#include <ranges>

#include "vector/compare.hpp"

namespace weft {

WindowRows::WindowRows(const Window& window, const Collected& input, const ColumnSet& layout, Stretch rows)
    : window_(window), input_(input), layout_(layout), rows_(rows), partition_of_(size()), group_of_(size()) {
  const Array<bool> new_partition = changes(window.partition);
  const Array<bool> new_group = changes(ColumnSet::of(window.order, &SortKey::column));
  for (Row row = 0; row < size(); ++row) {
    if (new_partition[row]) partition_starts_.push_back(row);
    if (new_partition[row] || new_group[row]) group_starts_.push_back(row);
    partition_of_[row] = static_cast<Row>(partition_starts_.size() - 1);
    group_of_[row] = static_cast<Row>(group_starts_.size() - 1);
  }
  partition_starts_.push_back(size());
  group_starts_.push_back(size());
}

/// Flags each row that differs from the one before.
Array<bool> WindowRows::changes(const ColumnSet& keys) const {
  const Selection rows = consecutive_rows(rows_.begin, size());
  Array<bool> flags(size(), true);
  for (const ColumnId id : keys)
    match_rows(column(id), Rows(rows).subspan(1), column(id), Rows(rows).first(size() - 1), &flags[1]);
  for (Row row = 1; row < size(); ++row) flags[row] = !flags[row];
  return flags;
}

ColumnPtr WindowRows::values(ColumnId id) const {
  return share(Column::gather(input_.columns[layout_.position_of(id)], consecutive_rows(rows_.begin, size())));
}

Row WindowRows::edge(Row row, WindowFrame::Unit unit, const FrameBound& bound, bool is_end) const {
  const auto [begin, end] = partition(row);
  if (bound.reach) {
    const Column& keys = column(bound.reach->key);
    const Column& limits = column(bound.reach->limit);
    const auto candidates = std::views::iota(begin, end + 1);
    return *std::ranges::partition_point(candidates, [&, end = end](Row other) {
      return other < end && compare_in_order(keys, rows_.begin + other, limits, rows_.begin + row,
                                             window_.order[0].order) < (is_end ? 1 : 0);
    });
  }
  const int64_t offset = bound.offset + (is_end ? 1 : 0);
  if (unit == WindowFrame::Unit::Rows) return static_cast<Row>(std::clamp<int64_t>(row + offset, begin, end));
  return group_starts_[static_cast<size_t>(std::clamp<int64_t>(group(row) + offset, group(begin), group(end - 1) + 1))];
}

Frames WindowRows::frames(const WindowFrame& frame) const {
  using Exclusion = WindowFrame::Exclusion;
  Frames pieces(frame.exclusion == Exclusion::None ? 1 : 3);
  for (Row row = 0; row < size(); ++row) {
    const Stretch whole{edge(row, frame.unit, frame.start, false), edge(row, frame.unit, frame.end, true)};
    if (frame.exclusion == Exclusion::None) {
      pieces[0].push_back(whole);
      continue;
    }
    const Stretch excluded = frame.exclusion == Exclusion::CurrentRow ? Stretch{row, row + 1} : peers(row);
    const bool keeps_itself = frame.exclusion == Exclusion::Ties && row >= whole.begin && row < whole.end;
    pieces[0].push_back({whole.begin, std::min(whole.end, excluded.begin)});
    pieces[1].push_back(keeps_itself ? Stretch{row, row + 1} : Stretch());
    pieces[2].push_back({std::max(whole.begin, excluded.end), whole.end});
  }
  return pieces;
}

}  // namespace weft
