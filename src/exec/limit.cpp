// The operators that count their rows in order.
#include <numeric>

#include "exec/operators.hpp"
#include "exec/ordered_queue.hpp"

namespace weft {
namespace {

/// Passes on a range of its input's rows, and then stops the input. Both pipelines run at once, on all threads.
class CountingSource final : public SharedRowSource {
 public:
  /// With `numbers`, each row gets one more column, which counts from 1.
  CountingSource(Stream input, RowRange range, bool numbers, const ExecContext& context, const ReadContext& downstream)
      : range_(range),
        numbers_(numbers),
        threads_(context.scheduler.threads()),
        input_(std::move(input), {context.scheduler, downstream.stop, context.batch_rows}, downstream.wake),
        wake_(downstream.wake) {}

  size_t parallelism() const override { return range_.count <= kBatchRows ? 1 : threads_; }

 private:
  Poll poll(Batch& batch) override {
    const std::lock_guard lock(mutex_);
    batch.position = {morsels_};
    if (seen_ >= range_.end()) return Poll::Done;
    OrderedQueue::Item item;
    if (const Poll poll = input_.poll(item); poll != Poll::Rows) return poll;

    const uint64_t start = std::exchange(seen_, seen_ + item.batch.size);
    const uint64_t first = std::clamp(range_.offset, start, seen_);
    batch = item.batch.slice(first - start, std::min(range_.end(), seen_) - first);
    batch.position = {morsels_++};
    if (numbers_) {
      Column numbers(TypeId::BigInt, batch.size);
      std::iota(numbers.values<int64_t>(), numbers.values<int64_t>() + batch.size, static_cast<int64_t>(first) + 1);
      batch.columns.emplace_back(std::move(numbers));
    }
    if (seen_ >= range_.end()) {
      input_.stop();
      wake_();
    }
    return Poll::Rows;
  }

  RowRange range_;
  bool numbers_;
  size_t threads_;
  std::mutex mutex_;
  uint64_t seen_ = 0;
  uint64_t morsels_ = 0;
  OrderedQueue input_;
  std::function<void()> wake_;
};

Stream counted(const PhysicalNode& node, RowRange range, bool numbers, const OperatorContext& context) {
  // A stream's source is opened once, so the input can be moved out.
  return Stream::from([input = std::make_shared<Stream>(context.open(node.children[0])), range, numbers,
                       &context](const ReadContext& downstream) {
    return std::make_unique<CountingSource>(std::move(*input), range, numbers, context, downstream);
  });
}

}  // namespace

Stream run_limit(const PhysicalNode& node, const OperatorContext& context) {
  const RowRange range = node.plan->to<Limit>().range;
  return range.count == 0 ? Stream()
                          : counted(node, range, false, context).narrow(node.children[0].columns, node.columns);
}

Stream run_numbering(const PhysicalNode& node, const OperatorContext& context) {
  return counted(node, {}, true, context).map([&node, &layout = node.children[0].columns](const Batch& rows) {
    Batch batch{.size = rows.size};
    for (const ColumnId id : node.columns)
      batch.columns.push_back(rows.columns[layout.contains(id) ? layout.position_of(id) : layout.size()]);
    return batch;
  });
}

}  // namespace weft
