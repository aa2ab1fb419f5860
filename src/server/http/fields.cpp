#include "server/http/fields.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "types/json.hpp"

namespace weft::server::http {
namespace {

std::string form_decoded(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '+', ' ');
  return percent_decoded(spaced);
}

}  // namespace

void Fields::add(std::string name, std::optional<std::string> value) {
  constexpr size_t kMost = 70'000;  // enough for as many parameters as PostgreSQL takes
  if (fields_.size() == kMost) throw error(ErrorKind::LimitExceeded, "a request has at most {} fields", kMost);
  if (!is_text(name) || (value && !is_text(*value)))
    throw error(ErrorKind::Usage, "the field \"{}\" is not text in the UTF-8 encoding", abbreviate(name));
  fields_.push_back({std::move(name), std::move(value)});
}

void Fields::add_form(std::string_view form) {
  while (!form.empty()) {
    const std::string_view field = form.substr(0, form.find('&'));
    form.remove_prefix(std::min(field.size() + 1, form.size()));
    if (field.empty()) continue;
    const size_t equals = field.find('=');
    add(form_decoded(field.substr(0, equals)),
        equals == std::string_view::npos ? std::nullopt : std::optional(form_decoded(field.substr(equals + 1))));
  }
}

void Fields::add_json(std::string_view json) {
  JsonParser parser;
  const JsonNode* object = parser.parse(json);
  if (!object)
    throw error(ErrorKind::Usage, "the body is no JSON at byte {}: {}", parser.failure().offset,
                parser.failure().reason);
  if (object->kind != JsonNode::Kind::Object) throw Error(ErrorKind::Usage, "a body of JSON must be an object");
  for (const JsonNode& member : *object) {
    const auto add_value = [&](const JsonNode& value) {
      add(std::string(member.key),
          value.kind == JsonNode::Kind::Null ? std::nullopt : std::optional<std::string>(value.text));
    };
    if (member.kind != JsonNode::Kind::Array) {
      add_value(member);
      continue;
    }
    for (const JsonNode& element : member) add_value(element);
  }
}

std::vector<std::optional<std::string>> Fields::take_all(std::string_view name) {
  std::vector<std::optional<std::string>> values;
  for (Field& field : fields_) {
    if (field.name == name) values.push_back(std::move(field.value));
  }
  std::erase_if(fields_, [&](const Field& field) { return field.name == name; });
  return values;
}

std::optional<std::string> Fields::take(std::string_view name) {
  std::vector<std::optional<std::string>> values = take_all(name);
  if (values.size() > 1) throw error(ErrorKind::Usage, "the request has more than one \"{}\"", name);
  return values.empty() ? std::nullopt : std::move(values[0]);
}

}  // namespace weft::server::http
