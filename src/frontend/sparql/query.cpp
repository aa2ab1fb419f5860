#include "frontend/sparql/query.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "frontend/sparql/binder.hpp"
#include "vector/term_values.hpp"

namespace weft::sparql {
namespace {

constexpr uint64_t kSampledRows = 200;

/// Empty if all are unbound.
std::optional<Type> type_for(const Vector& terms) {
  std::optional<Type> all;
  for (size_t row = 0; row < terms.size(); ++row) {
    if (terms.is_null(row)) continue;
    const Type own = natural_type(Term(terms.column().text(terms.row(row))));
    all = all ? common_type(*all, own).value_or(TypeId::Text) : own;
  }
  return all;
}

Schema inferred_schema(const Query& query, bool may_guess, const Context& context) {
  Schema schema;
  for (const ResultColumn& column : query.columns) schema.push_back({column.name, TypeId::Text});
  if (context.federation.is_offline()) return schema;
  const Batch rows = context.evaluate(
      may_guess ? Query{context.make.add(Limit{query.plan, {0, kSampledRows}}), query.columns} : query, context.make);
  for (size_t i = 0; i < schema.size() && rows.size > 0; ++i) {
    if (rows.columns[i].type() != TypeId::Term) continue;
    const std::optional<Type> type = type_for(rows.columns[i]);
    if (!type && may_guess && rows.size == kSampledRows) return inferred_schema(query, false, context);
    schema[i].type = type.value_or(TypeId::Text);
  }
  return schema;
}

/// Only a variable's own spelling settles a choice between ?name and ?Name.
ColumnId column_named(const Query& query, const std::string& name, size_t position, size_t declared) {
  std::vector<std::string> names;
  for (const ResultColumn& column : query.columns) names.push_back(column.name);
  auto found = std::ranges::find(names, name);
  if (found == names.end())
    found = std::ranges::find_if(names, [&](const std::string& own) { return equal_ignoring_case(own, name); });
  if (found != names.end()) return query.columns[static_cast<size_t>(found - names.begin())].id;
  if (declared == names.size()) return query.columns[position].id;
  throw error(ErrorKind::UnknownColumn, "the SPARQL query selects no ?{}", printable(name)).hint(suggest(name, names));
}

}  // namespace

Command bind_query(std::string_view text, const Context& context) {
  const Syntax syntax = parse(text, context.base, context.federation.prefixes(), context.federation.imposed_dataset());
  return Binder(syntax, context).bind();
}

Command bind_as_table(std::string_view text, const Schema& declared, const Context& context) {
  PlanFactory& make = context.make;
  Command command = bind_query(text, context);
  const Query terms = command.query.value();
  const bool is_guessed = declared.empty() && context.may_guess;
  std::vector<Assignment> values;
  std::vector<ResultColumn> columns;
  for (const Field& field : declared.empty() ? inferred_schema(terms, is_guessed, context) : declared) {
    const Expr* value = make.column(column_named(terms, field.name, columns.size(), declared.size()));
    if (value->type == TypeId::Term) {
      value = make.call_as(field.type, is_guessed && field.type != TypeId::Text ? "$rdf:guessed_value" : "$rdf:value",
                           {value});
    } else if (!declared.empty()) {
      value = make.cast(value, field.type);
    }
    values.push_back({make.new_column(field.name, value->type), value});
    columns.push_back({field.name, values.back().id});
  }
  command.query = Query{make.project(terms.plan, std::move(values)), std::move(columns)};
  if (is_guessed) command.held_bytes = std::max(command.held_bytes, kHeldForGuesses);
  return command;
}

}  // namespace weft::sparql
