#include "server/http/exchange.hpp"

#include <condition_variable>

#include "base/passwords.hpp"
#include "base/text.hpp"

namespace weft::server::http {
namespace {

/// Does something now and then, on a thread of its own, for as long as it lives.
class Ticker {
 public:
  explicit Ticker(std::function<void()> tick)
      : thread_(Stack::ForWaiting, [this, tick = std::move(tick)] {
          while (!ends_soon()) tick();
        }) {}

  ~Ticker() {
    const std::lock_guard lock(mutex_);
    has_ended_ = true;
    ended_.notify_one();
  }

 private:
  bool ends_soon() {
    constexpr std::chrono::milliseconds kInterval{100};
    std::unique_lock lock(mutex_);
    return ended_.wait_for(lock, kInterval, [&] { return has_ended_; });
  }

  std::mutex mutex_;
  std::condition_variable ended_;
  bool has_ended_ = false;
  Thread thread_;
};

/// A script in the algebra has offsets of its own, which count in a text with plain line ends.
std::optional<Place> place_of(const Error& failure, std::string_view script, Session& session) {
  const Span span = failure.span();
  const uint32_t start = session.algebra().library().next_start();
  return span.offset < start ? place_in(script, span)
                             : place_in(algebra::normalized(script), {span.offset - start, span.length});
}

}  // namespace

std::string Exchange::own_origin() const {
  const std::string_view host = request.header("host");
  return fmt::format("http{}://{}", service.options().uses_tls() ? "s" : "",
                     host.empty() ? "localhost" : lower_case(host));
}

void Exchange::attend(FunctionRef<void(Session&, CancelToken&)> work) {
  const std::unique_ptr<Session> session = service.new_session();
  CancelToken cancel;
  const CancelToken::Subscription on_closing(service.closing(), [&] { cancel.cancel(service.closing().reason()); });
  const Ticker ticker([&] {
    try {
      if (socket.has_hung_up()) throw Error(ErrorKind::OutputClosed, "the client has gone");
      reply.flush();
    } catch (...) {
      cancel.cancel(std::current_exception());
    }
  });
  work(*session, cancel);
}

Outcome Exchange::run(std::string_view script, Prepare prepare) {
  Outcome outcome;
  attend([&](Session& session, CancelToken& cancel) {
    const auto work = [&](Turns::Turn& turn) {
      SessionSettings& settings = session.settings();
      if (const std::string& base = settings.current().base; base.empty() || base.starts_with("file:"))
        settings.override_with("base", own_origin() + "/sparql");
      Receiver receiver;
      receiver.write = [&](std::string_view bytes) { turn.send([&] { reply.write(bytes); }); };
      receiver.warn = [&](std::string_view text) {
        reply.add_header("Weft-Warning", abbreviate(without_passwords(text), 400));
      };
      prepare(session, receiver);
      outcome = session.run(script, receiver, cancel);
      return outcome.rows;
    };
    is_logged = true;
    try {
      service.run(caller, script, cancel, work);
    } catch (const Rejection&) {
      throw;
    } catch (const Error& failure) {
      Rejection placed(failure);
      placed.place = place_of(failure, script, session);
      throw placed;
    }
  });
  return outcome;
}

}  // namespace weft::server::http
