#pragma once

#include <openssl/types.h>

#include <chrono>
#include <memory>
#include <string>

#include "base/cancel.hpp"
#include "io/file.hpp"

namespace weft::server {

/// A client's connection, in the clear or under TLS. No wait outlasts its token. Once the client has gone, or has kept
/// the server waiting for too long, each call throws `OutputClosed`.
class Socket {
 public:
  using Clock = std::chrono::steady_clock;

  /// Owns the descriptor, which must not block.
  Socket(int descriptor, std::chrono::duration<double> patience);

  /// Any thread may ask.
  bool has_hung_up() const;

  /// That which the client has connected to, without the port.
  std::string own_host() const;
  /// While it is set, the client sees any end as a failure, even that of the process.
  void reset_at_end(bool resets);

  /// No byte may have been read ahead, since it would pass for one that came under TLS.
  void start_tls(SSL_CTX& context, CancelToken& cancel);
  bool is_encrypted() const { return tls_ != nullptr; }

  /// From now on, what is read must have come within the patience.
  void start_clock() { deadline_ = Clock::now() + patience_; }
  /// Waits without a limit until there is something to read, and then starts the clock.
  void await_input(CancelToken& cancel);
  /// It is valid until the next call. Memory is taken only as bytes arrive.
  std::string_view read(size_t size, CancelToken& cancel);
  /// Waits for more than is `unread`.
  void receive(CancelToken& cancel);
  /// What has arrived, and has not been read.
  std::string_view unread() const { return std::string_view(input_).substr(read_); }

  /// What is appended here goes with the next `flush`.
  std::string& output() { return output_; }
  /// If it is cancelled, the rest is kept for the next.
  void flush(CancelToken& cancel);
  /// Sends the rest, if the client takes it, and then the end of the stream. It gives one that may still be sending
  /// `grace` to notice.
  void close(CancelToken& cancel, Clock::duration grace = {});

 private:
  /// Does `step` until it has moved some bytes, and gives their number.
  size_t transfer(short events, Clock::time_point deadline, CancelToken& cancel, FunctionRef<int()> step);
  [[noreturn]] void give_up(const char* reason);

  Descriptor descriptor_;
  Descriptor alarm_;  // which a token's cancellation makes readable
  Clock::duration patience_;
  Clock::time_point deadline_;
  std::unique_ptr<SSL, void (*)(SSL*)> tls_;
  std::string input_;
  size_t read_ = 0;
  std::string output_;
  size_t sent_ = 0;
  const char* lost_ = nullptr;
};

}  // namespace weft::server
