#include "server/http/door.hpp"

#include <openssl/ssl.h>

#include "server/core/listener.hpp"
#include "server/core/tls.hpp"
#include "server/http/routes.hpp"

namespace weft::server::http {
namespace {

struct Visitor {
  Visitor(const Listener::Arrival& arrival, Seconds patience)
      : socket(std::in_place, arrival.descriptor, patience), address(arrival.address) {}

  std::optional<Socket> socket;
  std::string address;
  Service::Seat seat;
  std::atomic<bool> has_left = false;
  std::optional<Thread> thread;
};

/// False if the connection is of no further use.
bool serve_request(Service& service, Visitor& visitor) {
  constexpr std::chrono::seconds kGrace{2};
  Socket& socket = *visitor.socket;
  socket.start_clock();
  if (socket.unread().empty()) socket.receive(service.draining());
  socket.start_clock();

  Request request;
  RequestReader reader(request, socket, service.closing(), service.options().max_message);
  Reply reply(socket, request, service);
  Exchange exchange{service, socket, request, reply, {Protocol::Http, visitor.address}};
  const auto refuse = [&](const Rejection& failure) {
    if (!exchange.is_logged && failure.status != 404) service.refuse(exchange.caller, "", failure);
    reply.fail(failure);
  };
  try {
    reader.read_head();
    if (!visitor.seat) {
      request.keeps_alive = false;
      reply.add_header("Retry-After", "1");
      throw Rejection(503, Error(ErrorKind::LimitExceeded, "the server has as many clients as --max-clients allows"));
    }
    answer(exchange, reader);
  } catch (const Rejection& failure) {
    refuse(failure);
  } catch (const Error& failure) {
    refuse(Rejection(failure));
  } catch (const std::exception& failure) {
    refuse({500, Error(ErrorKind::Assertion, failure.what())});
  }
  if (!reply.keeps_alive() && !reply.needs_reset()) socket.close(service.closing(), kGrace);
  return reply.keeps_alive();
}

/// Each connection has a thread, so one that is slow holds back no other.
class HttpDoor final : public Door {
 public:
  explicit HttpDoor(Service& service)
      : service_(service),
        listener_(std::in_place, service.options().host, service.options().http_port.value()),
        port_(listener_->port()) {
    if (service.options().uses_tls()) {
      tls_.reset(SSL_CTX_new(TLS_server_method()));
      if (!tls_) throw std::bad_alloc();
      configure_tls(*tls_, service.options());
    }
    thread_.emplace(Stack::ForWaiting, [this] { keep(); });
  }

  uint16_t port() const override { return port_; }

 private:
  void keep() {
    constexpr std::chrono::milliseconds kBetweenChecks{100};
    while (!service_.draining().cancelled()) {
      const std::optional<Listener::Arrival> arrival = listener_->accept(kBetweenChecks);
      visitors_.remove_if([](const Visitor& visitor) { return visitor.has_left.load(); });
      if (arrival) welcome(*arrival);
    }
    listener_.reset();
  }

  /// Some more than have a seat are let in, to be told why they are turned away.
  void welcome(const Listener::Arrival& arrival) {
    constexpr size_t kMostStanding = 64;
    try {
      std::list<Visitor> one;
      Visitor& visitor = one.emplace_back(arrival, service_.options().client_timeout);
      if (visitors_.size() >= service_.options().max_clients + kMostStanding) return;
      visitor.seat = service_.take_seat(Protocol::Http);
      visitor.thread.emplace(Stack::ForWaiting, [this, &visitor] { attend(visitor); });
      visitors_.splice(visitors_.end(), one);
    } catch (const std::exception& failure) {
      service_.refuse({Protocol::Http, arrival.address}, "", Error(ErrorKind::LimitExceeded, failure.what()));
    }
  }

  void attend(Visitor& visitor) {
    try {
      if (tls_) visitor.socket->start_tls(*tls_, service_.draining());
      while (serve_request(service_, visitor)) continue;
    } catch (const std::exception&) {
      // The client has gone, is too slow, or is idle while the service drains. So there is no one to tell.
    }
    visitor.seat.reset();
    visitor.socket.reset();
    visitor.has_left = true;
  }

  Service& service_;
  std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> tls_{nullptr, SSL_CTX_free};
  std::optional<Listener> listener_;
  uint16_t port_;
  std::list<Visitor> visitors_;
  std::optional<Thread> thread_;
};

}  // namespace

std::unique_ptr<Door> open_door(Service& service) { return std::make_unique<HttpDoor>(service); }

}  // namespace weft::server::http
