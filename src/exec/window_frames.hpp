#pragma once

#include <span>
#include <vector>

#include "exec/collect.hpp"
#include "logical/plan.hpp"

namespace weft {

/// Consecutive rows. It is empty unless `begin` is less than `end`.
struct Stretch {
  Row begin = 0;
  Row end = 0;

  Row size() const { return end > begin ? end - begin : 0; }
  bool operator==(const Stretch&) const = default;
};

/// The rows that each row sees. An exclusion cuts a frame into pieces, so there is a list for each piece, in order.
using Frames = std::vector<Array<Stretch>>;

/// Some whole partitions of a window's sorted input. Rows are numbered from the first of them.
class WindowRows {
 public:
  WindowRows(const Window& window, const Collected& input, const ColumnSet& layout, Stretch rows);

  Row size() const { return rows_.size(); }
  /// These rows of one column.
  ColumnPtr values(ColumnId id) const;

  Stretch partition(Row row) const {
    return {partition_starts_[partition_of_[row]], partition_starts_[partition_of_[row] + 1]};
  }
  /// The rows that tie with this one, and the number of that group.
  Stretch peers(Row row) const { return {group_starts_[group_of_[row]], group_starts_[group_of_[row] + 1]}; }
  Row group(Row row) const { return group_of_[row]; }

  Frames frames(const WindowFrame& frame) const;

 private:
  const Column& column(ColumnId id) const { return *input_.columns[layout_.position_of(id)]; }
  Array<bool> changes(const ColumnSet& keys) const;
  /// Where the frame begins, or where it ends.
  Row edge(Row row, WindowFrame::Unit unit, const FrameBound& bound, bool is_end) const;

  const Window& window_;
  const Collected& input_;
  const ColumnSet& layout_;
  Stretch rows_;
  Selection partition_of_;
  Selection partition_starts_;
  Selection group_of_;
  Selection group_starts_;
};

}  // namespace weft
