#pragma once

#include <atomic>

#include "exec/collect.hpp"
#include "exec/join_index.hpp"
#include "exec/operators.hpp"

namespace weft {

/// The build side of a join, shared by the threads that probe it.
class JoinTable {
 public:
  /// Runs the build side.
  JoinTable(const PhysicalNode& node, const OperatorContext& context);

  const Join& join() const { return node_.plan->to<Join>(); }
  const JoinMethod& method() const { return node_.join; }
  const OperatorContext& context() const { return context_; }
  const PhysicalNode& probe_side() const { return node_.children[builds_left() ? 1 : 0]; }
  bool builds_left() const { return method().build == Side::Left; }
  /// Whether rows of that side are output with NULLs when they have no partner.
  bool pads_for(Side side) const {
    return join().type == JoinType::Full || (join().type == JoinType::Left && side == Side::Left);
  }
  bool keeps_lone_probe_rows() const { return pads_for(builds_left() ? Side::Right : Side::Left); }
  bool keeps_lone_build_rows() const { return pads_for(method().build); }

  /// Also the row of NULLs, if lone probe rows are kept.
  Row size() const { return static_cast<Row>(rows_.size); }

  /// On the keys of the condition, and then those of a mark's test.
  const JoinIndex& index() const { return *index_; }
  /// For a mark that may be NULL, on the keys of the condition alone: all rows, and those with a NULL in a test key.
  const JoinIndex& all_candidates() const { return *all_candidates_; }
  const JoinIndex& null_candidates() const { return *null_candidates_; }

  /// The values for `index()` from a probing batch.
  std::vector<ColumnPtr> probe_keys(Batch& probe) const;
  /// Keeps the pairs whose keys are equal.
  static void match_keys(const JoinIndex& index, std::span<const ColumnPtr> probe_keys, Pairs& pairs);
  /// The `wanted` columns of the pairs, from whichever side has them.
  Batch combine(const Batch& probe, const Pairs& pairs, const ColumnSet& wanted) const;
  void filter(const Batch& probe, const ExprList& conjuncts, Pairs& pairs) const;

  /// Notes that a build row has a partner, and says whether it had one before.
  bool mark_matched(Row row) const {
    const std::atomic_ref flag(matched_[row]);
    return flag.load(std::memory_order_relaxed) || flag.exchange(true, std::memory_order_relaxed);
  }
  /// Once probing has ended: the build rows that have a partner, or those that have none, with NULLs for the other
  /// side.
  Batch build_rows(bool matched) const;

  const ColumnSet& outputs() const { return node_.columns; }

 private:
  const Expr& operand(const Equality& key, bool of_build) const {
    return of_build == builds_left() ? *key.left : *key.right;
  }
  Array<bool> rows_with_null(std::span<const Equality> keys, std::span<const ColumnPtr> values) const;
  void build_indexes(const std::vector<ColumnPtr>& values);

  const PhysicalNode& node_;
  const OperatorContext& context_;
  const ColumnSet& layout_;
  std::vector<Equality> keys_;
  Collected rows_;
  std::optional<JoinIndex> index_;
  std::optional<JoinIndex> all_candidates_;
  std::optional<JoinIndex> null_candidates_;
  mutable Array<bool> matched_;
};

}  // namespace weft
