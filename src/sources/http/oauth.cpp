#include "sources/http/oauth.hpp"

#include <algorithm>

#include "base/scoped.hpp"
#include "base/text.hpp"
#include "sources/web/records.hpp"
#include "types/scalar_text.hpp"

namespace weft::http {
namespace {

using Clock = std::chrono::steady_clock;

std::string owner_of(const Auth& auth) {
  return form_encoded({{auth.token_url, auth.scope}, {auth.name, auth.secret}});
}

}  // namespace

TokenKeeper::Grant TokenKeeper::ask(const Auth& auth, WebClient client, const Errand& errand) {
  client.place = "request for a token";
  client.limits.cache_time.reset();
  client.secrets = {auth.secret};
  const std::optional<Url> url = Url::parse(auth.token_url);
  if (!url) throw client.failure(ErrorKind::InvalidQuery, "its address is no http:// or https:// URL");

  std::vector<HttpField> form = {{"grant_type", "client_credentials"}};
  if (!auth.scope.empty()) form.push_back({"scope", auth.scope});
  client.credentials = {url->origin};
  if (auth.is_in_body) {
    form.insert(form.end(), {{"client_id", auth.name}, {"client_secret", auth.secret}});
  } else {
    client.credentials = {url->origin, percent_encoded(auth.name), percent_encoded(auth.secret)};
  }
  HttpRequest request{url->text, "application/json", form_encoded(form)};
  request.has_secret_body = auth.is_in_body;

  Grant grant{owner_of(auth)};
  const Clock::time_point asked = Clock::now();
  client.read_json(request, errand, [&](const HttpReply&, const JsonNode& reply) {
    const JsonNode* token = node_at(reply, {{.key = "access_token"}});
    if (token && token->kind == JsonNode::Kind::String) grant.token = token->text;
    const JsonNode* life = node_at(reply, {{.key = "expires_in"}});
    // A tenth is kept in hand, for the time that a request takes to arrive.
    if (int64_t seconds = 0; life && parse_integer(life->text, seconds) == Fault::None)
      grant.expiry = asked + std::chrono::milliseconds(900 * std::clamp<int64_t>(seconds, 0, INT32_MAX));
  });
  if (grant.token.empty()) throw client.failure(ErrorKind::BadData, "its reply has no access_token");
  return grant;
}

std::string TokenKeeper::token(const Auth& auth, const WebClient& client, const Errand& errand,
                               const std::string& refused) {
  const CancelToken::Subscription on_cancel(errand.cancel, [&] {
    const std::lock_guard lock(mutex_);
    changed_.notify_all();
  });
  {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !is_asking_ || errand.cancel.cancelled(); });
    errand.cancel.check();
    if (grant_.owner == owner_of(auth) && grant_.token != refused && Clock::now() < grant_.expiry) return grant_.token;
    is_asking_ = true;
  }
  Grant fresh;
  const AtEnd at_end([&] {
    const std::lock_guard lock(mutex_);
    grant_ = fresh;
    is_asking_ = false;
    changed_.notify_all();
  });
  fresh = ask(auth, client, errand);
  return fresh.token;
}

}  // namespace weft::http
