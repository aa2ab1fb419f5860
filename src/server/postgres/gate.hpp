#pragma once

#include "formats/postgres/messages.hpp"
#include "formats/postgres/scram.hpp"
#include "server/core/service.hpp"
#include "server/core/socket.hpp"

namespace weft::postgres {

/// What a client goes through before its first query: TLS and the password.
class Gate {
 public:
  explicit Gate(server::Service& service);

  /// Starts TLS if the client asks for it, and gives the request that follows: for a session, or to cancel.
  Opening open(server::Socket& socket) const;
  /// Throws unless the client may have its session.
  void admit(server::Socket& socket, const Opening& opening) const;

 private:
  std::string_view read_body(server::Socket& socket) const;
  std::string_view ask(server::Socket& socket, int32_t step, std::string_view data) const;
  void check_password(server::Socket& socket) const;

  server::Service& service_;
  std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> tls_;
  std::string binding_;
  std::optional<ScramVerifier> verifier_;
};

}  // namespace weft::postgres
