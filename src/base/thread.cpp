#include "base/thread.hpp"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <system_error>

#include "base/error.hpp"
#include "base/memory.hpp"
#include "base/time_zone.hpp"

namespace weft {

Thread::Thread(Stack stack, std::function<void()> body)
    : body_([body = std::move(body), budget = MemoryBudget::current(), zone = &TimeZone::current()] {
        MemoryBudget::install(budget);
        TimeZone::install(zone);
        body();
      }) {
  const auto enter = [](void* self) -> void* {
    static_cast<Thread*>(self)->body_();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, static_cast<size_t>(stack));
  const int status = pthread_create(&handle_, &attributes, enter, this);
  pthread_attr_destroy(&attributes);
  if (status != 0) {
    throw error(ErrorKind::LimitExceeded, "cannot start a thread: {}", std::generic_category().message(status))
        .hint("the process has run out of threads or of address space; see ulimit -u and ulimit -v");
  }
}

Thread::~Thread() { pthread_join(handle_, nullptr); }

void on_large_stack(const std::function<void()>& action) {
  std::exception_ptr failure;
  Thread(Stack::ForQueries, [&] {
    try {
      action();
    } catch (...) {
      failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

size_t address_space() {
  size_t least = SIZE_MAX;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) least = std::min<size_t>(least, limit.rlim_cur);
  }
  return least;
}

size_t default_threads() {
  cpu_set_t allowed;
  const size_t processors =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<size_t>(CPU_COUNT(&allowed)) : 1;
  return std::clamp<size_t>(address_space() / 4 / static_cast<size_t>(Stack::ForQueries), 1, processors);
}

}  // namespace weft
