#include "types/json.hpp"

#include "functions/registry.hpp"
#include "functions/vectorize.hpp"
#include "vector/value_text.hpp"

namespace weft {
namespace {

using Kind = JsonNode::Kind;

/// An object's member by key, or an array's by index, which counts from the end if negative.
const JsonNode* find_member(const JsonNode& value, const Column& selector, size_t row) {
  const bool by_key = selector.type().id() == TypeId::Text;
  if (value.kind != (by_key ? Kind::Object : Kind::Array)) return nullptr;
  std::vector<const JsonNode*> members;
  for (const JsonNode& member : value) {
    if (!by_key || member.key == selector.text(row)) members.push_back(&member);
  }
  int64_t index = by_key ? -1 : selector.at<int64_t>(row);
  if (index < 0) index += std::ssize(members);
  return index >= 0 && index < std::ssize(members) ? members[static_cast<size_t>(index)] : nullptr;
}

template <bool AsText>
Fault get_member(Invocation& call) {
  const Vector& documents = call.args[0];
  return for_each_present_row(call, [&](size_t row) {
    const JsonNode* document = JsonParser::local().parse(documents.column().text(documents.row(row)));
    if (!document) return Fault::InvalidArgument;
    const JsonNode* member = find_member(*document, call.args[1].column(), call.args[1].row(row));
    if (!member || (AsText && member->kind == Kind::Null)) {
      call.out.set_null(row);
    } else {
      call.out.set_text(row, AsText ? member->text : member->written);
    }
    return Fault::None;
  });
}

Fault to_json(Invocation& call) {
  return for_each_present_row(call, [&](size_t row) {
    std::string text;
    format_json(call.args[0].column(), call.args[0].row(row), text, JsonTimes::Iso);
    return parse_value(text, call.out, row);
  });
}

}  // namespace

void register_json(FunctionRegistry& registry) {
  using enum TypeId;
  for (const TypeId json : {Json, Jsonb}) {
    for (const TypeId selector : {Text, BigInt}) {
      registry.add({"->", {json, selector}, json, {get_member<false>, true}, nullptr, Nulls::Handle});
      registry.add({"->>", {json, selector}, Text, {get_member<true>, true}, nullptr, Nulls::Handle});
    }
  }
  registry.add({"to_json", {kAnyType}, Json, {to_json, true}});
  registry.add({"to_jsonb", {kAnyType}, Jsonb, {to_json, true}});
}

}  // namespace weft
