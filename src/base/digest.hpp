#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace weft {

/// Its 32 bytes.
std::string sha256(std::string_view bytes);

std::string base64(std::string_view bytes);
/// White space is passed over.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace weft
