#pragma once

#include <optional>
#include <string>

#include "weft/engine.hpp"

namespace weft::shell {

struct Options {
  std::string greeting;
  std::optional<std::string> output;  // a file for the results
  bool is_quiet = false;
  bool shows_time = false;
};

/// Reads statements from the terminal and runs them, until the user leaves. Returns the signal that ended it, or 0.
/// No other thread may be running.
int run(Engine& engine, const Options& options);

}  // namespace weft::shell
