#include "base/library_data.hpp"

#include <dlfcn.h>

#include <filesystem>

namespace weft {

std::optional<std::string> folder_beside(const void* function, std::string_view name) {
  Dl_info library{};
  if (dladdr(function, &library) == 0 || !library.dli_fname) return std::nullopt;
  const std::filesystem::path folder = std::filesystem::path(library.dli_fname).parent_path() / name;
  std::error_code ignored;
  return folder.is_absolute() && is_directory(folder, ignored) ? std::optional(folder.native()) : std::nullopt;
}

}  // namespace weft
