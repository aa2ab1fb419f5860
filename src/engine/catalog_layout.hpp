#pragma once

#include <toml++/toml.h>

#include "catalog/layout.hpp"

namespace weft {

/// The sharded table that a section `[tables.NAME]` of the catalog file at `path` declares.
Layout layout_of(const std::string& name, const toml::node& section, const std::string& path);

/// An error at a place in the catalog file. It shows no line of that, since one may hold a password.
Error invalid_in_catalog(const std::string& path, const toml::source_position& place, std::string_view problem);

}  // namespace weft
