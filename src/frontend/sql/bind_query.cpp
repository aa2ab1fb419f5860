// VALUES and set operations.

#include <algorithm>

#include "frontend/sql/binder.hpp"

namespace weft::sql {
namespace {

constexpr size_t kMaxQueries = 50'000;

bool has_own_clauses(const PgQuery__SelectStmt& select) {
  return select.n_sort_clause > 0 || select.limit_count || select.limit_offset || select.with_clause;
}

/// A chain of unions is one operator, however long.
void collect_operands(const PgQuery__SelectStmt& select, bool all, std::vector<const PgQuery__SelectStmt*>& operands) {
  for (const PgQuery__SelectStmt* side : {select.larg, select.rarg}) {
    const bool both_unions = select.op == PG_QUERY__SET_OPERATION__SETOP_UNION && side->op == select.op;
    if (both_unions && (side->all || !all) && !has_own_clauses(*side)) {
      collect_operands(*side, all, operands);
    } else {
      operands.push_back(side);
    }
  }
}

}  // namespace

std::vector<Type> Binder::types_of(const Query& query) const {
  std::vector<Type> types;
  for (const ResultColumn& column : query.columns) types.push_back(make_.type_of(column.id));
  return types;
}

void Binder::widen(std::vector<Type>& types, const std::vector<Type>& more, Span span) {
  if (types.size() != more.size()) {
    throw error(ErrorKind::InvalidQuery, "the two sides of a set operation have {} and {} columns", types.size(),
                more.size())
        .at(span);
  }
  for (size_t i = 0; i < types.size(); ++i) {
    const std::optional<Type> common = common_type(types[i], more[i]);
    if (!common) {
      throw error(ErrorKind::TypeMismatch, "column {} of a set operation is {} on one side and {} on the other", i + 1,
                  types[i].name(), more[i].name())
          .at(span)
          .hint("cast one to the other's type");
    }
    types[i] = *common;
  }
}

Query Binder::bind_query(const Node& node, QueryBlock* outer) {
  if (node.node_case != PG_QUERY__NODE__NODE_SELECT_STMT) throw unsupported("a statement that changes data", {});
  return settled(bind_operand(*node.select_stmt, outer));
}

Query Binder::bind_operand(const Select& select, QueryBlock* outer) {
  cancel_.check();
  if (++statement_.queries_bound > kMaxQueries)
    throw error(ErrorKind::LimitExceeded, "the statement has more than {} subqueries", kMaxQueries);
  if (select.into_clause)
    throw unsupported("SELECT INTO", syntax_.span(select.into_clause->rel->location))
        .hint("write CREATE TABLE t AS SELECT ...");
  if (select.n_locking_clause > 0) throw unsupported("locking rows with FOR UPDATE or FOR SHARE", {});

  const CommonTable* enclosing = common_tables_;
  if (select.with_clause) bind_with(*select.with_clause, outer);
  Query query;
  if (select.n_values_lists == 0 && !select.larg) {
    query = bind_select(select, outer);
  } else {
    QueryBlock rows(make_, outer, {});
    rows.forbids_aggregates = "VALUES";
    const auto bind_value = [&](const Node& node, size_t /*column*/) { return bind(node, rows); };
    query = select.larg ? bind_set_operation(select, outer)
                        : bind_values({select.values_lists, select.n_values_lists}, rows, bind_value);
    QueryBlock block(make_, outer, {.columns = query.columns});
    block.forbids_aggregates = "this ORDER BY";
    Output output;
    for (const ResultColumn& column : query.columns) output.columns.push_back({column.name, make_.column(column.id)});
    bind_ordering(select, output, block);
    query = finish(select, query.plan, output, block);
  }
  common_tables_ = enclosing;
  return query;
}

Query Binder::settled(Query query) {
  std::vector<Type> types = types_of(query);
  std::ranges::transform(types, types.begin(), settle);
  return with_types(std::move(query), types, make_);
}

Query Binder::bind_values(Nodes rows, QueryBlock& block, FunctionRef<const Expr*(const Node&, size_t)> bind_value) {
  std::vector<ExprList> columns(rows[0]->list->n_items);
  for (const Node* row : rows) {
    ExprList values;
    for (const Node* item : Nodes(row->list->items, row->list->n_items))
      values.push_back(bind_value(*item, values.size()));
    if (values.size() != columns.size()) {
      throw error(ErrorKind::InvalidQuery, "this row has {} values, but the first has {}", values.size(),
                  columns.size())
          .at(values[0]->span);
    }
    for (size_t i = 0; i < values.size(); ++i) columns[i].push_back(values[i]);
  }

  Query query;
  Values values{{}, {}, std::vector<ExprList>(rows.size())};
  for (ExprList& column : columns) {
    column = unified(std::move(column), "VALUES");
    const std::string name = fmt::format("column{}", query.columns.size() + 1);
    query.columns.push_back({name, make_.new_column(name, column[0]->type)});
    for (size_t row = 0; row < rows.size(); ++row) values.rows[row].push_back(column[row]);
  }
  if (std::ranges::all_of(columns, [](const ExprList& column) { return columns_of(column).empty(); })) {
    values.columns = query.outputs();
    query.plan = make_.add(std::move(values));
    return query;
  }

  // Rows that read outer columns or subqueries are each a query of their own.
  std::vector<Query> operands;
  for (const ExprList& row : values.rows) {
    std::vector<NamedExpr> items;
    for (const Expr* value : row) items.push_back({query.columns[items.size()].name, value});
    Query& operand = operands.emplace_back(Query{make_.unit()});
    for (const ColumnId id : block.compute(operand.plan, items))
      operand.columns.push_back({items[operand.columns.size()].name, id});
  }
  return union_all(std::move(operands), make_);
}

Query Binder::bind_set_operation(const Select& select, QueryBlock* outer) {
  std::vector<const Select*> sides;
  collect_operands(select, select.all, sides);
  std::vector<Query> operands;
  std::vector<Span> places;
  for (const Select* side : sides) {
    operands.push_back(bind_operand(*side, outer));
    places.push_back(side->n_target_list > 0 ? syntax_.span(*side->target_list[0]) : Span());
  }
  const std::vector<system::Guise> guises = guises_of(operands[0]);
  Query query = set_operation(select, std::move(operands), places);
  return wear(std::move(query), guises);
}

Query Binder::set_operation(const Select& select, std::vector<Query> operands, std::span<const Span> places) {
  std::vector<Type> types = types_of(operands[0]);
  for (size_t i = 0; i < operands.size(); ++i) widen(types, types_of(operands[i]), places.empty() ? Span() : places[i]);
  std::ranges::transform(types, types.begin(), settle);
  for (Query& operand : operands) operand = with_types(std::move(operand), types, make_);

  if (select.op != PG_QUERY__SET_OPERATION__SETOP_UNION)
    return count_and_keep(
        std::move(operands),
        select.op == PG_QUERY__SET_OPERATION__SETOP_INTERSECT ? Counting::Intersect : Counting::Except, select.all,
        make_);
  Query all = union_all(std::move(operands), make_);
  if (!select.all) all.plan = make_.distinct(all.plan, all.outputs());
  return all;
}

}  // namespace weft::sql
