#pragma once

#include "engine/session.hpp"
#include "server/core/metrics.hpp"
#include "server/core/options.hpp"
#include "server/core/turns.hpp"

namespace weft::server {

enum class Protocol : uint8_t { Postgres, Http };

/// Who sent a query.
struct Caller {
  Protocol protocol;
  std::string address;
  std::string user;
};

/// What the clients of all protocols share: the sources, the limits, the log and the end. Any thread may use it.
class Service {
 public:
  /// Counts a connection for as long as it lives.
  using Seat = std::shared_ptr<void>;

  /// `origin` has the sources and the settings. It must outlive the service, and is not to be used meanwhile.
  Service(Session& origin, Options options);

  const Options& options() const { return options_; }
  /// Takes the same time for any wrong one.
  bool is_password(std::string_view given) const;

  /// Null if the protocol has all the clients that it may have.
  Seat take_seat(Protocol protocol);
  /// One that is confined. It must not outlive the service.
  std::unique_ptr<Session> new_session();

  /// Waits for a turn, does the work, which gives the number of its rows, and writes one line to the log.
  /// Throws what the work throws. The token is cancelled when the time for draining is over.
  void run(const Caller& caller, std::string_view query, CancelToken& cancel, FunctionRef<uint64_t(Turns::Turn&)> work);
  /// The same without the log, for work that only prepares a query.
  void in_turn(CancelToken& cancel, FunctionRef<void(Turns::Turn&)> work);
  /// Records a failure, unless it is one that `run` has thrown.
  void refuse(const Caller& caller, std::string_view query, const Error& failure);

  /// In the text format of Prometheus.
  std::string metrics() const;

  /// Cancelled when no new client or query is to be taken, and idle clients are to be sent away.
  CancelToken& draining() { return draining_; }
  /// Cancelled when the rest is to be cut off too.
  CancelToken& closing() { return closing_; }
  /// Cancels the one, waits for the queries under way for at most the drain time, and cancels the other.
  /// `is_hurried` is asked now and then.
  void drain(FunctionRef<bool()> is_hurried);

 private:
  void record(const Caller& caller, std::string_view query, const Error* failure, uint64_t rows, Seconds time);

  Options options_;
  Session& origin_;
  size_t client_memory_ = 0;
  std::optional<Seconds> timeout_;
  std::array<std::atomic<size_t>, 2> clients_{};
  Turns turns_{options_.max_queries};
  Metrics metrics_;
  CancelToken draining_;
  CancelToken closing_;
};

}  // namespace weft::server
