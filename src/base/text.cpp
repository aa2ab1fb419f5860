#include "base/text.hpp"

#include <fmt/core.h>
#include <nettle/base16.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <utility>

#include "base/long_text.hpp"

namespace weft {
namespace {

constexpr int32_t kBrokenByte = -1;

/// utf8proc maps ß to the rare capital ẞ, which Unicode's simple case mapping and PostgreSQL do not.
int32_t capital(int32_t c) { return c == U'ß' ? c : utf8proc_toupper(c); }

template <class Mapping>
std::string map_code_points(std::string_view text, Mapping mapping) {
  std::string mapped;
  mapped.reserve(text.size());
  while (!text.empty()) append_code_point(mapping(take_code_point(text)), mapped);
  return mapped;
}

/// Edits between two names, where swapping two neighbours counts as one.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> previous(b.size() + 1);
  std::vector<size_t> current(b.size() + 1);
  std::iota(current.begin(), current.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(current);
    current[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      current[j] = std::min({previous[j] + 1, current[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        current[j] = std::min(current[j], older[j - 2] + 1);
      }
    }
  }
  return current.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

bool is_ascii(std::string_view text) {
  unsigned char seen = 0;
  for (const char c : text) seen |= static_cast<unsigned char>(c);
  return seen < 0x80;
}

size_t find_invalid_utf8(std::string_view text) {
  if (is_ascii(text)) return std::string_view::npos;
  for (std::string_view rest = text; !rest.empty();) {
    const size_t offset = text.size() - rest.size();
    if (take_code_point(rest) == kBrokenByte) return offset;
  }
  return std::string_view::npos;
}

size_t find_non_text(std::string_view bytes) { return std::min(find_invalid_utf8(bytes), bytes.find('\0')); }

size_t count_characters(std::string_view text) {
  return text.size() - static_cast<size_t>(std::count_if(text.begin(), text.end(), is_continuation_byte));
}

size_t character_offset(std::string_view text, size_t index) {
  for (size_t offset = 0; offset < text.size(); ++offset) {
    if (!is_continuation_byte(text[offset]) && index-- == 0) return offset;
  }
  return text.size();
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

std::pair<std::string_view, std::string_view> cut_at(std::string_view text, char mark) {
  const std::string_view before = text.substr(0, text.find(mark));
  return {before, text.substr(std::min(before.size() + 1, text.size()))};
}

std::string_view take_character(std::string_view& text) {
  const std::string_view character = text.substr(0, character_offset(text, 1));
  text.remove_prefix(character.size());
  return character;
}

int32_t take_code_point(std::string_view& text) {
  int32_t code_point = kBrokenByte;
  const auto length = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()),
                                       static_cast<utf8proc_ssize_t>(text.size()), &code_point);
  text.remove_prefix(length > 0 ? static_cast<size_t>(length) : 1);
  return code_point;
}

void append_code_point(int32_t code_point, std::string& out) {
  std::array<uint8_t, 4> bytes{};
  out.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(code_point, bytes.data()));
}

bool is_alphanumeric(int32_t code_point) {
  const utf8proc_category_t category = utf8proc_category(code_point);
  return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) || category == UTF8PROC_CATEGORY_ND ||
         category == UTF8PROC_CATEGORY_NL;
}

size_t display_width(std::string_view text) {
  if (is_ascii(text)) return text.size();
  size_t width = 0;
  while (!text.empty()) width += static_cast<size_t>(utf8proc_charwidth(take_code_point(text)));
  return width;
}

std::string lower_case(std::string_view text) {
  if (!is_ascii(text)) return map_code_points(text, utf8proc_tolower);
  std::string lower(text);
  for (char& c : lower) c = to_lower(c);
  return lower;
}

std::string upper_case(std::string_view text) { return map_code_points(text, capital); }

std::string title_case(std::string_view text) {
  bool in_word = false;
  return map_code_points(
      text, [&](int32_t c) { return std::exchange(in_word, is_alphanumeric(c)) ? utf8proc_tolower(c) : capital(c); });
}

std::string normal_form(std::string_view text, bool composed, bool compatible) {
  if (is_ascii(text)) return std::string(text);
  const int options =
      UTF8PROC_STABLE | (composed ? UTF8PROC_COMPOSE : UTF8PROC_DECOMPOSE) | (compatible ? UTF8PROC_COMPAT : 0);
  uint8_t* bytes = nullptr;
  const auto length = utf8proc_map(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &bytes,
                                   static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<uint8_t, decltype(&std::free)> owner(bytes, std::free);
  if (length == UTF8PROC_ERROR_NOMEM) throw std::bad_alloc();
  return length < 0 ? std::string(text) : std::string(bytes, bytes + length);
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  if (!is_ascii(a) || !is_ascii(b)) return lower_case(a) == lower_case(b);
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](char x, char y) { return to_lower(x) == to_lower(y); });
}

std::string quote(std::string_view text, char mark) {
  std::string quoted(1, mark);
  for (const char c : text) quoted.append(c == mark ? 2 : 1, c);
  return quoted += mark;
}

std::string printable(std::string_view text) {
  return map_code_points(text, [](int32_t c) -> int32_t {
    if (c == kBrokenByte) return U'\uFFFD';
    return utf8proc_category(c) == UTF8PROC_CATEGORY_CC ? ' ' : c;
  });
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  return join(split(text, from), to, std::identity());
}

std::string percent_encoded(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string encoded;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (is_letter(c) || is_digit(c) || c == '-' || c == '.' || c == '_' || c == '~') {
      encoded += c;
    } else {
      encoded += {'%', kDigits[byte / 16U], kDigits[byte % 16U]};
    }
  }
  return encoded;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (; !text.empty(); text.remove_prefix(1)) {
    unsigned char byte = 0;
    const std::string_view digits = text.substr(1, 2);
    const bool is_escape =
        text[0] == '%' && std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.begin() + 2;
    decoded += is_escape ? static_cast<char>(byte) : text[0];
    if (is_escape) text.remove_prefix(2);
  }
  return decoded;
}

std::string hexadecimal(std::string_view bytes) {
  std::string text(BASE16_ENCODE_LENGTH(bytes.size()), '\0');
  base16_encode_update(text.data(), bytes.size(), reinterpret_cast<const uint8_t*>(bytes.data()));
  return text;
}

std::string abbreviate(std::string_view text, size_t limit) {
  const size_t end = std::min(character_offset(text, limit), 4 * limit);
  return printable(text.substr(0, end)) + (end < text.size() ? "..." : "");
}

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (size_t found = 0; !separator.empty() && (found = find_part(text, separator)) != std::string_view::npos;
       text.remove_prefix(found + separator.size())) {
    parts.push_back(text.substr(0, found));
  }
  parts.push_back(text);
  return parts;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string joined;
  for (size_t i = 0; i < parts.size(); ++i) joined.append(i == 0 ? "" : separator).append(parts[i]);
  return joined;
}

std::string suggest(std::string_view name, std::span<const std::string> candidates) {
  constexpr size_t kCompared = 100;  // bytes of each name: the distance takes quadratic time
  constexpr size_t kListed = 8;
  const std::string wanted = lower_case(name).substr(0, kCompared);
  const std::string* nearest = nullptr;
  size_t least = (wanted.size() / 2) + 1;
  for (const std::string& candidate : candidates) {
    const std::string known = lower_case(candidate).substr(0, kCompared);
    size_t distance = edit_distance(wanted, known);
    if (wanted.size() > 2 && known.find(wanted) != std::string::npos) distance = std::min(distance, wanted.size() / 2);
    if (distance < least) {
      least = distance;
      nearest = &candidate;
    }
  }
  if (nearest) return fmt::format("did you mean \"{}\"?", printable(*nearest));
  if (candidates.empty()) return {};
  const auto listed = candidates.first(std::min(candidates.size(), kListed));
  return fmt::format("known: {}{}", printable(join(listed, ", ")), candidates.size() > kListed ? ", ..." : "");
}

}  // namespace weft
