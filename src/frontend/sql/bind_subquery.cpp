// Subqueries in expressions. Each becomes the right side of a join, and the optimizer removes its correlation.

#include "frontend/sql/binder.hpp"

namespace weft::sql {

const Expr* Binder::bind_subquery(const PgQuery__SubLink& link, QueryBlock& block) {
  const Span span = syntax_.span(link.location);
  const ExprList probe = link.testexpr ? bind_row(*link.testexpr, block) : ExprList();
  const Query query = bind_query(*link.subselect, &block);
  const system::Guise guise = query.columns.empty() ? system::Guise::None : guise_of(query.columns[0].id);
  switch (link.sub_link_type) {
    case PG_QUERY__SUB_LINK_TYPE__EXISTS_SUBLINK: return block.any_row(query.plan, {}, span);
    case PG_QUERY__SUB_LINK_TYPE__ANY_SUBLINK:
    case PG_QUERY__SUB_LINK_TYPE__ALL_SUBLINK: {
      const std::string name = link.n_oper_name > 0 ? syntax_.name(*link.oper_name[link.n_oper_name - 1]) : "=";
      return quantified(name, link.sub_link_type == PG_QUERY__SUB_LINK_TYPE__ALL_SUBLINK, probe, query, span, block);
    }
    default:
      if (query.columns.size() != 1) {
        throw error(ErrorKind::InvalidQuery, "a subquery used as a value must have one column, not {}",
                    query.columns.size())
            .at(span);
      }
      if (link.sub_link_type == PG_QUERY__SUB_LINK_TYPE__ARRAY_SUBLINK) return wear(as_list(query, span, block), guise);
      subquery_names_[&link] = query.columns[0].name;
      return wear(block.single_row(query, span)[0], guise);
  }
}

const Expr* Binder::as_list(const Query& query, Span span, QueryBlock& block) {
  const AggregateCall all = make_.aggregate_call("array_agg", {query.columns[0].id});
  block.add_subquery({JoinType::Inner, make_.add(Aggregate{query.plan, {}, {all}})});
  return make_.form(ExprKind::Coalesce,
                    {make_.column(all.id, span), make_.constant(single_value(all.signature.result, ListRef{}))}, span);
}

/// ALL is the absence of a row for which the comparison is false.
const Expr* Binder::quantified(std::string_view name, bool for_all, const ExprList& probe, const Query& rows, Span span,
                               QueryBlock& block) {
  ExprList row;
  for (const ResultColumn& column : rows.columns) row.push_back(make_.column(column.id, span));
  if (row.size() != probe.size()) {
    throw error(ErrorKind::InvalidQuery, "the subquery has {} columns, but is compared with {}", row.size(),
                probe.size())
        .at(span);
  }
  const bool is_not_in = for_all && name == "<>";
  const Expr* test = compare_rows(is_not_in ? "=" : name, probe, row, span);
  if (test->type != TypeId::Boolean)
    throw error(ErrorKind::TypeMismatch, "ANY and ALL need a comparison, not {}", name).at(span);
  if (for_all && !is_not_in) test = make_.negation(test);

  const Expr* found = block.any_row(rows.plan, conjuncts_of(test), span);
  return for_all ? make_.negation(found) : found;
}

}  // namespace weft::sql
