#include "functions/json_values.hpp"
#include "functions/list_builder.hpp"
#include "functions/registry.hpp"

// Reading the parts of `json` and `jsonb`.
namespace weft {
namespace {

using View = std::string_view;
using Kind = JsonNode::Kind;
using OptionalText = std::optional<std::string>;

/// A value as JSON, or as text, where a string has no quotes and null is NULL.
template <bool AsText>
std::optional<View> spelled(const JsonNode* value) {
  if (!value || (AsText && value->kind == Kind::Null)) return std::nullopt;
  return AsText ? value->text : value->written;
}

template <bool AsText, class Find>
Fault get(View json, OptionalText& out, Find find) {
  return with_json(json, [&](const JsonNode& value) {
    out = spelled<AsText>(find(value));
    return Fault::None;
  });
}

template <bool AsText>
Fault get_key(View json, View key, OptionalText& out) {
  return get<AsText>(json, out, [&](const JsonNode& value) { return value.find(key); });
}

template <bool AsText>
Fault get_index(View json, int64_t index, OptionalText& out) {
  return get<AsText>(json, out, [&](const JsonNode& value) { return find_index(value, index); });
}

template <bool AsText>
Fault get_path(Invocation& call, View json, ListRef path, OptionalText& out) {
  const std::optional<std::vector<View>> steps = texts_of(call.args[1].column().child(), path);
  return get<AsText>(json, out, [&](const JsonNode& root) {
    const JsonNode* value = steps ? &root : nullptr;
    for (size_t i = 0; value && i < steps->size(); ++i) value = find_step(*value, (*steps)[i]);
    return value;
  });
}

/// The path is the arguments after the first.
template <bool AsText>
Fault extract_path(Invocation& call) {
  return for_each_present_row(call, [&](size_t row) {
    OptionalText found;
    const Fault fault = get<AsText>(Cell(call, 0).text(), found, [&](const JsonNode& root) {
      const JsonNode* value = &root;
      for (size_t i = 1; value && i < call.args.size(); ++i) value = find_step(*value, Cell(call, i).text());
      return value;
    });
    found ? call.out.set_text(row, *found) : call.out.set_null(row);
    return fault;
  });
}

Fault type_of(View json, View& out) {
  constexpr std::array<View, 6> kNames = {"null", "boolean", "number", "string", "array", "object"};
  return with_json(json, [&](const JsonNode& value) {
    out = kNames[static_cast<size_t>(value.kind)];
    return Fault::None;
  });
}

/// Calls `visit` with each member of an array or an object.
template <class Visit>
Fault for_each_member(Invocation& call, View json, Kind kind, Visit visit) {
  return with_json(json, [&](const JsonNode& value) {
    if (value.kind != kind)
      return call.refuse(kind == Kind::Array ? "it takes a JSON array" : "it takes a JSON object");
    for (const JsonNode& member : value) visit(member);
    return Fault::None;
  });
}

Fault array_length(Invocation& call, View json, int64_t& out) {
  return for_each_member(call, json, Kind::Array, [&](const JsonNode&) { ++out; });
}

template <Kind Container, void (*Add)(const JsonNode&, ListBuilder&)>
Fault list_members(Invocation& call, View json, ListRef& out) {
  ListBuilder list(call.out);
  const Fault fault = for_each_member(call, json, Container, [&](const JsonNode& member) { Add(member, list); });
  out = list.finish();
  return fault;
}

void add_key(const JsonNode& member, ListBuilder& list) { list.add_text(member.key); }

template <bool AsText>
void add_value(const JsonNode& member, ListBuilder& list) {
  list.add_text(spelled<AsText>(&member));
}

template <bool AsText>
void add_pair(const JsonNode& member, ListBuilder& list) {
  Column& pairs = list.elements();
  const size_t row = pairs.add_row();
  const std::optional<View> value = spelled<AsText>(&member);
  pairs.child(0).set_text(row, member.key);
  value ? pairs.child(1).set_text(row, *value) : pairs.child(1).set_null(row);
}

/// The names of one function for `json` and for `jsonb`.
struct Names {
  View json;
  View jsonb;
  View of(TypeId type) const { return type == TypeId::Json ? json : jsonb; }
};

/// The functions that come in two forms, of which the second gives text.
template <bool AsText>
void register_readers(FunctionRegistry& registry, TypeId json, View arrow, View path_arrow, Names path, Names elements,
                      Names each) {
  using enum TypeId;
  const Type result = AsText ? Text : json;
  const Type pair = Type::structure({{"key", Text}, {"value", result}});
  registry.add({arrow, {json, Text}, result, vectorize<get_key<AsText>>()});
  registry.add({arrow, {json, BigInt}, result, vectorize<get_index<AsText>>()});
  registry.add({path_arrow, {json, Type::list(Text)}, result, vectorize<get_path<AsText>>()});
  registry.add({path.of(json), {json, Text}, result, {extract_path<AsText>, true}, nullptr, Nulls::Handle, true});
  registry.add(
      {elements.of(json), {json}, Type::list(result), vectorize<list_members<Kind::Array, add_value<AsText>>>()});
  registry.add({each.of(json), {json}, Type::list(pair), vectorize<list_members<Kind::Object, add_pair<AsText>>>()});
}

}  // namespace

void register_json(FunctionRegistry& registry) {
  using enum TypeId;
  for (const TypeId json : {Json, Jsonb}) {
    register_readers<false>(registry, json, "->", "#>", {"json_extract_path", "jsonb_extract_path"},
                            {"$rows:json_array_elements", "$rows:jsonb_array_elements"},
                            {"$rows:json_each", "$rows:jsonb_each"});
    register_readers<true>(registry, json, "->>", "#>>", {"json_extract_path_text", "jsonb_extract_path_text"},
                           {"$rows:json_array_elements_text", "$rows:jsonb_array_elements_text"},
                           {"$rows:json_each_text", "$rows:jsonb_each_text"});
    const auto add = [&](Names names, Type result, KernelInfo code) {
      registry.add({names.of(json), {json}, std::move(result), code});
    };
    add({"json_typeof", "jsonb_typeof"}, Text, vectorize<type_of>());
    add({"json_array_length", "jsonb_array_length"}, Integer, vectorize<array_length>());
    add({"$rows:json_object_keys", "$rows:jsonb_object_keys"}, Type::list(Text),
        vectorize<list_members<Kind::Object, add_key>>());
  }
}

}  // namespace weft
