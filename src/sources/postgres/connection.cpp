#include "sources/postgres/connection.hpp"

#include <poll.h>

#include <algorithm>
#include <array>

#include "base/detached.hpp"
#include "types/scalar_text.hpp"

namespace weft::postgres {
namespace {

// The text of constants and of `::text` columns must not depend on the server's defaults. A pooler hands a session from
// client to client, and keeps only the first three settings apart. So the others last for a transaction.
constexpr const char* kSessionSettings =
    "SET standard_conforming_strings = on; SET timezone = 'UTC'; SET datestyle = 'ISO, MDY'";
constexpr std::string_view kRequestSettings =
    "SET TRANSACTION READ ONLY; SET LOCAL intervalstyle = 'postgres'; SET LOCAL extra_float_digits = 3; ";

}  // namespace

Session::Session(std::string source, std::string url, CancelToken& cancel, bool is_errand)
    : Connection(std::move(source)), url_(std::move(url)), handle_(nullptr, pq_.PQfinish) {
  // libpq's own message about a bad URL quotes it.
  PQconninfoOption* parsed = pq_.PQconninfoParse(url_.c_str(), nullptr);
  if (!parsed) {
    throw error(ErrorKind::Usage, "the address of source \"{}\" is not a valid PostgreSQL URL", this->source())
        .hint("check the names of its options, and write a % in the password as %25");
  }
  pq_.PQconninfoFree(parsed);

  // What the URL says overrides what comes before it.
  const std::array<const char*, 4> keys = {"fallback_application_name", "dbname", "client_encoding", nullptr};
  const std::array<const char*, 4> values = {"weft", url_.c_str(), "UTF8", nullptr};
  handle_.reset(pq_.PQconnectStartParams(keys.data(), values.data(), 1));
  if (!handle_) throw std::bad_alloc();
  pq_.PQsetNoticeProcessor(handle_.get(), [](void*, const char*) {}, nullptr);
  connect(cancel, is_errand);
  pq_.PQsetnonblocking(handle_.get(), 1);
  if (!is_errand) query(kSessionSettings, {}, cancel);
  is_connected_ = true;
}

Session::~Session() {
  PGcancel* request = is_running_ ? pq_.PQgetCancel(handle_.get()) : nullptr;
  if (!request) return;
  // PQcancel has no time limit, so its thread is left behind if the server has stalled.
  try {
    detached([request, &pq = pq_] {
      std::array<char, 256> ignored{};
      pq.PQcancel(request, ignored.data(), ignored.size());
      pq.PQfreeCancel(request);
    }).wait_for(kCancelTime);
  } catch (const std::system_error&) {
    pq_.PQfreeCancel(request);
  }
}

void Session::connect(CancelToken& cancel, bool is_errand) {
  // A caller that polls has to keep `connect_timeout` itself.
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(pq_.PQconninfo(handle_.get()),
                                                                               pq_.PQconninfoFree);
  for (const PQconninfoOption* option = options.get(); option && option->keyword; ++option) {
    int64_t seconds = 0;
    if (option->val && std::string_view(option->keyword) == "connect_timeout") parse_integer(option->val, seconds);
    if (seconds > 0) set_patience(std::chrono::seconds(seconds));
  }
  if (is_errand) set_patience(kErrandTime);

  PostgresPollingStatusType status =
      pq_.PQstatus(handle_.get()) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
  while (status != PGRES_POLLING_OK) {
    if (status == PGRES_POLLING_FAILED) throw refused(pq_.PQerrorMessage(handle_.get()));
    if (wait(socket(), status == PGRES_POLLING_READING ? POLLIN : POLLOUT, cancel))
      status = pq_.PQconnectPoll(handle_.get());
  }
}

/// Behind a pooler, the process is not known, and so is taken to be at work.
bool Session::has_stopped_working(CancelToken& cancel) {
  const std::string sql = fmt::format(
      "SELECT FROM pg_catalog.pg_stat_activity WHERE pid = {} AND (state LIKE 'idle%' OR wait_event_type = 'Client')",
      pq_.PQbackendPID(handle_.get()));
  return !Session(source(), url_, cancel, true).query(sql, {}, cancel).empty();
}

bool Session::stores_utf8() const {
  const char* encoding = pq_.PQparameterStatus(handle_.get(), "server_encoding");
  return encoding && std::string_view(encoding) == "UTF8";
}

void Session::send(int status, CancelToken& cancel) {
  if (status == 0) throw broken();
  is_running_ = true;
  while ((status = pq_.PQflush(handle_.get())) > 0) wait(socket(), POLLOUT, cancel);
  if (status < 0) throw broken();
}

void Session::receive(CancelToken& cancel) {
  if (wait(socket(), POLLIN, cancel) && pq_.PQconsumeInput(handle_.get()) == 0) throw broken();
}

Session::Result Session::next_result(const std::string& sql, CancelToken& cancel) {
  while (pq_.PQisBusy(handle_.get()) != 0) receive(cancel);
  Result result(pq_.PQgetResult(handle_.get()), pq_.PQclear);
  if (!result || pq_.PQresultStatus(result.get()) != PGRES_FATAL_ERROR) return result;
  const char* state = pq_.PQresultErrorField(result.get(), PG_DIAG_SQLSTATE);
  const char* message = pq_.PQresultErrorField(result.get(), PG_DIAG_MESSAGE_PRIMARY);
  if (!state || !message) throw broken();
  // After an error of this severity, the server closes the connection.
  const char* severity = pq_.PQresultErrorField(result.get(), PG_DIAG_SEVERITY_NONLOCALIZED);
  if (severity && std::string_view(severity) != "ERROR") throw ended(message);
  finish(sql, cancel);
  throw failed(message, state, sql);
}

TextRows Session::finish(const std::string& sql, CancelToken& cancel) {
  TextRows rows;
  while (const Result result = next_result(sql, cancel)) {
    for (int row = 0; row < pq_.PQntuples(result.get()); ++row) {
      TextRow& values = rows.emplace_back();
      for (int column = 0; column < pq_.PQnfields(result.get()); ++column)
        values.emplace_back(pq_.PQgetvalue(result.get(), row, column));
    }
  }
  is_running_ = false;
  return rows;
}

TextRows Session::query(const std::string& sql, const std::vector<std::string>& parameters, CancelToken& cancel) {
  std::vector<const char*> values(parameters.size());
  std::ranges::transform(parameters, values.begin(), [](const std::string& parameter) { return parameter.c_str(); });
  send(values.empty() ? pq_.PQsendQuery(handle_.get(), sql.c_str())
                      : pq_.PQsendQueryParams(handle_.get(), sql.c_str(), static_cast<int>(values.size()), nullptr,
                                              values.data(), nullptr, nullptr, 0),
       cancel);
  return finish(sql, cancel);
}

std::vector<Session::ResultField> Session::describe(const std::string& sql, CancelToken& cancel) {
  query("BEGIN", {}, cancel);  // so that a pooler gives both steps to one session
  try {
    send(pq_.PQsendPrepare(handle_.get(), "", sql.c_str(), 0, nullptr), cancel);
    finish(sql, cancel);
  } catch (const Error&) {
    retire();
    throw;
  }
  send(pq_.PQsendDescribePrepared(handle_.get(), ""), cancel);
  const Result result = next_result(sql, cancel);
  std::vector<ResultField> fields;
  for (int i = 0; i < pq_.PQnfields(result.get()); ++i)
    fields.push_back({pq_.PQfname(result.get(), i), pq_.PQftype(result.get(), i), pq_.PQfmod(result.get(), i)});
  finish(sql, cancel);
  query("ROLLBACK", {}, cancel);
  return fields;
}

void Session::copy(std::string_view preamble, const std::string& select, CancelToken& cancel,
                   FunctionRef<void(std::string_view)> take) {
  const std::string script = fmt::format("{}{}COPY ({}) TO STDOUT (FORMAT binary)", kRequestSettings, preamble, select);
  send(pq_.PQsendQuery(handle_.get(), script.c_str()), cancel);
  while (pq_.PQresultStatus(next_result(select, cancel).get()) == PGRES_COMMAND_OK) continue;
  for (int size = 0; size != -1;) {
    char* message = nullptr;
    size = pq_.PQgetCopyData(handle_.get(), &message, 1);
    const std::unique_ptr<char, void (*)(void*)> owner(message, pq_.PQfreemem);
    if (size < -1) throw broken();
    if (size >= 0) take({message, static_cast<size_t>(size)});
    if (size == 0) receive(cancel);
  }
  finish(select, cancel);
}

}  // namespace weft::postgres
