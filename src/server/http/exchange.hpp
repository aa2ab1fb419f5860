#pragma once

#include "server/http/fields.hpp"
#include "server/http/reply.hpp"

namespace weft::server::http {

/// One request, and all that it takes to answer it.
struct Exchange {
  /// Sets the session and the receiver up for a query. Its errors are the query's.
  using Prepare = FunctionRef<void(Session&, Receiver&)>;

  Service& service;
  Socket& socket;
  const Request& request;
  Reply& reply;
  Caller caller;
  bool is_logged = false;

  /// Such as `http://localhost:8484`.
  std::string own_origin() const;

  /// Runs a script in a session of its own, and writes the result. Throws a `Rejection` that has the error's place.
  Outcome run(std::string_view script, Prepare prepare);
  /// Does the work on a session of its own, with a token that is cancelled if the client leaves.
  void attend(FunctionRef<void(Session&, CancelToken&)> work);
};

}  // namespace weft::server::http
