#pragma once

#include "catalog/source.hpp"

namespace weft::calendar {

/// Its one table, `days`, has each `day` of the years 1 to 9999 with its `weekday`. The address is `calendar:`.
std::unique_ptr<Source> make_source(std::string name, std::string address);

}  // namespace weft::calendar
