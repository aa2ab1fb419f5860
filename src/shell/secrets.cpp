#include "shell/secrets.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "frontend/algebra/tokens.hpp"

namespace weft::shell {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr std::string_view kStars = "***";

bool is_placeholder(std::string_view value) { return value.starts_with("${") && value.find('}') == value.size() - 1; }

/// In a query, `key` is too common a name to tell anything.
bool names_secret(std::string_view name, bool is_in_address) {
  constexpr auto kEndings = std::to_array<std::string_view>(
      {"password", "passwd", "pwd", "secret", "token", "apikey", "api_key", "access_key", "authorization"});
  constexpr auto kInAddresses =
      std::to_array<std::string_view>({"key", "appid", "auth", "credential", "sig", "signature"});
  const auto ends = [lower = lower_case(name)](std::string_view ending) { return lower.ends_with(ending); };
  return std::ranges::any_of(kEndings, ends) || (is_in_address && std::ranges::any_of(kInAddresses, ends));
}

/// Returns where the text goes on.
size_t hide(std::string& text, size_t start, size_t end) {
  end = std::min(end, text.size());
  if (start >= end || is_placeholder(std::string_view(text).substr(start, end - start))) return start;
  text.replace(start, end - start, kStars);
  return start + kStars.size();
}

void hide_passwords_of_users(std::string& text) {
  for (size_t scheme = text.find("://"); scheme != kNone; scheme = text.find("://", scheme + 1)) {
    // A password may hold nearly anything, so the address ends only at a blank, or with the mark that it began with.
    const size_t before = text.find_last_of(" \t\n'\"<", scheme);
    const char mark = before == kNone || is_space(text[before]) ? ' ' : (text[before] == '<' ? '>' : text[before]);
    const size_t at = text.rfind('@', text.find_first_of(std::string{mark, '\n'}, scheme));
    if (const size_t colon = text.find(':', scheme + 1); at != kNone && colon < at) hide(text, colon + 1, at);
  }
}

/// `name=value` in an address, and `name = 'value'` or `name => 'value'` anywhere.
void hide_named_values(std::string& text) {
  for (size_t equals = text.find('=', 1); equals != kNone; equals = text.find('=', equals + 1)) {
    const std::string_view before = trim(std::string_view(text).substr(0, equals));
    const std::string_view word = before.substr(before.find_last_of(" \t\n") + 1);
    const bool is_in_address = word.find("://") != kNone || lower_case(word).find("odbc:") != kNone;
    if (!names_secret(word, is_in_address)) continue;
    const size_t value = std::min(text.find_first_not_of("> \t\n", equals + 1), text.size());
    if (text[value] == '\'' || text[value] == '"' || text[value] == '{') {
      const char mark = text[value] == '{' ? '}' : text[value];
      size_t end = text.find(mark, value + 1);
      while (end != kNone && text[end + 1] == mark) end = text.find(mark, end + 2);
      equals = hide(text, value + 1, end);
    } else if (value == equals + 1) {
      equals = hide(text, value, text.find_first_of("&;'\"> \t\n", value));
    }
  }
}

/// Its stars keep the length of the text.
void hide_declared_secrets(std::string& text) {
  const std::string hidden = algebra::without_secrets(text);
  for (size_t i = 0; i < text.size(); ++i) {
    if (hidden[i] == text[i]) continue;
    const size_t end = std::min(hidden.find_first_not_of('*', i), text.size());
    if (!is_placeholder(std::string_view(text).substr(i, end - i))) text.replace(i, end - i, end - i, '*');
    i = end;
  }
}

}  // namespace

std::string without_secrets(std::string_view text) {
  std::string safe(text);
  hide_declared_secrets(safe);
  hide_passwords_of_users(safe);
  hide_named_values(safe);
  return safe;
}

}  // namespace weft::shell
