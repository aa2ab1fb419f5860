#include "sources/postgres/connection.hpp"

#include <poll.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "base/error.hpp"
#include "base/text.hpp"
#include "types/scalar_text.hpp"

namespace weft::postgres {
namespace {

/// The text of constants and of `::text` columns must not depend on the server's defaults.
constexpr const char* kSessionSettings =
    "SET default_transaction_read_only = on; SET standard_conforming_strings = on; SET timezone = 'UTC'; "
    "SET datestyle = 'ISO, MDY'; SET intervalstyle = 'postgres'; SET extra_float_digits = 3";

std::string on_one_line(std::string_view message) {
  std::string line;
  for (const char c : trim(message)) {
    if (!is_space(c) || !line.ends_with(' ')) line += is_space(c) ? ' ' : c;
  }
  return printable(line);
}

/// libpq would take part of a password with a bare `@` or `/` for the host or the port, and name that in its error.
bool is_ambiguous(std::string_view url) {
  url.remove_prefix(url.find("://") + 3);
  const std::string_view before_options = url.substr(0, url.find('?', url.find('/')));
  const size_t last = before_options.rfind('@');
  return last != std::string_view::npos && before_options.find_first_of("@/") != last;
}

}  // namespace

Connection::Connection(std::string source, const std::string& url, CancelToken& cancel)
    : source_(std::move(source)), handle_(nullptr, pq_.PQfinish) {
  // libpq's own message about a bad URL quotes it.
  PQconninfoOption* parsed = pq_.PQconninfoParse(url.c_str(), nullptr);
  if (!parsed) {
    throw error(ErrorKind::Usage, "the address of source \"{}\" is not a valid PostgreSQL URL", source_)
        .hint("check the names of its options, and write a % in the password as %25");
  }
  pq_.PQconninfoFree(parsed);

  // What the URL says overrides what comes before it.
  const std::array<const char*, 4> keys = {"fallback_application_name", "dbname", "client_encoding", nullptr};
  const std::array<const char*, 4> values = {"weft", url.c_str(), "UTF8", nullptr};
  handle_.reset(pq_.PQconnectStartParams(keys.data(), values.data(), 1));
  if (!handle_) throw std::bad_alloc();
  pq_.PQsetNoticeProcessor(handle_.get(), [](void*, const char*) {}, nullptr);
  connect(cancel);
  if (pq_.PQsendQuery(handle_.get(), kSessionSettings) == 0) throw lost("lost the connection to");
  finish(kSessionSettings, cancel);
}

Connection::~Connection() {
  PGcancel* request = is_running_ ? pq_.PQgetCancel(handle_.get()) : nullptr;
  if (!request) return;
  std::array<char, 256> ignored{};
  pq_.PQcancel(request, ignored.data(), ignored.size());
  pq_.PQfreeCancel(request);
}

void Connection::connect(CancelToken& cancel) {
  // A caller that polls has to keep `connect_timeout` itself.
  int64_t seconds = 10;
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(pq_.PQconninfo(handle_.get()),
                                                                               pq_.PQconninfoFree);
  for (const PQconninfoOption* option = options.get(); option && option->keyword; ++option) {
    if (option->val && std::string_view(option->keyword) == "connect_timeout") parse_integer(option->val, seconds);
  }
  const auto start = std::chrono::steady_clock::now();

  PostgresPollingStatusType status =
      pq_.PQstatus(handle_.get()) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
  while (status != PGRES_POLLING_OK) {
    if (status == PGRES_POLLING_FAILED) throw lost("cannot connect to");
    if (wait(status == PGRES_POLLING_READING ? POLLIN : POLLOUT, cancel)) {
      status = pq_.PQconnectPoll(handle_.get());
    } else if (seconds > 0 &&
               std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - start).count() >=
                   seconds) {
      throw error(ErrorKind::Connection, "cannot connect to source \"{}\": no answer within {} s", source_, seconds)
          .hint("add ?connect_timeout=SECONDS to its URL to wait longer");
    }
  }
}

bool Connection::is_alive() const {
  pollfd socket{pq_.PQsocket(handle_.get()), POLLIN, 0};
  return poll(&socket, 1, 0) == 0;  // all that an idle session is ever sent is its end
}

bool Connection::stores_utf8() const {
  const char* encoding = pq_.PQparameterStatus(handle_.get(), "server_encoding");
  return encoding && std::string_view(encoding) == "UTF8";
}

bool Connection::wait(short events, CancelToken& cancel) const {
  constexpr int kMillisBetweenChecks = 20;
  cancel.check();
  pollfd socket{pq_.PQsocket(handle_.get()), events, 0};
  return poll(&socket, 1, kMillisBetweenChecks) > 0;
}

void Connection::receive(CancelToken& cancel) const {
  wait(POLLIN, cancel);
  if (pq_.PQconsumeInput(handle_.get()) == 0) throw lost("lost the connection to");
}

Connection::Result Connection::next_result(const std::string& sql, CancelToken& cancel) const {
  while (pq_.PQisBusy(handle_.get()) != 0) receive(cancel);
  Result result(pq_.PQgetResult(handle_.get()), pq_.PQclear);
  if (!result || pq_.PQresultStatus(result.get()) != PGRES_FATAL_ERROR) return result;
  const char* message = pq_.PQresultErrorField(result.get(), PG_DIAG_MESSAGE_PRIMARY);
  if (!message) throw lost("lost the connection to");
  throw error(ErrorKind::Source, "source \"{}\" failed: {}", source_, on_one_line(message))
      .showing("  request: " + abbreviate(on_one_line(sql), 400));
}

Connection::TextRows Connection::finish(const std::string& sql, CancelToken& cancel) {
  TextRows rows;
  while (const Result result = next_result(sql, cancel)) {
    for (int row = 0; row < pq_.PQntuples(result.get()); ++row) {
      std::vector<std::string>& values = rows.emplace_back();
      for (int column = 0; column < pq_.PQnfields(result.get()); ++column)
        values.emplace_back(pq_.PQgetvalue(result.get(), row, column));
    }
  }
  is_running_ = false;
  return rows;
}

Connection::TextRows Connection::query(const std::string& sql, const std::vector<std::string>& parameters,
                                       CancelToken& cancel) {
  std::vector<const char*> values(parameters.size());
  std::ranges::transform(parameters, values.begin(), [](const std::string& parameter) { return parameter.c_str(); });
  is_running_ = pq_.PQsendQueryParams(handle_.get(), sql.c_str(), static_cast<int>(values.size()), nullptr,
                                      values.data(), nullptr, nullptr, 0) != 0;
  if (!is_running_) throw lost("lost the connection to");
  return finish(sql, cancel);
}

void Connection::copy(const std::string& select, CancelToken& cancel, FunctionRef<void(std::string_view)> take) {
  is_running_ = pq_.PQsendQuery(handle_.get(), fmt::format("COPY ({}) TO STDOUT (FORMAT binary)", select).c_str()) != 0;
  if (!is_running_) throw lost("lost the connection to");
  next_result(select, cancel);
  for (int size = 0; size != -1;) {
    char* message = nullptr;
    size = pq_.PQgetCopyData(handle_.get(), &message, 1);
    const std::unique_ptr<char, void (*)(void*)> owner(message, pq_.PQfreemem);
    if (size < -1) throw lost("lost the connection to");
    if (size >= 0) take({message, static_cast<size_t>(size)});
    if (size == 0) receive(cancel);
  }
  finish(select, cancel);
}

Error Connection::lost(std::string_view what) const {
  return error(ErrorKind::Connection, "{} source \"{}\": {}", what, source_,
               on_one_line(pq_.PQerrorMessage(handle_.get())));
}

Pool::Pool(std::string source, std::string url) : source_(std::move(source)), url_(std::move(url)) {
  if (is_ambiguous(url_)) {
    throw error(ErrorKind::Usage, "the address of source \"{}\" is ambiguous", source_)
        .hint("in a user name or a password, write @ as %40 and / as %2F");
  }
}

void Pool::with_connection(CancelToken& cancel, FunctionRef<void(Connection&)> use) {
  std::unique_ptr<Connection> connection;
  for (const std::lock_guard lock(mutex_); !connection && !idle_.empty(); idle_.pop_back()) {
    if (idle_.back()->is_alive()) connection = std::move(idle_.back());
  }
  if (!connection) connection = std::make_unique<Connection>(source_, url_, cancel);
  use(*connection);
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(connection));
}

}  // namespace weft::postgres
