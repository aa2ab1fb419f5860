// WITH, recursive or not, and views.

#include <algorithm>
#include <utility>

#include "base/scoped.hpp"
#include "frontend/sql/binder.hpp"
#include "logical/properties.hpp"

namespace weft::sql {
namespace {

/// Counts the places that read the last round's rows. It refuses those where no rows in would not mean no rows out.
size_t count_recursive_reads(const Plan& plan, uint32_t id, const std::string& name) {
  if (const Reuse* reuse = plan.as<Reuse>()) return reuse->with == id ? 1 : 0;
  const Join* join = plan.as<Join>();
  const Aggregate* aggregate = plan.as<Aggregate>();
  size_t count = 0;
  for (const Plan* input : plan.inputs) {
    const size_t reads = count_recursive_reads(*input, id, name);
    const bool is_optional =
        join && (join->type == JoinType::Full || (join->type != JoinType::Inner && input == join->right()));
    if (reads > 0 && (is_optional || (aggregate && aggregate->keys.empty()))) {
      throw error(ErrorKind::InvalidQuery,
                  "\"{}\" cannot read itself in a subquery, an aggregate, or the optional side of an outer join",
                  printable(name));
    }
    count += reads;
  }
  return count;
}

}  // namespace

/// A definition that reads no outer column is valid anywhere, so all stand at the root, in the order of their binding.
Query Binder::with_definitions(Query query) {
  for (auto with = statement_.definitions.rbegin(); with != statement_.definitions.rend(); ++with) {
    with->inputs.push_back(query.plan);
    query.plan = make_.add(*with);
  }
  statement_.definitions.clear();
  return query;
}

void Binder::bind_with(const PgQuery__WithClause& with, QueryBlock* outer) {
  const CommonTable* enclosing = common_tables_;
  for (const Node* node : Nodes(with.ctes, with.n_ctes)) {
    const PgQuery__CommonTableExpr& definition = *node->common_table_expr;
    CommonTable table{common_tables_, &definition, syntax_.name(definition.ctename), with.recursive != 0, outer};
    for (const CommonTable* other = common_tables_; other != enclosing; other = other->earlier) {
      if (other->name == table.name)
        throw error(ErrorKind::AmbiguousName, "WITH defines \"{}\" twice", printable(table.name))
            .at(syntax_.span(*node));
    }
    if (definition.search_clause || definition.cycle_clause)
      throw unsupported(definition.search_clause ? "SEARCH" : "CYCLE", syntax_.span(*node))
          .hint("keep the path in an array column");

    table.query = bind_common_table(table);
    const Plan& plan = *table.query.plan;
    const bool is_inlined =
        definition.ctematerialized == PG_QUERY__CTEMATERIALIZE__CTEMaterializeNever && !is_volatile(plan);
    if (!is_inlined && plan.props.outer.empty() &&
        std::ranges::none_of(recursions_, [&](uint32_t id) { return reuses(plan, id); })) {
      table.shared_as = statement_.definitions.emplace_back(With{&plan, make_.new_with_id(), table.name}).id;
    }
    common_tables_ = &all_common_tables_.emplace_back(std::move(table));
  }
}

Query Binder::bind_common_table(const CommonTable& table) {
  const CommonTable* current = std::exchange(common_tables_, table.earlier);
  const Node& node = *table.syntax->ctequery;
  Query query;
  if (table.is_recursive && node.node_case == PG_QUERY__NODE__NODE_SELECT_STMT) {
    try {
      query = bind_recursion(table, *node.select_stmt);
    } catch (const Error& failure) {
      throw failure.at(syntax_.span(table.syntax->location));
    }
  } else {
    query = bind_query(node, table.outer);
  }
  common_tables_ = current;
  rename(query.columns, {table.syntax->aliascolnames, table.syntax->n_aliascolnames}, table.name);
  return query;
}

Query Binder::bind_recursion(const CommonTable& table, const Select& select) {
  // Until it has a plan, to read it is an error.
  CommonTable& itself = all_common_tables_.emplace_back(CommonTable{table.earlier, table.syntax, table.name});
  common_tables_ = &itself;
  if (select.op != PG_QUERY__SET_OPERATION__SETOP_UNION || select.n_sort_clause > 0 || select.limit_count ||
      select.limit_offset)
    return settled(bind_operand(select, table.outer));
  if (select.with_clause) bind_with(*select.with_clause, table.outer);

  Query first = bind_operand(*select.larg, table.outer);
  rename(first.columns, {table.syntax->aliascolnames, table.syntax->n_aliascolnames}, table.name);
  std::vector<Type> types = types_of(settled(first));
  const uint32_t id = recursions_.emplace_back(make_.new_with_id());
  itself.shared_as = id;

  // The step is bound again for as long as it gives wider types than it read.
  Query step;
  for (std::vector<Type> read; read != types;) {
    read = types;
    itself.query = with_own_columns(with_types(first, types, make_), make_);
    itself.query = wear(itself.query, guises_of(first));
    step = bind_operand(*select.rarg, table.outer);
    if (!reuses(*step.plan, id)) break;
    widen(types, types_of(step), {});
    for (size_t i = 0; i < types.size(); ++i) {
      if (types[i] != read[i] && types[i].id() == TypeId::Decimal) types[i] = TypeId::Numeric;
    }
  }
  recursions_.pop_back();

  const size_t reads = count_recursive_reads(*step.plan, id, table.name);
  if (reads == 0) return set_operation(select, {first, step}, {});
  if (reads > 1) throw error(ErrorKind::InvalidQuery, "\"{}\" can read itself only once", printable(table.name));
  Query query = union_all({itself.query, with_types(std::move(step), types, make_)}, make_);
  query.plan = make_.add(Recursion{query.plan->inputs, id, table.name, query.plan->to<Union>().columns, !select.all});
  return wear(std::move(query), guises_of(first));
}

Query Binder::use_common_table(const CommonTable& table) {
  if (!table.query.plan) {
    throw error(ErrorKind::InvalidQuery, "\"{}\" cannot read itself here", printable(table.name))
        .hint(
            "a recursion is a query that does not, then UNION or UNION ALL, then one that does, with no ORDER BY or "
            "LIMIT");
  }
  if (!table.shared_as) return bind_common_table(table);

  Query query = table.query;
  Reuse reuse{{}, *table.shared_as, table.name};
  for (ResultColumn& column : query.columns) {
    const ColumnId source = std::exchange(column.id, make_.new_column(column.name, make_.type_of(column.id)));
    reuse.columns.push_back({column.id, source});
    wear(column.id, guise_of(source));
  }
  query.plan = make_.add(std::move(reuse));
  return query;
}

Query Binder::bind_view(const PgQuery__ViewStmt& view) {
  Query query = bind_query(*view.query, nullptr);
  rename(query.columns, {view.aliases, view.n_aliases}, syntax_.name(view.view->relname));
  return query;
}

Query Binder::use_view(const LocalObject& view, Span span) {
  if (!statement_.open_views.insert(view.name).second)
    throw error(ErrorKind::InvalidQuery, "the view \"{}\" reads itself", printable(view.name));
  const Syntax syntax(view.definition);
  statement_.view_depth += syntax.depth();
  if (statement_.view_depth > kMaxDepth)
    throw error(ErrorKind::LimitExceeded, "views are nested more than {} levels deep", kMaxDepth);
  const Scoped trust(catalog_.access().is_trusted, view.is_trusted);
  const std::optional<Span> outside = std::exchange(make_.view_span, make_.view_span.value_or(span));
  try {
    Binder binder(syntax, statement_, &view);
    binder.look_up_tables(*syntax.statements()[0]->stmt);
    const Query query = binder.bind_view(*syntax.statements()[0]->stmt->view_stmt);
    statement_.open_views.erase(view.name);
    make_.view_span = outside;
    statement_.view_depth -= syntax.depth();
    return query;
  } catch (const Error& failure) {
    if (outside) throw;
    throw error(failure.kind(), "in the view \"{}\": {}", printable(view.name), failure.message()).at(span);
  }
}

}  // namespace weft::sql
