#include "sources/files/read_aside.hpp"

#include "catalog/threaded_source.hpp"
#include "sources/files/remote_file.hpp"

namespace weft::files {
namespace {

/// The batches that a thread may read ahead of its morsel's turn: a usual row group of Parquet.
constexpr size_t kMostHeld = 64;
/// One thread reads alone for so many batches, or one morsel, which is all that a `LIMIT` usually needs.
constexpr size_t kBatchesAlone = 16;
constexpr size_t kBytesPerThread = 64 << 20;

bool is_short_of_memory() {
  const MemoryBudget* budget = MemoryBudget::current();
  return budget && budget->used() > budget->limit() / 4;
}

class AsideRows final : public RowSource {
 public:
  AsideRows(FunctionRef<std::unique_ptr<RowSource>(const ReadContext&)> open, size_t width, const ReadContext& context)
      : on_stop_(stop_, [this] { wake(); }),
        on_outer_stop_(context.stop, [this, &outer = context.stop] { stop_.cancel(outer.reason()); }),
        aside_{.stop = stop_,
               .wake = [this] { wake(); },
               .batch_rows = context.batch_rows,
               .on_bytes = context.on_bytes,
               .on_request = context.on_request,
               .warn = context.warn,
               .filters = context.filters,
               .threads = width},
        rows_(open(aside_)),
        queue_(context, [this](const ThreadedSource::Deliver& deliver) { produce(deliver); }) {}

  size_t parallelism() const override { return queue_.parallelism(); }
  std::unique_ptr<Reader> reader() override { return queue_.reader(); }
  bool applies_filters() const override { return rows_->applies_filters(); }
  std::optional<double> progress() const override { return rows_->progress(); }

 private:
  void produce(const ThreadedSource::Deliver& deliver) {
    {
      std::list<Thread> threads;
      const auto add_thread = [&] { threads.emplace_back(Stack::ForData, [&] { work(deliver); }); };
      try {
        add_thread();
        wait_until([&] { return turn_ > 0 || delivered_ >= kBatchesAlone || is_exhausted_; });
        while (threads.size() < rows_->parallelism() && !is_exhausted_) add_thread();
      } catch (...) {
        stop_.cancel(std::current_exception());
      }
    }
    stop_.check();
  }

  void work(const ThreadedSource::Deliver& deliver) {
    try {
      const RemoteReading reading(aside_);
      for (const std::unique_ptr<Reader> reader = rows_->reader(); pass_morsel(*reader, deliver);) {
      }
      is_exhausted_ = true;
      wake();
    } catch (...) {
      stop_.cancel(std::current_exception());
    }
  }

  /// False if there is none. A failure waits for its turn too, so that it comes after the rows before it.
  bool pass_morsel(Reader& reader, const ThreadedSource::Deliver& deliver) {
    std::vector<Batch> held;
    for (Position position{0, false}; !position.ends_morsel;) {
      Batch batch{.position = position};
      std::exception_ptr failure;
      try {
        if (!read(reader, batch)) return false;
      } catch (...) {
        failure = std::current_exception();
      }
      position = batch.position;
      if (!failure && batch.size > 0) held.push_back(std::move(batch));
      const bool may_go_on = !failure && !position.ends_morsel && held.size() < kMostHeld && !is_short_of_memory();
      if (may_go_on && turn_ < position.morsel) continue;
      wait_until([&] { return turn_ >= position.morsel; });
      for (Batch& each : std::exchange(held, {})) {
        deliver([each = std::move(each)] { return each; });
        if (++delivered_ == kBatchesAlone) wake();
      }
      if (failure) std::rethrow_exception(failure);
    }
    ++turn_;
    wake();
    return true;
  }

  bool read(Reader& reader, Batch& batch) {
    while (true) {
      stop_.check();
      const uint64_t wakes_seen = wakes_;
      if (const Poll poll = reader.poll(batch); poll != Poll::Pending) return poll == Poll::Rows;
      wait_until([&] { return wakes_ != wakes_seen; });
    }
  }

  void wait_until(FunctionRef<bool()> is_met) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return stop_.cancelled() || is_met(); });
    stop_.check();
  }

  void wake() {
    const std::lock_guard lock(mutex_);
    ++wakes_;
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<uint64_t> wakes_ = 0;
  std::atomic<uint64_t> turn_ = 0;  // the morsel whose batches are being delivered
  std::atomic<size_t> delivered_ = 0;
  std::atomic<bool> is_exhausted_ = false;
  CancelToken stop_;
  CancelToken::Subscription on_stop_;
  CancelToken::Subscription on_outer_stop_;
  ReadContext aside_;
  std::unique_ptr<RowSource> rows_;
  ThreadedSource queue_;
};

}  // namespace

std::unique_ptr<RowSource> read_aside(FunctionRef<std::unique_ptr<RowSource>(const ReadContext&)> open, size_t width,
                                      const ReadContext& context) {
  if (const MemoryBudget* budget = MemoryBudget::current())
    width = std::clamp<size_t>(budget->limit() / kBytesPerThread, 1, width);
  return std::make_unique<AsideRows>(open, width, context);
}

}  // namespace weft::files
