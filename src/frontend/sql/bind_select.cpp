// The clauses of SELECT, in the order in which they take effect.

#include <algorithm>

#include "frontend/sql/binder.hpp"
#include "logical/evaluate.hpp"

namespace weft::sql {
namespace {

constexpr std::string_view kNoName = "?column?";
constexpr size_t kMaxColumns = 16'384;

bool is_star(const Node& node) {
  return node.node_case == PG_QUERY__NODE__NODE_COLUMN_REF &&
         node.column_ref->fields[node.column_ref->n_fields - 1]->node_case == PG_QUERY__NODE__NODE_A_STAR;
}

bool is_star_of_value(const Node& node) {
  return node.node_case == PG_QUERY__NODE__NODE_A_INDIRECTION &&
         node.a_indirection->indirection[node.a_indirection->n_indirection - 1]->node_case ==
             PG_QUERY__NODE__NODE_A_STAR;
}

bool is_bare_name(const Node& node) {
  return node.node_case == PG_QUERY__NODE__NODE_COLUMN_REF && node.column_ref->n_fields == 1 && !is_star(node);
}

/// `DISTINCT` without `ON` is a list of one empty node.
bool is_plain_distinct(const PgQuery__SelectStmt& select) {
  return select.n_distinct_clause == 1 && select.distinct_clause[0]->node_case == PG_QUERY__NODE__NODE__NOT_SET;
}

}  // namespace

Query Binder::bind_select(const Select& select, QueryBlock* outer) {
  auto [plan, names] = bind_from({select.from_clause, select.n_from_clause}, outer);
  QueryBlock block(make_, outer, std::move(names));
  block.forbids_aggregates = "WHERE";
  if (select.where_clause)
    plan = block.filter(plan, conjuncts_of(bind_condition(*select.where_clause, "WHERE", block)));

  block.forbids_aggregates = {};
  named_windows_[&block] = {select.window_clause, select.n_window_clause};
  block.allowed = {.windows = true, .rows = true};
  Output output{bind_targets({select.target_list, select.n_target_list}, block)};
  block.allowed = {};
  const Grouping grouping = bind_grouping(select, output, block);
  const Expr* having =
      select.having_clause ? bind_condition(*select.having_clause, "HAVING", block) : make_.boolean(true);
  block.allowed = {.windows = true};
  bind_ordering(select, output, block);

  std::vector<system::Guise> guises;
  for (const NamedExpr& column : output.columns) guises.push_back(guise_of(column.value));
  if (select.having_clause || select.n_group_clause > 0 || block.has_aggregates()) {
    std::vector<const Expr**> above = {&having};
    for (NamedExpr& column : output.columns) above.push_back(&column.value);
    for (NamedExpr& key : output.distinct_on) above.push_back(&key.value);
    for (OrderItem& item : output.order) above.push_back(&item.key.value);
    plan = block.group(plan, grouping, std::move(above));
    plan = block.filter(plan, conjuncts_of(having));
  }
  return wear(finish(select, block.compute_windows(plan), output, block), guises);
}

std::vector<NamedExpr> Binder::bind_targets(Nodes targets, QueryBlock& block) {
  std::vector<NamedExpr> columns;
  for (const Node* node : targets) {
    const PgQuery__ResTarget& target = *node->res_target;
    if (columns.size() >= kMaxColumns) {
      throw error(ErrorKind::LimitExceeded, "the select list has more than {} columns", kMaxColumns)
          .at(syntax_.span(*node));
    }
    if (is_star_of_value(*target.val)) {
      PgQuery__AIndirection before_star = *target.val->a_indirection;
      --before_star.n_indirection;
      std::ranges::move(fields_of(bind_indirection(before_star, block)), std::back_inserter(columns));
      continue;
    }
    if (!is_star(*target.val)) {
      const Expr* value = bind(*target.val, block);
      columns.push_back({*target.name ? syntax_.name(target.name) : column_name(*target.val, block), value});
      continue;
    }
    const Span span = syntax_.span(target.location);
    const std::vector<Identifier> qualifier = path_of(*target.val->column_ref);
    const Names& names = block.scope().names();
    if (qualifier.empty() && names.columns.empty() && names.relations.empty()) {
      throw error(ErrorKind::InvalidQuery, "SELECT * needs a table in FROM").at(span);
    }
    for (const NamedRelation& relation :
         qualifier.empty() ? std::span(names.relations) : std::span(&block.scope().resolve_relation(qualifier), 1))
      relation.require_all_columns();
    for (const ResultColumn& column :
         qualifier.empty() ? names.columns : block.scope().resolve_relation(qualifier).columns) {
      columns.push_back({column.name, make_.column(column.id, span)});
    }
  }
  return columns;
}

/// The name that PostgreSQL gives a column without `AS`, except that a source's own letter case is kept.
std::string Binder::column_name(const Node& node, const QueryBlock& block) {
  const auto or_else = [&](const Node* inner, std::string_view fallback) {
    // The name of an inner cast or CASE is only a fallback too.
    while (inner &&
           (inner->node_case == PG_QUERY__NODE__NODE_TYPE_CAST || inner->node_case == PG_QUERY__NODE__NODE_CASE_EXPR)) {
      inner = inner->node_case == PG_QUERY__NODE__NODE_TYPE_CAST ? inner->type_cast->arg : inner->case_expr->defresult;
    }
    const std::string name = inner ? column_name(*inner, block) : std::string(kNoName);
    return name == kNoName ? std::string(fallback) : name;
  };
  switch (node.node_case) {
    case PG_QUERY__NODE__NODE_COLUMN_REF: {
      const std::vector<Identifier> path = path_of(*node.column_ref);
      if (path.size() < node.column_ref->n_fields || block.scope().find_row(path)) return path.back().text;
      const Scope::Found found = block.scope().resolve(path);
      if (found.column && found.fields.empty()) return found.column->name;
      return found.open_relation && found.open_relation->document ? key_named(path.back()) : path.back().text;
    }
    case PG_QUERY__NODE__NODE_A_INDIRECTION: {
      const Node& last = *node.a_indirection->indirection[node.a_indirection->n_indirection - 1];
      return last.node_case == PG_QUERY__NODE__NODE_STRING ? syntax_.name(last)
                                                           : column_name(*node.a_indirection->arg, block);
    }
    case PG_QUERY__NODE__NODE_TYPE_CAST: {
      const PgQuery__TypeName& type = *node.type_cast->type_name;
      return or_else(node.type_cast->arg, syntax_.name(*type.names[type.n_names - 1]));
    }
    case PG_QUERY__NODE__NODE_SUB_LINK: {
      if (node.sub_link->sub_link_type == PG_QUERY__SUB_LINK_TYPE__EXISTS_SUBLINK) return "exists";
      if (node.sub_link->sub_link_type == PG_QUERY__SUB_LINK_TYPE__ARRAY_SUBLINK) return "array";
      return subquery_names_.contains(node.sub_link) ? subquery_names_[node.sub_link] : std::string(kNoName);
    }
    case PG_QUERY__NODE__NODE_FUNC_CALL: return syntax_.name(*node.func_call->funcname[node.func_call->n_funcname - 1]);
    case PG_QUERY__NODE__NODE_COLLATE_CLAUSE: return column_name(*node.collate_clause->arg, block);
    case PG_QUERY__NODE__NODE_CASE_EXPR: return or_else(node.case_expr->defresult, "case");
    case PG_QUERY__NODE__NODE_ROW_EXPR: return "row";
    case PG_QUERY__NODE__NODE_A_ARRAY_EXPR: return "array";
    case PG_QUERY__NODE__NODE_A_EXPR:
      if (node.a_expr->kind != PG_QUERY__A__EXPR__KIND__AEXPR_NULLIF) return std::string(kNoName);
      [[fallthrough]];
    case PG_QUERY__NODE__NODE_COALESCE_EXPR:
    case PG_QUERY__NODE__NODE_GROUPING_FUNC:
    case PG_QUERY__NODE__NODE_MIN_MAX_EXPR:
    case PG_QUERY__NODE__NODE_SQLVALUE_FUNCTION: return lower_case(syntax_.text_of(syntax_.span(node)));
    default: return std::string(kNoName);
  }
}

/// The output column that a number or a bare name stands for.
std::optional<NamedExpr> Binder::find_output(const Node& node, const Output& output, std::string_view clause) {
  if (node.node_case == PG_QUERY__NODE__NODE_A_CONST) {
    const int64_t position = node.a_const->val_case == PG_QUERY__A__CONST__VAL_IVAL ? node.a_const->ival->ival : 0;
    if (position >= 1 && position <= std::ssize(output.columns))
      return output.columns[static_cast<size_t>(position - 1)];
    throw error(ErrorKind::InvalidQuery, "a constant in {} must be the position of a column, from 1 to {}", clause,
                output.columns.size())
        .at(syntax_.span(node));
  }
  if (!is_bare_name(node)) return std::nullopt;
  const Identifier name = path_of(*node.column_ref)[0];
  const std::vector<const NamedExpr*> found = name.matches(output.columns, &NamedExpr::name);
  if (found.empty()) return std::nullopt;
  if (!std::ranges::all_of(found, [&](const NamedExpr* column) { return same(*column->value, *found[0]->value); })) {
    throw name.ambiguous(fmt::format("any of {} columns of the result", found.size()));
  }
  return *found[0];
}

NamedExpr Binder::bind_group_key(const Node& node, const Output& output, QueryBlock& block) {
  // Here, unlike in ORDER BY, a column of the input comes before one of the output.
  const bool names_input = is_bare_name(node) && block.scope().names().find_column(path_of(*node.column_ref)[0]);
  const std::optional<NamedExpr> column = names_input ? std::nullopt : find_output(node, output, "GROUP BY");
  NamedExpr key = column ? *column : NamedExpr{"key", bind(node, block)};
  block.refuse_aggregates(*key.value, "GROUP BY");
  return key;
}

SortOrder Binder::sort_order(const PgQuery__SortBy& item, Span span) {
  if (item.sortby_dir == PG_QUERY__SORT_BY_DIR__SORTBY_USING) throw unsupported("ORDER BY with USING", span);
  const bool descending = item.sortby_dir == PG_QUERY__SORT_BY_DIR__SORTBY_DESC;
  if (item.sortby_nulls == PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_DEFAULT) return {descending, descending};
  return {descending, item.sortby_nulls == PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_FIRST};
}

void Binder::bind_ordering(const Select& select, Output& output, QueryBlock& block) {
  const auto bind_key = [&](const Node& node, std::string_view clause) {
    const std::optional<NamedExpr> column = find_output(node, output, clause);
    return column ? *column : NamedExpr{"key", bind(node, block)};
  };
  for (const Node* node : Nodes(select.sort_clause, select.n_sort_clause)) {
    const Node& key = *node->sort_by->node;
    output.order.push_back({bind_key(key, "ORDER BY"), sort_order(*node->sort_by, syntax_.span(key))});
  }
  if (is_plain_distinct(select)) return;
  for (const Node* key : Nodes(select.distinct_clause, select.n_distinct_clause))
    output.distinct_on.push_back(bind_key(*key, "DISTINCT ON"));
}

Query Binder::finish(const Select& select, const Plan* plan, const Output& output, QueryBlock& block) {
  std::vector<NamedExpr> values = output.columns;
  for (const OrderItem& item : output.order) values.push_back(item.key);
  values.insert(values.end(), output.distinct_on.begin(), output.distinct_on.end());
  const std::vector<ColumnId> ids = block.compute(plan, values);
  auto next = ids.begin();

  Query query;
  for (const NamedExpr& column : output.columns) query.columns.push_back({column.name, *next++});
  std::vector<SortKey> order;
  for (const OrderItem& item : output.order) {
    if (is_plain_distinct(select) && !query.outputs().contains(*next)) {
      throw error(ErrorKind::InvalidQuery, "with DISTINCT, ORDER BY can use only what is selected")
          .at(item.key.value->span);
    }
    order.push_back({*next++, item.order});
  }

  if (is_plain_distinct(select)) plan = make_.distinct(plan, query.outputs());
  if (next != ids.end()) plan = make_.add(TopN{plan, ColumnSet({next, ids.end()}), order, {.count = 1}});
  query.plan = make_.project(bind_limit(select, plan, order, block.outer()), query.outputs(), {});
  return query;
}

/// Sorts the rows, and keeps those that are asked for.
const Plan* Binder::bind_limit(const Select& select, const Plan* plan, const std::vector<SortKey>& order,
                               QueryBlock* outer) {
  const auto sorted = [&](const Plan* rows) { return order.empty() ? rows : make_.add(Sort{rows, order}); };
  if (!select.limit_offset && !select.limit_count) return sorted(plan);
  QueryBlock block(make_, outer, {});
  const Expr* offset = bind_row_count(select.limit_offset, "OFFSET", 0, block);
  const Expr* count = bind_row_count(select.limit_count, "LIMIT", RowRange::kAll, block);
  const bool with_ties = select.limit_option == PG_QUERY__LIMIT_OPTION__LIMIT_OPTION_WITH_TIES;
  if (offset->is_constant() && count->is_constant() && !with_ties) {
    const auto number = [](const Expr* constant) { return static_cast<uint64_t>(constant->value->at<int64_t>(0)); };
    return make_.add(Limit{sorted(plan), {number(offset), number(count)}});
  }

  // Ties, or a count that only the run can know: the rows are numbered, and filtered.
  const WindowCall number = window_call(WindowKind::RowNumber, TypeId::BigInt, 0, {});
  const WindowCall rank = window_call(with_ties ? WindowKind::Rank : WindowKind::RowNumber, TypeId::BigInt, 0, {});
  const ExprList tests = {make_.call(">", {count, make_.integer(0)}),
                          make_.call(">", {make_.column(number.id), offset}),
                          make_.call("<=", {make_.call("-", {make_.column(rank.id), offset}), count})};
  return sorted(block.filter(make_.add(Window{plan, {}, order, {number, rank}}), tests));
}

const Expr* Binder::bind_row_count(const Node* node, std::string_view clause, uint64_t otherwise, QueryBlock& block) {
  const Expr* fallback = make_.integer(static_cast<int64_t>(otherwise));
  if (!node) return fallback;
  block.forbids_aggregates = clause;
  const Span span = syntax_.span(*node);
  const Expr* count = make_.form(ExprKind::Coalesce, {make_.cast(bind(*node, block), TypeId::BigInt, span), fallback});
  if (!count->columns.empty()) return make_.call("$row_count", {count}, span);
  const int64_t value = evaluate_constant(*count)->at<int64_t>(0);
  if (value < 0) throw error(ErrorKind::InvalidValue, "{} must not be negative", clause).at(span);
  return make_.integer(std::min<int64_t>(value, RowRange::kAll));
}

}  // namespace weft::sql
