#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <mutex>

#include "base/function_ref.hpp"
#include "base/memory.hpp"
#include "base/thread.hpp"
#include "base/time_zone.hpp"

namespace weft {

/// The compute threads. A task never waits for I/O: it returns, and is submitted again when it can go on.
/// All but the first thread start when there is work for them, so that a short query does not pay for many.
class Scheduler {
 public:
  explicit Scheduler(size_t threads);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  size_t threads() const { return most_threads_; }

  /// A long task looks now and then, and makes way by submitting its own continuation.
  bool has_waiting_tasks();

  /// The task must not throw.
  void submit(std::function<void()> task);

  /// Runs `body(0)` to `body(count - 1)` on this thread and on those that are idle, and rethrows the first error.
  /// It waits only for work that is under way, so a compute thread may call it too.
  void for_each(size_t count, FunctionRef<void(size_t)> body);

 private:
  void add_thread();
  void work();

  size_t most_threads_;
  MemoryBudget* budget_ = MemoryBudget::current();
  const TimeZone* zone_ = &TimeZone::current();
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  size_t idle_ = 0;
  bool stopping_ = false;
  std::list<Thread> threads_;
};

}  // namespace weft
