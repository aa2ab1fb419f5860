#pragma once

#include <sqlite3.h>

#include <optional>
#include <string>

#include "vector/column.hpp"

namespace weft::sqlite {

/// The type that a declaration such as `DECIMAL(10, 2)` asks for. Nothing if only the values can tell.
std::optional<Type> declared_type(std::string_view declaration);

/// Stores a value, unless it would have to change to fit the column.
bool store_value(sqlite3_value* value, Column& column, size_t row);

/// Those of a blob, or else of the value as text.
std::string_view bytes_of(sqlite3_value* value);

/// For a message.
std::string describe(sqlite3_value* value);

}  // namespace weft::sqlite
