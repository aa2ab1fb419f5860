// WHY. Each source row gets a column that names it, which then travels with it as any other would. So whatever the
// optimizer does to the plan leaves the lineage as it is.

#include <algorithm>

#include "frontend/algebra/binder.hpp"
#include "frontend/algebra/row_order.hpp"
#include "frontend/scope/queries.hpp"

namespace weft::algebra {
namespace {

using Kind = Expression::Kind;

/// The table that the rows are, if they are one.
const Scan* table_of(const Plan* plan) {
  while (plan->kind == PlanKind::Project) plan = plan->input();
  return plan->as<Scan>();
}

}  // namespace

bool Binder::is_positive(Kind kind) {
  switch (kind) {
    case Kind::Name:
    case Kind::Call:
    case Kind::Select:
    case Kind::Project:
    case Kind::Rename:
    case Kind::Unnest:
    case Kind::NaturalJoin:
    case Kind::Compose:
    case Kind::Product:
    case Kind::InnerJoin:
    case Kind::SemiJoin:
    case Kind::Intersect:
    case Kind::Union:
    case Kind::UnionAll:
    case Kind::OuterUnion:
    case Kind::IntervalJoin:
    case Kind::Lateral: return true;
    default: return false;
  }
}

/// Rows that have no order of their own are counted by their table's primary key, and those of an operator by their
/// values.
void Binder::start_lineage(Relation& relation, std::string_view name) {
  const std::string own_name = name.empty() ? relation.label() : std::string(name);
  const ColumnId row = compute(relation.plan, std::array{NamedExpr{own_name, relation.as_document(make_)}})[0];
  std::vector<SortKey> order;
  if (const Scan* scan = has_own_order(*relation.plan) ? nullptr : table_of(relation.plan)) {
    for (const Scan::Item& item : scan->columns) {
      if (scan->table->columns()[item.index].in_primary_key && relation.plan->props.outputs.contains(item.id))
        order.push_back({item.id});
    }
  } else if (!has_own_order(*relation.plan)) {
    order = relation.order;
    for (const ResultColumn& column : relation.heading().columns) order.push_back({column.id});
    if (relation.is_open()) order.push_back({row});
  }
  const ExprList parts = {make_.text(own_name), make_.column(number_rows(relation.plan, make_, {}, std::move(order))),
                          make_.column(row)};
  const Type variable =
      Type::structure({{"relation", TypeId::Text}, {"ordinal", TypeId::BigInt}, {"columns", TypeId::Any}});
  relation.lineage = compute(
      relation.plan, std::array{NamedExpr{"source row", forms_.any(make_.call_as(variable, "$struct", parts))}});
}

Query Binder::with_all_derivations(Kind kind, std::vector<Query> queries, std::span<const Relation> inputs) {
  if (kind == Kind::Intersect) {
    Query& both = queries[0];
    ExprList on;
    for (size_t i = 0; i < both.columns.size(); ++i) {
      const auto key = [&](const Query& side) { return operations_.distinct_key(make_.column(side.columns[i].id)); };
      on.push_back(make_.call("$not_distinct", {key(both), key(queries[1])}));
    }
    both.plan = make_.join(JoinType::Inner, both.plan, queries[1].plan, std::move(on));
    for (const Relation& input : inputs) {
      for (const ColumnId id : input.lineage) both.columns.push_back({"source row", id});
    }
    return both;
  }
  size_t widest = 0;
  for (const Relation& input : inputs) widest = std::max(widest, input.lineage.size());
  for (size_t i = 0; i < queries.size(); ++i) {
    std::vector<NamedExpr> sources(widest, {"source row", make_.null(TypeId::Any)});
    for (size_t k = 0; const ColumnId id : inputs[i].lineage) sources[k++].value = make_.column(id);
    for (const ColumnId id : compute(queries[i].plan, sources)) queries[i].columns.push_back({"source row", id});
  }
  return union_all(std::move(queries), make_);
}

Relation Binder::why(const Expression& node) {
  const Scoped traces(traces_lineage_, true);
  Relation rows = relation(*node.inputs[0]);
  ExprList sources;
  for (const ColumnId id : std::exchange(rows.lineage, {})) sources.push_back(make_.column(id));
  const ColumnId way =
      compute(rows.plan, std::array{NamedExpr{"derivation", forms_.any(make_.call("$list", sources))}})[0];
  const AggregateCall ways = make_.aggregate_call("array_agg", {way});
  Relation result = distinct(std::move(rows), {ways});
  // A grouping by no column has a row even for no input.
  if (result.attributes.empty()) result.plan = make_.filter(result.plan, {make_.is_not_null(make_.column(ways.id))});
  add_column(result, {"provenance", false, node.span}, make_.call("$derivations", {make_.column(ways.id)}, node.span));
  return result;
}

}  // namespace weft::algebra
