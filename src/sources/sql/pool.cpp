#include "sources/sql/pool.hpp"

namespace weft {

/// How many sessions can be at work at once without connections being closed and opened anew.
constexpr size_t kSessionsKeptFor = 8;

class Pool::Lease {
 public:
  /// The caller holds the mutex.
  explicit Lease(Pool& pool) : pool_(pool) {
    ++pool.lent_;
    for (auto& idle = pool.shared_->idle; !connection && !idle.empty(); idle.pop_back()) {
      if (idle.back()->is_usable()) connection = std::move(idle.back());
    }
  }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  ~Lease() {
    if (!is_done || !connection->is_usable()) connection.reset();
    const std::lock_guard lock(pool_.mutex_);
    --pool_.lent_;
    auto& idle = pool_.shared_->idle;
    if (connection && idle.size() < pool_.limits_.connections * kSessionsKeptFor) idle.push_back(std::move(connection));
    pool_.returned_.notify_all();
  }

  std::unique_ptr<Connection> connection;
  bool is_done = false;

 private:
  Pool& pool_;
};

void Pool::set_limits(const SourceLimits& limits) {
  const std::lock_guard lock(mutex_);
  limits_ = limits;
  if (shared_.use_count() == 1 && shared_->idle.size() > limits.connections) shared_->idle.resize(limits.connections);
}

bool Pool::is_busy() const {
  const std::lock_guard lock(mutex_);
  return lent_ > 0;
}

void Pool::lend(const Claim& claim, Use use) {
  constexpr std::chrono::milliseconds kBetweenChecks{2};
  std::unique_lock lock(mutex_);
  while (!has_room(!claim.is_awaited || claim.is_awaited())) {
    claim.cancel.check();
    returned_.wait_for(lock, kBetweenChecks);
  }
  run(std::move(lock), claim, use);
}

void Pool::lend_spare(CancelToken& cancel, Use use) {
  std::unique_lock lock(mutex_);
  if (has_room(false)) run(std::move(lock), {cancel, nullptr, [] { return true; }}, use);
}

std::unique_ptr<Connection> Pool::connect(CancelToken& cancel) {
  try {
    return shared_->connect(cancel);
  } catch (const Error& failure) {
    const std::lock_guard lock(mutex_);
    if (lent_ == 1 || failure.kind() != ErrorKind::Connection) throw;
    throw failure.hint("Weft had other connections to it; if the server limits those, lower --max-connections");
  }
}

void Pool::run(std::unique_lock<std::mutex> lock, const Claim& claim, Use use) {
  claim.cancel.check();
  const Connection::Seconds patience = limits_.silence;
  Lease lease(*this);
  lock.unlock();
  while (!lease.is_done) {
    const bool was_kept = lease.connection != nullptr;
    if (!was_kept) lease.connection = connect(claim.cancel);
    lease.connection->set_patience(patience);
    try {
      use(*lease.connection);
      lease.is_done = true;
    } catch (const Error&) {
      if (!was_kept || !lease.connection->was_lost() || (claim.has_had_effect && claim.has_had_effect())) throw;
      lease.connection.reset();
    }
  }
}

}  // namespace weft
