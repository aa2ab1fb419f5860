#pragma once

#include <optional>
#include <string_view>

#include "vector/column.hpp"

namespace weft::postgres {

/// The type of a parameter that a client declares so. It is unknown for 0, and for a type that Weft does not have,
/// whose text is then read as a literal would be.
Type parameter_type(uint32_t oid);

/// The value that a client gives for a parameter of this type. Any bytes are one or get an error.
ColumnPtr parameter_value(std::optional<std::string_view> bytes, bool is_binary, uint32_t oid);

}  // namespace weft::postgres
