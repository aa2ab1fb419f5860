#include "server/http/guards.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/text.hpp"

namespace weft::server::http {
namespace {

/// The port is not compared, since a tunnel or a container changes it.
std::string_view without_port(std::string_view host) {
  const size_t colon = host.rfind(':');
  if (colon != std::string_view::npos && std::ranges::all_of(host.substr(colon + 1), is_digit))
    host = host.substr(0, colon);
  return host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
}

}  // namespace

void check_host(const Exchange& exchange) {
  constexpr auto kAlways = std::to_array<std::string_view>({"localhost", "127.0.0.1", "::1"});
  const Options& options = exchange.service.options();
  const std::string host = lower_case(exchange.request.header("host"));
  const std::string_view name = without_port(host);
  const auto is_named = [&](std::string_view allowed) { return without_port(allowed) == name; };
  if (host.empty() || std::ranges::count(kAlways, name) > 0 || name == lower_case(options.host) ||
      std::ranges::any_of(options.host_names, is_named) || name == exchange.socket.own_host())
    return;
  throw Rejection(error(ErrorKind::Forbidden, "this server is not \"{}\"", abbreviate(name))
                      .hint("its operator can add a name with --allow-host"));
}

void check_origin(Exchange& exchange, bool may_be_linked) {
  const Request& request = exchange.request;
  const std::string origin = lower_case(request.header("origin"));
  if (origin.empty()) {
    const std::string_view site = request.header("sec-fetch-site");
    if (site.empty() || site == "same-origin" || site == "none") return;
    if (may_be_linked && request.header("sec-fetch-dest") == "document") return;
    throw Rejection(Error(ErrorKind::Forbidden, "a page of another origin has asked for this"));
  }
  // A proxy in front may speak TLS where the server does not.
  if (origin == exchange.own_origin() || origin == "https://" + lower_case(request.header("host"))) return;
  const auto is_it = [&](const std::string& allowed) {
    return allowed == "*" || allowed == origin || allowed == origin + '/';
  };
  if (std::ranges::none_of(exchange.service.options().origins, is_it)) {
    throw Rejection(error(ErrorKind::Forbidden, "the pages of {} may not call this server", abbreviate(origin))
                        .hint("its operator can let them with --allow-origin"));
  }
  exchange.reply.add_header("Access-Control-Allow-Origin", printable(origin));
  exchange.reply.add_header("Access-Control-Expose-Headers", "Weft-Warning");
  if (request.method != "OPTIONS") return;
  exchange.reply.add_header("Access-Control-Allow-Methods", "GET, POST");
  exchange.reply.add_header("Access-Control-Allow-Headers", "Accept, Authorization, Content-Type");
  exchange.reply.add_header("Access-Control-Max-Age", "600");
}

void check_token(Exchange& exchange, bool offers_basic) {
  const std::string_view authorization = exchange.request.header("authorization");
  const auto* gap = std::ranges::find(authorization, ' ');
  const std::string scheme = lower_case({authorization.begin(), gap});
  const std::string_view value = trim({gap, authorization.end()});
  std::string token(scheme == "bearer" ? value : "");
  if (scheme == "basic") {
    const std::string pair = from_base64(value).value_or("");
    const auto colon = std::ranges::find(pair, ':');
    exchange.caller.user.assign(pair.begin(), colon);
    if (colon != pair.end()) token.assign(colon + 1, pair.end());
  }
  if (exchange.service.options().password.empty() || exchange.service.is_password(token)) return;
  if (offers_basic) exchange.reply.add_header("WWW-Authenticate", R"(Basic realm="Weft", charset="UTF-8")");
  exchange.reply.add_header("WWW-Authenticate", R"(Bearer realm="Weft")");
  throw Rejection(401, Error(ErrorKind::Forbidden, token.empty() ? "this server needs a token" : "the token is wrong")
                           .hint("send the server's password as in Authorization: Bearer PASSWORD"));
}

}  // namespace weft::server::http
