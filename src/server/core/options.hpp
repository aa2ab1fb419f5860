#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "catalog/access.hpp"

namespace weft::server {

using Seconds = std::chrono::duration<double>;

/// How `weft serve` was started. `docs/server.md` explains each.
struct Options {
  std::string host = "127.0.0.1";
  /// A protocol without a port is not served. 0 stands for any that is free.
  std::optional<uint16_t> postgres_port;
  std::optional<uint16_t> http_port;

  std::string password;  // over HTTP it is the token; empty lets anyone in
  std::string certificate_file;
  std::string key_file;
  std::vector<std::string> host_names;  // that a Host header may have, besides the server's own
  std::vector<std::string> origins;     // whose pages may call the server, besides its own
  Permissions granted;

  size_t max_clients = 256;  // for each protocol
  size_t max_queries = 16;   // that run at once; further ones wait
  size_t max_message = 32 << 20;
  std::optional<size_t> total_memory;
  /// For which a client may keep the server waiting: to log in, within a message, or to take a result.
  Seconds client_timeout{60};
  Seconds drain_time{30};
  bool logs_queries = true;

  bool uses_tls() const { return !certificate_file.empty(); }
};

}  // namespace weft::server
