#pragma once

#include <atomic>
#include <csignal>

#include "base/cancel.hpp"
#include "base/thread.hpp"
#include "io/file.hpp"

namespace weft::cli {

/// While it lives, cancels a script on an interrupt, or when nobody reads standard output any more.
/// It must be made before any other thread is.
class Watcher {
 public:
  Watcher(CancelToken& cancel, bool watches_output);
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  ~Watcher();

  /// The signal that ended the query, or 0. A closed output counts as SIGPIPE.
  int signal() const { return signal_; }

 private:
  void watch(CancelToken& cancel, bool watches_output);

  Descriptor signals_;
  Descriptor finished_;
  std::atomic<int> signal_ = 0;
  Thread thread_;
};

}  // namespace weft::cli
