#include "server/postgres/door.hpp"

#include "formats/postgres/replies.hpp"
#include "server/core/listener.hpp"
#include "server/postgres/conversation.hpp"
#include "server/postgres/gate.hpp"

namespace weft::postgres {
namespace {

using server::Service;
using server::Socket;

struct Visitor {
  Visitor(int descriptor, std::string address, int32_t id, server::Seconds patience)
      : socket(descriptor, patience), address(std::move(address)), id(id) {}

  Socket socket;
  std::string address;
  int32_t id;
  int32_t secret = ByteReader(random_bytes(sizeof secret)).take<int32_t>();
  Activity activity;
  std::atomic<bool> has_left = false;
  std::optional<Thread> thread;
};

class PostgresDoor final : public server::Door {
 public:
  explicit PostgresDoor(Service& service)
      : service_(service),
        gate_(service),
        listener_(std::in_place, service.options().host, service.options().postgres_port.value()),
        port_(listener_->port()),
        thread_(Stack::ForWaiting, [this] { keep(); }) {}

  uint16_t port() const override { return port_; }

 private:
  /// While it drains, it still takes requests to cancel.
  void keep() {
    constexpr std::chrono::milliseconds kBetweenRounds{100};
    for (auto next_round = Socket::Clock::now(); !service_.closing().cancelled();) {
      if (std::optional<server::Listener::Arrival> arrival = listener_->accept(kBetweenRounds)) welcome(*arrival);
      if (Socket::Clock::now() < next_round && visitors_.size() < most_visitors()) continue;
      next_round = Socket::Clock::now() + kBetweenRounds;
      look_after_visitors();
    }
    listener_.reset();
    for (Visitor& visitor : visitors_) visitor.thread.reset();
  }

  /// Some more than have a seat, so that they can cancel a query, or be told why they are turned away.
  size_t most_visitors() const { return service_.options().max_clients + 64; }

  void welcome(const server::Listener::Arrival& arrival) {
    const std::lock_guard lock(mutex_);
    last_id_ = (last_id_ % INT32_MAX) + 1;
    const size_t before = visitors_.size();
    try {
      Visitor& visitor =
          visitors_.emplace_back(arrival.descriptor, arrival.address, last_id_, service_.options().client_timeout);
      if (before < most_visitors()) visitor.thread.emplace(Stack::ForQueries, [this, &visitor] { attend(visitor); });
    } catch (const std::exception& failure) {
      service_.refuse({server::Protocol::Postgres, arrival.address}, "",
                      Error(ErrorKind::LimitExceeded, failure.what()));
    }
    if (visitors_.size() > before && !visitors_.back().thread) visitors_.pop_back();
  }

  /// A query that sends nothing would not notice by itself that its client has gone.
  void look_after_visitors() {
    const std::lock_guard lock(mutex_);
    visitors_.remove_if([](const Visitor& visitor) { return visitor.has_left.load(); });
    for (const Visitor& visitor : visitors_) {
      if (const auto token = visitor.activity.token(); token && visitor.socket.has_hung_up())
        token->cancel(std::make_exception_ptr(Error(ErrorKind::OutputClosed, "the client has gone")));
    }
  }

  void cancel(const Opening& request) {
    const std::lock_guard lock(mutex_);
    const auto visitor = std::ranges::find(visitors_, request.process_id, &Visitor::id);
    if (visitor == visitors_.end() || visitor->secret != request.secret) return;
    if (const auto token = visitor->activity.token())
      token->cancel(std::make_exception_ptr(Error(ErrorKind::Cancelled, "the query was cancelled")));
  }

  void attend(Visitor& visitor) {
    server::Caller caller{server::Protocol::Postgres, visitor.address};
    const auto end_with = [&](const Error& failure) {
      if (failure.kind() == ErrorKind::OutputClosed) return;
      const bool is_sent_away = failure.kind() == ErrorKind::Cancelled;
      if (!is_sent_away) service_.refuse(caller, "", failure);
      is_sent_away ? put_failure(Refusal("57P01", failure), "FATAL", {}, visitor.socket.output())
                   : put_failure(failure, "FATAL", {}, visitor.socket.output());
    };
    try {
      serve(visitor, caller);
    } catch (const Error& failure) {
      end_with(failure);
    } catch (const Violation& violation) {
      end_with(Refusal("08P01", Error(ErrorKind::BadData, violation.what())));
    } catch (const std::exception& failure) {
      end_with(Refusal("XX000", "{}", failure.what()));
    }
    visitor.socket.close(service_.closing());
    visitor.has_left = true;
  }

  void serve(Visitor& visitor, server::Caller& caller) {
    const Opening opening = gate_.open(visitor.socket);
    if (opening.kind == Opening::Kind::Cancel) return cancel(opening);
    caller.user = opening.value_of("user");
    if (service_.draining().cancelled()) throw Refusal("57P03", "the server is shutting down");
    gate_.admit(visitor.socket, opening);
    const Service::Seat seat = service_.take_seat(server::Protocol::Postgres);
    if (!seat) {
      throw Refusal("53300", error(ErrorKind::LimitExceeded, "the server has too many clients already: {}",
                                   service_.options().max_clients)
                                 .hint("its operator can raise --max-clients"));
    }
    const std::unique_ptr<Session> session = service_.new_session();
    Client client{service_, caller, visitor.socket, *session};
    converse(client, opening, {visitor.id, visitor.secret}, visitor.activity);
  }

  Service& service_;
  Gate gate_;
  std::optional<server::Listener> listener_;
  uint16_t port_;
  std::mutex mutex_;  // only the door's own thread changes the list
  std::list<Visitor> visitors_;
  int32_t last_id_ = 0;
  Thread thread_;
};

}  // namespace

std::unique_ptr<server::Door> open_door(Service& service) { return std::make_unique<PostgresDoor>(service); }

}  // namespace weft::postgres
