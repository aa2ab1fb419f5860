#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace weft {

/// The folder of this name beside the shared library that has the function, if there is one. That is where Weft's
/// archive keeps what its libraries would look for on the system.
std::optional<std::string> folder_beside(const void* function, std::string_view name);

}  // namespace weft
