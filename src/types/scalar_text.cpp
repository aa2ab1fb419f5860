#include "types/scalar_text.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>

#include "base/text.hpp"

namespace weft {
namespace {

std::string_view without_plus(std::string_view text) {
  text = trim(text);
  return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
}

/// Takes a byte of exactly `length` digits off the front.
bool take_byte(std::string_view& text, size_t length, int base, uint8_t& byte) {
  if (text.size() < length) return false;
  const auto [end, status] = std::from_chars(text.data(), text.data() + length, byte, base);
  text.remove_prefix(length);
  return status == std::errc() && end == text.data();
}

template <class Float>
Fault parse_any_float(std::string_view text, Float& out) {
  text = without_plus(text);
  const auto [end, status] = fast_float::from_chars(text.data(), text.data() + text.size(), out);
  if (status == std::errc::invalid_argument || end != text.data() + text.size()) return Fault::InvalidText;
  if (out != 0 && !std::isinf(out)) return Fault::None;
  // Nonzero digits that became zero or infinity are out of range.
  return overflow_if(text.substr(0, text.find_first_of("eE")).find_first_of("123456789") != std::string_view::npos);
}

template <class Float>
void format_finite(Float value, std::string& out) {
  const Float size = std::abs(value);
  const auto limit = static_cast<Float>(std::is_same_v<Float, float> ? 1e6 : 1e15);
  const bool plain = size == 0 || (size >= static_cast<Float>(1e-4) && size < limit);
  std::array<char, 32> buffer{};
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  out.append(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, format).ptr);
}

}  // namespace

Fault parse_boolean(std::string_view text, bool& out) {
  text = trim(text);
  const auto abbreviates = [&](std::string_view word, size_t shortest) {
    return text.size() >= shortest && equal_ignoring_case(text, word.substr(0, text.size()));
  };
  out = abbreviates("true", 1) || abbreviates("yes", 1) || abbreviates("on", 2) || text == "1";
  const bool is_false = abbreviates("false", 1) || abbreviates("no", 1) || abbreviates("off", 2) || text == "0";
  return out || is_false ? Fault::None : Fault::InvalidText;
}

Fault parse_integer(std::string_view text, int64_t& out) {
  text = without_plus(text);
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), out);
  if (status == std::errc::invalid_argument || end != text.data() + text.size()) return Fault::InvalidText;
  return overflow_if(status != std::errc());
}

Fault parse_float(std::string_view text, double& out) { return parse_any_float(text, out); }

Fault parse_float(std::string_view text, float& out) { return parse_any_float(text, out); }

Fault parse_bytes(std::string_view text, std::string& out) {
  const bool hexadecimal = text.starts_with("\\x");
  if (hexadecimal) text.remove_prefix(2);
  while (!(hexadecimal ? text = trim(text) : text).empty()) {
    auto byte = static_cast<uint8_t>(text[0]);
    if (hexadecimal) {
      if (!take_byte(text, 2, 16, byte)) return Fault::InvalidText;
    } else if (text.starts_with("\\\\")) {
      text.remove_prefix(2);
    } else {
      text.remove_prefix(1);
      if (byte == '\\' && !take_byte(text, 3, 8, byte)) return Fault::InvalidText;
    }
    out += static_cast<char>(byte);
  }
  return Fault::None;
}

Fault parse_uuid(std::string_view text, Int128& out) {
  if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
  UInt128 bits = 0;
  for (int i = 0; i < 16; ++i) {
    if (i > 0 && i % 2 == 0 && text.starts_with('-')) text.remove_prefix(1);
    uint8_t byte = 0;
    if (!take_byte(text, 2, 16, byte)) return Fault::InvalidText;
    bits = (bits << 8U) | byte;
  }
  out = uuid_from_bits(bits);
  return text.empty() ? Fault::None : Fault::InvalidText;
}

void format_integer(int64_t value, std::string& out) {
  std::array<char, 20> buffer{};
  out.append(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value).ptr);
}

void format_float(double value, bool single, std::string& out) {
  if (std::isnan(value)) {
    out += "NaN";
  } else if (std::isinf(value)) {
    out += value < 0 ? "-Infinity" : "Infinity";
  } else if (single) {
    format_finite(static_cast<float>(value), out);
  } else {
    format_finite(value, out);
  }
}

void format_bytes(std::string_view bytes, std::string& out) {
  constexpr std::string_view kHex = "0123456789abcdef";
  out += "\\x";
  for (const char c : bytes) {
    const auto byte = static_cast<uint8_t>(c);
    (out += kHex[byte >> 4U]) += kHex[byte & 15U];
  }
}

void format_uuid(Int128 value, std::string& out) {
  std::string text = fmt::format("{:032x}", static_cast<UInt128>(uuid_from_bits(static_cast<UInt128>(value))));
  for (const size_t dash : {8U, 13U, 18U, 23U}) text.insert(dash, 1, '-');
  out += text;
}

}  // namespace weft
