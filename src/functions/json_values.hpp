#pragma once

#include "functions/vectorize.hpp"
#include "types/json.hpp"

// What the functions of JSON share. A value of either type is held as its text, which for `jsonb` is normalized.
namespace weft {

/// Calls `body` with the parsed text. The nodes last until this thread parses another with the same `Parser`.
template <int Parser = 0, class Body>
Fault with_json(std::string_view text, Body body) {
  thread_local JsonParser parser;
  const JsonNode* value = parser.parse(text);
  return value ? body(*value) : Fault::InvalidText;
}

/// Makes valid JSON fit for a column of this type.
Fault normalize_for(const Type& type, std::string& json);

/// Appends a value as `to_json` does.
void append_json(const Cell& value, std::string& out);
/// Appends a value as the key of an object. It cannot be NULL, a list, a struct or JSON.
Fault append_json_key(const Cell& key, std::string& out);

/// A negative index counts from the end.
const JsonNode* find_index(const JsonNode& array, int64_t index);
/// One step of a path: a key of an object, or an index of an array.
const JsonNode* find_step(const JsonNode& value, std::string_view step);
int64_t count_members(const JsonNode& value);

}  // namespace weft
