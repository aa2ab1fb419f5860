#include "exec/ordered_queue.hpp"

namespace weft {

OrderedQueue::OrderedQueue(Stream stream, const ExecContext& context, std::function<void()> on_change, Encode encode,
                           size_t batches_per_thread)
    : on_change_(std::move(on_change)),
      encode_(std::move(encode)),
      capacity_(batches_per_thread * context.scheduler.threads()),
      job_(std::move(stream), *this, context) {}

void OrderedQueue::consume(size_t /*worker*/, Batch batch) {
  const uint64_t morsel = batch.position.morsel;
  Item item = encode_ ? Item{.encoded = encode_(batch)} : Item{std::move(batch)};
  std::unique_lock lock(mutex_);
  morsels_[morsel].items.push_back(std::move(item));
  ++size_;
  const bool is_head = morsel == head_;
  lock.unlock();
  if (is_head) on_change_();
}

/// The worker at the head is held back only by its own batches. Otherwise those behind it could starve it.
bool OrderedQueue::has_room(uint64_t morsel) {
  const std::lock_guard lock(mutex_);
  return size_ < capacity_ || (morsel == head_ && morsels_[morsel].items.size() < capacity_);
}

void OrderedQueue::end_morsel(uint64_t morsel) {
  std::unique_lock lock(mutex_);
  morsels_[morsel].ended = true;
  const bool is_head = morsel == head_;
  lock.unlock();
  if (is_head) on_change_();
}

void OrderedQueue::close(const std::exception_ptr& failure) {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    failure_ = failure;
  }
  on_change_();
}

Poll OrderedQueue::poll(Item& item) {
  const Poll result = take(item);
  job_.wake();
  return result;
}

Poll OrderedQueue::take(Item& item) {
  const std::lock_guard lock(mutex_);
  for (; morsels_[head_].items.empty() && morsels_[head_].ended; ++head_) morsels_.erase(head_);
  std::deque<Item>& items = morsels_[head_].items;
  if (items.empty()) {
    if (failure_) std::rethrow_exception(failure_);
    return closed_ ? Poll::Done : Poll::Pending;
  }
  item = std::move(items.front());
  items.pop_front();
  --size_;
  return Poll::Rows;
}

}  // namespace weft
