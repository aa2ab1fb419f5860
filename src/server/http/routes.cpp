#include "server/http/routes.hpp"

#include "base/text.hpp"
#include "server/console/files.hpp"
#include "server/http/guards.hpp"

namespace weft::server::http {
namespace {

void answer_health(Exchange& exchange) {
  exchange.reply.set_type("text/plain");
  exchange.reply.write("ok\n");
}

void answer_metrics(Exchange& exchange) {
  exchange.reply.set_type("text/plain; version=0.0.4");
  exchange.reply.write(exchange.service.metrics());
}

std::optional<console::File> file_at(std::string_view path) {
  if (path == "/") return console::find_file("index.html");
  return take_prefix(path, "/console/") ? console::find_file(path) : std::nullopt;
}

void send_file(Exchange& exchange) {
  const console::File file = file_at(exchange.request.path).value();
  exchange.reply.set_type(file.type);
  exchange.reply.write(file.bytes);
}

/// Who is answered if the server has a password. The console asks for that itself, and its browser must not.
enum class Audience : uint8_t { Anyone, Clients, Console };

struct Route {
  std::string_view path;
  std::string_view methods;
  Audience audience;
  void (*answer)(Exchange&);
};

constexpr Route kFileRoute{"", "GET, HEAD", Audience::Anyone, send_file};
constexpr auto kRoutes = std::to_array<Route>({
    {"/query", "GET, HEAD, POST", Audience::Clients, answer_query},
    {"/sparql", "GET, HEAD, POST", Audience::Clients, answer_sparql},
    {"/health", "GET, HEAD", Audience::Anyone, answer_health},
    {"/metrics", "GET, HEAD", Audience::Clients, answer_metrics},
    {"/console/run", "POST", Audience::Console, run_for_console},
    {"/console/download", "POST", Audience::Console, answer_query},
    {"/console/sources", "GET", Audience::Console, answer_sources},
    {"/console/tables", "GET", Audience::Console, answer_tables},
    {"/console/columns", "GET", Audience::Console, answer_columns},
});

const Route& route_to(std::string_view path) {
  if (const auto* found = std::ranges::find(kRoutes, path, &Route::path); found != kRoutes.end()) return *found;
  if (file_at(path)) return kFileRoute;
  throw Rejection(404, error(ErrorKind::Usage, "there is nothing at {}", abbreviate(path))
                           .hint("there are /query, /sparql, /health, /metrics, and the console at /"));
}

}  // namespace

void answer(Exchange& exchange, RequestReader& reader) {
  const Request& request = exchange.request;
  check_host(exchange);
  check_origin(exchange, request.path == "/");
  const Route& route = route_to(request.path);
  if (std::ranges::count(split(route.methods, ", "), request.method) == 0) {
    exchange.reply.add_header("Allow", fmt::format("{}, OPTIONS", route.methods));
    if (request.method == "OPTIONS") return exchange.reply.finish(204);
    throw Rejection(405,
                    error(ErrorKind::Usage, "{} takes {}, and not {}", request.path, route.methods, request.method));
  }
  if (route.audience != Audience::Anyone) {
    check_token(exchange, route.audience == Audience::Clients);
    reader.read_body();
  }
  exchange.service.draining().check();
  route.answer(exchange);
  exchange.reply.finish();
}

}  // namespace weft::server::http
