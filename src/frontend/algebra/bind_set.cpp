// Unions, intersections and differences.

#include <algorithm>

#include "frontend/algebra/binder.hpp"
#include "frontend/scope/queries.hpp"

namespace weft::algebra {
namespace {

using Kind = Expression::Kind;

/// A chain of one kind of union is one operator, however long.
std::vector<const Expression*> operands_of(const Expression& node) {
  const bool is_union = node.kind == Kind::Union || node.kind == Kind::UnionAll;
  std::vector<const Expression*> operands = {node.inputs[1]};
  const Expression* left = node.inputs[0];
  for (; is_union && left->kind == node.kind; left = left->inputs[0]) operands.push_back(left->inputs[1]);
  operands.push_back(left);
  std::ranges::reverse(operands);
  return operands;
}

std::vector<std::string> names_of(const Query& query) {
  std::vector<std::string> names;
  for (const ResultColumn& column : query.columns) names.push_back(lower_case(column.name));
  return names;
}

}  // namespace

Relation Binder::set_operation(const Expression& node) {
  std::vector<Relation> inputs;
  for (const Expression* each : operands_of(node)) inputs.push_back(relation(*each));
  const bool is_open = std::ranges::any_of(inputs, &Relation::is_open);
  std::vector<Query> queries = is_open
                                   ? as_documents(inputs)
                                   : (node.kind == Kind::OuterUnion ? by_name(inputs) : by_position(inputs, node.span));
  std::vector<bool> are_plain(queries[0].columns.size(), true);
  for (const Query& query : queries) {
    for (size_t i = 0; i < are_plain.size(); ++i)
      are_plain[i] = are_plain[i] && operations_.is_plain_text(*make_.column(query.columns[i].id));
  }

  const bool is_union = node.kind >= Kind::Union && node.kind <= Kind::OuterUnion;
  std::vector<size_t> respelled;
  for (size_t i = 0; i < are_plain.size(); ++i) {
    if (make_.type_of(queries[0].columns[i].id) == TypeId::Any && (is_open || !are_plain[i])) respelled.push_back(i);
  }
  Query all;
  if (traces_lineage_) {
    all = with_all_derivations(node.kind, std::move(queries), inputs);
  } else {
    all = is_union ? union_all(std::move(queries), make_) : matched_rows(node.kind, std::move(queries), respelled);
  }

  Relation result{all.plan};
  for (const ResultColumn& column : std::span(all.columns).subspan(are_plain.size()))
    result.lineage.push_back(column.id);
  all.columns.resize(are_plain.size());
  for (size_t i = 0; const ResultColumn& column : all.columns) {
    if (are_plain[i++]) operations_.add_plain_text({column.id});
    const Attribute* first = inputs[0].find({column.name});
    is_open ? result.add_document(column.id, {inputs[0].label()}, make_)
            : result.attributes.push_back({column.name, column.id,
                                           (first ? first : inputs[1].find({column.name}))->qualifier,
                                           first ? first->own_name : column.name});
  }
  return is_union && node.kind != Kind::UnionAll && !traces_lineage_ ? distinct(std::move(result)) : result;
}

Query Binder::matched_rows(Kind kind, std::vector<Query> sides, std::span<const size_t> respelled) {
  for (Query& side : sides) {
    for (const size_t i : respelled) {
      const ResultColumn spelled = side.columns[i];
      const NamedExpr key{spelled.name, make_.call("$comparable", {make_.column(spelled.id)})};
      side.columns[i].id = compute(side.plan, {&key, 1})[0];
      side.columns.push_back(spelled);
    }
  }
  const Counting operation = kind == Kind::Intersect
                                 ? Counting::Intersect
                                 : (kind == Kind::Difference ? Counting::Except : Counting::EitherAlone);
  Query rows = count_and_keep(std::move(sides), operation, false, make_, respelled.size());
  for (auto i = respelled.rbegin(); i != respelled.rend(); ++i) {
    rows.columns[*i] = rows.columns.back();
    rows.columns.pop_back();
  }
  return rows;
}

std::vector<Query> Binder::by_position(std::span<const Relation> inputs, Span span) {
  std::vector<Query> queries;
  std::vector<Type> types;
  for (const Relation& input : inputs) {
    const Query& query = queries.emplace_back(input.heading());
    const std::vector<ResultColumn>& first = queries[0].columns;
    if (query.columns.size() != first.size())
      throw error(ErrorKind::InvalidQuery, "the inputs of this set operation have {} and {} columns", first.size(),
                  query.columns.size());
    types.resize(first.size());
    for (size_t i = 0; i < first.size(); ++i) {
      const Type& own = make_.type_of(query.columns[i].id);
      const std::optional<Type> common = queries.size() == 1 ? own : Operations::compatible(types[i], own);
      if (!common) {
        throw error(ErrorKind::TypeMismatch,
                    "column {} of this set operation is {} ({}) on one side and {} ({}) on the other", i + 1,
                    type_name(types[i]), printable(first[i].name), type_name(own), printable(query.columns[i].name));
      }
      types[i] = *common;
    }
    if (names_of(query) != names_of(queries[0]) && std::ranges::is_permutation(names_of(query), names_of(queries[0])))
      warn(span, "the inputs have the same column names in another order, but are matched by position");
  }
  for (size_t i = 0; i < queries.size(); ++i) {
    queries[i] = with_types(std::move(queries[i]), types);
    queries[i].plan = make_.project(queries[i].plan, queries[i].outputs() | ColumnSet(inputs[i].lineage), {});
  }
  return queries;
}

Query Binder::with_types(Query query, std::span<const Type> types) {
  std::vector<NamedExpr> values;
  for (const ResultColumn& column : query.columns)
    values.push_back({column.name, operations_.converted(make_.column(column.id), types[values.size()])});
  for (size_t i = 0; const ColumnId id : compute(query.plan, values)) query.columns[i++].id = id;
  return query;
}

std::vector<Query> Binder::by_name(std::span<const Relation> inputs) {
  Schema schema;
  for (const Relation& input : inputs) {
    for (const ResultColumn& column : input.heading().columns) {
      const Type& own = make_.type_of(column.id);
      const auto known =
          std::ranges::find_if(schema, [&](const Field& each) { return equal_ignoring_case(each.name, column.name); });
      known == schema.end() ? schema.push_back({column.name, own})
                            : void(known->type = Operations::compatible(known->type, own).value_or(TypeId::Any));
    }
  }
  std::vector<Query> queries;
  for (const Relation& input : inputs) {
    std::vector<NamedExpr> values;
    for (const Field& field : schema) {
      const Attribute* own = input.find({field.name});
      values.push_back(
          {field.name, own ? operations_.converted(make_.column(own->id), field.type) : make_.null(field.type)});
    }
    Query& query = queries.emplace_back(Query{input.plan});
    for (const ColumnId id : compute(query.plan, values))
      query.columns.push_back({schema[query.columns.size()].name, id});
  }
  return queries;
}

std::vector<Query> Binder::as_documents(std::span<const Relation> inputs) {
  std::vector<Query> queries;
  for (const Relation& input : inputs) {
    Query& query = queries.emplace_back(Query{input.plan});
    query.columns = {{"row", compute(query.plan, std::array{NamedExpr{"row", input.as_document(make_)}})[0]}};
  }
  return queries;
}

}  // namespace weft::algebra
