#pragma once

#include <string>
#include <vector>

#include "server/core/options.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace weft::cli {

/// The options of `weft serve`.
class ServerOptions {
 public:
  explicit ServerOptions(CLI::App& app);

  /// Empty unless a server is asked for.
  std::optional<server::Options> finish();

 private:
  CLI::App& app_;
  server::Options options_;
  std::string password_file_;
  bool serves_ = false;
};

}  // namespace weft::cli
