// Semi-naive evaluation: each round joins only the rows that the last one added.
#include "exec/recursion.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "exec/collect.hpp"
#include "exec/job.hpp"
#include "exec/row_limits.hpp"
#include "exec/seen_rows.hpp"
#include "exec/settling.hpp"
#include "optimizer/recursions.hpp"

namespace weft {
namespace {

/// Gathers small rounds into batches. Those start small, so that a `LIMIT` can end an endless recursion soon.
class Outbox {
 public:
  Outbox(std::span<const Type> types, size_t batch_rows, const ThreadedSource::Deliver& deliver)
      : types_(types), batch_rows_(batch_rows), deliver_(deliver), held_(empty_columns(types)) {}

  void add(const Batch& rows) {
    for (size_t first = 0; first < rows.size;) {
      const Batch part = rows.slice(first, std::min(rows.size - first, batch_rows_ - size_));
      for (size_t i = 0; i < held_.size(); ++i) part.columns[i].append_to(held_[i]);
      first += part.size;
      size_ += part.size;
      if (size_ >= std::min(delivered_, batch_rows_)) flush();
    }
  }

  void flush() {
    if (size_ == 0) return;
    delivered_ += size_;
    deliver_(
        [batch = Batch::of(std::exchange(held_, empty_columns(types_)), std::exchange(size_, 0))] { return batch; });
  }

 private:
  std::span<const Type> types_;
  size_t batch_rows_;
  const ThreadedSource::Deliver& deliver_;
  std::vector<Column> held_;
  size_t size_ = 0;
  size_t delivered_ = 0;
};

/// Keeps the first copy of each row that was not seen before. One thread at a time does so, while the others go on to
/// make more, and so a round never holds its repeats.
class UnseenSink final : public Sink {
 public:
  UnseenSink(SeenRows& seen, std::span<const size_t> keys, std::span<const Type> types)
      : seen_(seen), keys_(keys), kept_(empty_columns(types)) {}

  void consume(size_t /*worker*/, Batch batch) override {
    std::vector<ColumnPtr> keys;
    for (const size_t key : keys_) keys.push_back(batch.columns[key].flat());
    const std::lock_guard lock(mutex_);
    const Batch fresh = batch.select(share(seen_.add(keys, batch.size)));
    for (size_t i = 0; i < kept_.size(); ++i) fresh.columns[i].append_to(kept_[i]);
    size_ += fresh.size;
  }

  Batch finish() && { return Batch::of(std::move(kept_), size_); }

 private:
  std::mutex mutex_;
  SeenRows& seen_;
  std::span<const size_t> keys_;
  std::vector<Column> kept_;
  size_t size_ = 0;
};

/// The rows of a round have the recursion's `columns`.
class Rounds {
 public:
  Rounds(const PhysicalNode& node, const OperatorContext& context, FunctionRef<void(Batch)> set_working)
      : node_(node),
        recursion_(node.plan->to<Recursion>()),
        context_(context),
        set_working_(set_working),
        types_(context.types_of(ColumnSet::of(recursion_.columns, &Union::Item::id))) {
    const ColumnSet constants = recursion_.seed()->props.dependencies.closure({});
    for (size_t i = 0; i < types_.size(); ++i) {
      const Union::Item& item = recursion_.columns[i];
      if (constants.contains(item.sources[0]) && is_only_copied(recursion_, item)) continue;
      keys_.push_back(i);
      key_types_.push_back(types_[i]);
    }
  }

  void accumulate(Outbox& outbox) const {
    SeenRows seen(key_types_);
    const auto added = [&](Stream rows) {
      return recursion_.distinct ? unseen(std::move(rows), seen) : collect(std::move(rows), types_, context_).batch();
    };
    uint64_t steps = 0;  // that added rows
    for (Batch rows = added(rows_of(0)); rows.size > 0; rows = added(step_from(rows)), ++steps) {
      check_rounds(steps, recursion_, context_.limits);
      outbox.add(with_round(rows, steps + 1));
      if (steps == recursion_.most_steps) break;
    }
  }

  void replace(Outbox& outbox) const {
    const auto as_set = [&](Stream rows) {
      SeenRows seen(key_types_);
      return unseen(std::move(rows), seen);
    };
    Batch rows = as_set(rows_of(0));
    Settling settling(recursion_, context_.columns, rows);
    for (uint64_t steps = 1; steps <= recursion_.most_steps; ++steps) {
      check_rounds(steps, recursion_, context_.limits);
      rows = as_set(step_from(rows));
      if (settling.ends_with(rows)) return outbox.add(rows);
    }
    settling.check_last_round();
    outbox.add(rows);
  }

 private:
  Stream rows_of(size_t input) const {
    const PhysicalNode& child = node_.children[input];
    return context_.open(child).map([this, &child, input](Batch rows) {
      const std::vector<Vector> own = std::exchange(rows.columns, {});
      for (const Union::Item& item : recursion_.columns)
        rows.columns.push_back(own[child.columns.position_of(item.sources[input])]);
      return rows;
    });
  }

  Batch unseen(Stream rows, SeenRows& seen) const {
    UnseenSink sink(seen, keys_, types_);
    Job::run(std::move(rows), sink, context_);
    Batch fresh = std::move(sink).finish();
    check_held(seen.size(), context_.limits);
    return fresh;
  }

  Stream step_from(const Batch& rows) const {
    Batch working = rows;
    for (size_t i = 0; i < types_.size(); ++i)
      working.columns[node_.children[0].columns.position_of(recursion_.columns[i].sources[0])] = rows.columns[i];
    set_working_(std::move(working));
    return rows_of(1);
  }

  Batch with_round(Batch rows, uint64_t round) const {
    if (!recursion_.round) return rows;
    const auto position = static_cast<ptrdiff_t>(recursion_.props.outputs.position_of(*recursion_.round));
    rows.columns.insert(rows.columns.begin() + position,
                        Vector::constant(single_value(TypeId::BigInt, static_cast<int64_t>(round)), rows.size));
    return rows;
  }

  const PhysicalNode& node_;
  const Recursion& recursion_;
  const OperatorContext& context_;
  FunctionRef<void(Batch)> set_working_;
  std::vector<Type> types_;
  std::vector<size_t> keys_;  // the columns in which rows can differ, which the start of a search is not
  std::vector<Type> key_types_;
};

}  // namespace

void run_rounds(const PhysicalNode& node, const OperatorContext& context, FunctionRef<void(Batch)> set_working,
                const ThreadedSource::Deliver& deliver) {
  const std::vector<Type> types = context.types_of(node.plan->props.outputs);
  const Rounds rounds(node, context, set_working);
  Outbox outbox(types, context.batch_rows, deliver);
  try {
    node.plan->to<Recursion>().replaces ? rounds.replace(outbox) : rounds.accumulate(outbox);
  } catch (const Error&) {
    outbox.flush();  // these rows may be all that is wanted
    throw;
  }
  outbox.flush();
}

}  // namespace weft
