#include "functions/json_values.hpp"
#include "functions/registry.hpp"

// Writing `json` and `jsonb`. Each function of `json` has PostgreSQL's own spacing.
namespace weft {
namespace {

using View = std::string_view;
using Kind = JsonNode::Kind;

/// Computes one row of a function that writes JSON from values of any type.
template <Fault (*Write)(Invocation&, std::string&)>
Fault write_row(Invocation& call, size_t row) {
  std::string json;
  Fault fault = Write(call, json);
  if (fault == Fault::None) fault = normalize_for(call.out.type(), json);
  if (fault == Fault::None) call.out.set_text(row, json);
  return fault;
}

template <Fault (*Write)(Invocation&, std::string&)>
Fault convert(Invocation& call) {
  return for_each_present_row(call, [&](size_t row) { return write_row<Write>(call, row); });
}

template <Fault (*Write)(Invocation&, std::string&)>
Fault build(Invocation& call) {
  return for_each_row(call, [&](size_t row) { return write_row<Write>(call, row); });
}

Fault write_value(Invocation& call, std::string& out) {
  append_json(Cell(call, 0), out);
  return Fault::None;
}

/// If the second argument is true, each outer member starts a line.
Fault write_lines(Invocation& call, std::string& out) {
  append_json(Cell(call, 0), out);
  if (!Cell(call, 1).as<bool>()) return Fault::None;
  return with_json(out, [&](const JsonNode& value) {
    out.clear();
    const char* copied = value.written.data();
    for (const JsonNode& member : value) {
      out.append(copied, member.written.end());
      copied = member.written.end();
      if (*copied == ',') (out += *copied++) += "\n ";
    }
    out.append(copied, value.written.end());
    return Fault::None;
  });
}

Fault write_array(Invocation& call, std::string& out) {
  out += '[';
  for (size_t i = 0; i < call.args.size(); ++i) append_json(Cell(call, i), out += i > 0 ? ", " : "");
  out += ']';
  return Fault::None;
}

constexpr View kKeyRule = "it takes keys and values in turn, and a key cannot be NULL, a list, a struct or JSON";

Fault write_pair(const Cell& key, const Cell& value, std::string& out) {
  const Fault fault = append_json_key(key, out += out.size() > 1 ? ", " : "");
  append_json(value, out += " : ");
  return fault;
}

Fault write_object(Invocation& call, std::string& out) {
  out += '{';
  for (size_t i = 0; i < call.args.size(); i += 2) {
    if (i + 1 == call.args.size() || write_pair(Cell(call, i), Cell(call, i + 1), out) != Fault::None)
      return call.refuse(kKeyRule);
  }
  out += '}';
  return Fault::None;
}

/// From an array of keys and one of values, or from one array that has them in turn.
Fault write_object_of_arrays(Invocation& call, std::string& out) {
  const Cell keys(call, 0);
  const Cell values(call, call.args.size() - 1);
  const Row step = call.args.size() == 1 ? 2 : 1;
  const Row size = keys.as<ListRef>().size;
  if (size % step != 0 || size != values.as<ListRef>().size) return call.refuse("each key needs one value");
  out += '{';
  for (Row i = 0; i < size; i += step) {
    const Cell key(keys.column.child(), keys.as<ListRef>().first + i);
    const Cell value(values.column.child(), values.as<ListRef>().first + i + step - 1);
    if (write_pair(key, value, out) != Fault::None) return call.refuse("a key cannot be NULL");
  }
  out += '}';
  return Fault::None;
}

bool is_container(const JsonNode& value) { return value.kind == Kind::Array || value.kind == Kind::Object; }

void write_without_nulls(const JsonNode& value, std::string& out) {
  if (value.kind == Kind::String) return format_json_string(value.text, out);
  if (!is_container(value)) return void(out += value.written);
  const size_t start = (out += value.written.front()).size();
  for (const JsonNode& member : value) {
    if (value.kind == Kind::Object && member.kind == Kind::Null) continue;
    if (out.size() > start) out += ',';
    if (value.kind == Kind::Object) {
      format_json_string(member.key, out);
      out += ':';
    }
    write_without_nulls(member, out);
  }
  out += value.written.back();
}

Fault strip_nulls(Invocation& call, View json, std::string& out) {
  return with_json(json, [&](const JsonNode& value) {
    write_without_nulls(value, out);
    return normalize_for(call.out.type(), out);
  });
}

Fault write_indented(const JsonNode& value, size_t indent, std::string& out) {
  constexpr size_t kStep = 4;
  out += is_container(value) ? value.written.substr(0, 1) : value.written;
  for (const JsonNode& member : value) {
    out.append(&member == &*value.begin() ? "\n" : ",\n").append(indent + kStep, ' ');
    if (value.kind == Kind::Object) {
      format_json_string(member.key, out);
      out += ": ";
    }
    if (const Fault fault = write_indented(member, indent + kStep, out); fault != Fault::None) return fault;
  }
  if (is_container(value)) out.append("\n").append(indent, ' ') += value.written.back();
  return check_length(out);
}

Fault pretty(View json, std::string& out) {
  return with_json(json, [&](const JsonNode& value) { return write_indented(value, 0, out); });
}

}  // namespace

void register_json_builders(FunctionRegistry& registry) {
  using enum TypeId;
  const auto add_builder = [&](View name, TypeId json, Kernel kernel) {
    registry.add({name, {kAnyType}, json, {kernel, true}, nullptr, Nulls::Handle, true});
  };
  add_builder("json_build_array", Json, build<write_array>);
  add_builder("jsonb_build_array", Jsonb, build<write_array>);
  add_builder("json_build_object", Json, build<write_object>);
  add_builder("jsonb_build_object", Jsonb, build<write_object>);
  const Type texts = Type::list(Text);
  for (const auto& [name, json] : {std::pair("json_object", Json), {"jsonb_object", Jsonb}}) {
    registry.add({name, {texts}, json, {convert<write_object_of_arrays>, true}});
    registry.add({name, {texts, texts}, json, {convert<write_object_of_arrays>, true}});
  }
  registry.add({"to_json", {kAnyType}, Json, {convert<write_value>, true}});
  registry.add({"to_jsonb", {kAnyType}, Jsonb, {convert<write_value>, true}});
  registry.add({"array_to_json", {List, Boolean}, Json, {convert<write_lines>, true}}, {{"pretty", "false"}});
  registry.add({"row_to_json", {Struct, Boolean}, Json, {convert<write_lines>, true}}, {{"pretty", "false"}});
  registry.add({"json_strip_nulls", {Json}, Json, vectorize<strip_nulls>()});
  registry.add({"jsonb_strip_nulls", {Jsonb}, Jsonb, vectorize<strip_nulls>()});
  registry.add({"jsonb_pretty", {Jsonb}, Text, vectorize<pretty>()});
}

}  // namespace weft
