#include "server/core/listener.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>

#include <system_error>
#include <thread>

#include "base/text.hpp"

namespace weft::server {
namespace {

using Addresses = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

Addresses addresses_of(const std::string& host, uint16_t port) {
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int status = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found); status != 0)
    throw error(ErrorKind::Usage, "cannot listen on \"{}\": {}", printable(host), gai_strerror(status));
  return {found, freeaddrinfo};
}

bool is_loopback(const sockaddr& address) {
  if (address.sa_family == AF_INET6)
    return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6&>(address).sin6_addr);
  return ntohl(reinterpret_cast<const sockaddr_in&>(address).sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

/// An address as the system fills it in.
struct Endpoint {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;

  sockaddr* address() { return reinterpret_cast<sockaddr*>(&storage); }
  std::pair<std::string, std::string> host_and_port() {
    std::array<char, NI_MAXHOST> host{};
    std::array<char, NI_MAXSERV> port{};
    getnameinfo(address(), size, host.data(), host.size(), port.data(), port.size(), NI_NUMERICHOST | NI_NUMERICSERV);
    return {host.data(), port.data()};
  }
};

void turn_on(int descriptor, int level, int option) {
  constexpr int kOn = 1;
  setsockopt(descriptor, level, option, &kOn, sizeof kOn);
}

}  // namespace

bool is_loopback(const std::string& host) {
  const Addresses all = addresses_of(host, 0);
  const addrinfo* each = all.get();
  while (each && is_loopback(*each->ai_addr)) each = each->ai_next;
  return !each;
}

std::string local_host_of(int descriptor) {
  Endpoint own;
  getsockname(descriptor, own.address(), &own.size);
  const std::string host = own.host_and_port().first;
  return host.find('.') == std::string::npos ? host : host.substr(host.rfind(':') + 1);  // IPv4 may come as IPv6
}

Listener::Listener(const std::string& host, uint16_t port) {
  const Addresses found = addresses_of(host, port);
  const int number =
      descriptor_.emplace(socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)).number();
  turn_on(number, SOL_SOCKET, SO_REUSEADDR);
  if (bind(number, found->ai_addr, found->ai_addrlen) != 0 || listen(number, SOMAXCONN) != 0) {
    throw error(ErrorKind::Connection, "cannot listen on port {} of {}: {}", port, printable(host),
                std::generic_category().message(errno));
  }
}

uint16_t Listener::port() const {
  Endpoint own;
  getsockname(descriptor_->number(), own.address(), &own.size);
  return static_cast<uint16_t>(std::stoi(own.host_and_port().second));
}

std::optional<Listener::Arrival> Listener::accept(std::chrono::milliseconds patience) const {
  pollfd door{descriptor_->number(), POLLIN, 0};
  if (poll(&door, 1, static_cast<int>(patience.count())) <= 0) return std::nullopt;
  Endpoint peer;
  const int number = accept4(door.fd, peer.address(), &peer.size, SOCK_CLOEXEC | SOCK_NONBLOCK);
  if (number < 0) {
    if (errno == EMFILE || errno == ENFILE) std::this_thread::sleep_for(patience);
    return std::nullopt;
  }
  turn_on(number, IPPROTO_TCP, TCP_NODELAY);
  turn_on(number, SOL_SOCKET, SO_KEEPALIVE);
  const auto [host, port] = peer.host_and_port();
  return Arrival{number, peer.storage.ss_family == AF_INET6 ? fmt::format("[{}]:{}", host, port) : host + ':' + port};
}

}  // namespace weft::server
