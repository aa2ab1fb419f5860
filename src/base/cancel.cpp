#include "base/cancel.hpp"

namespace weft {

CancelToken::Subscription::Subscription(CancelToken& token, std::function<void()> callback) : token_(token) {
  const std::lock_guard lock(token.mutex_);
  entry_ = token.callbacks_.insert(token.callbacks_.end(), std::move(callback));
  if (token.cancelled()) (*entry_)();
}

CancelToken::Subscription::~Subscription() {
  const std::lock_guard lock(token_.mutex_);
  token_.callbacks_.erase(entry_);
}

void CancelToken::cancel(std::exception_ptr reason) {
  const std::lock_guard lock(mutex_);
  if (cancelled()) return;
  reason_ = std::move(reason);
  cancelled_.store(true, std::memory_order_release);
  for (const auto& callback : callbacks_) callback();
}

}  // namespace weft
