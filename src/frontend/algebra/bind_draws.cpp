// SAMPLE, SHUFFLE and ROLL. Each filters, sorts or looks up by a fraction that is drawn for each row.

#include "frontend/algebra/binder.hpp"
#include "frontend/algebra/row_order.hpp"
#include "logical/properties.hpp"

namespace weft::algebra {
namespace {

/// One that depends only on the seed and on the values of the row.
const Expr* drawn_by_values(const Relation& relation, int64_t seed, ExprFactory& make) {
  ExprList values = {make.integer(seed)};
  if (relation.is_open()) values.push_back(relation.as_document(make));
  for (const ResultColumn& column : relation.heading().columns) values.push_back(make.column(column.id));
  return make.call("$draw", std::move(values));
}

}  // namespace

const Expr* Binder::draw(Relation& relation, std::optional<int64_t> seed) {
  if (!seed) return drawn_anew(make_.call("random", {}));
  if (has_own_order(*relation.plan) || endless_series(*relation.plan))
    return make_.call("$draw", {make_.integer(*seed), make_.column(number_rows(relation.plan, make_))});
  // Equal rows need draws of their own, but it does not matter which gets which.
  const ColumnId alike =
      compute(relation.plan, std::array{NamedExpr{"draw", drawn_by_values(relation, *seed, make_)}})[0];
  const ColumnId copy = number_rows(relation.plan, make_, {alike});
  if (!relation.order.empty()) relation.plan = make_.add(Sort{relation.plan, relation.order});
  return make_.call("$draw", {make_.column(alike), make_.column(copy)});
}

Relation Binder::sample(const Expression& node) {
  const auto& details = node.as<clause::Draw>();
  Relation result = relation(*node.inputs[0]);
  const Expr* fraction = draw(result, details.seed);
  if (details.probability) {
    const Expr* probability = make_.constant(single_value(TypeId::Double, *details.probability));
    result.plan = make_.filter(result.plan, {make_.call("<", {fraction, probability})});
    return result;
  }
  result.order = {{compute(result.plan, std::array{NamedExpr{"draw", fraction}})[0]}};
  result.plan = make_.add(Sort{result.plan, result.order});
  if (node.kind == Expression::Kind::Sample) result.plan = make_.add(Limit{result.plan, node.range});
  return result;
}

/// The faces lie side by side between 0 and 1, each as wide as its weight, and an as-of join finds the one under each
/// draw.
Relation Binder::roll(const Expression& node) {
  const auto& details = node.as<clause::Draw>();
  Relation faces = relation(*node.inputs[0]);
  const Expr* weight = make_.constant(single_value(TypeId::Double, 1.0));
  if (details.weight) {
    weight = forms_.approximate(operand(*details.weight, place_in(faces)), "the weight of ROLL");
    weight = make_.call("$algebra:weight", {weight}, details.weight->span);
  }
  const std::vector<ColumnId> ids = compute(
      faces.plan, std::array{NamedExpr{"weight", weight}, NamedExpr{"place", drawn_by_values(faces, 0, make_)}});
  weight = make_.column(ids[0]);
  const WindowFrame up_to_here{WindowFrame::Unit::Rows};
  const WindowFrame all{.end = {FrameBound::kUnbounded}};
  const WindowCall so_far{make_.aggregate_call("sum", {ids[0]}), WindowKind::Aggregate, up_to_here};
  const WindowCall total{make_.aggregate_call("sum", {ids[0]}), WindowKind::Aggregate, all};
  faces.plan = make_.filter(faces.plan, {make_.call(">", {weight, make_.integer(0)})});
  faces.plan = make_.add(Window{faces.plan, {}, {{ids[1]}}, {so_far, total}});
  const Expr* share =
      make_.call("/", {make_.call("-", {make_.column(so_far.id), weight}), make_.column(total.id)}, node.span);
  const ColumnId start = compute(faces.plan, std::array{NamedExpr{"start", share}})[0];

  With shared{{}, make_.new_with_id(), "faces"};
  Reuse rows{{}, shared.id, shared.name};
  // Without a face there is no draw.
  const ColumnId number = make_.new_column("draw", TypeId::BigInt);
  const Plan* draws = make_.join(JoinType::Semi, series(number, {0, INT64_MAX, 1}, true, node.span), make_.add(rows));
  const Expr* fraction = details.seed ? make_.call("$draw", {make_.integer(*details.seed), make_.column(number)})
                                      : drawn_anew(make_.call("random", {}));
  fraction = make_.column(compute(draws, std::array{NamedExpr{"fraction", fraction}})[0]);
  for (const ColumnId id : faces.plan->props.outputs) rows.columns.push_back({id, id});
  shared.inputs = {faces.plan, make_.as_of(draws, make_.add(std::move(rows)),
                                           {make_.call("<=", {make_.column(start), fraction})}, {start, true})};
  return {make_.add(std::move(shared)), std::move(faces.attributes)};
}

}  // namespace weft::algebra
