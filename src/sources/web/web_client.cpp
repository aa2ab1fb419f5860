#include "sources/web/web_client.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "sources/web/reply_cache.hpp"
#include "sources/web/reply_headers.hpp"
#include "types/scalar_text.hpp"

namespace weft {
namespace {

/// As a server might quote them, the longest first.
std::vector<std::string> secrets_of(const Credentials& credentials, std::vector<std::string> secrets) {
  constexpr size_t kShortestInHeader = 4;  // less is a version or a flag
  secrets.insert(secrets.end(), {credentials.password, credentials.token});
  if (!credentials.user.empty()) secrets.push_back(base64(credentials.user + ':' + credentials.password));
  for (const HttpField& parameter : credentials.parameters) secrets.push_back(parameter.value);
  for (const HttpField& header : credentials.headers) {
    const std::string after_scheme = header.value.substr(header.value.rfind(' ') + 1);
    if (after_scheme.size() >= kShortestInHeader) secrets.push_back(after_scheme);
  }
  for (size_t i = secrets.size(); i-- > 0;) secrets.push_back(percent_encoded(secrets[i]));
  std::ranges::sort(secrets, std::greater(), &std::string::size);
  return secrets;
}

HttpContext context_for(const WebClient& client, const Errand& errand) {
  const SourceLimits& limits = client.limits;
  if (limits.is_offline) throw Error(ErrorKind::Connection, "it is not contacted, because of --offline");
  HttpContext context{errand.cancel, client.credentials, limits.user_agent, limits.requests_per_host,
                      std::min(limits.silence, errand.patience.value_or(limits.silence))};
  context.on_request = [&] {
    if (client.rate) client.rate->wait(errand.cancel);
    if (errand.reading && errand.reading->on_request) errand.reading->on_request();
  };
  if (errand.reading) {
    context.is_awaited = errand.reading->is_awaited;
    context.on_bytes = errand.reading->on_bytes;
  }
  return context;
}

/// One request's place in the cache, if that is on.
class CacheSlot {
 public:
  CacheSlot(const WebClient& client, const HttpRequest& request)
      : most_age_(client.limits.cache_time), key_(most_age_ ? ReplyCache::key_of(request, client.credentials) : "") {}

  bool is_on() const { return most_age_.has_value(); }

  std::shared_ptr<const ReplyCache::Entry> find(const Errand& errand) const {
    errand.cancel.check();
    auto entry = most_age_ ? ReplyCache::get().find(key_, *most_age_) : nullptr;
    if (entry && errand.reading && errand.reading->on_cached) errand.reading->on_cached();
    return entry;
  }

  void put(const HttpReply& reply, std::string_view body) const {
    if (most_age_) ReplyCache::get().put(key_, reply, body);
  }

 private:
  std::optional<std::chrono::duration<double>> most_age_;
  std::string key_;
};

/// False, and no failure, if the credentials are refused and `may_be_stale`.
bool read_whole(const WebClient& client, const HttpRequest& request, const Errand& errand, WebClient::OnBody use,
                WebClient::Missing missing, bool may_be_stale) {
  const auto hand_over = [&](const HttpReply& reply, std::string_view body) {
    if (reply.status == 204 || (reply.status == 404 && missing == WebClient::Missing::IsEmpty)) return;
    if (!reply.is_ok()) throw client.refusal(reply);
    if (reply.status == 206) throw Error(ErrorKind::Source, "it gave only part of its reply, with status 206");
    Array<char> converted;
    use(reply, as_utf8(reply, body, converted));
  };
  bool is_let_in = true;
  client.in_own_name(errand, [&] {
    const CacheSlot slot(client, request);
    if (const auto cached = slot.find(errand)) {
      client.check_length(cached->body.size());
      return hand_over(cached->reply, cached->body);
    }
    Array<char> body;
    const auto keep = [&](const HttpReply& head, std::string_view bytes) {
      if (body.empty() && client.inspect) client.inspect(head);
      if (int64_t promised = 0; body.empty() && parse_integer(head.header("content-length"), promised) == Fault::None)
        client.check_length(static_cast<size_t>(promised));
      client.check_length(body.size() + bytes.size());
      body.append(bytes);
    };
    const HttpReply reply = client.fetch(request, errand, keep, [&] { body.clear(); });
    is_let_in = reply.status != 401 || !may_be_stale;
    if (!is_let_in) return;
    hand_over(reply, {body.data(), body.size()});
    slot.put(reply, {body.data(), body.size()});
  });
  return is_let_in;
}

}  // namespace

WebClient WebClient::at(std::string where) const {
  WebClient placed = *this;
  placed.place = std::move(where);
  return placed;
}

HttpReply WebClient::fetch(const HttpRequest& request, const Errand& errand, OnBody on_body,
                           std::function<void()> start_over) const {
  HttpContext context = context_for(*this, errand);
  context.start_over = std::move(start_over);
  return http_fetch(request, context, on_body);
}

HttpReply WebClient::stream(const HttpRequest& request, const Errand& errand, OnBody on_body,
                            FunctionRef<void(const HttpReply&)> on_end) const {
  HttpReply reply;
  in_own_name(errand, [&] {
    const CacheSlot slot(*this, request);
    if (const auto cached = slot.find(errand); cached && cached->reply.is_ok()) {
      reply = cached->reply;
      if (!cached->body.empty()) on_body(reply, cached->body);
      return on_end(reply);
    }
    std::string kept;
    reply = http_fetch(request, context_for(*this, errand), [&](const HttpReply& head, std::string_view bytes) {
      if (slot.is_on() && kept.size() <= ReplyCache::kLongestBody) kept += bytes;
      on_body(head, bytes);
    });
    if (!reply.is_ok()) return;
    on_end(reply);
    slot.put(reply, kept);
  });
  return reply;
}

void WebClient::read_text(const HttpRequest& request, const Errand& errand, OnBody use, Missing missing) const {
  if (!token) return void(read_whole(*this, request, errand, use, missing, false));
  // A token can be withdrawn before its time, so one refusal earns a new one.
  WebClient bearer = *this;
  for (const bool is_first : {true, false}) {
    bearer.credentials.token = token(errand, bearer.credentials.token);
    if (read_whole(bearer, request, errand, use, missing, is_first)) return;
  }
}

void WebClient::read_json(const HttpRequest& request, const Errand& errand,
                          FunctionRef<void(const HttpReply&, const JsonNode&)> use, Missing missing) const {
  const auto parse = [&](const HttpReply& reply, std::string_view text) {
    JsonParser parser;
    if (const JsonNode* root = parser.parse(text)) return use(reply, *root);
    if (trim(text).empty()) throw Error(ErrorKind::BadData, "its reply is empty, not JSON");
    if (text.starts_with('<')) throw wrong_content(reply, "JSON");
    throw error(ErrorKind::BadData, "its reply is not JSON: {}, at byte {}", parser.failure().reason,
                parser.failure().offset + 1);
  };
  read_text(request, errand, parse, missing);
}

void WebClient::check_length(size_t bytes) const {
  if (bytes <= limits.reply_bytes) return;
  throw failure(ErrorKind::LimitExceeded,
                fmt::format("its reply is longer than the limit of {} bytes", limits.reply_bytes))
      .hint("--max-reply sets the limit");
}

std::string WebClient::without_secrets(std::string_view message) const {
  std::string text = placeholders ? placeholders->hidden(message) : std::string(message);
  for (const std::string& secret : secrets_of(credentials, secrets)) text = replaced(text, secret, "***");
  return text;
}

Error WebClient::failure(ErrorKind kind, std::string_view message) const {
  return error(kind, "source \"{}\"{}{}: {}", printable(source), place.empty() ? "" : ", ",
               printable(without_secrets(place)), without_secrets(message));
}

Error WebClient::refusal(const HttpReply& reply) const {
  constexpr size_t kQuoted = 270;
  const std::string_view complaint = trim(reply.complaint);
  std::string message = fmt::format("it answered with status {}", reply.status);
  if (reply.status == 401) return failure(ErrorKind::Source, message).hint("check its user and password, or its token");
  if (!complaint.empty() && !complaint.starts_with('<'))
    message += ": " + abbreviate(without_secrets(complaint), kQuoted);
  const Error refused = failure(ErrorKind::Source, message);
  if (reply.status != 403) return refused;
  return refused.hint("check its user and password, or its token; a public server may want an address in --user-agent");
}

Error WebClient::wrong_content(const HttpReply& reply, std::string_view expected) const {
  const std::string_view type = reply.header("content-type");
  return failure(ErrorKind::BadData, fmt::format("it answered with {}, not with {}",
                                                 type.empty() ? "content of no type" : abbreviate(type), expected));
}

void WebClient::in_own_name(const Errand& errand, FunctionRef<void()> action) const {
  try {
    action();
  } catch (const Error& cause) {
    if (errand.cancel.cancelled() || cause.message().starts_with("source \"")) throw;
    const Error named = failure(cause.kind(), cause.message());
    throw cause.kind() == ErrorKind::Timeout ? named.hint("--source-timeout sets how long to wait") : named;
  }
}

}  // namespace weft
