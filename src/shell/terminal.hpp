#pragma once

#include <termios.h>

#include <atomic>
#include <chrono>
#include <optional>
#include <utility>

#include "base/cancel.hpp"
#include "io/file.hpp"

namespace weft::shell {

// As they are now, or 80 by 24 if it is no terminal or does not tell.
size_t columns_of(int descriptor);
size_t rows_of(int descriptor);

/// The user's terminal, and the signals that come with it. They are only taken while this waits, for a key or for a
/// task, so there are no handlers. It must be made before any other thread is.
class Terminal {
 public:
  enum class Event : uint8_t { Input, Interrupt, Resize, Suspend, End };

  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  /// Where prompts go: standard output, unless that leads elsewhere.
  int screen() const { return screen_; }
  void write(std::string_view text) const;
  /// Writes an escape sequence, unless the terminal is a dumb one.
  void control(std::string_view sequence) const;

  Event await_input();
  bool has_input() const;
  /// Stops the process, until it is continued.
  static void suspend();

  /// Runs a task on a thread of its own, and throws what it throws. Ctrl-C cancels it, and so does the limit.
  void run(FunctionRef<void(CancelToken&)> task, std::optional<std::chrono::milliseconds> limit = std::nullopt);
  /// Whether Ctrl-C or an ending signal has come during a task since the last call, even if too late to cancel it.
  bool take_interrupt() { return std::exchange(has_interrupt_, false); }
  /// Hands the terminal to `sh -c command`, whose `$1` is the argument. False unless that exits with 0.
  bool run_program(const std::string& command, const std::string& argument);

  /// The signal that has told the program to end, or 0.
  int ending_signal() const { return ending_signal_; }

 private:
  /// `Input` once the descriptor can be read, and empty after so many milliseconds. -1 stands for no limit.
  std::optional<Event> await(int descriptor, int milliseconds);
  void restore() const;

  Descriptor signals_;
  int screen_;
  bool is_dumb_;
  termios modes_{};
  bool has_interrupt_ = false;
  std::atomic<int> ending_signal_ = 0;
};

}  // namespace weft::shell
