#pragma once

#include <condition_variable>
#include <mutex>

#include "base/function_ref.hpp"
#include "sources/sql/connection.hpp"

namespace weft {

/// One session's connections to a server: never more than the limit, and kept for the next request. Those that are
/// kept belong to all sessions. Each has the limit to itself, so none can keep another waiting.
class Pool {
 public:
  using Connect = std::function<std::unique_ptr<Connection>(CancelToken&)>;
  using Use = FunctionRef<void(Connection&)>;

  struct Claim {
    CancelToken& cancel;
    /// Until this is true, the last connection is left for others.
    std::function<bool()> is_awaited;
    /// Until this is true, the work is tried again if a connection that was kept turns out to have died.
    std::function<bool()> has_had_effect;
  };

  explicit Pool(Connect connect) : shared_(std::make_shared<Shared>(std::move(connect))) {}
  /// For another session.
  Pool(const Pool& origin) : shared_(origin.shared_) {}
  Pool& operator=(const Pool&) = delete;
  ~Pool() = default;

  void set_limits(const SourceLimits& limits);
  bool is_busy() const;

  /// Waits for a connection. One that `use` leaves by an exception is closed.
  void lend(const Claim& claim, Use use);
  /// Does nothing unless a connection is to spare now.
  void lend_spare(CancelToken& cancel, Use use);

 private:
  /// The right to one connection.
  class Lease;

  struct Shared {
    explicit Shared(Connect connect) : connect(std::move(connect)) {}

    Connect connect;
    std::mutex mutex;
    std::vector<std::unique_ptr<Connection>> idle;  // the latest last
  };

  bool has_room(bool may_take_last) const { return lent_ + (may_take_last ? 0 : 1) < limits_.connections; }
  std::unique_ptr<Connection> connect(CancelToken& cancel);
  void run(std::unique_lock<std::mutex> lock, const Claim& claim, Use use);

  std::shared_ptr<Shared> shared_;
  std::mutex& mutex_ = shared_->mutex;
  std::condition_variable returned_;
  SourceLimits limits_;
  size_t lent_ = 0;
};

}  // namespace weft
