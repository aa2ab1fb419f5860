#include "functions/json_values.hpp"

#include "types/scalar_text.hpp"
#include "vector/value_text.hpp"

namespace weft {

Fault normalize_for(const Type& type, std::string& json) {
  if (const Fault fault = check_length(json); fault != Fault::None || type != TypeId::Jsonb) return fault;
  const JsonNode* value = JsonParser::local().parse(json);
  if (!value) return Fault::TooLarge;  // it is nested too deeply
  json.clear();
  format_jsonb(*value, json);
  return check_length(json);
}

void append_json(const Cell& value, std::string& out) { format_json(value.column, value.row, out, JsonTimes::Iso); }

Fault append_json_key(const Cell& key, std::string& out) {
  if (key.is_null() || key.column.type().is_nested() || key.column.type().is_json()) return Fault::InvalidArgument;
  std::string text;
  append_json(key, text);
  text.starts_with('"') ? void(out += text) : format_json_string(text, out);
  return Fault::None;
}

const JsonNode* find_index(const JsonNode& array, int64_t index) {
  if (array.kind != JsonNode::Kind::Array) return nullptr;
  if (index < 0) index += count_members(array);
  if (index < 0) return nullptr;
  for (const JsonNode& member : array) {
    if (index-- == 0) return &member;
  }
  return nullptr;
}

const JsonNode* find_step(const JsonNode& value, std::string_view step) {
  if (value.kind == JsonNode::Kind::Object) return value.find(step);
  int64_t index = 0;
  return parse_integer(step, index) == Fault::None ? find_index(value, index) : nullptr;
}

int64_t count_members(const JsonNode& value) {
  int64_t count = 0;
  for (auto member = value.begin(); member != value.end(); ++member) ++count;
  return count;
}

}  // namespace weft
