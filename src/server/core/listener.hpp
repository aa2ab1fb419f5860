#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "io/file.hpp"

namespace weft::server {

/// Whether every address that the name stands for is one of loopback.
bool is_loopback(const std::string& host);

/// The address of a connection's own end, in digits.
std::string local_host_of(int descriptor);

/// A TCP port, on the first address that the name stands for.
class Listener {
 public:
  struct Arrival {
    int descriptor;  // which does not block, and is the caller's to close
    std::string address;
  };

  /// 0 stands for any port that is free.
  Listener(const std::string& host, uint16_t port);

  uint16_t port() const;
  std::optional<Arrival> accept(std::chrono::milliseconds patience) const;

 private:
  std::optional<Descriptor> descriptor_;
};

}  // namespace weft::server
