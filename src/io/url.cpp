#include "io/url.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace weft {

std::optional<Url> Url::parse(std::string_view text) {
  const size_t scheme_end = text.find("://");
  const std::string scheme = lower_case(text.substr(0, scheme_end));
  if (scheme_end == std::string_view::npos || (scheme != "http" && scheme != "https")) return std::nullopt;
  Url url;
  text.remove_prefix(scheme_end + 3);
  if (const size_t mark = text.find('#'); mark != std::string_view::npos) {
    url.fragment = text.substr(mark + 1);
    text = text.substr(0, mark);
  }
  if (const size_t at = text.substr(0, text.find_first_of("/?")).rfind('@'); at != std::string_view::npos) {
    const size_t colon = std::min(text.find(':'), at);
    url.user = percent_decoded(text.substr(0, colon));
    url.password = percent_decoded(text.substr(0, at).substr(std::min(colon + 1, at)));
    text.remove_prefix(at + 1);
  }
  const std::string_view host = text.substr(0, text.find_first_of("/?"));
  const size_t colon = host.ends_with(']') ? std::string_view::npos : host.rfind(':');
  const bool has_port = colon != std::string_view::npos;
  if (host.empty() || (has_port && !std::ranges::all_of(host.substr(colon + 1), is_digit))) return std::nullopt;
  url.text = fmt::format("{}://{}", scheme, text);
  url.origin = fmt::format("{}://{}{}", scheme, lower_case(host), has_port ? "" : (scheme == "http" ? ":80" : ":443"));
  return url;
}

std::string shown_address(std::string_view url) {
  std::string shown(url.substr(0, url.find_first_of("?#")));
  const size_t scheme_end = shown.find("://");
  const size_t host = scheme_end == std::string::npos ? 0 : scheme_end + 3;
  const size_t at = shown.rfind('@', shown.find('/', host));
  return at == std::string::npos || at < host ? shown : shown.erase(host, at + 1 - host);
}

std::vector<std::string> secrets_in_query(std::string_view url) {
  constexpr size_t kShortest = 8;
  constexpr size_t kShortestNamed = 4;
  constexpr std::array kSecretNames = {"auth", "key", "pass", "secret", "sig", "token"};
  std::vector<std::string> secrets;
  for (const std::string_view parameter : split(url.substr(std::min(url.find('?'), url.size())), "&")) {
    const std::string_view value = parameter.substr(parameter.find('=') + 1);
    const std::string name = lower_case(parameter.substr(0, parameter.find('=')));
    const bool is_named_so =
        std::ranges::any_of(kSecretNames, [&](const char* part) { return name.find(part) != std::string::npos; });
    if (value.size() >= (is_named_so ? kShortestNamed : kShortest)) secrets.push_back(percent_decoded(value));
  }
  return secrets;
}

std::string with_parameters(std::string_view url, std::string_view parameters) {
  if (parameters.empty()) return std::string(url);
  return fmt::format("{}{}{}", url, url.find('?') == std::string_view::npos ? '?' : '&', parameters);
}

std::string without_parameters(std::string_view url, FunctionRef<bool(std::string_view)> is_dropped) {
  const size_t mark = url.find('?');
  if (mark == std::string_view::npos) return std::string(url);
  std::string kept(url.substr(0, mark));
  for (const std::string_view parameter : split(url.substr(mark + 1), "&")) {
    if (!is_dropped(parameter)) kept = with_parameters(kept, parameter);
  }
  return kept;
}

std::string form_encoded(const std::vector<HttpField>& fields) {
  return join(fields, "&",
              [](const HttpField& field) { return percent_encoded(field.name) + '=' + percent_encoded(field.value); });
}

std::string with_parameter(std::string_view url, const HttpField& parameter) {
  const auto has_its_name = [&](std::string_view other) {
    return percent_decoded(other.substr(0, other.find('='))) == parameter.name;
  };
  return with_parameters(without_parameters(url, has_its_name), form_encoded({parameter}));
}

}  // namespace weft
