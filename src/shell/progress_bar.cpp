#include "shell/progress_bar.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/plural.hpp"
#include "shell/terminal.hpp"

namespace weft::shell {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kDelay(1);
constexpr std::chrono::milliseconds kTick(100);

std::string spell_rows(uint64_t rows) {
  if (rows < 1'000'000) return quantity(rows, "row");
  return fmt::format("{:.1f} million rows", static_cast<double>(rows) / 1e6);
}

std::string line_for(const Progress& progress, size_t columns) {
  constexpr size_t kCells = 30;
  std::string line;
  if (progress.share) {
    // When all is read, there may still be sorting to do.
    const size_t percent = std::min<size_t>(static_cast<size_t>(*progress.share * 100), 99);
    const size_t cells = std::min(kCells, columns / 3);
    line = fmt::format("{:3}% [{:{}}] ", percent, std::string(cells * percent / 100, '#'), cells);
  }
  line += fmt::format("{:.1f} s", progress.seconds);
  if (progress.rows > 0) line += ", " + spell_rows(progress.rows);
  // A line that wraps could not be erased.
  return line.substr(0, columns - 1);
}

bool is_in_background() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

}  // namespace

ProgressBar::ProgressBar(const Engine& engine, bool is_wanted) {
  if (is_wanted && isatty(STDERR_FILENO) == 1) thread_ = std::thread([this, &engine] { keep_drawing(engine); });
}

ProgressBar::~ProgressBar() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    is_closed_ = true;
    draw("");
  }
  closing_.notify_one();
  thread_.join();
}

void ProgressBar::make_way(std::string_view text, FunctionRef<void()> print) {
  const std::lock_guard lock(mutex_);
  draw("");
  print();
  is_within_line_ = !text.ends_with('\n');
  hidden_until_ = Clock::now() + kDelay;
}

void ProgressBar::keep_drawing(const Engine& engine) {
  std::unique_lock lock(mutex_);
  while (!closing_.wait_for(lock, kTick, [&] { return is_closed_; })) {
    if (is_within_line_ || Clock::now() < hidden_until_ || is_in_background()) continue;
    const std::optional<Progress> progress = engine.progress();
    draw(progress && progress->seconds >= kDelay.count() ? line_for(*progress, columns_of(STDERR_FILENO)) : "");
  }
}

/// Spaces erase on any terminal. The cursor is left at the start of an empty line.
void ProgressBar::draw(const std::string& line) {
  if (line.empty() && drawn_width_ == 0) return;
  std::fputs(fmt::format("\r{:{}}{}", line, drawn_width_, line.empty() ? "\r" : "").c_str(), stderr);
  drawn_width_ = line.size();
}

}  // namespace weft::shell
