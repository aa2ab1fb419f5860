#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "catalog/source.hpp"

namespace weft {

/// NULL reads as empty text.
using TextRow = std::vector<std::string>;
using TextRows = std::vector<TextRow>;

/// A read-only session with a database server. It cancels a statement that is still running when it is destroyed.
class Connection {
 public:
  using Seconds = std::chrono::duration<double>;

  /// `source` is the name for messages.
  explicit Connection(std::string source) : source_(std::move(source)) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  virtual ~Connection() = default;

  /// Whether it can be used again, as far as can be told without asking the server.
  virtual bool is_usable() const;
  /// Whether the last failure was that it broke, and not an answer.
  bool was_lost() const { return was_lost_; }
  /// Says that its session may no longer be as Weft set it up.
  void retire() { is_retired_ = true; }
  /// How long the server may stay silent.
  void set_patience(Seconds patience) { patience_ = patience; }

 protected:
  static constexpr Seconds kConnectTime{10};
  // For a second connection that only asks about this one, and for one that cancels its statement.
  static constexpr Seconds kErrandTime{3};
  static constexpr Seconds kCancelTime{0.8};

  const std::string& source() const { return source_; }

  virtual int socket() const { return -1; }
  /// Asks over another connection whether the server has stopped working on the statement. That the server does not
  /// answer in time is thrown as a timeout.
  virtual bool has_stopped_working(CancelToken& /*cancel*/) { return false; }

  /// False if nothing happened for a short while. Throws on cancellation, and when the server has stalled.
  bool wait(int descriptor, short events, CancelToken& cancel);
  /// Where there is no socket to watch. `is_done` waits for at most the time that it is given.
  void wait_for(FunctionRef<bool(std::chrono::milliseconds)> is_done, CancelToken& cancel) const;

  Error lost(std::string_view message);
  /// The server chose to end the session, so the request is not made again.
  Error ended(std::string_view message) const;
  Error refused(std::string_view message) const;
  /// The server's answer to a request. `state` is its SQLSTATE.
  Error failed(std::string_view message, std::string_view state, std::string_view request) const;

  bool is_connected_ = false;

 private:
  void check_patience(Seconds silence) const;
  bool has_stalled(int descriptor, short events, CancelToken& cancel);

  std::string source_;
  Seconds patience_ = kConnectTime;
  Seconds silence_{0};
  Seconds next_inquiry_{0};
  bool was_lost_ = false;
  bool is_retired_ = false;
};

/// A source's answer to a request, with the start of that.
Error request_failure(ErrorKind kind, std::string_view source, std::string_view message, std::string_view request);

/// The number in a field, if there is one.
std::optional<double> number_in(const std::string& text);

}  // namespace weft
