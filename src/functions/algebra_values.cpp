#include <algorithm>
#include <array>

#include "functions/algebra.hpp"
#include "functions/json_values.hpp"
#include "functions/remembered.hpp"
#include "functions/vectorize.hpp"
#include "types/any.hpp"
#include "vector/any_values.hpp"
#include "vector/compare.hpp"

// Functions of values of any type: conversions, extremes, arrays, structs and JSON.
namespace weft {
namespace {

using View = std::string_view;

/// The second argument names the conversion in the error.
Fault refuse_null(Invocation& call) {
  const Fault fault = for_each_row(call, [&](size_t row) {
    return call.args[0].is_null(row) ? call.refuse("CAST converts a value that may be NULL") : Fault::None;
  });
  call.out = Column::gather(call.args[0].flat(), consecutive_rows(0, call.out.size()));
  return fault;
}

bool fit_like_first(Signature& signature) {
  signature.result = signature.args[0];
  return true;
}

Fault read_number(View text, Numeric& out) {
  const Fault fault = parse_numeric(text, out);
  return fault == Fault::None && !out.is_finite() ? Fault::InvalidText : fault;
}

Fault to_number(Invocation& call, View bytes, Numeric& out) {
  const Any value(bytes);
  if (value.kind() == AnyKind::Number) return value.number(out);
  if (value.kind() == AnyKind::Boolean) {
    out = {value.boolean() ? 1 : 0};
    return Fault::None;
  }
  const Fault fault = value.kind() == AnyKind::Text ? read_number(value.text(), out) : Fault::InvalidText;
  return fault == Fault::InvalidText ? call.refuse("it cannot be converted to a number") : fault;
}

bool is_numeric(View bytes) {
  const Any value(bytes);
  if (value.kind() != AnyKind::Text) return value.kind() == AnyKind::Number;
  Numeric ignored;
  return trim(value.text()) == value.text() && read_number(value.text(), ignored) != Fault::InvalidText;
}

Fault to_boolean(Invocation& call, View bytes, bool& out) {
  constexpr auto kTrue = std::to_array<View>({"t", "true", "y", "yes", "on", "1"});
  constexpr auto kFalse = std::to_array<View>({"f", "false", "n", "no", "off", "0"});
  std::string printed;
  format_any(Any(bytes), AnyNotation::Plain, printed);
  const std::string word = lower_case(trim(printed));
  out = std::ranges::count(kFalse, word) == 0;
  return !out || Any(bytes).kind() == AnyKind::Number || std::ranges::count(kTrue, word) > 0
             ? Fault::None
             : call.refuse("it cannot be converted to a boolean, as true, yes, on, 1 and their opposites can");
}

std::string comparable(const Cell& value) {
  std::string bytes;
  std::string key;
  write_any(value.column, value.row, AnyWriter(bytes));
  write_comparable(Any(bytes), AnyWriter(key));
  return key;
}

/// The arguments have one type. Text counts as what it spells.
template <int Sign>
Fault pick_extreme(Invocation& call) {
  const bool respells = call.out.type() == TypeId::Text || call.out.type() == TypeId::Any;
  Column picked(call.out.type());
  for (call.row = 0; call.row < call.out.size(); ++call.row) {
    size_t best = 0;
    for (size_t i = 1; i < call.args.size(); ++i) {
      const Cell a(call, i);
      const Cell b(call, best);
      if (b.is_null()) break;
      if (a.is_null() ||
          Sign * (respells ? comparable(a).compare(comparable(b)) : compare_rows(a.column, a.row, b.column, b.row)) > 0)
        best = i;
    }
    picked.append(call.args[best].column(), call.args[best].row(call.row));
  }
  call.out = std::move(picked);
  return Fault::None;
}

std::optional<std::string> entries(View object) {
  if (Any(object).kind() != AnyKind::Object) return std::nullopt;
  std::string bytes;
  AnyWriter out(bytes);
  out.array();
  for (const Any::Member member : Any(object)) {
    out.member({}, [&] {
      out.object();
      out.member("key", [&] { out.text(member.key); });
      out.member("value", [&] { out.copy(member.value); });
    });
  }
  return bytes;
}

Fault cardinality(Invocation& call, ListRef list, int64_t dimension, int64_t& out) {
  out = list.size;
  return dimension == 1 ? Fault::None : call.refuse("an array has only the dimension 1");
}

bool fit_cardinality(Signature& signature) {
  signature.can_fail = !signature.constant(1) || signature.constant(1)->at<int64_t>(0) != 1;
  return true;
}

/// A NULL element is left out, unless a third argument stands for it.
Fault join_elements(Invocation& call) {
  return for_each_row(call, [&](size_t row) {
    const Cell list(call, 0);
    const Cell separator(call, 1);
    const Cell for_null(call, 2);
    if (list.is_null() || separator.is_null()) {
      call.out.set_null(row);
      return Fault::None;
    }
    const Column& elements = list.column.child();
    const auto [first, size] = list.as<ListRef>();
    std::string text;
    View before;
    for (Row i = first; i < first + size && check_length(text) == Fault::None; ++i) {
      if (elements.is_null(i) && for_null.is_null()) continue;
      text += std::exchange(before, separator.text());
      std::string bytes;
      elements.is_null(i) ? AnyWriter(bytes).text(for_null.text()) : write_any(elements, i, AnyWriter(bytes));
      format_any(Any(bytes), AnyNotation::Plain, text);
    }
    const Fault fault = check_algebra_length(text);
    if (fault == Fault::None) call.out.set_text(row, text);
    return fault;
  });
}

std::optional<DocumentPath> json_path(View text) {
  text = trim(text);
  const bool has_root = text == "$" || text.starts_with("$[") || (text.starts_with("$.") && text.size() > 2);
  return has_root && !text.ends_with("[*]") ? parse_document_path(text) : std::nullopt;
}

enum class JsonPart : uint8_t { ScalarAsText, Container, Either };

template <JsonPart Part>
Fault json_part(Invocation& call, View json, View path, std::optional<std::string>& out) {
  const std::optional<DocumentPath>& steps = remembered<json_path>(path);
  if (!steps) return call.refuse(R"(a JSON path is $ and steps without wildcards, as in $.items[0]."unit price")");
  const JsonNode* value = JsonParser::local().parse(json);
  for (const PathStep& step : *steps) {
    if (value) value = step.index ? find_index(*value, *step.index) : value->find(step.key);
  }
  if (!value || value->kind == JsonNode::Kind::Null) return Fault::None;
  const bool is_container = value->kind >= JsonNode::Kind::Array;
  if (Part == JsonPart::ScalarAsText) {
    if (!is_container) out = value->text;
  } else if (is_container || Part == JsonPart::Either) {
    AnyWriter(out.emplace()).json(*value);
  }
  return Fault::None;
}

bool fit_json_part(Signature& signature) {
  signature.can_fail = !signature.constant(1) || !json_path(signature.constant(1)->text(0));
  return true;
}

}  // namespace

void register_algebra_values(FunctionRegistry& registry) {
  using enum TypeId;
  registry.add({"$not_null", {kAnyType, Text}, kAnyType, {refuse_null, true}, fit_like_first, Nulls::Handle});
  registry.add({"$algebra:to_number", {Any}, Numeric, vectorize<to_number>()});
  registry.add({"$algebra:to_boolean", {Any}, Boolean, vectorize<to_boolean>()});
  registry.add({"$algebra:isnumeric", {Any}, Boolean, vectorize<is_numeric>()});
  registry.add({"$algebra:least", {kAnyType}, kAnyType, {pick_extreme<-1>}, fit_like_first, Nulls::Propagate, true});
  registry.add({"$algebra:greatest", {kAnyType}, kAnyType, {pick_extreme<1>}, fit_like_first, Nulls::Propagate, true});
  registry.add({"$algebra:entries", {Any}, Any, vectorize<entries>()});
  registry.add({"$algebra:cardinality", {List, BigInt}, Integer, vectorize<cardinality>(), fit_cardinality},
               {{"dimension", "1"}});
  registry.add({"$algebra:array_to_string", {List, Text, Text}, Text, {join_elements, true, true}});
  const auto add_json = [&](View name, TypeId result, KernelInfo code) {
    registry.add({name, {Text, Text}, result, code, fit_json_part});
  };
  add_json("$algebra:json_value", Text, vectorize<json_part<JsonPart::ScalarAsText>>());
  add_json("$algebra:json_query", Any, vectorize<json_part<JsonPart::Container>>());
  add_json("$algebra:json_extract", Any, vectorize<json_part<JsonPart::Either>>());
}

}  // namespace weft
