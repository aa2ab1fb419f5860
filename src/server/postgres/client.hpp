#pragma once

#include "server/core/service.hpp"
#include "server/core/socket.hpp"
#include "server/postgres/failure.hpp"

namespace weft::postgres {

/// What all parts of one connection's work need.
struct Client {
  server::Service& service;
  server::Caller caller;
  server::Socket& socket;
  Session& session;

  std::string& out() { return socket.output(); }
  /// Sends what has gathered, if that is enough to be worth it.
  void flush_if_full(CancelToken& cancel) {
    constexpr size_t kEnough = 32 << 10;
    if (out().size() >= kEnough) socket.flush(cancel);
  }
  std::function<void(std::string_view)> warn() {
    return [this](std::string_view message) { put_warning("01000", message, out()); };
  }
};

/// The token of what a connection is doing, for other threads to cancel.
class Activity {
 public:
  /// For as long as the result lives.
  std::shared_ptr<CancelToken> start() {
    auto token = std::make_shared<CancelToken>();
    token_ = token;
    return token;
  }
  std::shared_ptr<CancelToken> token() const { return token_.load().lock(); }

 private:
  std::atomic<std::weak_ptr<CancelToken>> token_;
};

}  // namespace weft::postgres
