#include <algorithm>
#include <array>

#include "base/digest.hpp"
#include "base/long_text.hpp"
#include "functions/algebra.hpp"
#include "functions/vectorize.hpp"

namespace weft {
namespace {

using View = std::string_view;

/// Unicode's White_Space.
bool is_white_space(int32_t c) {
  if (c < 0x80) return c >= 0 && is_space(static_cast<char>(c));
  constexpr std::u32string_view kOthers = U"\x85\u00A0\u1680\u2028\u2029\u202F\u205F\u3000";
  return (c >= 0x2000 && c <= 0x200A) || kOthers.find(static_cast<char32_t>(c)) != std::u32string_view::npos;
}

View strip_front(View text) {
  for (View rest = text; !rest.empty() && is_white_space(take_code_point(rest));) text = rest;
  return text;
}

View strip_back(View text) {
  while (!text.empty()) {
    size_t start = text.size() - 1;
    while (start > 0 && is_continuation_byte(text[start])) --start;
    if (View last = text.substr(start); !is_white_space(take_code_point(last))) break;
    text = text.substr(0, start);
  }
  return text;
}

View strip(View text) { return strip_back(strip_front(text)); }

int64_t position_from(int64_t start, View text, View part) {
  const size_t from = character_offset(text, static_cast<size_t>(std::max<int64_t>(start, 1) - 1));
  const size_t found = find_part(text, part, from);
  return found == View::npos ? 0 : static_cast<int64_t>(count_characters(text.substr(0, found))) + 1;
}

Fault first_code_point(Invocation& call, View text, int64_t& out) {
  if (text.empty()) return call.refuse("an empty string has no first character");
  out = take_code_point(text);
  return Fault::None;
}

// These three pass a value on, unless the text that it leads to is too long.

Fault bounded_text(View text, View& out) { return check_algebra_length(out = text); }

Fault bounded_width(int64_t width, int64_t& out) {
  out = width;
  return width > int64_t{kLongestAlgebraText} ? Fault::TooLarge : Fault::None;
}

Fault repeat(View text, int64_t times, std::string& out) {
  if (Int128{times} * static_cast<Int128>(count_characters(text)) > Int128{kLongestAlgebraText}) return Fault::TooLarge;
  for (int64_t i = 0; i < times && !text.empty(); ++i) out += text;
  return Fault::None;
}

Fault named_digest(Invocation& call, View text, View algorithm, std::string& out) {
  using Named = std::pair<View, Digest>;
  constexpr auto kDigests = std::to_array<Named>({{"md5", Digest::Md5},
                                                  {"sha", Digest::Sha1},
                                                  {"sha1", Digest::Sha1},
                                                  {"sha256", Digest::Sha256},
                                                  {"sha2_256", Digest::Sha256},
                                                  {"sha384", Digest::Sha384},
                                                  {"sha512", Digest::Sha512},
                                                  {"sha2_512", Digest::Sha512}});
  const auto* found = std::ranges::find(kDigests, lower_case(trim(algorithm)), &Named::first);
  if (found == kDigests.end()) return call.refuse("the algorithms are MD5, SHA1, SHA256, SHA384 and SHA512");
  out = hexadecimal(digest(found->second, text));
  return Fault::None;
}

Fault sha2(Invocation& call, View text, int64_t bits, std::string& out) {
  switch (bits) {
    case 224: out = hexadecimal(digest(Digest::Sha224, text)); break;
    case 0:
    case 256: out = hexadecimal(digest(Digest::Sha256, text)); break;
    case 384: out = hexadecimal(digest(Digest::Sha384, text)); break;
    case 512: out = hexadecimal(digest(Digest::Sha512, text)); break;
    default: return call.refuse("the bits are 224, 256, 384 or 512");
  }
  return Fault::None;
}

}  // namespace

void register_algebra_text(FunctionRegistry& registry) {
  using enum TypeId;
  registry.add({"$algebra:trim", {Text}, Text, vectorize<strip>()});
  registry.add({"$algebra:ltrim", {Text}, Text, vectorize<strip_front>()});
  registry.add({"$algebra:rtrim", {Text}, Text, vectorize<strip_back>()});
  registry.add({"$algebra:instr", {BigInt, Text, Text}, Integer, vectorize<position_from>()});
  registry.add({"$algebra:asc", {Text}, Integer, vectorize<first_code_point>()});
  registry.add({"$algebra:string", {Text}, Text, vectorize<bounded_text>()});
  registry.add({"$algebra:pad", {BigInt}, BigInt, vectorize<bounded_width>()});
  registry.add({"$algebra:repeat", {Text, BigInt}, Text, vectorize<repeat>()});
  registry.add({"$algebra:digest", {Text, Text}, Text, vectorize<named_digest>()});
  registry.add({"$algebra:sha2", {Text, BigInt}, Text, vectorize<sha2>()});
}

}  // namespace weft
