#include "sources/http/caller.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "sources/http/graphql.hpp"

namespace weft::http {
namespace {

/// A segment of dots would be a step up the path.
std::string path_segment(std::string_view text) {
  return text.find_first_not_of('.') == std::string_view::npos ? replaced(text, ".", "%2E") : percent_encoded(text);
}

/// A placeholder within a string of JSON must not end it.
std::string escaped_in_json(std::string_view before, std::string_view /*after*/, std::string_view value) {
  bool is_in_string = false;
  for (size_t i = 0; i < before.size(); i += before[i] == '\\' ? 2U : 1U) is_in_string ^= before[i] == '"';
  if (!is_in_string) return std::string(value);
  const std::string quoted = json_string(value);
  return quoted.substr(1, quoted.size() - 2);
}

/// The JSON of `object` with `value` at the path. Objects that are missing on the way are made.
std::string with_member(const JsonNode* object, std::span<const PathStep> path, const std::string& value) {
  if (path.empty()) return value;
  std::string text = "{";
  const JsonNode* old = nullptr;
  if (object && object->kind == JsonNode::Kind::Object) {
    for (const JsonNode& member : *object) {
      if (member.key == path[0].key) {
        old = &member;
      } else {
        text += fmt::format("{}:{},", json_string(member.key), member.written);
      }
    }
  }
  return fmt::format("{}{}:{}}}", text, json_string(path[0].key), with_member(old, path.subspan(1), value));
}

void put_in_body(const Argument& argument, std::string& body) {
  const JsonNode* object = JsonParser::local().parse(body);
  if (!object || object->kind != JsonNode::Kind::Object)
    throw error(ErrorKind::InvalidQuery, "its body is no JSON object, and so has no {}",
                abbreviate(argument.binding->name));
  body = with_member(object, argument.binding->path, argument.is_text ? json_string(argument.text) : argument.text);
}

}  // namespace

Argument Argument::of(const Binding& binding, Any value) {
  Argument argument{&binding};
  format_any(value, value.is_nested() ? AnyNotation::Json : AnyNotation::Plain, argument.text);
  argument.is_text = value.kind() != AnyKind::Number && value.kind() != AnyKind::Boolean && !value.is_nested();
  return argument;
}

Caller::Caller(Site& site, std::span<const size_t> columns)
    : site_(site), client_{.source = site.name, .limits = site.limits, .placeholders = &site.placeholders} {
  if (api().is_csv) {
    throw client_.failure(ErrorKind::Unsupported, "a reply cannot be read with extract: csv(...)")
        .hint("a CSV file on the web is read by its URL, as in csv(\"https://...\")");
  }
  if (api().cache_time) client_.limits.cache_time = api().cache_time->count() > 0 ? api().cache_time : std::nullopt;
  set_address();
  set_headers();
  set_auth();
  if (site.rate) client_.rate = &*site.rate;

  if (api().generates_query()) {
    request_.body = fmt::format(R"({{"query":{}}})", json_string(graphql_query(api(), columns)));
  } else if (const std::optional<std::string>& body = api().body) {
    const bool is_json = request_.content_type.find("json") != std::string::npos;
    request_.body = is_json ? site.placeholders.expand(*body, site.name, &escaped_in_json) : expanded(*body);
    request_.has_secret_body = request_.body != body;
  } else if (api().method == "POST") {
    request_.body = "";
  }
  if (request_.body) request_.method = api().method;
}

void Caller::set_address() {
  const std::optional<Url> url = Url::parse(site_.placeholders.expand_address(api().url, site_.name));
  if (!url) throw client_.failure(ErrorKind::InvalidQuery, "its address is no http:// or https:// URL");
  if (url->origin.find('{') != std::string::npos)
    throw client_.failure(ErrorKind::InvalidQuery, "an input column cannot choose the host that gets its credentials");
  request_.url = replaced(url->text, " ", "%20");
  client_.credentials = {url->origin, url->user, url->password};
  client_.secrets = secrets_in_query(url->text);
}

void Caller::set_headers() {
  request_.accept = request_.content_type = "application/json";
  for (const auto& [name, value] : api().headers) {
    if (equal_ignoring_case(name, "Accept")) {
      request_.accept = expanded(value);
    } else if (equal_ignoring_case(name, "Content-Type")) {
      request_.content_type = expanded(value);
    } else {
      client_.credentials.headers.push_back({name, expanded(value)});
    }
  }
}

void Caller::set_auth() {
  Auth auth = api().auth;
  for (std::string* text : {&auth.name, &auth.secret, &auth.token_url, &auth.scope}) *text = expanded(*text);
  Credentials& credentials = client_.credentials;
  switch (auth.kind) {
    case Auth::Kind::None: break;
    case Auth::Kind::Bearer: credentials.token = auth.secret; break;
    case Auth::Kind::Basic: std::tie(credentials.user, credentials.password) = std::tie(auth.name, auth.secret); break;
    case Auth::Kind::Header: credentials.headers.push_back({auth.name, auth.secret}); break;
    case Auth::Kind::Parameter: credentials.parameters.push_back({auth.name, auth.secret}); break;
    case Auth::Kind::OAuth:
      client_.token = [&tokens = site_.tokens, auth, plain = client_](const Errand& errand,
                                                                      const std::string& refused) {
        return tokens.token(auth, plain, errand, refused);
      };
  }
}

WebClient Caller::client_for(size_t page, std::string_view key) const {
  return client_.at(fmt::format("page {} of {}{}{}", page, shown_address(api().url), key.empty() ? "" : " for ", key));
}

HttpRequest Caller::request_for(std::span<const Argument> arguments) const {
  HttpRequest request = request_;
  for (const Argument& argument : arguments) {
    const std::string& name = argument.binding->name;
    switch (argument.binding->place) {
      case Binding::Place::Query: request.url = with_parameter(request.url, {name, argument.text}); break;
      case Binding::Place::Path:
        request.url = replaced(request.url, '{' + name + '}', path_segment(argument.text));
        break;
      case Binding::Place::Header: request.headers.push_back({name, argument.text}); break;
      case Binding::Place::Body: put_in_body(argument, request.body.value());
    }
  }
  return request;
}

}  // namespace weft::http
