#pragma once

#include <deque>
#include <map>
#include <string>

#include "exec/job.hpp"

namespace weft {

/// Runs a stream on all threads, and hands its batches to one consumer in their order.
/// It holds only a few, so a slow consumer holds the workers back.
class OrderedQueue final : private Sink {
 public:
  struct Item {
    Batch batch;
    std::string encoded;
  };
  /// Work for the compute threads, in place of keeping the batch.
  using Encode = std::function<std::string(const Batch&)>;

  /// `on_change` says that a `Pending` poll is worth repeating.
  OrderedQueue(Stream stream, const ExecContext& context, std::function<void()> on_change, Encode encode = nullptr,
               size_t batches_per_thread = 8);

  /// Throws the stream's error once the batches before it have been taken.
  Poll poll(Item& item);
  void stop() { job_.stop(); }

 private:
  struct Morsel {
    std::deque<Item> items;
    bool ended = false;
  };

  void consume(size_t worker, Batch batch) override;
  bool has_room(uint64_t morsel) override;
  void end_morsel(uint64_t morsel) override;
  void close(const std::exception_ptr& failure) override;
  Poll take(Item& item);

  std::function<void()> on_change_;
  Encode encode_;
  size_t capacity_;

  std::mutex mutex_;
  std::map<uint64_t, Morsel> morsels_;
  uint64_t head_ = 0;
  size_t size_ = 0;
  bool closed_ = false;
  std::exception_ptr failure_;
  Job job_;
};

}  // namespace weft
