#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>

#include "base/cancel.hpp"
#include "base/function_ref.hpp"

namespace weft::server {

/// Lets only so many queries run at once, in the order in which they came.
class Turns {
 public:
  using Clock = std::chrono::steady_clock;

  class Turn {
   public:
    /// Waits. Throws if the token is cancelled or the deadline passes first.
    Turn(Turns& turns, CancelToken& cancel, Clock::time_point deadline);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

    /// For sending to a client. If that takes long, the turn does not count meanwhile, so that another can start.
    void send(FunctionRef<void()> action);

   private:
    friend class Turns;

    Turns& turns_;
    std::list<Turn*>::iterator place_;
    std::atomic<Clock::time_point> sends_since_ = Clock::time_point::max();
  };

  explicit Turns(size_t most) : most_(most) {}

  size_t running() const;
  size_t waiting() const;

 private:
  bool has_room() const;

  size_t most_;
  mutable std::mutex mutex_;
  std::list<Turn*> running_;
  std::list<Turn*> waiting_;
  std::condition_variable changed_;
};

}  // namespace weft::server
