#pragma once

#include "sources/sql/remote_table.hpp"
#include "types/json.hpp"

// Trino's types, and what Weft makes of them.
namespace weft::trino {

// What a request has Trino `fail` with, where Weft's own arithmetic would.
inline constexpr std::string_view kOutOfRange = "value out of range";
inline constexpr std::string_view kDivisionByZero = "division by zero";

/// A column of a result, or a part of a nested one.
struct TrinoColumn {
  std::string name;
  std::string kind;                // the type without its parameters, such as `time with time zone`
  std::vector<int> sizes;          // a length, or a precision and a scale
  std::vector<TrinoColumn> parts;  // an element, a key and a value, or fields

  /// A type that Weft does not have is read as text.
  Type type() const;
  /// Whether it has digits of a second beyond the sixth, which Weft cuts.
  bool is_too_fine() const;
  /// How a request reads the column that has this quoted name.
  RemoteColumn remote(std::string quoted) const;
};

std::vector<TrinoColumn> columns_in(const JsonNode& list);

/// Null, or empty, if the object lacks the member or has `null` for it.
const JsonNode* member(const JsonNode& object, std::string_view key);
std::string_view text_at(const JsonNode& object, std::string_view key);

}  // namespace weft::trino
