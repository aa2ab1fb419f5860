#pragma once

#include <cstdint>

namespace weft::server {

/// One protocol's way in. It listens, on threads of its own, from when it is made until the service drains.
class Door {
 public:
  /// Waits until its last client has gone.
  virtual ~Door() = default;
  virtual uint16_t port() const = 0;
};

}  // namespace weft::server
