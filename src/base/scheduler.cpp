#include "base/scheduler.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/error.hpp"

namespace weft {

Scheduler::Scheduler(size_t threads) : most_threads_(threads) {
  const std::lock_guard lock(mutex_);
  add_thread();
}

/// The caller holds the mutex.
void Scheduler::add_thread() {
  threads_.emplace_back(Stack::ForQueries, [this] {
    MemoryBudget::install(budget_);
    TimeZone::install(zone_);
    work();
  });
  ++idle_;
}

Scheduler::~Scheduler() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  changed_.notify_all();
}

bool Scheduler::has_waiting_tasks() {
  const std::lock_guard lock(mutex_);
  return !tasks_.empty();
}

void Scheduler::submit(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  tasks_.push_back(std::move(task));
  changed_.notify_one();
  if (tasks_.size() <= idle_ || threads_.size() == most_threads_) return;
  try {
    add_thread();
  } catch (const Error&) {
    return;  // those that there are will do the work
  }
}

void Scheduler::work() {
  for (std::unique_lock lock(mutex_);; ++idle_) {
    changed_.wait(lock, [&] { return stopping_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    --idle_;
    lock.unlock();
    std::exchange(task, nullptr)();
    lock.lock();
  }
}

void Scheduler::for_each(size_t count, FunctionRef<void(size_t)> body) {
  if (count == 1) return body(0);
  // A helper may start only after the caller has returned. It then finds nothing left, and leaves `body` alone.
  struct Loop {
    std::mutex mutex;
    std::condition_variable idle;
    std::atomic<size_t> next = 0;
    size_t running = 0;
    std::exception_ptr failure;
  };
  const auto loop = std::make_shared<Loop>();
  const auto take_part = [loop, count, body] {
    std::unique_lock lock(loop->mutex);
    ++loop->running;
    lock.unlock();
    std::exception_ptr caught;
    try {
      for (size_t index = loop->next++; index < count; index = loop->next++) body(index);
    } catch (...) {
      caught = std::current_exception();
      loop->next = count;
    }
    lock.lock();
    if (!loop->failure) loop->failure = std::exchange(caught, nullptr);
    if (--loop->running == 0) loop->idle.notify_one();
  };
  for (size_t i = 1; i < std::min(count, threads()); ++i) submit(take_part);
  take_part();
  std::unique_lock lock(loop->mutex);
  loop->idle.wait(lock, [&] { return loop->running == 0; });
  if (loop->failure) std::rethrow_exception(std::exchange(loop->failure, nullptr));
}

}  // namespace weft
