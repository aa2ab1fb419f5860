#pragma once

#include <string>
#include <string_view>

#include "types/fault.hpp"
#include "vector/column.hpp"

// Values of any type to and from text.
namespace weft {

/// Reads a value as PostgreSQL does. A fixed-scale decimal is rounded to its scale.
Fault parse_value(std::string_view text, Column& column, size_t row);

/// Appends a value that is not NULL, as PostgreSQL prints it.
void format_value(const Column& column, size_t row, std::string& out);
std::string value_text(const Column& column, size_t row = 0);

/// How JSON spells timestamps: as results print them, or with the T of ISO 8601 as `to_json` does.
enum class JsonTimes : uint8_t { AsPrinted, Iso };

/// Appends a value as JSON. What JSON has no form for, NaN too, becomes a string. As printed, it takes one line.
void format_json(const Column& column, size_t row, std::string& out, JsonTimes times = JsonTimes::AsPrinted);

/// A value as SQL would spell it, for plans and messages.
std::string describe_value(const Column& column, size_t row = 0);

/// Stores a number in an integer or decimal column, rounded to the column's scale.
Fault store_number(const Numeric& value, Column& column, size_t row);

}  // namespace weft
