#pragma once

#include "catalog/source.hpp"

namespace weft::trino {

std::unique_ptr<Source> make_source(std::string name, std::string url);

}  // namespace weft::trino
