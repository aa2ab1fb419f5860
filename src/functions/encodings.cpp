#include <fmt/core.h>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "functions/registry.hpp"
#include "functions/vectorize.hpp"
#include "types/scalar_text.hpp"

// Between text, bytes and code points, and digests.
namespace weft {
namespace {

using View = std::string_view;

template <Digest Kind>
std::string digest_of(View bytes) {
  return digest(Kind, bytes);
}

std::string md5(View bytes) { return hexadecimal(digest(Digest::Md5, bytes)); }

/// In lines of 76 characters.
std::string to_base64(View bytes) {
  constexpr size_t kBytesPerLine = 57;
  std::string text;
  for (size_t first = 0; first < bytes.size(); first += kBytesPerLine) {
    const View line = bytes.substr(first, kBytesPerLine);
    text += base64(line);
    if (line.size() == kBytesPerLine) text += '\n';
  }
  return text;
}

Fault decode_base64(View text, std::string& out) {
  std::optional<std::string> bytes = from_base64(text);
  if (!bytes) return Fault::InvalidText;
  out = std::move(*bytes);
  return Fault::None;
}

std::string to_escaped(View bytes) {
  std::string text;
  for (const char c : bytes) {
    const auto byte = static_cast<uint8_t>(c);
    byte == 0 || byte >= 0x80 ? text += fmt::format("\\{:03o}", byte) : text.append(c == '\\' ? 2 : 1, c);
  }
  return text;
}

constexpr View kKnownFormats = "the formats are base64, escape and hex";

Fault encode(Invocation& call, View bytes, View format, std::string& out) {
  const std::string name = lower_case(format);
  if (name != "hex" && name != "base64" && name != "escape") return call.refuse(kKnownFormats);
  out = name == "hex" ? hexadecimal(bytes) : name == "base64" ? to_base64(bytes) : to_escaped(bytes);
  return check_length(out);
}

Fault decode(Invocation& call, View text, View format, std::string& out) {
  const std::string name = lower_case(format);
  if (name == "hex") return parse_bytes(std::string("\\x").append(text), out);
  if (name == "base64") return decode_base64(text, out);
  if (name != "escape") return call.refuse(kKnownFormats);
  return text.starts_with("\\x") ? Fault::InvalidText : parse_bytes(text, out);
}

Fault convert(Invocation& call, View text, View encoding, View& out) {
  out = text;
  if (!equal_ignoring_case(encoding, "utf8") && !equal_ignoring_case(encoding, "utf-8"))
    return call.refuse("the only encoding is UTF8", Fault::Unsupported);
  return is_text(text) ? Fault::None : Fault::InvalidText;
}

template <class Unsigned>
std::string to_hex(int64_t value) {
  return fmt::format("{:x}", static_cast<Unsigned>(value));
}

int64_t first_code_point(View text) { return text.empty() ? 0 : take_code_point(text); }

Fault character(int64_t code_point, std::string& out) {
  if (code_point < 1 || code_point > 0x10FFFF || (code_point >= 0xD800 && code_point <= 0xDFFF))
    return Fault::InvalidArgument;
  append_code_point(static_cast<int32_t>(code_point), out);
  return Fault::None;
}

Fault normalize(Invocation& call, View text, View form, std::string& out) {
  const std::string name = upper_case(form);
  if (name != "NFC" && name != "NFD" && name != "NFKC" && name != "NFKD")
    return call.refuse("the forms are NFC, NFD, NFKC and NFKD");
  out = normal_form(text, name.ends_with('C'), name.starts_with("NFK"));
  return check_length(out);
}

Fault is_normalized(Invocation& call, View text, View form, bool& out) {
  std::string normal;
  const Fault fault = normalize(call, text, form, normal);
  out = normal == text;
  return fault;
}

Fault get_byte(View bytes, int64_t index, int64_t& out) {
  if (index < 0 || index >= std::ssize(bytes)) return Fault::InvalidArgument;
  out = bytes_of(bytes)[index];
  return Fault::None;
}

}  // namespace

void register_encodings(FunctionRegistry& registry) {
  using enum TypeId;
  for (const TypeId type : {Text, Bytes}) registry.add({"md5", {type}, Text, vectorize<md5>()});
  registry.add({"sha224", {Bytes}, Bytes, vectorize<digest_of<Digest::Sha224>>()});
  registry.add({"sha256", {Bytes}, Bytes, vectorize<digest_of<Digest::Sha256>>()});
  registry.add({"sha384", {Bytes}, Bytes, vectorize<digest_of<Digest::Sha384>>()});
  registry.add({"sha512", {Bytes}, Bytes, vectorize<digest_of<Digest::Sha512>>()});
  registry.add({"encode", {Bytes, Text}, Text, vectorize<encode>()});
  registry.add({"decode", {Text, Text}, Bytes, vectorize<decode>()});
  registry.add({"convert_from", {Bytes, Text}, Text, vectorize<convert>()});
  registry.add({"convert_to", {Text, Text}, Bytes, vectorize<convert>()});
  registry.add({"to_hex", {Integer}, Text, vectorize<to_hex<uint32_t>>()});
  registry.add({"to_hex", {BigInt}, Text, vectorize<to_hex<uint64_t>>()});
  registry.add({"ascii", {Text}, Integer, vectorize<first_code_point>()});
  registry.add({"chr", {BigInt}, Text, vectorize<character>()});
  registry.add({"normalize", {Text, Text}, Text, vectorize<normalize>()}, {{"form", "NFC"}});
  registry.add({"is_normalized", {Text, Text}, Boolean, vectorize<is_normalized>()}, {{"form", "NFC"}});
  registry.add({"get_byte", {Bytes, BigInt}, Integer, vectorize<get_byte>()});
}

}  // namespace weft
