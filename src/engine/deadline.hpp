#pragma once

#include <condition_variable>
#include <mutex>

#include "base/thread.hpp"
#include "catalog/source.hpp"

namespace weft {

/// Cancels a token once the time is up, unless it is destroyed first. The error names the sources that are busy.
class Deadline {
 public:
  Deadline(std::chrono::duration<double> limit, std::function<std::vector<Source*>()> sources, CancelToken& cancel);
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;
  ~Deadline();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_met_ = false;
  Thread thread_;
};

}  // namespace weft
