#pragma once

#include "catalog/source.hpp"
#include "weft/engine.hpp"

namespace weft {

/// The tables of a program that embeds Weft.
std::unique_ptr<Source> make_provided_source(std::string name, std::shared_ptr<Provider> provider);

}  // namespace weft
