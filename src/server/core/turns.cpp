#include "server/core/turns.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/scoped.hpp"

namespace weft::server {

Turns::Turn::Turn(Turns& turns, CancelToken& cancel, Clock::time_point deadline) : turns_(turns) {
  constexpr std::chrono::milliseconds kBetweenChecks{50};  // nothing tells when a client becomes slow
  std::unique_lock lock(turns.mutex_);
  place_ = turns.waiting_.insert(turns.waiting_.end(), this);
  const auto may_start = [&] { return turns.waiting_.front() == this && turns.has_room(); };
  while (!turns.changed_.wait_for(lock, kBetweenChecks, may_start)) {
    if (!cancel.cancelled() && Clock::now() < deadline) continue;
    turns.waiting_.erase(place_);
    cancel.check();
    throw error(ErrorKind::Timeout, "the statement reached its timeout while {} others were running", turns.most_);
  }
  turns.running_.splice(turns.running_.end(), turns.waiting_, place_);
  if (!turns.waiting_.empty() && turns.has_room()) turns.changed_.notify_all();
}

Turns::Turn::~Turn() {
  const std::lock_guard lock(turns_.mutex_);
  turns_.running_.erase(place_);
  turns_.changed_.notify_all();
}

void Turns::Turn::send(FunctionRef<void()> action) {
  sends_since_ = Clock::now();
  const AtEnd at_end([&] { sends_since_ = Clock::time_point::max(); });
  action();
}

bool Turns::has_room() const {
  constexpr std::chrono::milliseconds kSlow{100};
  const Clock::time_point lately = Clock::now() - kSlow;
  const auto counts = [&](const Turn* turn) { return turn->sends_since_.load() > lately; };
  return static_cast<size_t>(std::ranges::count_if(running_, counts)) < most_;
}

size_t Turns::running() const {
  const std::lock_guard lock(mutex_);
  return running_.size();
}

size_t Turns::waiting() const {
  const std::lock_guard lock(mutex_);
  return waiting_.size();
}

}  // namespace weft::server
