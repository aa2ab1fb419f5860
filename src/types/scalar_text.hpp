#pragma once

#include <string>
#include <string_view>

#include "types/decimal.hpp"
#include "types/fault.hpp"

// Booleans, integers, floats, bytes and UUIDs, read and written as PostgreSQL does.
namespace weft {

Fault parse_boolean(std::string_view text, bool& out);
Fault parse_integer(std::string_view text, int64_t& out);
Fault parse_float(std::string_view text, double& out);
Fault parse_float(std::string_view text, float& out);
Fault parse_bytes(std::string_view text, std::string& out);
Fault parse_uuid(std::string_view text, Int128& out);

void format_integer(int64_t value, std::string& out);
/// The shortest text that reads back as the same value, in `single` precision or in double.
void format_float(double value, bool single, std::string& out);
void format_bytes(std::string_view bytes, std::string& out);
void format_uuid(Int128 value, std::string& out);

/// A UUID is stored with its top bit flipped, so that the order of signed integers is the order of its bytes.
constexpr Int128 uuid_from_bits(UInt128 bits) { return static_cast<Int128>(bits ^ (UInt128{1} << 127U)); }

}  // namespace weft
