#pragma once

#include <pthread.h>

#include <functional>

namespace weft {

/// A thread that shares its creator's memory budget, and whose stack holds the deepest query that Weft accepts.
/// It is joined when destroyed. Its body must not throw.
class Thread {
 public:
  explicit Thread(std::function<void()> body);
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread();

 private:
  std::function<void()> body_;
  pthread_t handle_{};
};

/// The processors that this process may run on.
size_t available_processors();

}  // namespace weft
