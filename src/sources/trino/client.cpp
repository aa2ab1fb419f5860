#include "sources/trino/client.hpp"

#include "base/scoped.hpp"

namespace weft::trino {
namespace {

constexpr std::chrono::duration<double> kCancelTime{0.8};

/// The kind that Weft would have given, had it met the same fault in a value itself.
ErrorKind kind_of(const Failure& failure) {
  const bool is_raised = failure.name == "GENERIC_USER_ERROR";
  if (failure.name == "DIVISION_BY_ZERO" || (is_raised && failure.message == kDivisionByZero))
    return ErrorKind::DivisionByZero;
  if (failure.name == "NUMERIC_VALUE_OUT_OF_RANGE" || (is_raised && failure.message == kOutOfRange))
    return ErrorKind::Overflow;
  // No text of the user's is ever cast.
  return failure.name == "INVALID_CAST_ARGUMENT" ? ErrorKind::Overflow : ErrorKind::Source;
}

}  // namespace

Client::Client(std::string source, Address address)
    : address_(std::move(address)), web_{.source = std::move(source), .credentials = address_.credentials} {}

HttpRequest Client::request_to(std::string url) const {
  return {.url = std::move(url), .accept = "application/json", .headers = {{"X-Trino-User", address_.user}}};
}

/// Empty after the last page.
std::string Client::next_address(const JsonNode& page) const {
  const std::string_view next = text_at(page, "nextUri");
  const std::optional<Url> url = Url::parse(next);
  if (next.empty() || (url && url->origin == address_.credentials.origin)) return std::string(next);
  throw web_.failure(ErrorKind::Source, "it says to go on at another address, " + abbreviate(shown_address(next)))
      .hint("behind a proxy, Trino needs http-server.process-forwarded=true");
}

std::optional<Failure> Client::attempt(const std::string& sql, std::span<const std::string> session,
                                       const Errand& errand, OnPage on_page) const {
  HttpRequest request = request_to(address_.credentials.origin + "/v1/statement");
  request.body = sql;
  request.content_type = "text/plain; charset=utf-8";
  std::vector<std::string> properties(session.begin(), session.end());
  properties.insert(properties.end(), address_.session.begin(), address_.session.end());
  for (const HttpField& header : {HttpField{"X-Trino-Source", "weft"},
                                  {"X-Trino-Time-Zone", "UTC"},
                                  {"X-Trino-Client-Capabilities", "PARAMETRIC_DATETIME,NUMBER"},
                                  {"X-Trino-Catalog", address_.catalog},
                                  {"X-Trino-Schema", address_.schema},
                                  {"X-Trino-Session", join(properties, ",")}}) {
    if (!header.value.empty()) request.headers.push_back(header);
  }

  WebClient web = web_;
  web.limits.cache_time.reset();  // a page is given out once
  std::vector<TrinoColumn> columns;
  std::optional<Failure> failure;
  std::string next;
  ++running_;
  const AtEnd at_end([&] {
    if (!next.empty()) cancel(next);
    --running_;
  });
  do {
    bool is_page = false;
    web.read_json(request, errand, [&](const HttpReply&, const JsonNode& page) {
      is_page = member(page, "id") && member(page, "stats");
      if (!is_page) return;
      next = next_address(page);
      if (const JsonNode* error = member(page, "error"))
        failure = {std::string(text_at(*error, "errorName")), std::string(text_at(*error, "message"))};
      if (const JsonNode* listed = member(page, "columns"); listed && columns.empty()) columns = columns_in(*listed);
      if (!failure) on_page(columns, member(page, "data"));
    });
    if (!is_page) throw web.failure(ErrorKind::BadData, "its reply is not in Trino's protocol");
    request = request_to(next);
  } while (!next.empty() && !failure);
  return failure;
}

/// If this does not get through, the coordinator gives the query up once nobody has asked for it for a while.
void Client::cancel(const std::string& url) const {
  HttpRequest request = request_to(url);
  request.method = "DELETE";
  CancelToken never;
  const Errand errand{never, nullptr, kCancelTime};
  succeeds(errand, [&] { web_.fetch(request, errand, [](const HttpReply&, std::string_view) {}, nullptr); });
}

TextRows Client::query(const std::string& sql, const Errand& errand, std::span<const std::string> session) const {
  TextRows all;
  const auto keep = [&](std::span<const TrinoColumn> columns, const JsonNode* rows) {
    if (!rows) return;
    for (const JsonNode& row : *rows) {
      TextRow& fields = all.emplace_back();
      for (const JsonNode& field : row) fields.emplace_back(field.kind == JsonNode::Kind::Null ? "" : field.text);
      if (fields.size() != columns.size()) throw Error(ErrorKind::BadData, "a row does not have the query's columns");
    }
  };
  if (const std::optional<Failure> failure = attempt(sql, session, errand, keep)) throw failed(*failure, sql);
  return all;
}

Error Client::failed(const Failure& failure, std::string_view sql) const {
  const std::string message = failure.message.empty() ? failure.name : failure.message;
  return request_failure(kind_of(failure), web_.source, web_.without_secrets(message), sql);
}

}  // namespace weft::trino
