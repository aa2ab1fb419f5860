#pragma once

#include <pthread.h>

#include <functional>

namespace weft {

/// The size of a thread's stack. It is address space: only the pages touched take memory.
enum class Stack : size_t {
  ForQueries = size_t{128} << 20U,  // holds a walk over the deepest query that Weft accepts
  ForData = size_t{32} << 20U,      // holds the deepest value or expression, but no plan
  ForWaiting = size_t{2} << 20U,
};

/// A thread that shares its creator's memory budget and time zone. It is joined when destroyed.
/// Its body must not throw.
class Thread {
 public:
  Thread(Stack stack, std::function<void()> body);
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread();

 private:
  std::function<void()> body_;
  pthread_t handle_{};
};

/// Waits for the action, and throws what it throws. The caller's stack may be too small for a deeply nested query.
void on_large_stack(const std::function<void()>& action);

/// The bytes that `ulimit -v` and `ulimit -d` let the process map, its stacks included.
size_t address_space();

/// One for each processor that the process may run on, as far as their stacks fit a quarter of its address space.
size_t default_threads();

}  // namespace weft
