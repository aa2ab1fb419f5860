// Casts, and the names of types.

#include <algorithm>

#include "frontend/sql/binder.hpp"
#include "types/calendar_text.hpp"

namespace weft::sql {
namespace {

/// The parser has already turned the standard's spellings, such as DOUBLE PRECISION, into these.
constexpr auto kTypeNames = std::to_array<std::pair<std::string_view, TypeId>>({
    {"bool", TypeId::Boolean},        {"int2", TypeId::SmallInt},
    {"int4", TypeId::Integer},        {"int8", TypeId::BigInt},
    {"numeric", TypeId::Numeric},     {"float4", TypeId::Real},
    {"float8", TypeId::Double},       {"double", TypeId::Double},
    {"text", TypeId::Text},           {"varchar", TypeId::Text},
    {"bpchar", TypeId::Text},         {"bytea", TypeId::Bytes},
    {"date", TypeId::Date},           {"time", TypeId::Time},
    {"timestamp", TypeId::Timestamp}, {"timestamptz", TypeId::TimestampTz},
    {"interval", TypeId::Interval},   {"uuid", TypeId::Uuid},
    {"json", TypeId::Json},           {"jsonb", TypeId::Jsonb},
});

Type named_type(const std::string& name, Span span) {
  std::vector<std::string> known = {"boolean", "smallint", "integer", "bigint", "decimal", "real"};
  for (const auto& [spelling, id] : kTypeNames) {
    if (spelling == name) return id;
    known.emplace_back(spelling);
  }
  throw error(ErrorKind::UnknownType, "there is no type \"{}\"", printable(name)).at(span).hint(suggest(name, known));
}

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

/// `INTERVAL '3' MONTH`. The parser gives the units as bits; the smallest counts a bare number, and cuts off the rest.
ColumnPtr interval_with_units(std::string_view text, int units, Span span) {
  constexpr auto kUnitBits = std::to_array<std::pair<unsigned, TimeUnit>>({{12, TimeUnit::Second},
                                                                           {11, TimeUnit::Minute},
                                                                           {10, TimeUnit::Hour},
                                                                           {3, TimeUnit::Day},
                                                                           {1, TimeUnit::Month},
                                                                           {2, TimeUnit::Year}});
  const auto* bit = std::ranges::find_if(
      kUnitBits, [&](const auto& each) { return (static_cast<unsigned>(units) >> each.first & 1U) != 0; });
  const TimeUnit unit = bit == kUnitBits.end() ? TimeUnit::Second : bit->second;
  Interval value;
  if (parse_interval(text, value, unit) != Fault::None)
    throw error(ErrorKind::InvalidValue, "'{}' is not a valid interval", abbreviate(text)).at(span);
  if (unit == TimeUnit::Year) value.months -= value.months % 12;
  if (unit >= TimeUnit::Month) value.days = 0;
  if (unit >= TimeUnit::Minute) value.micros -= unit >= TimeUnit::Day ? value.micros : value.micros % one(unit).micros;
  return single_value(TypeId::Interval, value);
}

}  // namespace

const Expr* Binder::bind_cast(const PgQuery__TypeCast& cast, Block& block) {
  const PgQuery__TypeName& written = *cast.type_name;
  const Span span = syntax_.span(written.location);
  const std::string name = syntax_.name(*written.names[written.n_names - 1]);
  std::vector<int> modifiers = modifiers_of(written, span);
  Type type = named_type(name, span);
  if (name == "numeric" && !modifiers.empty()) {
    modifiers.resize(2, 0);
    if (modifiers[0] < 1)
      throw error(ErrorKind::InvalidQuery, "the precision of a numeric must be at least 1").at(span);
    if (modifiers[0] <= Type::kMaxPrecision && modifiers[1] >= 0 && modifiers[1] <= modifiers[0]) {
      type = Type::decimal(modifiers[0], modifiers[1]);
      modifiers.clear();
    }
  }
  if (written.n_array_bounds > 0) {
    if (!modifiers.empty()) throw unsupported(fmt::format("an array of {} with a size", name), span);
    for (size_t i = 0; i < written.n_array_bounds; ++i) type = Type::list(type);
    return bind_list_as(*cast.arg, type, block);
  }

  const Expr* value = bind(*cast.arg, block);
  if (name == "interval" && modifiers.size() == 1 && value->type == TypeId::Unknown && value->is_constant() &&
      !value->is_null()) {
    return make_.constant(interval_with_units(value->value->text(0), modifiers[0], value->span), value->span);
  }
  value = make_.cast(value, type, span);
  if (!modifiers.empty()) {
    constexpr int kFullPrecision = 6;
    if (name == "numeric") return make_.call("round", {value, make_.integer(modifiers[1])}, span);
    if (type == TypeId::Text && modifiers[0] > 0) {
      value = make_.call("left", {value, make_.integer(modifiers[0])}, span);
    } else if (!name.starts_with("time") || modifiers[0] < kFullPrecision) {
      throw unsupported(fmt::format("a cast to {} with a size or a precision", name), span);
    }
  }
  // The padding of char(n) never counts, so it is not kept.
  return name == "bpchar" ? make_.call("rtrim", {value}, span) : value;
}

/// A cast of `ARRAY[...]` applies to each element, which gives an empty array its type too.
const Expr* Binder::bind_list_as(const Node& node, const Type& type, Block& block) {
  const Span span = syntax_.span(node);
  if (node.node_case != PG_QUERY__NODE__NODE_A_ARRAY_EXPR) return make_.cast(bind(node, block), type, span);
  // To PostgreSQL, integer[] is an array of any depth.
  const bool is_innermost = type.id() != TypeId::List;
  const Type& element_type = is_innermost ? type : type.element();
  ExprList elements;
  for (const Node* element : Nodes(node.a_array_expr->elements, node.a_array_expr->n_elements)) {
    elements.push_back(bind_list_as(*element, element_type, block));
  }
  return elements.empty() ? make_.constant(single_value(Type::list(element_type), ListRef{}), span)
                          : make_list(std::move(elements), span);
}

}  // namespace weft::sql
