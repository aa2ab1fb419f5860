#include "base/scheduler.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

namespace weft {

Scheduler::Scheduler(size_t threads) {
  try {
    while (threads_.size() < threads) threads_.emplace_back(Stack::ForQueries, [this] { work(); });
  } catch (...) {
    stop();
    throw;
  }
}

Scheduler::~Scheduler() { stop(); }

void Scheduler::stop() {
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
}

void Scheduler::work() {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return stopping_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

void Scheduler::for_each(size_t count, FunctionRef<void(size_t)> body) {
  if (count == 1) return body(0);
  std::mutex mutex;
  std::condition_variable finished;
  std::exception_ptr failure;
  std::atomic<size_t> next = 0;
  const size_t helpers = std::min(count, threads());
  size_t running = helpers;

  for (size_t i = 0; i < helpers; ++i) {
    submit([&] {
      std::exception_ptr caught;
      try {
        for (size_t index = next++; index < count; index = next++) body(index);
      } catch (...) {
        caught = std::current_exception();
        next = count;
      }
      const std::lock_guard lock(mutex);
      if (!failure) failure = std::exchange(caught, nullptr);
      if (--running == 0) finished.notify_one();
    });
  }
  std::unique_lock lock(mutex);
  finished.wait(lock, [&] { return running == 0; });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace weft
