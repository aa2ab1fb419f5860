#include "catalog/access.hpp"

#include "base/error.hpp"
#include "io/url.hpp"

namespace weft {

void Access::require(Permission permission, Span span) const {
  constexpr auto kDeeds = std::to_array<std::string_view>(
      {"read a file that it has not attached", "reach an address that it has not attached",
       "send a source a query in its own language", "read its environment", "write a file"});
  if (allows(permission)) return;
  const auto index = static_cast<size_t>(permission);
  throw error(ErrorKind::Forbidden, "the server does not let a client {}", kDeeds[index])
      .at(span)
      .hint(fmt::format("its operator can start it with --allow {}", kPermissionNames[index]));
}

void Access::require_path(std::string_view path, Span span) const {
  const bool is_remote = path.starts_with("s3://") || Url::parse(path);
  require(is_remote ? Permission::Urls : Permission::Files, span);
}

}  // namespace weft
