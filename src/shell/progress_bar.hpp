#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/function_ref.hpp"
#include "weft/engine.hpp"

namespace weft::shell {

/// While it lives, shows on standard error how far a statement has come that has run for over a second.
class ProgressBar {
 public:
  /// It shows nothing unless `is_wanted`, and standard error is a terminal.
  ProgressBar(const Engine& engine, bool is_wanted);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// Erases the bar, and keeps it away while `print` writes the text. It stays away while more keeps coming, since that
  /// may reach the terminal late, through a pipe, and for as long as a line is unfinished.
  void make_way(std::string_view text, FunctionRef<void()> print);

 private:
  void keep_drawing(const Engine& engine);
  void draw(const std::string& line);

  std::mutex mutex_;
  std::condition_variable closing_;
  bool is_closed_ = false;
  size_t drawn_width_ = 0;
  bool is_within_line_ = false;
  std::chrono::steady_clock::time_point hidden_until_;
  std::thread thread_;
};

}  // namespace weft::shell
