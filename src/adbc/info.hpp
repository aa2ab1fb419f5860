#pragma once

#include <optional>
#include <span>

#include "weft/arrow.hpp"

namespace weft::adbc {

/// The facts about the driver that have these codes, or else all.
ArrowArrayStream driver_info(std::optional<std::span<const uint32_t>> codes);

}  // namespace weft::adbc
