#include "server/core/service.hpp"

#include <nettle/memops.h>
#include <unistd.h>

#include <fstream>
#include <thread>

#include "base/digest.hpp"
#include "base/passwords.hpp"
#include "frontend/algebra/tokens.hpp"
#include "types/calendar_text.hpp"
#include "types/json.hpp"

namespace weft::server {
namespace {

constexpr auto kProtocolNames = std::to_array<std::string_view>({"postgres", "http"});

std::string_view name_of(Protocol protocol) { return kProtocolNames[static_cast<size_t>(protocol)]; }

/// A failure that is in the log.
struct Recorded : Error {
  explicit Recorded(const Error& failure) : Error(failure) {}
};

size_t resident_bytes() {
  size_t all = 0;
  size_t resident = 0;
  std::ifstream("/proc/self/statm") >> all >> resident;
  return resident * static_cast<size_t>(sysconf(_SC_PAGESIZE));
}

}  // namespace

/// The origin's budget is that of the whole server, and each client's is a part of it.
Service::Service(Session& origin, Options options) : options_(std::move(options)), origin_(origin) {
  const size_t total = options_.total_memory.value_or(MemoryBudget().limit());
  client_memory_ = std::min(total, origin.settings().current().memory_limit.value_or(total / 4));
  timeout_ = origin.settings().current().timeout;
  origin.settings().set("memory-limit", std::to_string(total));
  origin.confine(options_.granted);
  origin.budget().set_limit(total);
}

std::unique_ptr<Session> Service::new_session() {
  std::unique_ptr<Session> session = origin_.fork();
  session->settings().set("memory-limit", std::to_string(client_memory_));
  session->budget().set_limit(client_memory_);
  return session;
}

bool Service::is_password(std::string_view given) const {
  const std::string digest = sha256(given);
  return memeql_sec(digest.data(), sha256(options_.password).data(), digest.size()) != 0;
}

Service::Seat Service::take_seat(Protocol protocol) {
  std::atomic<size_t>& clients = clients_[static_cast<size_t>(protocol)];
  const bool has_room = ++clients <= options_.max_clients;
  Seat seat(&clients, [&clients](void*) { --clients; });
  return has_room ? seat : nullptr;
}

void Service::run(const Caller& caller, std::string_view query, CancelToken& cancel,
                  FunctionRef<uint64_t(Turns::Turn&)> work) {
  const auto start = Turns::Clock::now();
  try {
    uint64_t rows = 0;
    in_turn(cancel, [&](Turns::Turn& turn) { rows = work(turn); });
    record(caller, query, nullptr, rows, Turns::Clock::now() - start);
  } catch (const Error& failure) {
    record(caller, query, &failure, 0, Turns::Clock::now() - start);
    throw Recorded(failure);
  }
}

void Service::in_turn(CancelToken& cancel, FunctionRef<void(Turns::Turn&)> work) {
  using Clock = Turns::Clock;
  const CancelToken::Subscription on_closing(closing_, [&] { cancel.cancel(closing_.reason()); });
  Turns::Turn turn(
      turns_, cancel,
      timeout_ ? Clock::now() + std::chrono::duration_cast<Clock::duration>(*timeout_) : Clock::time_point::max());
  work(turn);
}

void Service::refuse(const Caller& caller, std::string_view query, const Error& failure) {
  if (!dynamic_cast<const Recorded*>(&failure)) record(caller, query, &failure, 0, {});
}

/// One object of JSON, so that nothing in a query can pass for another line or field.
void Service::record(const Caller& caller, std::string_view query, const Error* failure, uint64_t rows, Seconds time) {
  constexpr size_t kLongestText = 2000;
  const std::string_view status = failure ? failure->code() : "ok";
  metrics_.add_query(name_of(caller.protocol), status, rows, time.count());
  if (!options_.logs_queries) return;
  std::string line = R"({"time":")";
  format_iso_timestamp(current_timestamp(), false, line);  // in UTC, whatever zone the client has set
  line += "+00:00\"";
  const auto add = [&](std::string_view key, std::string_view text) {
    // A secret that is cut is not recognized, so this leaves far more than is shown.
    const std::string start = abbreviate(text, 32 * kLongestText);
    const std::string safe =
        with_stars_in_urls(without_passwords(algebra::without_secrets(origin_.placeholders().hidden(start))));
    format_json_string(abbreviate(safe, kLongestText), line += fmt::format(",\"{}\":", key));
  };
  add("protocol", name_of(caller.protocol));
  add("client", caller.address);
  add("user", caller.user);
  add("status", status);
  line += fmt::format(R"(,"rows":{},"ms":{:.1f})", rows, time.count() * 1000);
  add("query", query);
  if (failure) add("error", failure->message());
  std::fputs((line += "}\n").c_str(), stderr);
}

std::string Service::metrics() const {
  const auto gauge = [](std::string_view name, std::string_view help, size_t value) {
    return metric_header(name, "gauge", help) + fmt::format("{} {}\n", name, value);
  };
  std::string text = metrics_.text() + metric_header("weft_clients", "gauge", "Open connections.");
  for (size_t i = 0; i < clients_.size(); ++i)
    text += fmt::format("weft_clients{{protocol=\"{}\"}} {}\n", kProtocolNames[i], clients_[i].load());
  return text + gauge("weft_queries_running", "Queries under way.", turns_.running()) +
         gauge("weft_queries_waiting", "Queries that wait for a turn.", turns_.waiting()) +
         gauge("weft_memory_used_bytes", "What rows take, of --total-memory.", origin_.budget().used()) +
         gauge("weft_memory_limit_bytes", "The value of --total-memory.", origin_.budget().limit()) +
         gauge("process_resident_memory_bytes", "Resident memory.", resident_bytes());
}

void Service::drain(FunctionRef<bool()> is_hurried) {
  const std::exception_ptr reason = std::make_exception_ptr(Error(ErrorKind::Cancelled, "the server is shutting down"));
  draining_.cancel(reason);
  const auto end = Turns::Clock::now() + options_.drain_time;
  while (clients_[0] + clients_[1] > 0 && Turns::Clock::now() < end && !is_hurried())
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  closing_.cancel(reason);
}

}  // namespace weft::server
