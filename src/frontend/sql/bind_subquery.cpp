// Subqueries in expressions. Each becomes the right side of a join, and the optimizer removes its correlation.

#include "frontend/sql/binder.hpp"

namespace weft::sql {

const Expr* Binder::bind_subquery(const PgQuery__SubLink& link, Block& block) {
  const Span span = syntax_.span(link.location);
  const ExprList probe = link.testexpr ? bind_row(*link.testexpr, block) : ExprList();
  const Query query = bind_query(*link.subselect, &block);
  switch (link.sub_link_type) {
    case PG_QUERY__SUB_LINK_TYPE__EXISTS_SUBLINK: {
      const ColumnId mark = make_.new_column("exists", TypeId::Boolean);
      block.add_subquery({JoinType::Mark, query.plan, {}, mark});
      return make_.column(mark, span);
    }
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
      if (link.sub_link_type == PG_QUERY__SUB_LINK_TYPE__ARRAY_SUBLINK) return as_list(query, span, block);
      subquery_names_[&link] = query.columns[0].name;
      return single_row(query, span, block)[0];
  }
}

const Expr* Binder::as_list(const Query& query, Span span, Block& block) {
  const AggregateCall all = make_.aggregate_call("array_agg", {query.columns[0].id});
  block.add_subquery({JoinType::Inner, make_.add(Aggregate{query.plan, {}, {all}})});
  return make_.form(ExprKind::Coalesce,
                    {make_.column(all.id, span), make_.constant(single_value(all.signature.result, ListRef{}))}, span);
}

/// The values of the query's one row, or NULLs if it has none. More rows are an error, but only where a value is read.
ExprList Binder::single_row(const Query& query, Span span, Block& block) {
  const Properties& props = query.plan->props;
  ExprList values;
  if (props.at_least_one_row && props.at_most_one_row) {
    for (const ResultColumn& column : query.columns) values.push_back(make_.column(column.id, span));
    block.add_subquery({JoinType::Inner, query.plan});
    return values;
  }

  const bool needs_check = !props.at_most_one_row;
  Aggregate row{needs_check && props.outer.empty() ? make_.add(Limit{query.plan, {.count = 2}}) : query.plan};
  if (needs_check) row.calls.push_back(make_.aggregate_call("count", {}));
  for (const ResultColumn& column : query.columns) {
    const Expr* value = make_.column(row.calls.emplace_back(make_.aggregate_call("any_value", {column.id})).id, span);
    if (needs_check) {
      const Expr* check = make_.call("$at_most_one_row", {make_.column(row.calls[0].id, span)}, span);
      value = make_.form(ExprKind::Case, {check, value, make_.null(value->type)}, span);
    }
    values.push_back(value);
  }
  block.add_subquery({JoinType::Inner, make_.add(std::move(row))});
  return values;
}

/// ALL is the absence of a row for which the comparison is false.
const Expr* Binder::quantified(std::string_view name, bool for_all, const ExprList& probe, const Query& rows, Span span,
                               Block& block) {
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

  const ColumnId mark = make_.new_column("any", TypeId::Boolean);
  block.add_subquery({JoinType::Mark, rows.plan, conjuncts_of(test), mark});
  return for_all ? make_.negation(make_.column(mark, span)) : make_.column(mark, span);
}

}  // namespace weft::sql
