#pragma once

#include "formats/postgres/bytes.hpp"
#include "vector/column.hpp"

// Values as PostgreSQL's `*_send` functions write them. A field is a value after its length, which is -1 for NULL.
namespace weft::postgres {

/// What is done with a number of more than 38 digits.
enum class LongNumbers : uint8_t { Refused, Rounded };

/// Strings point into the bytes. It does not check that a value is within the range of its type. Throws `Unreadable`.
void take_field(ByteReader& in, Column& column, size_t row, LongNumbers long_numbers);

/// In the type that `postgres_type_of` gives.
void put_binary_field(const Column& column, size_t row, std::string& out);

}  // namespace weft::postgres
