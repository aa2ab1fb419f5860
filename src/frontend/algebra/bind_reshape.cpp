// PIVOT, UNPIVOT and TREE.

#include <algorithm>

#include "algorithms/reshaping.hpp"
#include "frontend/algebra/binder.hpp"
#include "frontend/algebra/row_order.hpp"

namespace weft::algebra {

Relation Binder::ordered_input(const Expression& node) {
  Relation input = relation(*node.inputs[0]);
  input.plan = in_written_order(input.plan, make_);
  return input;
}

std::vector<ColumnId> Binder::apply(AlgorithmPtr algorithm, Relation& relation, const ExprList& args,
                                    const Schema& results, const ExprList& partition, Span span) {
  std::vector<NamedExpr> values;
  for (const Expr* value : args + partition) values.push_back({"input", value});
  const std::vector<ColumnId> ids = compute(relation.plan, values);
  const auto keys = ids.begin() + std::ssize(args);
  Procedure procedure{relation.plan,
                      make_.arena().own(std::move(algorithm))->get(),
                      {ids.begin(), keys},
                      {},
                      ColumnSet(std::vector(keys, ids.end())),
                      make_.view_span.value_or(span)};
  for (const Field& result : results) procedure.results.push_back(make_.new_column(result.name, result.type));
  if (!procedure.algorithm->traits().keeps_order) relation.order.clear();
  relation.plan = make_.add(std::move(procedure));
  return relation.plan->to<Procedure>().results;
}

Relation Binder::pivot(const Expression& node) {
  Relation input = ordered_input(node);
  const ExprList args = {forms_.printed(column(node.columns[1], input)), forms_.any(column(node.columns[0], input))};
  const ColumnId cells =
      apply(weft::pivot(), input, args + keys_of(node.per, input), {{"cells", TypeId::Any}}, {}, node.span)[0];
  Relation result{input.plan};
  for (const Identifier& name : node.per) {
    const Attribute* declared = input.find(name);
    const std::string& spelling = declared ? declared->name : name.text;
    const ColumnId id = compute(result.plan, std::array{NamedExpr{spelling, column(name, input)}})[0];
    add_output(result, {.name = spelling, .id = id, .own_name = spelling}, name);
  }
  result.add_document(cells, {}, make_);
  return result;
}

Relation Binder::unpivot(const Expression& node) {
  Relation result = relation(*node.inputs[0]);
  ExprList names;
  ExprList values;
  for (const Identifier& name : node.columns) {
    if (name.find(std::span(node.columns).first(names.size()), &Identifier::text))
      throw error(ErrorKind::InvalidQuery, "UNPIVOT names \"{}\" twice", printable(name.text)).at(name.span);
    const Attribute* declared = result.find(name);
    names.push_back(make_.text(declared ? declared->name : name.text));
    values.push_back(forms_.any(column(name, result)));
  }
  const ColumnId list = compute(result.plan, std::array{NamedExpr{"values", make_.call("$list", values)}})[0];
  const ColumnId value = make_.new_column(node.name[1].text, TypeId::Any);
  const ColumnId place = make_.new_column("place", TypeId::BigInt);
  result.plan = make_.add(Unnest{result.plan, {list}, value, place, node.span});

  if (result.is_open()) set_fields(result, node.columns, {});
  std::erase_if(result.attributes, [&](const Attribute& each) {
    return each.role != Attribute::Role::Document && Identifier{each.name}.find(node.columns, &Identifier::text);
  });
  add_column(result, node.name[0],
             make_.call("$element", {forms_.folded(make_.call("$list", names)), make_.column(place)}));
  add_column(result, node.name[1], make_.column(value));
  return result;
}

Relation Binder::tree(const Expression& node) {
  Relation result = ordered_input(node);
  if (!node.order.empty()) result = sorted(std::move(result), node.order);
  const Expr* key = column(node.columns[0], result);
  const Expr* parent = column(node.columns[1], result);
  if (!Operations::compatible(key->type, parent->type)) {
    throw error(ErrorKind::TypeMismatch, "the key of TREE is {}, but its parent's is {}", type_name(key->type),
                type_name(parent->type))
        .at(span_of(node.columns));
  }
  const ExprList args = operations_.unified({key, parent}) + ExprList{result.as_document(make_)};
  const Identifier& name = node.name[0];
  const ColumnId children = apply(weft::tree(name.text), result, args, {{name.text, TypeId::Any}}, {}, node.span)[0];
  add_column(result, name, make_.column(children));
  return result;
}

}  // namespace weft::algebra
