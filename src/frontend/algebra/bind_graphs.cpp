// CLOSURE, PATH, TRACE and CLUSTER.

#include "algorithms/graphs.hpp"
#include "catalog/sharded_table.hpp"
#include "frontend/algebra/binder.hpp"
#include "frontend/scope/queries.hpp"
#include "logical/properties.hpp"

namespace weft::algebra {
namespace {

using Kind = Expression::Kind;

/// Whether a database gives the rows, and the same ones each time.
bool can_be_asked_for(const Plan& plan) {
  const auto stops_keys = [](const Plan& node) {
    return node.kind == PlanKind::Limit || node.kind == PlanKind::TopN || node.kind == PlanKind::Window ||
           node.kind == PlanKind::Recursion || node.kind >= PlanKind::Procedure;
  };
  return reads_database(plan) && !any_node(plan, stops_keys) && !is_volatile(plan);
}

/// Gives the edges as often as a search needs them. Those of a database are bound anew each time, so that each copy can
/// be asked for just its part. Others are computed once.
class Edges {
 public:
  Edges(const Query& first, std::function<Query()> bind, PlanFactory& make)
      : first_(first), bind_(std::move(bind)), make_(make) {
    if (!can_be_asked_for(*first.plan)) shared_ = make.new_with_id();
  }

  Query once() {
    if (!shared_) return std::exchange(has_given_first_, true) ? bind_() : first_;
    Query copy = first_;
    Reuse rows{{}, *shared_, kName};
    for (ResultColumn& column : copy.columns) {
      rows.columns.push_back({make_.new_column_like(column.id), column.id});
      column.id = rows.columns.back().id;
    }
    copy.plan = make_.add(std::move(rows));
    return copy;
  }

  Query both_ways() {
    std::vector<Query> ways = {once(), once()};
    std::swap(ways[1].columns[0].id, ways[1].columns[1].id);
    return union_all(std::move(ways), make_);
  }

  /// Each node at that end of an edge, paired with itself.
  Query loops_at(size_t end) {
    Query nodes = once();
    nodes.columns[1 - end].id = nodes.columns[end].id;
    nodes.plan = make_.distinct(nodes.plan, nodes.outputs());
    return with_own_columns(std::move(nodes), make_);
  }

  /// For a plan that has the copies.
  const Plan* around(const Plan* plan) const {
    if (!shared_) return plan;
    return make_.add(With{{{make_.project(first_.plan, first_.outputs(), {}), plan}}, *shared_, kName});
  }

 private:
  static constexpr const char* kName = "edges";

  Query first_;
  std::function<Query()> bind_;
  PlanFactory& make_;
  std::optional<uint32_t> shared_;
  bool has_given_first_ = false;
};

Paths::Finds sought_by(const Expression& node) {
  using enum Paths::Finds;
  if (node.kind == Kind::Trace) return node.as<clause::Edges>().maximizes ? HeaviestRoute : LightestRoute;
  return node.kind == Kind::Path ? Hops : Pairs;
}

}  // namespace

Relation Binder::edges_of(const Expression& node) {
  const Relation input = relation(*node.inputs[0]);
  ExprList values = operations_.unified({column(node.columns[0], input), column(node.columns[1], input)});
  if (node.kind == Kind::Trace) {
    const Expr* weight = forms_.plain(column(node.columns[2], input));
    if (weight->type == TypeId::Any) weight = make_.call_as(TypeId::Numeric, "$as", {weight}, weight->span);
    values.push_back(forms_.exact(weight, "the weight of TRACE"));
  }
  Relation edges{input.plan};
  std::vector<NamedExpr> named;
  for (const Identifier& name : node.columns) {
    const Operand written{.kind = Operand::Kind::Name, .span = name.span, .path = {name}};
    add_output(edges, attribute_for({&written}, place_in(input), ""), name);
    named.push_back({name.text, values[named.size()]});
  }
  ExprList present;
  for (const ColumnId id : compute(edges.plan, named)) {
    edges.attributes[present.size()].id = id;
    present.push_back(make_.is_not_null(make_.column(id)));
  }
  edges.plan = make_.filter(edges.plan, std::move(present));
  return edges;
}

Relation Binder::paths(const Expression& node) {
  const auto& details = node.as<clause::Edges>();
  Relation result = edges_of(node);
  const Query first = with_own_columns(result.heading(), make_);
  Edges edges(first, [&] { return with_own_columns(edges_of(node).heading(), make_); }, make_);
  Paths search{{}, sought_by(node), {}, {}, details.most_hops, make_.view_span.value_or(node.span)};
  for (std::vector<ColumnId>& ids : search.edges) {
    const Query copy = details.is_undirected ? edges.both_ways() : edges.once();
    search.inputs.push_back(copy.plan);
    for (const ResultColumn& column : copy.columns) ids.push_back(column.id);
  }
  const Type type = make_.type_of(first.columns[0].id);
  for (const ResultColumn& column : first.columns)
    search.results.push_back(make_.new_column(column.name, search.results.size() < 2 ? type : TypeId::Numeric));
  if (!node.name.empty())
    search.results.push_back(
        make_.new_column(node.name[0].text, node.kind == Kind::Path ? TypeId::BigInt : Type::list(type)));
  std::vector<ColumnId> ids = search.results;
  result.plan = make_.add(std::move(search));

  if (details.least_hops > 1) {
    const Expr* least = make_.integer(static_cast<int64_t>(details.least_hops));
    result.plan = make_.filter(result.plan, {make_.call(">=", {make_.column(ids[2]), least})});
  }
  if (node.kind == Kind::ReflexiveClosure) {
    const Query pairs{result.plan, {{first.columns[0].name, ids[0]}, {first.columns[1].name, ids[1]}}};
    const Query all = union_all({pairs, edges.loops_at(0), edges.loops_at(1)}, make_);
    result.plan = make_.distinct(all.plan, all.outputs());
    ids = {all.columns[0].id, all.columns[1].id};
  }
  result.plan = edges.around(result.plan);
  if (operations_.is_plain_text(*make_.column(result.attributes[0].id)) &&
      operations_.is_plain_text(*make_.column(result.attributes[1].id)))
    operations_.add_plain_text(ColumnSet(ids));
  for (size_t i = 0; i < result.attributes.size(); ++i) result.attributes[i].id = ids[i];
  if (!node.name.empty()) add_column(result, node.name[0], make_.column(ids.back()));
  return result;
}

Relation Binder::cluster(const Expression& node) {
  Relation result = edges_of(node);
  const ExprList ends = {make_.column(result.attributes[0].id), make_.column(result.attributes[1].id)};
  const Schema results = {{result.attributes[0].name, ends[0]->type}, {node.name[0].text, TypeId::BigInt}};
  const std::vector<ColumnId> ids = apply(components(), result, ends, results, {}, node.span);
  if (operations_.is_plain_text(*ends[0]) && operations_.is_plain_text(*ends[1])) operations_.add_plain_text({ids[0]});
  result.attributes.pop_back();
  result.attributes[0].id = ids[0];
  add_column(result, node.name[0], make_.column(ids[1]));
  return result;
}

}  // namespace weft::algebra
