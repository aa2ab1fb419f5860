#pragma once

#include "server/core/options.hpp"
#include "weft/engine.hpp"

namespace weft::server {

/// Serves the engine's sources until SIGTERM or SIGINT, and then drains. No other thread may have been started.
void serve(Engine& engine, Options options);

}  // namespace weft::server
