// Each thread groups its own rows. The threads' tables are then split by hash, and each part is merged by one thread.
//
// A table that outgrows its share of memory takes no more rows. The rest go to disk, split by the same hash, and are
// added when their part is merged. A part that is still too large is split again in the same way.
#include "exec/groups.hpp"
#include "exec/job.hpp"
#include "exec/row_limits.hpp"
#include "exec/scatter.hpp"
#include "exec/spill_file.hpp"
#include "vector/compare.hpp"

namespace weft {
namespace {

constexpr size_t kSpilledParts = 64;

/// A table doubles as it grows, and is still there while its results are made.
size_t table_allowance(const GroupLayout& grouping) {
  return memory_allowance() / 8 * 5 / grouping.context.scheduler.threads();
}

Scatter::Route by_keys(const GroupLayout& grouping, size_t level) {
  return [&grouping, level](const Batch& rows) {
    std::vector<ColumnPtr> keys;
    for (const size_t position : grouping.keys) keys.push_back(rows.columns[position].flat());
    return parts_by_hash(hash_keys(keys, rows.size), level, kSpilledParts);
  };
}

/// A table that takes no more rows.
struct FrozenGroups {
  FrozenGroups(std::unique_ptr<Groups> table, size_t level, size_t parts)
      : groups(std::move(table)), by_part(parts_by_hash(groups->hashes(), level, parts), parts) {}

  std::unique_ptr<Groups> groups;
  RowsByPart by_part;
};

/// The groups whose hash falls in one part: their shares of some tables, and then rows that no table has seen.
struct Part {
  std::vector<std::shared_ptr<const FrozenGroups>> tables;
  size_t number;
  Spool rows;
  size_t level = 0;

  std::unique_ptr<Groups> merged(const GroupLayout& grouping) const {
    auto groups = std::make_unique<Groups>(grouping);
    groups->reserve(tables[0]->by_part[number].size());
    for (const auto& table : tables) groups->merge(*table->groups, table->by_part[number]);
    return groups;
  }
  bool is_empty() const {
    return rows.size() == 0 &&
           std::ranges::all_of(tables, [&](const auto& table) { return table->by_part[number].empty(); });
  }
};

/// Finishes the parts, as many at a time as there are threads.
class SpilledAggregate {
 public:
  SpilledAggregate(std::shared_ptr<const GroupLayout> grouping, std::vector<Part> parts)
      : grouping_(std::move(grouping)), pending_(std::move(parts)) {}

  std::optional<Stream> next() {
    std::erase_if(pending_, std::mem_fn(&Part::is_empty));
    if (pending_.empty()) return std::nullopt;
    Scheduler& scheduler = grouping_->context.scheduler;
    std::vector<Part> turn;
    for (; !pending_.empty() && turn.size() < scheduler.threads(); pending_.pop_back())
      turn.push_back(std::move(pending_.back()));
    std::vector<Batch> results(turn.size());
    const size_t allowance = table_allowance(*grouping_);
    scheduler.for_each(turn.size(), [&](size_t i) { results[i] = finish(turn[i], allowance); });
    for (const Batch& batch : results) check_held(given_ += batch.size, grouping_->context.limits);
    return Stream::of(std::move(results));
  }

 private:
  /// Gives no rows if it has to split the part.
  Batch finish(const Part& part, size_t allowance) {
    constexpr size_t kFewGroups = 16;
    constexpr size_t kDeepestLevel = 6;
    std::unique_ptr<Groups> groups = part.merged(*grouping_);
    for (size_t chunk = 0; chunk < part.rows.chunks(); ++chunk) {
      grouping_->context.cancel.check();
      if (groups->bytes() > allowance) {
        if (groups->size() > kFewGroups && part.level < kDeepestLevel)
          return split(part, std::move(groups), chunk), Batch();
        groups->spill_rows();
      }
      groups->add(part.rows.read(chunk));
    }
    return groups->finish();
  }

  void split(const Part& part, std::unique_ptr<Groups> groups, size_t next_chunk) {
    const size_t level = part.level + 1;
    Scatter scatter(grouping_->types, kSpilledParts, by_keys(*grouping_, level), grouping_->context);
    for (size_t chunk = next_chunk; chunk < part.rows.chunks(); ++chunk) {
      grouping_->context.cancel.check();
      scatter.consume(0, part.rows.read(chunk));
    }
    const auto table = std::make_shared<const FrozenGroups>(std::move(groups), level, kSpilledParts);
    std::vector<Spool> rows = scatter.finish();
    const std::lock_guard lock(mutex_);
    for (size_t i = 0; i < rows.size(); ++i) pending_.push_back({{table}, i, std::move(rows[i]), level});
  }

  std::shared_ptr<const GroupLayout> grouping_;
  std::mutex mutex_;
  std::vector<Part> pending_;
  size_t given_ = 0;
};

class AggregateSink final : public Sink {
 public:
  /// If `is_partitioned`, no group has rows on two threads, so there is nothing to merge.
  AggregateSink(std::shared_ptr<const GroupLayout> grouping, bool is_partitioned)
      : grouping_(std::move(grouping)),
        context_(grouping_->context),
        is_partitioned_(is_partitioned),
        allowance_(table_allowance(*grouping_)),
        tables_(context_.scheduler.threads()) {}

  bool wants_whole_partitions() const override { return is_partitioned_; }

  void consume(size_t worker, Batch batch) override {
    if (grouping_->has_morsels) {
      batch.columns.resize(grouping_->types.size());
      batch.columns.back() =
          Vector::constant(single_value(TypeId::BigInt, static_cast<int64_t>(batch.position.morsel)), batch.size);
    }
    std::unique_ptr<Groups>& groups = tables_[worker];
    if (!groups) groups = std::make_unique<Groups>(*grouping_);
    if (groups->bytes() > allowance_) {
      std::call_once(has_spilled_,
                     [&] { spilled_.emplace(grouping_->types, kSpilledParts, by_keys(*grouping_, 0), context_); });
      return spilled_->consume(worker, std::move(batch));
    }
    groups->add(batch);
    check_held(groups->size(), context_.limits);
  }

  /// `is_exchanged` says that the plan expects partitions by all the keys, and not those of the input.
  Stream finish(bool is_exchanged) {
    std::erase(tables_, nullptr);
    if (tables_.empty()) tables_.push_back(std::make_unique<Groups>(*grouping_));
    if (spilled_) {
      auto rest = std::make_shared<SpilledAggregate>(grouping_, parts_with(spilled_->finish()));
      return Stream::in_pieces([rest] { return rest->next(); });
    }
    std::vector<Batch> batches = results();
    size_t groups = 0;
    for (const Batch& batch : batches) groups += batch.size;
    check_held(groups, context_.limits);
    Stream stream = Stream::of(std::move(batches));
    stream.is_partitioned = is_partitioned_ || is_exchanged;
    return stream;
  }

 private:
  std::vector<Part> parts_with(std::vector<Spool> rows) {
    std::vector<std::shared_ptr<const FrozenGroups>> frozen(tables_.size());
    context_.scheduler.for_each(tables_.size(), [&](size_t i) {
      frozen[i] = std::make_shared<const FrozenGroups>(std::move(tables_[i]), 0, rows.size());
    });
    std::vector<Part> parts;
    for (size_t i = 0; i < rows.size(); ++i) parts.push_back({frozen, i, std::move(rows[i])});
    return parts;
  }

  std::vector<Batch> results() {
    if (tables_.size() == 1 || is_partitioned_) {
      std::vector<Batch> batches(tables_.size());
      context_.scheduler.for_each(tables_.size(), [&](size_t i) { batches[i] = tables_[i]->finish(); });
      return batches;
    }
    // Parts that fit the cache merge fastest, but each costs a pass over the rows that a deferred call has kept.
    constexpr size_t kGroupsPerPart = 1 << 14;
    const bool defers = std::ranges::any_of(grouping_->feeds, &GroupLayout::Feed::is_deferred);
    size_t total = 0;
    for (const auto& groups : tables_) total += groups->size();
    const size_t count =
        std::clamp<size_t>(total / kGroupsPerPart, 1, (defers ? 2 : 16) * context_.scheduler.threads());
    const std::vector<Part> parts = parts_with(std::vector(count, Spool({})));
    std::vector<Batch> batches(count);
    context_.scheduler.for_each(count, [&](size_t i) { batches[i] = parts[i].merged(*grouping_)->finish(); });
    return batches;
  }

  std::shared_ptr<const GroupLayout> grouping_;
  const ExecContext& context_;
  bool is_partitioned_;
  size_t allowance_;
  std::vector<std::unique_ptr<Groups>> tables_;
  std::once_flag has_spilled_;
  std::optional<Scatter> spilled_;
};

}  // namespace

Stream run_aggregate(const PhysicalNode& node, const OperatorContext& context) {
  const PhysicalNode& child = node.children[0];
  Stream input = context.open(child);
  AggregateSink sink(
      std::make_shared<const GroupLayout>(node, context),
      input.is_partitioned && !child.is_exchange && child.distribution.kind() == Distribution::Kind::Hash);
  Job::run(std::move(input), sink, context);
  return sink.finish(child.is_exchange);
}

}  // namespace weft
