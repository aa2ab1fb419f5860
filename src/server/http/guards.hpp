#pragma once

#include "server/http/exchange.hpp"

// Each throws a `Rejection` for a request that is not let in. None needs the body.
namespace weft::server::http {

/// Without this, a page could reach the server by making its own name point there.
void check_host(const Exchange& exchange);

/// Refuses what a browser sends for a page of another origin, unless that is allowed. Then it adds the headers of CORS.
/// `may_be_linked` lets a link from any page open it.
void check_origin(Exchange& exchange, bool may_be_linked);

/// Notes the user too. With `offers_basic`, a browser would ask for the password by itself.
void check_token(Exchange& exchange, bool offers_basic);

}  // namespace weft::server::http
