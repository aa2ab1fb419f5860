#pragma once

#include "server/core/door.hpp"
#include "server/core/service.hpp"

namespace weft::postgres {

/// Listens for clients of PostgreSQL's protocol. Each has a thread of its own.
std::unique_ptr<server::Door> open_door(server::Service& service);

}  // namespace weft::postgres
