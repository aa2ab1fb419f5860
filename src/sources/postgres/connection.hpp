#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/cancel.hpp"
#include "base/function_ref.hpp"
#include "sources/postgres/libpq.hpp"
#include "weft/error.hpp"

namespace weft::postgres {

/// A read-only session. Every wait ends soon after its token is cancelled.
class Connection {
 public:
  using TextRows = std::vector<std::vector<std::string>>;

  /// `source` is the name for messages.
  Connection(std::string source, const std::string& url, CancelToken& cancel);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  /// Cancels a statement that is still running.
  ~Connection();

  /// Whether the server is still there, as far as can be told without asking it.
  bool is_alive() const;
  bool stores_utf8() const;

  /// NULL reads as empty text.
  TextRows query(const std::string& sql, const std::vector<std::string>& parameters, CancelToken& cancel);
  /// Streams a SELECT in the binary format of COPY. `take` gets each message, and an empty one before each wait.
  void copy(const std::string& select, CancelToken& cancel, FunctionRef<void(std::string_view)> take);

 private:
  using Result = std::unique_ptr<PGresult, void (*)(PGresult*)>;

  void connect(CancelToken& cancel);
  /// False if nothing happened for a short while.
  bool wait(short events, CancelToken& cancel) const;
  void receive(CancelToken& cancel) const;
  Result next_result(const std::string& sql, CancelToken& cancel) const;
  TextRows finish(const std::string& sql, CancelToken& cancel);
  Error lost(std::string_view what) const;

  const Libpq& pq_ = Libpq::get();
  std::string source_;
  std::unique_ptr<PGconn, void (*)(PGconn*)> handle_;
  bool is_running_ = false;
};

/// The idle connections to one database.
class Pool {
 public:
  Pool(std::string source, std::string url);

  /// Lends a connection. One that `use` leaves by an exception is closed.
  void with_connection(CancelToken& cancel, FunctionRef<void(Connection&)> use);

 private:
  std::string source_;
  std::string url_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
};

}  // namespace weft::postgres
