#include "base/detached.hpp"

#include <atomic>
#include <list>
#include <mutex>
#include <thread>
#include <utility>

namespace weft {
namespace {

/// They are joined once they are done, since a library cleans up after a thread only as that ends.
class Threads {
 public:
  /// It is never destroyed, as some may never be done.
  static Threads& all() {
    static auto* const kAll = new Threads;
    return *kAll;
  }

  void start(std::packaged_task<void()> task) {
    std::list<Entry> fresh(1);
    fresh.back().thread = std::thread([&is_done = fresh.back().is_done, task = std::move(task)]() mutable {
      std::exchange(task, {})();
      is_done = true;
    });
    const std::lock_guard lock(mutex_);
    entries_.splice(entries_.end(), fresh);
  }

  /// Whether any is left.
  bool join_those_done() {
    const std::lock_guard lock(mutex_);
    for (Entry& entry : entries_) {
      if (entry.is_done) entry.thread.join();
    }
    entries_.remove_if([](const Entry& entry) { return !entry.thread.joinable(); });
    return !entries_.empty();
  }

 private:
  struct Entry {
    std::thread thread;
    std::atomic<bool> is_done = false;
  };

  std::mutex mutex_;
  std::list<Entry> entries_;
};

}  // namespace

void run_detached(std::packaged_task<void()> task) {
  Threads::all().join_those_done();
  Threads::all().start(std::move(task));
}

bool has_detached_work() { return Threads::all().join_those_done(); }

}  // namespace weft
