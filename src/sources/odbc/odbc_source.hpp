#pragma once

#include "catalog/source.hpp"

namespace weft::odbc {

/// `address` is `odbc:` and a connection string. Nothing is connected to until a query needs it.
std::unique_ptr<Source> make_source(std::string name, std::string address);

}  // namespace weft::odbc
