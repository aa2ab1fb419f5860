// The catalog's own types. A `regclass` is an integer in the plan, and an `int2vector` a list. The binder notes which
// expressions and columns are such, and converts them where they are read from text, shown, or subscripted.

#include <algorithm>

#include "frontend/sql/binder.hpp"
#include "logical/evaluate.hpp"

namespace weft::sql {
namespace {

using system::Guise;

bool is_text(const Expr* value) { return value->type == TypeId::Text || value->type == TypeId::Unknown; }

}  // namespace

Guise Binder::guise_of(ColumnId id) const {
  const auto found = statement_.column_guises.find(id);
  return found == statement_.column_guises.end() ? Guise::None : found->second;
}

Guise Binder::guise_of(const Expr* value) const {
  if (!statement_.system) return Guise::None;
  if (const auto found = statement_.guises.find(value); found != statement_.guises.end()) return found->second;
  return value->is_column() ? guise_of(value->column) : Guise::None;
}

const Expr* Binder::wear(const Expr* value, Guise guise) {
  if (guise_of(value) == guise) return value;
  system_source();
  statement_.guises[value] = guise;
  return value;
}

void Binder::wear(ColumnId id, Guise guise) {
  if (guise != Guise::None) statement_.column_guises[id] = guise;
}

std::vector<Guise> Binder::guises_of(const Query& query) const {
  std::vector<Guise> guises;
  for (const ResultColumn& column : query.columns) guises.push_back(guise_of(column.id));
  return guises;
}

/// One column of a plan may stand for both `oid` and `oid::regclass`, so each gets its own.
Query Binder::wear(Query query, std::span<const Guise> guises) {
  if (std::ranges::equal(guises_of(query), guises)) return query;
  query = with_own_columns(std::move(query), make_);
  for (size_t i = 0; i < guises.size(); ++i) wear(query.columns[i].id, guises[i]);
  return query;
}

Guise Binder::shared_guise(const ExprList& values) const {
  for (const Expr* value : values) {
    if (guise_of(value) != Guise::None) return guise_of(value);
  }
  return Guise::None;
}

const Expr* Binder::shown(const Expr* value) {
  const Guise guise = guise_of(value);
  if (guise == Guise::Vector) return make_.call("array_to_string", {value, make_.text(" ")}, value->span);
  if (!is_name(guise)) return value;
  const ExprList args = {value, make_.integer(static_cast<int64_t>(guise))};
  const bool is_list = value->type.id() == TypeId::List;
  return call_catalog(*system::find_catalog_function(is_list ? "$names_of" : "$name_of"), args, value->span);
}

Query Binder::shown(Query query, bool marks_oids) {
  if (std::ranges::count(guises_of(query), Guise::None) == std::ssize(query.columns)) return query;
  std::vector<Assignment> items;
  for (ResultColumn& column : query.columns) {
    const Expr* value = shown(make_.column(column.id));
    value = make_.cast(value, result_type(value->type, guise_of(column.id), marks_oids));
    items.push_back({column.id = make_.new_column(column.name, value->type), value});
  }
  query.plan = make_.project(query.plan, std::move(items));
  return query;
}

/// A literal is looked up at once, so that the optimizer sees the number and an error has its place.
const Expr* Binder::cast_as(const Expr* value, const Type& type, Guise guise, Span span) {
  if (guise == Guise::None && type.id() == TypeId::List && type.element() == TypeId::Text && is_name(guise_of(value)))
    value = shown(value);
  if (guise == Guise::None && type == TypeId::Text) value = shown(value);
  if (guise == Guise::None && guise_of(value) >= Guise::Vector && type.id() == TypeId::List) guise = Guise::ZeroBased;
  if (guise == Guise::Vector && is_text(value))
    value = make_.call("string_to_array", {make_.cast(value, TypeId::Text, span), make_.text(" ")}, span);
  if (is_name(guise) && is_text(value) && type.is_integer()) {
    const bool is_literal = value->is_constant();
    const ExprList args = {value, make_.integer(static_cast<int64_t>(guise))};
    const Span place = value->span;
    value = call_catalog(*system::find_catalog_function("$oid_of"), args, span);
    try {
      if (is_literal) value = make_.constant(evaluate_constant(*value), place);
    } catch (const Error& failure) {
      throw failure.at(place);
    }
  }
  const auto open = make_.literal_types.find(value->value.get());
  if (open != make_.literal_types.end() && open->second == TypeId::Unknown)
    open->second = result_type(type, guise, statement_.session.identity().is_postgres_client);
  return wear(make_.cast(value, type, span), guise);
}

/// Text that meets such a value is read as one.
void Binder::read_alike(ExprList& values) {
  const auto model = std::ranges::find_if(values, [&](const Expr* value) { return guise_of(value) != Guise::None; });
  if (model == values.end() || guise_of(*model) == Guise::ZeroBased) return;
  const Type type = (*model)->type;
  const Guise guise = guise_of(*model);
  for (const Expr*& value : values) {
    if (is_text(value)) value = cast_as(value, type, guise, value->span);
  }
}

const Expr* Binder::from_one(const Expr* list, const Expr* subscript) {
  if (guise_of(list) < Guise::Vector) return subscript;
  return apply_operator("+", {subscript, make_.constant(single_value(TypeId::Integer, int64_t{1}))}, subscript->span);
}

const Expr* Binder::from_its_start(const Expr* list, const Expr* position) {
  if (guise_of(list) < Guise::Vector) return position;
  return apply_operator("-", {position, make_.constant(single_value(TypeId::Integer, int64_t{1}))}, position->span);
}

/// A function that takes no such number or list gets its text, and so does one that would print it.
const Expr* Binder::call_with_guises(const std::string& name, ExprList args, Span span) {
  if (shared_guise(args) == Guise::None) return make_.try_call(name, std::move(args), span);
  const bool prints = name == "format" || name.starts_with("concat") || name.starts_with("quote_") ||
                      name.find("json") != std::string::npos ||
                      (name == "array_to_string" && is_name(guise_of(args[0])));
  if (const Expr* result = prints ? nullptr : make_.try_call(name, args, span)) {
    const bool is_position = name == "array_lower" || name == "array_upper" || name == "array_position";
    return is_position ? from_its_start(args[0], result) : result;
  }
  for (const Expr*& arg : args) arg = shown(arg);
  return make_.try_call(name, std::move(args), span);
}

}  // namespace weft::sql
