#pragma once

#include "catalog/source.hpp"

namespace weft::sqlite {

/// `url` is `sqlite:PATH`. The file is not opened until a query needs it.
std::unique_ptr<Source> make_source(std::string name, std::string url);

}  // namespace weft::sqlite
