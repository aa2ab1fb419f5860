#include "formats/postgres/messages.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "formats/postgres/bytes.hpp"

namespace weft::postgres {
namespace {

/// `read` must take the whole body.
template <class Read>
auto read_whole(std::string_view body, std::string_view name, Read read) {
  try {
    ByteReader in(body);
    auto message = read(in);
    if (in.size() == 0) return message;
  } catch (const Unreadable&) {
    throw Violation(fmt::format("{} ends too soon", name));
  }
  throw Violation(fmt::format("{} has bytes after its end", name));
}

/// Between spaces, unless a backslash stands before one.
std::vector<std::string> words_of(std::string_view options) {
  std::vector<std::string> words(1);
  for (size_t i = 0; i < options.size(); ++i) {
    if (is_space(options[i])) {
      words.emplace_back();
    } else {
      words.back() += options[i] == '\\' && i + 1 < options.size() ? options[++i] : options[i];
    }
  }
  std::erase(words, "");
  return words;
}

void add_options(std::string_view options, Opening& opening) {
  for (const std::string& word : words_of(options)) {
    if (word == "-c") continue;
    std::string_view setting = word;
    if (!take_prefix(setting, "--")) take_prefix(setting, "-c");
    const size_t equals = setting.find('=');
    if (equals == std::string_view::npos)
      throw Violation(fmt::format("the option \"{}\" is not of the form -c name=value", abbreviate(word)));
    opening.parameters.emplace_back(setting.substr(0, equals), setting.substr(equals + 1));
  }
}

Opening take_opening(ByteReader& in) {
  constexpr uint16_t kSpecial = 1234;
  const auto major = in.take<uint16_t>();
  const auto minor = in.take<uint16_t>();
  if (major == kSpecial && minor == 5679) return {Opening::Kind::Tls};
  if (major == kSpecial && minor == 5680) return {Opening::Kind::Gss};
  if (major == kSpecial && minor == 5678)
    return {.kind = Opening::Kind::Cancel, .process_id = in.take<int32_t>(), .secret = in.take<int32_t>()};
  if (major != 3) throw Violation(fmt::format("the server speaks version 3 of the protocol, not {}.{}", major, minor));
  Opening opening{.minor_version = minor};
  for (std::string_view name = in.take_string(); !name.empty(); name = in.take_string()) {
    const std::string_view value = in.take_string();
    if (find_invalid_utf8(value) != std::string_view::npos)
      throw Violation(fmt::format("the value of {} is not in the UTF-8 encoding", abbreviate(name)));
    name == "options" ? add_options(value, opening) : void(opening.parameters.emplace_back(name, value));
  }
  return opening;
}

Formats take_formats(ByteReader& in) {
  Formats formats;
  for (auto count = in.take<uint16_t>(); count > 0; --count) {
    const auto code = in.take<uint16_t>();
    if (code > 1) throw Violation(fmt::format("there is no format {}", code));
    formats.given.push_back(code == 1);
  }
  return formats;
}

std::optional<std::string_view> take_value(ByteReader& in) {
  const auto size = in.take<int32_t>();
  return size == -1 ? std::nullopt : std::optional(in.take(static_cast<uint32_t>(size)));
}

Message take_message(Message::Type type, ByteReader& in) {
  using enum Message::Type;
  Message message{type};
  switch (type) {
    case Query: message.text = in.take_string(); break;
    case Parse:
      message.statement = in.take_string();
      message.text = in.take_string();
      for (auto count = in.take<uint16_t>(); count > 0; --count) message.parameter_types.push_back(in.take<uint32_t>());
      break;
    case Bind:
      message.portal = in.take_string();
      message.statement = in.take_string();
      message.value_formats = take_formats(in);
      for (auto count = in.take<uint16_t>(); count > 0; --count) message.values.push_back(take_value(in));
      message.result_formats = take_formats(in);
      if (!message.value_formats.fits(message.values.size()))
        throw Violation("a Bind message has another number of formats than of values");
      break;
    case Describe:
    case Close: {
      const char what = in.take(1)[0];
      if (what != 'S' && what != 'P') throw Violation("only a statement or a portal can be described or closed");
      (what == 'S' ? message.statement : message.portal) = in.take_string();
      break;
    }
    case Execute:
      message.portal = in.take_string();
      message.most_rows = static_cast<uint32_t>(std::max(in.take<int32_t>(), 0));
      break;
    case FunctionCall:
    case CopyData:
    case CopyFail: in.take(in.size()); break;
    case Flush:
    case Sync:
    case Terminate:
    case CopyDone: break;
  }
  return message;
}

}  // namespace

size_t body_size(std::string_view length, size_t most) {
  const auto size = ByteReader(length).take<uint32_t>();
  if (size < sizeof size) throw Violation("a message is shorter than its own length");
  if (size - sizeof size > most)
    throw Violation(fmt::format("a message of {} bytes is longer than the limit of {}", size, most));
  return size - sizeof size;
}

Opening Opening::of(std::string_view body) { return read_whole(body, "the first message", take_opening); }

std::string Opening::value_of(std::string_view parameter) const {
  const auto found = std::ranges::find(parameters, parameter, &std::pair<std::string, std::string>::first);
  return found == parameters.end() ? "" : found->second;
}

SaslStart SaslStart::of(std::string_view body) {
  return read_whole(body, "the first message of the login",
                    [](ByteReader& in) { return SaslStart{in.take_string(), take_value(in).value_or("")}; });
}

Message::Type Message::type_of(char byte) {
  if (std::string_view("QPBDECHSXFdcf").find(byte) == std::string_view::npos)
    throw Violation(fmt::format("there is no message of type {}", static_cast<unsigned char>(byte)));
  return static_cast<Type>(byte);
}

Message Message::of(Type type, std::string_view body) {
  return read_whole(body, std::string("message ") + static_cast<char>(type),
                    [&](ByteReader& in) { return take_message(type, in); });
}

}  // namespace weft::postgres
