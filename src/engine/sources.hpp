#pragma once

#include "catalog/source.hpp"

namespace weft {

/// The source that an address stands for.
std::unique_ptr<Source> make_source(std::string name, std::string address);

}  // namespace weft
