#pragma once

#include <optional>
#include <string_view>

namespace weft::server::console {

struct File {
  std::string_view type;
  std::string_view bytes;
};

/// One of the console's own files or of its libraries, all of which are part of the program.
std::optional<File> find_file(std::string_view name);

}  // namespace weft::server::console
