#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

/// A name that was written in a text value, as in a search path.
struct WrittenName {
  std::string text;  // in small letters, unless it was quoted
  bool is_quoted = false;
};

/// In quotes, unless SQL reads it as it is.
std::string quote_ident(std::string_view name);

/// The names between the separators. Nothing if one is missing, or a quote is not closed.
std::optional<std::vector<WrittenName>> parse_names(std::string_view text, char separator);

}  // namespace weft
