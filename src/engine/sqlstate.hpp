#pragma once

#include <string_view>

#include "weft/error.hpp"

namespace weft {

/// The five characters by which PostgreSQL would tell such a failure.
std::string_view sqlstate_of(const Error& failure);

}  // namespace weft
