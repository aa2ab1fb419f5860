#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <list>
#include <mutex>

namespace weft {

/// Ends a query: on an interrupt, a timeout, or the first error in any of its threads. The first reason is kept.
class CancelToken {
 public:
  /// Runs a callback on cancellation, for as long as it lives. The callback must not block.
  class Subscription {
   public:
    Subscription(CancelToken& token, std::function<void()> callback);
    Subscription(const Subscription&) = delete;
    Subscription& operator=(const Subscription&) = delete;
    ~Subscription();

   private:
    CancelToken& token_;
    std::list<std::function<void()>>::iterator entry_;
  };

  void cancel(std::exception_ptr reason);
  bool cancelled() const { return cancelled_.load(std::memory_order_acquire); }
  /// For a token that is cancelled.
  const std::exception_ptr& reason() const { return reason_; }
  /// Throws the reason, once there is one.
  void check() const {
    if (cancelled()) std::rethrow_exception(reason_);
  }

 private:
  std::mutex mutex_;
  std::atomic<bool> cancelled_ = false;
  std::exception_ptr reason_;
  std::list<std::function<void()>> callbacks_;
};

}  // namespace weft
