#pragma once

#include "exec/group_cache.hpp"
#include "exec/operators.hpp"

namespace weft {

/// What all the tables of one aggregate share: how they read a batch, and what they give.
struct GroupLayout {
  /// How one aggregate call reads a batch.
  struct Feed {
    const AggregateCall* call;
    std::vector<size_t> inputs;  // the positions of its arguments, and then of its sort keys
    std::vector<SortOrder> order;
    std::optional<size_t> filter;
    bool distinct = false;

    bool is_deferred() const { return distinct || !order.empty(); }
  };

  GroupLayout(const PhysicalNode& node, const OperatorContext& context);

  const Aggregate& aggregate;
  const ColumnSet& outputs;
  const ExecContext& context;
  /// Of the input, and then of one more column if `has_morsels`.
  std::vector<Type> types;
  /// Each row's morsel is a last sort key for some call, so that the order of the input survives threads.
  bool has_morsels = false;
  std::vector<size_t> keys;
  std::vector<Feed> feeds;
};

/// Groups of rows, with the running state of each aggregate call.
class Groups {
 public:
  explicit Groups(const GroupLayout& grouping);

  size_t size() const { return grouping_.keys.empty() ? 1 : keys_.size(); }
  size_t bytes() const { return static_cast<size_t>(bytes_); }
  /// For each group.
  std::span<const uint64_t> hashes() const;
  void reserve(size_t groups);

  void add(const Batch& rows);
  /// Adds some groups of another table, as if their rows came next.
  void merge(const Groups& other, Rows groups);
  /// Moves to disk the rows that calls with DISTINCT or ORDER BY have kept.
  void spill_rows();
  Batch finish();

 private:
  void update(const GroupLayout::Feed& feed, Accumulator& accumulator, const Selection& numbers, Batch& rows) const;

  const GroupLayout& grouping_;
  KeyTable keys_;
  GroupCache cache_;
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
  int64_t bytes_ = 0;
};

}  // namespace weft
