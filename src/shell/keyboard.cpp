#include "shell/keyboard.hpp"

#include <unistd.h>

#include <bit>
#include <utility>

#include "base/text.hpp"

namespace weft::shell {
namespace {

/// Whether they start with a whole character, or with what can no longer become one.
bool is_decided(std::string_view bytes) {
  if (bytes.empty()) return false;
  const int length = std::countl_one(static_cast<unsigned char>(bytes[0]));
  return length > 4 || std::ssize(bytes) >= length || (bytes.size() > 1 && !is_continuation_byte(bytes.back()));
}

}  // namespace

void Keyboard::start() {
  terminal_.control("\x1b[?2004h");
  is_typed_ahead_ = true;
}

void Keyboard::stop() const { terminal_.control("\x1b[?2004l"); }

std::optional<char32_t> Keyboard::read() {
  while (!is_decided(bytes_)) {
    is_typed_ahead_ = is_typed_ahead_ && terminal_.has_input();
    const Terminal::Event event = terminal_.await_input();
    if (event == Terminal::Event::End) return std::nullopt;
    if (event == Terminal::Event::Interrupt) return control('C');
    if (event != Terminal::Event::Input) {
      attend_(event);
      continue;
    }
    char byte = 0;
    if (::read(STDIN_FILENO, &byte, 1) != 1) return std::nullopt;
    bytes_ += byte;
  }
  std::string_view rest = bytes_;
  const int32_t code_point = take_code_point(rest);
  bytes_.erase(0, bytes_.size() - rest.size());
  // Ctrl-D turns into NUL if it is typed before the terminal is raw.
  if (code_point == 0 && is_typed_ahead_) return control('D');
  return code_point < 0 ? U'\uFFFD' : static_cast<char32_t>(code_point);
}

std::optional<std::string> Keyboard::read_paste() {
  constexpr std::string_view kEndOfPaste = "\x1b[201~";
  const auto is_break = [](char32_t c) { return c == '\n' || c == '\r'; };
  std::string text;
  for (char32_t last = 0; !text.ends_with(kEndOfPaste);) {
    const char32_t next = read().value_or(control('C'));
    if (next == control('C')) return std::nullopt;
    // The terminal swaps the two, so a pair comes in either order.
    const bool ends_pair = is_break(next) && is_break(last) && last != next;
    if (next != 0 && !ends_pair) append_code_point(is_break(next) ? '\n' : static_cast<int32_t>(next), text);
    last = ends_pair ? 0 : next;
  }
  return text.substr(0, text.size() - kEndOfPaste.size());
}

}  // namespace weft::shell
