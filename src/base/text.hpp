#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c; }
constexpr bool is_continuation_byte(char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U; }

std::string_view trim(std::string_view text);
bool is_ascii(std::string_view text);
/// The offset of the first byte that is not valid UTF-8, or `npos`.
size_t find_invalid_utf8(std::string_view text);
/// The same for the first that is not valid or is zero, which no text of SQL's can hold.
size_t find_non_text(std::string_view bytes);
inline bool is_text(std::string_view bytes) { return find_non_text(bytes) == std::string_view::npos; }
size_t count_characters(std::string_view text);
/// The byte at which character number `index` starts, or the size of a shorter text.
size_t character_offset(std::string_view text, size_t index);
/// Takes the prefix off the text, if the text starts with it.
bool take_prefix(std::string_view& text, std::string_view prefix);
/// Takes the bytes that pass the test off the front.
template <class Test>
std::string_view take_while(std::string_view& text, Test test) {
  const std::string_view taken(text.begin(), std::ranges::find_if_not(text, test));
  text.remove_prefix(taken.size());
  return taken;
}
/// What stands before and after the first `mark`. Without one, all stands before.
std::pair<std::string_view, std::string_view> cut_at(std::string_view text, char mark);
/// Takes the first character, if there is one, off the text.
std::string_view take_character(std::string_view& text);
/// Takes one code point off a text that is not empty. If none starts there, it takes a byte and is negative.
int32_t take_code_point(std::string_view& text);
void append_code_point(int32_t code_point, std::string& out);
/// A letter or a digit of any script.
bool is_alphanumeric(int32_t code_point);
/// The columns that the text takes on a terminal.
size_t display_width(std::string_view text);

std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
/// Each word starts with a capital, and goes on in small letters.
std::string title_case(std::string_view text);
/// One of Unicode's normal forms: NFC is composed and not compatible.
std::string normal_form(std::string_view text, bool composed, bool compatible);
bool equal_ignoring_case(std::string_view a, std::string_view b);

/// The text between two `mark`s, with each one inside it doubled.
std::string quote(std::string_view text, char mark);
/// The text with control characters and broken UTF-8 replaced, so that it is safe in a message.
std::string printable(std::string_view text);
std::string replaced(std::string_view text, std::string_view from, std::string_view to);
/// With `%XX` for each byte but letters, digits and `-._~`.
std::string percent_encoded(std::string_view text);
std::string percent_decoded(std::string_view text);
/// Two small digits for each byte.
std::string hexadecimal(std::string_view bytes);

/// The first `limit` characters, printable.
std::string abbreviate(std::string_view text, size_t limit = 60);
/// An empty separator splits nothing.
std::vector<std::string_view> split(std::string_view text, std::string_view separator);
std::string join(std::span<const std::string> parts, std::string_view separator);

/// Joins what `spell` makes of each item.
template <class Items, class Spell>
std::string join(const Items& items, std::string_view separator, Spell spell) {
  std::vector<std::string> parts;
  parts.reserve(std::size(items));
  for (const auto& item : items) parts.emplace_back(spell(item));
  return join(parts, separator);
}

/// A hint for a name that was not found: the nearest candidate if one is near, else the first few.
std::string suggest(std::string_view name, std::span<const std::string> candidates);

template <class Items, class NameOf>
std::string suggest(std::string_view name, const Items& items, NameOf name_of) {
  std::vector<std::string> names;
  names.reserve(std::size(items));
  for (const auto& item : items) names.emplace_back(std::invoke(name_of, item));
  return suggest(name, names);
}

}  // namespace weft
