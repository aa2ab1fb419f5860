#include "server/serve.hpp"

#include <sys/resource.h>

#include <csignal>

#include "base/scoped.hpp"
#include "server/core/door.hpp"
#include "server/core/listener.hpp"
#include "server/core/service.hpp"
#include "server/http/door.hpp"
#include "server/postgres/door.hpp"

namespace weft::server {
namespace {

/// The usual 1,024 are too few for the clients and the sources' connections together.
void allow_more_descriptors() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

void serve(Engine& engine, Options options) {
  if (!is_loopback(options.host) && options.password.empty()) {
    throw error(ErrorKind::Usage, "a server on {} needs a password, since that is not a loopback address",
                printable(options.host))
        .hint("put one in WEFT_PASSWORD, or in a file for --password-file");
  }
  allow_more_descriptors();
  sigset_t endings;
  sigemptyset(&endings);
  for (const int signal : {SIGTERM, SIGINT}) sigaddset(&endings, signal);
  pthread_sigmask(SIG_BLOCK, &endings, nullptr);

  Service service(session_of(engine), std::move(options));
  const Options& chosen = service.options();
  const std::string host = chosen.host.find(':') == std::string::npos ? chosen.host : '[' + chosen.host + ']';
  std::vector<std::unique_ptr<Door>> doors;
  // A second signal ends the wait for the queries under way.
  const AtEnd at_end([&] {
    constexpr timespec kAtOnce{};
    service.drain([&] { return sigtimedwait(&endings, nullptr, &kAtOnce) > 0; });
  });
  std::string addresses;
  const auto open = [&](std::string_view scheme, std::unique_ptr<Door> door) {
    addresses += fmt::format("listening on {}://{}:{}\n", scheme, host, door->port());
    doors.push_back(std::move(door));
  };
  if (chosen.postgres_port) open("postgresql", postgres::open_door(service));
  if (chosen.http_port) open(chosen.uses_tls() ? "https" : "http", http::open_door(service));

  std::fputs(addresses.c_str(), stderr);
  for (int signal = 0; sigwait(&endings, &signal) != 0;) continue;
}

}  // namespace weft::server
