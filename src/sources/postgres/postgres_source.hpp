#pragma once

#include "catalog/source.hpp"

namespace weft::postgres {

/// `url` is libpq's. Nothing is connected to until a query needs it.
std::unique_ptr<Source> make_source(std::string name, std::string url);

}  // namespace weft::postgres
