#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace weft {

/// What a source has lately said about its data, for all sessions. Only estimates may rest on it.
template <class T>
class Recent {
 public:
  /// Null unless it was put there within the last minutes.
  std::shared_ptr<const T> find(const std::string& key) const {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(key);
    return found == entries_.end() || found->second.is_stale() ? nullptr : found->second.value;
  }

  void put(std::string key, T value) {
    const std::lock_guard lock(mutex_);
    if (entries_.size() >= next_sweep_) {
      std::erase_if(entries_, [](const auto& entry) { return entry.second.is_stale(); });
      next_sweep_ = 2 * entries_.size();
    }
    entries_[std::move(key)] = {std::make_shared<const T>(std::move(value))};
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct Entry {
    std::shared_ptr<const T> value;
    Clock::time_point taken = Clock::now();

    bool is_stale() const { return Clock::now() - taken > std::chrono::minutes(5); }
  };

  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;
  size_t next_sweep_ = 0;
};

}  // namespace weft
