#pragma once

#include <array>
#include <bitset>
#include <string_view>

#include "weft/error.hpp"

namespace weft {

/// What a query may reach besides the sources that were attached for it.
enum class Permission : uint8_t { Files, Urls, NativeQueries, Environment, WriteFiles };

/// As `--allow` spells them.
inline constexpr auto kPermissionNames =
    std::to_array<std::string_view>({"files", "urls", "native-queries", "environment", "write-files"});

using Permissions = std::bitset<kPermissionNames.size()>;

/// What a session's queries may do. It starts with everything.
struct Access {
  Permissions granted = Permissions().set();
  /// Whether what is being bound was written by whoever attached the sources.
  bool is_trusted = false;

  bool allows(Permission permission) const { return is_trusted || granted[static_cast<size_t>(permission)]; }
  void require(Permission permission, Span span = {}) const;
  /// To read a file, here or on a server.
  void require_path(std::string_view path, Span span = {}) const;
};

}  // namespace weft
