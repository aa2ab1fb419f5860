// Casts, and the names of types.

#include <algorithm>

#include "frontend/sql/binder.hpp"
#include "logical/evaluate.hpp"
#include "types/calendar_text.hpp"

namespace weft::sql {
namespace {

Error unknown_type(const std::string& name, Span span) {
  std::vector<std::string> known = {"boolean", "smallint", "integer", "bigint", "decimal", "real"};
  for (const system::SystemType& type : system::system_types()) {
    if (type.held_as) known.emplace_back(type.name);
  }
  return error(ErrorKind::UnknownType, "there is no type \"{}\"", printable(name)).at(span).hint(suggest(name, known));
}

bool is_literal(const Expr& value) { return value.type == TypeId::Unknown && value.is_constant() && !value.is_null(); }

/// The numbers in brackets after a type's name.
std::vector<int> modifiers_of(const PgQuery__TypeName& type, Span span) {
  std::vector<int> modifiers;
  for (const Node* node : Nodes(type.typmods, type.n_typmods)) {
    if (node->node_case != PG_QUERY__NODE__NODE_A_CONST || node->a_const->val_case != PG_QUERY__A__CONST__VAL_IVAL) {
      throw error(ErrorKind::Syntax, "a type takes only whole numbers in its brackets").at(span);
    }
    modifiers.push_back(node->a_const->ival->ival);
  }
  return modifiers;
}

/// The smallest unit of `INTERVAL DAY TO MINUTE` and the like, which the parser gives as bits.
std::string_view smallest_unit(int units) {
  constexpr auto kUnitBits = std::to_array<std::pair<unsigned, std::string_view>>(
      {{12, "second"}, {11, "minute"}, {10, "hour"}, {3, "day"}, {1, "month"}, {2, "year"}});
  const auto* bit = std::ranges::find_if(
      kUnitBits, [&](const auto& each) { return (static_cast<unsigned>(units) >> each.first & 1U) != 0; });
  return bit == kUnitBits.end() ? "second" : bit->second;
}

/// To PostgreSQL, integer[] is an array of any depth. A literal's is that of its first braces.
Type as_deep_as(std::string_view literal, Type type) {
  constexpr int kMostDimensions = 6;
  const std::string_view start = literal.substr(0, literal.find_first_not_of("{ "));
  const int64_t depth = std::min<int64_t>(std::ranges::count(start, '{'), kMostDimensions);
  if (depth == 0) return type;
  while (type.id() == TypeId::List) type = Type(type.element());
  for (int64_t i = 0; i < depth; ++i) type = Type::list(type);
  return type;
}

}  // namespace

/// The parser has already turned the standard's spellings, such as DOUBLE PRECISION, into PostgreSQL's.
const system::SystemType* Binder::find_type(std::string_view name) {
  if (name == "double") name = "float8";
  if (name == "cardinal_number") name = "int4";
  if (name == "sql_identifier" || name == "character_data" || name == "yes_or_no") name = "text";
  const system::SystemType* type = system::find_system_type(name);
  return type && type->held_as ? type : nullptr;
}

Type Binder::bind_type(const PgQuery__TypeName& written) const {
  const Span span = syntax_.span(written.location);
  const std::string name = syntax_.name(*written.names[written.n_names - 1]);
  std::vector<int> modifiers = modifiers_of(written, span);
  const system::SystemType* named = find_type(name);
  if (!named) throw unknown_type(name, span);
  Type type = named->held_as.value();
  if (type == TypeId::Numeric && !modifiers.empty()) {
    modifiers.resize(2, 0);
    if (modifiers[0] < 1)
      throw error(ErrorKind::InvalidQuery, "the precision of a numeric must be at least 1").at(span);
    if (modifiers[0] <= Type::kMaxPrecision && modifiers[1] >= 0 && modifiers[1] <= modifiers[0])
      type = Type::decimal(modifiers[0], modifiers[1]);
  }
  if (written.n_array_bounds > 0 && !modifiers.empty() && type.id() != TypeId::Decimal)
    throw unsupported(fmt::format("an array of {} with a size", name), span);
  for (size_t i = 0; i < written.n_array_bounds; ++i) type = Type::list(type);
  return type;
}

const Expr* Binder::bind_cast(const PgQuery__TypeCast& cast, QueryBlock& block) {
  const PgQuery__TypeName& written = *cast.type_name;
  const Span span = syntax_.span(written.location);
  const std::string name = syntax_.name(*written.names[written.n_names - 1]);
  const Type type = bind_type(written);
  const system::Guise guise = find_type(name)->guise;
  if (written.n_array_bounds > 0) return bind_list_as(*cast.arg, type, guise, block);

  const std::vector<int> modifiers = type.id() == TypeId::Decimal ? std::vector<int>() : modifiers_of(written, span);
  const Expr* value = bind(*cast.arg, block);
  if (type == TypeId::Interval && !modifiers.empty()) return bind_interval_cast(value, modifiers, span);
  if (name == "char" && value->type.is_integer()) value = make_.call("chr", {value}, span);
  value = cast_as(value, type, guise, span);
  if (name == "char") {
    value = make_.call("left", {value, make_.integer(1)}, span);
    if (value->args[0]->is_constant()) value = make_.constant(evaluate_constant(*value), span);
  }
  if (!modifiers.empty()) {
    if (name == "numeric")
      return make_.call("round", {value, make_.integer(modifiers.size() > 1 ? modifiers[1] : 0)}, span);
    if (name.starts_with("time")) return with_precision(value, modifiers[0], span);
    if (type != TypeId::Text || modifiers[0] < 1)
      throw unsupported(fmt::format("a cast to {} with this size", name), span);
    value = make_.call("left", {value, make_.integer(modifiers[0])}, span);
  }
  // The padding of char(n) never counts, so it is not kept.
  return name == "bpchar" ? make_.call("rtrim", {value}, span) : value;
}

const Expr* Binder::with_precision(const Expr* time, int digits, Span span) {
  constexpr int kFullPrecision = 6;
  if (digits < 0) throw error(ErrorKind::InvalidQuery, "a precision cannot be negative").at(span);
  return digits < kFullPrecision ? make_.call("$round_seconds", {time, make_.integer(digits)}, span) : time;
}

/// The smallest unit counts a literal's bare number, as in `INTERVAL '3' MONTH`, and cuts off what is smaller.
const Expr* Binder::bind_interval_cast(const Expr* value, std::span<const int> modifiers, Span span) {
  const std::string_view unit = smallest_unit(modifiers[0]);
  if (is_literal(*value)) {
    const std::string_view text = value->value->text(0);
    Interval interval;
    if (parse_interval(text, interval, parse_time_unit(unit).value_or(TimeUnit::Second)) != Fault::None)
      throw error(ErrorKind::InvalidValue, "'{}' is not a valid interval", abbreviate(text)).at(value->span);
    value = make_.constant(single_value(TypeId::Interval, interval), value->span);
  }
  const Expr* result = make_.cast(value, TypeId::Interval, span);
  if (unit != "second") result = make_.call("date_trunc", {make_.text(unit), result}, span);
  if (modifiers.size() > 1) result = with_precision(result, modifiers[1], span);
  return value->is_constant() && !result->can_fail ? make_.constant(evaluate_constant(*result), value->span) : result;
}

/// A cast of `ARRAY[...]` applies to each element, which gives an empty array its type too.
const Expr* Binder::bind_list_as(const Node& node, const Type& type, system::Guise guise, QueryBlock& block) {
  const Span span = syntax_.span(node);
  if (node.node_case != PG_QUERY__NODE__NODE_A_ARRAY_EXPR) {
    const Expr* value = bind(node, block);
    const bool is_array_literal = type.id() == TypeId::List && is_literal(*value) && value->value->text(0) != "{}";
    return cast_as(value, is_array_literal ? as_deep_as(value->value->text(0), type) : type, guise, span);
  }
  // To PostgreSQL, integer[] is an array of any depth.
  const bool is_innermost = type.id() != TypeId::List;
  const Type& element_type = is_innermost ? type : type.element();
  ExprList elements;
  for (const Node* element : Nodes(node.a_array_expr->elements, node.a_array_expr->n_elements)) {
    elements.push_back(bind_list_as(*element, element_type, guise, block));
  }
  return elements.empty() ? make_.constant(single_value(Type::list(element_type), ListRef{}), span)
                          : make_list(std::move(elements), span);
}

}  // namespace weft::sql
