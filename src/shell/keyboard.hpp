#pragma once

#include <functional>
#include <optional>
#include <string>

#include "shell/terminal.hpp"

namespace weft::shell {

constexpr char32_t control(char letter) { return static_cast<char32_t>(letter) & 0x1FU; }
inline constexpr char32_t kEscape = control('[');

/// Reads characters in UTF-8 from the terminal. It reads no further than it must, so that what is typed ahead is still
/// there for Ctrl-C to drop, or for another program.
class Keyboard {
 public:
  /// `attend` is called when the window changes its size, and for Ctrl-Z.
  Keyboard(Terminal& terminal, std::function<void(Terminal::Event)> attend)
      : terminal_(terminal), attend_(std::move(attend)) {}

  /// From `start` to `stop`, the terminal puts marks around what is pasted, so that it is not taken for keys.
  void start();
  void stop() const;
  static constexpr const char* kStartOfPaste = "\\e[200~";

  /// An interrupt is Ctrl-C. Empty at the end.
  std::optional<char32_t> read();
  /// The rest of a paste, once its start has been read. Empty if it is broken off.
  std::optional<std::string> read_paste();

 private:
  Terminal& terminal_;
  std::function<void(Terminal::Event)> attend_;
  std::string bytes_;
  bool is_typed_ahead_ = false;
};

}  // namespace weft::shell
