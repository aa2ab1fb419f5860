#include "base/passwords.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace weft {

std::string without_passwords(std::string_view text) {
  std::string safe;
  // Hides from `first` to `end`, and goes on from there.
  const auto hide = [&](size_t first, size_t end) {
    safe.append(text.substr(0, first)) += "***";
    text.remove_prefix(std::min(end, text.size()));
  };
  for (size_t url = text.find("://"); url != std::string::npos;) {
    const std::string_view word = text.substr(url, text.find_first_of(" \n", url) - url);
    const size_t colon = word.find(':', 1);
    const size_t at = word.rfind('@');
    const bool has_password = at != std::string::npos && colon < at;
    if (has_password) hide(url + colon + 1, url + at);
    url = text.find("://", has_password ? word.size() - at : url + word.size());
  }
  for (const std::string_view option : {"password=", "pwd=", "token="}) {
    const std::string whole = std::exchange(safe, {}).append(text);
    const auto is_same = [](char a, char b) { return to_lower(a) == b; };
    for (text = whole; const auto found = std::ranges::search(text, option, is_same);) {
      const auto value = static_cast<size_t>(found.end() - text.begin());
      hide(value, text.find_first_of(text.substr(value).starts_with('{') ? "\n" : "&; \n", value));
    }
    safe += std::exchange(text, {});
  }
  return safe;
}

std::string with_stars_in_urls(std::string_view line) {
  std::string shown;
  const auto hide = [&](std::string_view secret) { shown.append(count_characters(secret), '*'); };
  for (size_t scheme = line.find("://"); scheme != std::string_view::npos; scheme = line.find("://")) {
    shown += line.substr(0, scheme + 3);
    line.remove_prefix(scheme + 3);
    std::string_view url = line.substr(0, line.find_first_of(" \t\"'>"));
    line.remove_prefix(url.size());
    const std::string_view host = url.substr(0, url.find_first_of("/?"));
    if (const size_t colon = host.find(':'), at = host.rfind('@'); at != std::string_view::npos && colon < at) {
      shown += host.substr(0, colon + 1);
      hide(host.substr(colon + 1, at - colon - 1));
      url.remove_prefix(at);
    }
    for (size_t equals = url.find('='); equals != std::string_view::npos; equals = url.find('=')) {
      const std::string_view value = url.substr(equals + 1, url.find('&', equals) - equals - 1);
      shown += url.substr(0, equals + 1);
      hide(value);
      url.remove_prefix(equals + 1 + value.size());
    }
    shown += url;
  }
  return shown += line;
}

}  // namespace weft
