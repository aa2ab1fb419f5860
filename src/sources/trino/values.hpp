#pragma once

#include "sources/trino/types.hpp"

namespace weft::trino {

/// Reads a value of a page, which has the type `sent`, into a row of the column. A text is read as the column's type.
Fault decode(const JsonNode& value, const TrinoColumn& sent, Column& column, size_t row);

}  // namespace weft::trino
