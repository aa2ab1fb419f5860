#pragma once

#include <atomic>

#include "exec/join_index.hpp"
#include "exec/join_search.hpp"
#include "exec/operators.hpp"
#include "exec/spool.hpp"

namespace weft {

/// What a join does with the batches of its two sides. One that spills has many tables, which all share this.
struct JoinShape {
  JoinShape(const PhysicalNode& node, const OperatorContext& context);

  bool builds_left() const { return method.build == Side::Left; }
  /// Whether rows of that side are output with NULLs when they have no partner.
  bool pads_for(Side side) const {
    return join.type == JoinType::Full || (join.outputs_right() && join.type != JoinType::Inner && side == Side::Left);
  }
  bool pads_probe_rows() const { return pads_for(builds_left() ? Side::Right : Side::Left); }
  bool pads_build_rows() const { return pads_for(method.build); }
  /// Whether that side has output even if the other is empty.
  bool outputs_lone_probe_rows() const { return pads_probe_rows() || (!builds_left() && join.type >= JoinType::Anti); }
  bool outputs_lone_build_rows() const { return pads_build_rows() || (builds_left() && join.type >= JoinType::Anti); }

  /// The values of the first `count` keys.
  std::vector<ColumnPtr> probe_keys(Batch& probe, size_t count) const;
  /// Adds the keys that are not plain columns, as the table stores them.
  Batch with_build_keys(Batch build) const;
  ColumnPtr built_values(const Expr& value, const Collected& rows) const;

  const Join& join;
  const JoinMethod& method;
  const OperatorContext& context;
  ColumnSet build_layout;
  ColumnSet probe_layout;
  ColumnSet outputs;
  std::vector<Equality> keys;  // with the build side's on the left
  std::vector<size_t> key_positions;
  std::vector<Type> build_types;
};

using JoinShapePtr = std::shared_ptr<const JoinShape>;

/// What the slices of a build side have found so far for each probing row, if it is too large and cannot be split by
/// key. The probing batches then end with a column that numbers the rows.
struct Findings {
  enum Finding : uint8_t { None, Unknown, Match };

  std::shared_ptr<Array<Finding>> of_row;
  bool is_final = true;  // no slice follows

  Finding& at(const Batch& probe, Row row) const {
    const Vector& numbers = probe.columns.back();
    return (*of_row)[static_cast<size_t>(numbers.column().at<int64_t>(numbers.row(row)))];
  }
};

/// The build side of a join, shared by the threads that probe it.
class JoinTable {
 public:
  /// What it needs besides the rows, at most.
  static constexpr size_t kBytesPerRow = 32;

  JoinTable(JoinShapePtr shape, Spool rows, JoinAlgorithm algorithm, Findings findings = {});

  const JoinShape& shape() const { return *shape_; }
  const Findings& findings() const { return findings_; }
  /// Also the row of NULLs, if probing rows are padded.
  Row size() const { return static_cast<Row>(rows_.size); }

  /// For each key of the join.
  std::vector<ColumnPtr> keys() const;
  /// On the keys of the condition, and then those of a mark's test. The table has either this, or one for a search.
  const JoinIndex* index() const { return index_ ? &*index_ : nullptr; }
  const SearchIndex* search_index() const { return search_index_.get(); }
  /// For a mark that may be NULL, on the keys of the condition alone: all rows, and those with a NULL in a test key.
  const JoinIndex& all_candidates() const { return *all_candidates_; }
  const JoinIndex& null_candidates() const { return *null_candidates_; }

  /// The `wanted` columns of the pairs, from whichever side has them.
  Batch combine(const Batch& probe, Pairs pairs, const ColumnSet& wanted) const;
  void filter(const Batch& probe, const ExprList& conjuncts, Pairs& pairs) const;

  /// Notes that a build row has a partner, and says whether it had one before.
  bool mark_matched(Row row) const {
    const std::atomic_ref flag(matched_[row]);
    return flag.load(std::memory_order_relaxed) || flag.exchange(true, std::memory_order_relaxed);
  }
  /// Once probing has ended: the build rows that have a partner, or those that have none, with NULLs for the other
  /// side.
  Batch build_rows(bool matched) const;

 private:
  Array<bool> rows_with_null(std::span<const Equality> keys, std::span<const ColumnPtr> values) const;
  void index_candidates(std::span<const ColumnPtr> values);

  JoinShapePtr shape_;
  Findings findings_;
  Collected rows_;
  std::optional<JoinIndex> index_;
  std::unique_ptr<const SearchIndex> search_index_;
  std::optional<JoinIndex> all_candidates_;
  std::optional<JoinIndex> null_candidates_;
  mutable Array<bool> matched_;
};

using JoinTablePtr = std::shared_ptr<const JoinTable>;

}  // namespace weft
