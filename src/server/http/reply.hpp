#pragma once

#include <mutex>

#include "server/core/service.hpp"
#include "server/http/failure.hpp"
#include "server/http/request.hpp"

namespace weft::server::http {

/// The answer to one request. The start of its body is held back, so that a short one goes in one piece with its
/// length, and an early failure still decides the status. Any thread may use it.
class Reply {
 public:
  Reply(Socket& socket, const Request& request, Service& service)
      : socket_(socket), request_(request), service_(service) {}

  // These come too late once the head has been sent.
  void add_header(std::string_view name, std::string_view value);
  void set_type(std::string_view type);

  void write(std::string_view bytes);
  /// Sends what is held, if anything is.
  void flush();
  void finish(int status = 200);
  /// After the first byte, it writes the error and leaves the body without its end.
  void fail(const Rejection& failure);

  bool keeps_alive() const { return state_ == State::Whole && keeps_alive_; }
  /// Whether the connection must end in a reset, because nothing else would tell the client.
  bool needs_reset() const { return state_ != State::Whole && !request_.takes_chunks; }

 private:
  enum class State : uint8_t { Holding, Streaming, Whole, CutOff };

  void put_head(int status, std::string_view framing);
  void start_stream();
  void send(std::string_view bytes, bool as_chunk);
  void send_whole(int status);

  Socket& socket_;
  const Request& request_;
  Service& service_;
  std::mutex mutex_;
  State state_ = State::Holding;
  bool keeps_alive_ = false;
  std::string headers_;
  std::string type_;
  std::string held_;
};

}  // namespace weft::server::http
