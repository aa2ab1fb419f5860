#pragma once

#include "base/placeholders.hpp"
#include "catalog/source.hpp"

namespace weft::trino {

/// It may be empty.
using Tell = std::function<void(std::string_view)>;

/// Writes what goes into `etc/catalog` on each node, for Trino to read the same databases as these sources. A password,
/// and whatever came from a placeholder, is left to the nodes' environment. It replaces only files that Weft wrote.
void write_catalog_files(std::span<Source* const> sources, const Placeholders& placeholders, const std::string& folder,
                         const Tell& list, const Tell& warn);

}  // namespace weft::trino
