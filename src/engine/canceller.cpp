#include "engine/canceller.hpp"

#include "weft/error.hpp"

namespace weft {

std::shared_ptr<CancelToken> Canceller::adopt(std::shared_ptr<CancelToken> token) {
  const std::lock_guard lock(mutex_);
  std::erase_if(tokens_, [](const std::weak_ptr<CancelToken>& each) { return each.expired(); });
  tokens_.push_back(token);
  return token;
}

void Canceller::cancel() {
  const std::lock_guard lock(mutex_);
  for (const std::weak_ptr<CancelToken>& each : tokens_) {
    if (const std::shared_ptr<CancelToken> token = each.lock())
      token->cancel(std::make_exception_ptr(Error(ErrorKind::Cancelled, "the query was cancelled")));
  }
}

}  // namespace weft
