#pragma once

#include "catalog/source.hpp"

namespace weft::mysql {

/// MySQL or MariaDB. Nothing is connected to until a query needs it.
std::unique_ptr<Source> make_source(std::string name, std::string url);

}  // namespace weft::mysql
