#pragma once

#include <memory>
#include <vector>

#include "base/cancel.hpp"

namespace weft {

/// Cancels the calls that are under way, and none that starts later. Any thread may use it.
class Canceller {
 public:
  /// For a call that starts now. `cancel` reaches it for as long as the token lives.
  std::shared_ptr<CancelToken> start() { return adopt(std::make_shared<CancelToken>()); }
  std::shared_ptr<CancelToken> adopt(std::shared_ptr<CancelToken> token);
  void cancel();

 private:
  std::mutex mutex_;
  std::vector<std::weak_ptr<CancelToken>> tokens_;
};

}  // namespace weft
