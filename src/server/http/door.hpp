#pragma once

#include "server/core/door.hpp"
#include "server/core/service.hpp"

namespace weft::server::http {

/// Listens on the options' `http_port`. The service must outlive it.
std::unique_ptr<Door> open_door(Service& service);

}  // namespace weft::server::http
