#pragma once

#include "catalog/layout.hpp"
#include "catalog/placement.hpp"
#include "catalog/shard_columns.hpp"
#include "logical/plan_factory.hpp"

namespace weft {

/// One table whose rows lie in several others. No source can read it: the optimizer turns its scans into theirs.
class ShardedTable final : public Table {
 public:
  /// The statistics of its columns come from one of the first so many.
  static constexpr size_t kSampledShards = 4;

  /// `tables` are those of the layout's shards. Throws if they fit neither it nor each other.
  ShardedTable(Source& owner, const Layout& layout, std::span<const TablePtr> tables, CancelToken& cancel);

  std::string identity() const override;
  std::optional<double> row_count() const override;
  ColumnStatistics statistics(size_t column) const override;

  const std::vector<Shard>& shards() const { return shards_; }
  Distribution::Kind kind() const { return kind_; }
  bool is_broadcast() const { return kind_ == Distribution::Kind::Broadcast; }
  /// The columns that decide where a row lies.
  const std::vector<size_t>& shard_keys() const { return shard_keys_; }
  /// Null if the layout does not say how they do.
  const Placement* placement() const { return placement_ ? &*placement_ : nullptr; }
  const std::string& group() const { return group_; }

  std::optional<size_t> shard_in(const Source& source) const;
  /// The first shard that is in a database, or else the first of all.
  size_t foremost_shard() const;
  /// For each shard, the one of the other table that holds the same keys. Empty if there are none such.
  std::vector<size_t> partners_in(const ShardedTable& other) const;

  /// The rows that one shard has for a scan of this table, in the scan's own columns.
  const Plan* scan_shard(const Scan& whole, size_t number, PlanFactory& make) const;

 private:
  Placement placement_by(const std::vector<std::vector<std::string>>& bounds) const;
  void adopt_keys();
  Error misfit(std::string_view problem) const;

  std::vector<Shard> shards_;
  Distribution::Kind kind_;
  std::string group_;
  std::vector<size_t> shard_keys_;
  std::optional<Placement> placement_;
};

/// Null unless the plan is a scan of one.
const ShardedTable* sharded_table_of(const Plan& plan);

/// Whether it scans a table whose source can be asked for the rows of some keys, round after round.
bool reads_database(const Plan& plan);

}  // namespace weft
