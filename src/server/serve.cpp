#include "server/serve.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <sys/resource.h>

#include <csignal>

#include "server/core/door.hpp"
#include "server/core/service.hpp"

namespace weft::server {
namespace {

bool is_loopback(const sockaddr& address) {
  if (address.sa_family == AF_INET6)
    return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6&>(address).sin6_addr);
  return ntohl(reinterpret_cast<const sockaddr_in&>(address).sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

/// Whether every address that the name stands for is one of loopback.
bool is_private(const std::string& host) {
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int status = getaddrinfo(host.c_str(), nullptr, &wanted, &found); status != 0)
    throw error(ErrorKind::Usage, "cannot listen on \"{}\": {}", printable(host), gai_strerror(status));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  while (found && is_loopback(*found->ai_addr)) found = found->ai_next;
  return !found;
}

/// The usual 1,024 are too few for the clients and the sources' connections together.
void allow_more_descriptors() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

void serve(Engine& engine, Options options) {
  if (!is_private(options.host) && options.password.empty()) {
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
  const std::shared_ptr<void> at_end(nullptr, [&](void*) {
    constexpr timespec kAtOnce{};
    service.drain([&] { return sigtimedwait(&endings, nullptr, &kAtOnce) > 0; });
  });
  std::string addresses;
  [[maybe_unused]] const auto open = [&](std::string_view scheme, std::unique_ptr<Door> door) {
    addresses += fmt::format("listening on {}://{}:{}\n", scheme, host, door->port());
    doors.push_back(std::move(door));
  };
  // PostgreSQL's door opens here.

  // HTTP's door opens here.

  std::fputs(addresses.c_str(), stderr);
  for (int signal = 0; sigwait(&endings, &signal) != 0;) continue;
}

}  // namespace weft::server
