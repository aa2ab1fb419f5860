#pragma once

#include <future>

// For a call into a library that nothing can interrupt. Its caller may give up waiting, and leave it behind.
namespace weft {

void run_detached(std::packaged_task<void()> task);

/// Runs the work on a thread of its own. Throws `std::system_error` if none can be started.
template <class Work>
auto detached(Work work) {
  std::packaged_task<std::invoke_result_t<Work>()> task(std::move(work));
  auto result = task.get_future();
  run_detached(std::packaged_task<void()>(std::move(task)));
  return result;
}

/// If so, the process must end without running destructors, since a library would free what such a thread is using.
bool has_detached_work();

}  // namespace weft
