#pragma once

#include "catalog/catalog.hpp"

namespace weft {

/// A table of `information_schema`, filled by asking every source now. Each source is a schema there.
std::shared_ptr<const Table> describe_catalog(Catalog& catalog, const Identifier& table, CancelToken& cancel);

/// The name of a type without its size, as the standard spells it.
std::string standard_name(const Type& type);

}  // namespace weft
