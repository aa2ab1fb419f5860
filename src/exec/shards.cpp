// The inputs of all shards run at once, each into a short queue of its own. Their batches are passed on as they come,
// or merged in order.

#include <deque>

#include "exec/operators.hpp"
#include "exec/ordered_queue.hpp"
#include "optimizer/offers.hpp"

namespace weft {
namespace {

constexpr size_t kQueuedPerThread = 2;

class Interleaving final : public SharedRowSource {
 public:
  Interleaving(std::vector<Stream> inputs, const ExecContext& context, const ReadContext& downstream)
      : threads_(context.scheduler.threads()), wake_(downstream.wake), open_(inputs.size()), states_(inputs.size()) {
    const ExecContext own{context.scheduler, downstream.stop, context.batch_rows};
    for (Stream& input : inputs) {
      const auto on_change = [this, number = queues_.size()] { note_news(number), wake_(); };
      queues_.emplace_back(std::move(input), own, on_change, nullptr, kQueuedPerThread);
    }
  }

  size_t parallelism() const override { return threads_; }

 private:
  enum class State : uint8_t { Quiet, HasNews, Done };

  Poll poll(Batch& batch) override {
    const std::lock_guard lock(polling_);
    batch.position = {morsels_};
    while (const std::optional<size_t> input = next_with_news()) {
      OrderedQueue::Item item;
      const Poll poll = queues_[*input].poll(item);
      if (poll == Poll::Done) note_end(*input);
      if (poll != Poll::Rows) continue;
      note_news(*input);
      batch = std::move(item.batch);
      batch.position = {morsels_++};
      return Poll::Rows;
    }
    return open_ == 0 ? Poll::Done : Poll::Pending;
  }

  void note_news(size_t input) {
    const std::lock_guard lock(mutex_);
    if (states_[input] != State::Quiet) return;
    states_[input] = State::HasNews;
    news_.push_back(input);
  }

  std::optional<size_t> next_with_news() {
    const std::lock_guard lock(mutex_);
    if (news_.empty()) return std::nullopt;
    const size_t input = news_.front();
    news_.pop_front();
    states_[input] = State::Quiet;
    return input;
  }

  void note_end(size_t input) {
    {
      const std::lock_guard lock(mutex_);
      states_[input] = State::Done;
      std::erase(news_, input);
    }
    if (--open_ == 0) wake_();
  }

  size_t threads_;
  std::function<void()> wake_;
  std::mutex polling_;
  size_t open_;
  uint64_t morsels_ = 0;
  std::mutex mutex_;  // for these two, which the queues change too
  std::vector<State> states_;
  std::deque<size_t> news_;
  std::deque<OrderedQueue> queues_;
};

/// Ties come in the order of the inputs.
class Merging final : public SharedRowSource {
 public:
  Merging(std::vector<Stream> inputs, const PhysicalNode& node, const OperatorContext& context,
          const ReadContext& downstream)
      : threads_(context.scheduler.threads()),
        batch_rows_(context.batch_rows),
        types_(context.types_of(node.children[0].columns)),
        wake_(downstream.wake),
        cursors_(inputs.size()) {
    for (const SortKey& key : node.plan->to<Shards>().order)
      keys_.push_back({node.children[0].columns.position_of(key.column), key.order});
    const ExecContext own{context.scheduler, downstream.stop, context.batch_rows};
    for (Stream& input : inputs) {
      drained_.push_back(queues_.size());
      queues_.emplace_back(std::move(input), own, wake_, nullptr, kQueuedPerThread);
    }
  }

  size_t parallelism() const override { return threads_; }

 private:
  struct Key {
    size_t position;
    SortOrder order;
  };
  struct Cursor {
    Batch rows;
    size_t next = 0;
  };

  /// The order of a heap whose top is the input with the first row.
  auto comes_later() const {
    return [this](size_t a, size_t b) {
      for (const auto& [position, order] : keys_) {
        const Vector& x = cursors_[a].rows.columns[position];
        const Vector& y = cursors_[b].rows.columns[position];
        const int sign =
            compare_in_order(x.column(), x.row(cursors_[a].next), y.column(), y.row(cursors_[b].next), order);
        if (sign != 0) return sign > 0;
      }
      return a > b;
    };
  }

  Poll poll(Batch& batch) override {
    const std::lock_guard lock(mutex_);
    batch.position = {morsels_};
    for (; !drained_.empty(); drained_.pop_back()) {
      OrderedQueue::Item item;
      const Poll poll = queues_[drained_.back()].poll(item);
      if (poll == Poll::Pending) return poll;
      if (poll == Poll::Done) continue;
      cursors_[drained_.back()] = {std::move(item.batch)};
      heap_.push_back(drained_.back());
      std::ranges::push_heap(heap_, comes_later());
    }
    if (heap_.empty()) return Poll::Done;
    batch = next_rows();
    batch.position = {morsels_++};
    return Poll::Rows;
  }

  /// Up to the end of some input's batch, since its next one may have the row to follow.
  Batch next_rows() {
    std::vector<size_t> picks;
    std::vector<Row> taken(cursors_.size());
    while (drained_.empty() && picks.size() < batch_rows_) {
      std::ranges::pop_heap(heap_, comes_later());
      const size_t input = picks.emplace_back(heap_.back());
      ++taken[input];
      if (++cursors_[input].next < cursors_[input].rows.size) {
        std::ranges::push_heap(heap_, comes_later());
      } else {
        heap_.pop_back();
        drained_.push_back(input);
      }
    }

    // Each input's rows are copied in one stretch, and then listed in order.
    std::vector<Column> columns = empty_columns(types_);
    std::vector<Row> starts;
    for (Row start = 0; const Cursor& cursor : cursors_) {
      const Row count = taken[starts.size()];
      starts.push_back(std::exchange(start, start + count));
      if (count == 0) continue;
      const Batch stretch = cursor.rows.slice(cursor.next - count, count);
      for (size_t i = 0; i < columns.size(); ++i) stretch.columns[i].append_to(columns[i]);
    }
    Selection order;
    for (const size_t input : picks) order.push_back(starts[input]++);
    return Batch::of(std::move(columns), picks.size()).select(share(std::move(order)));
  }

  size_t threads_;
  size_t batch_rows_;
  std::vector<Type> types_;
  std::vector<Key> keys_;
  std::function<void()> wake_;
  std::mutex mutex_;
  uint64_t morsels_ = 0;
  std::vector<Cursor> cursors_;
  std::vector<size_t> heap_;
  std::vector<size_t> drained_;  // the inputs whose next batch is needed before any row can follow
  std::deque<OrderedQueue> queues_;
};

}  // namespace

Stream run_shards(const PhysicalNode& node, const OperatorContext& context) {
  std::vector<Stream> inputs;
  for (const PhysicalNode* shard : context.fetcher.start_shards(node)) inputs.push_back(context.open(*shard));
  const bool is_sorted = !node.plan->to<Shards>().order.empty();
  Stream rows;
  if (inputs.size() > 1 && (is_sorted || asks_a_server(*node.plan))) {
    // A stream's source is opened once, so the inputs can be moved out.
    rows = Stream::from([inputs = std::make_shared<std::vector<Stream>>(std::move(inputs)), is_sorted, &node,
                         &context](const ReadContext& downstream) -> std::unique_ptr<RowSource> {
      if (is_sorted) return std::make_unique<Merging>(std::move(*inputs), node, context, downstream);
      return std::make_unique<Interleaving>(std::move(*inputs), context, downstream);
    });
  } else {
    // Each file is read by all threads anyway, and this keeps their order.
    for (Stream& input : inputs) rows = std::move(rows).followed_by(std::move(input));
  }
  return std::move(rows).narrow(node.children[0].columns, node.columns);
}

}  // namespace weft
