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

bool is_bare_name(const Node& node) {
  return node.node_case == PG_QUERY__NODE__NODE_COLUMN_REF && node.column_ref->n_fields == 1 && !is_star(node);
}

/// `DISTINCT` without `ON` is a list of one empty node.
bool is_plain_distinct(const PgQuery__SelectStmt& select) {
  return select.n_distinct_clause == 1 && select.distinct_clause[0]->node_case == PG_QUERY__NODE__NODE__NOT_SET;
}

}  // namespace

Query Binder::bind_select(const Select& select, Block* outer) {
  if (select.n_window_clause > 0) throw unsupported("WINDOW", syntax_.span(*select.window_clause[0]));
  auto [plan, names] = bind_from({select.from_clause, select.n_from_clause}, outer);
  Block block(make_, outer, std::move(names));
  block.forbids_aggregates = "WHERE";
  if (select.where_clause)
    plan = block.filter(plan, conjuncts_of(bind_condition(*select.where_clause, "WHERE", block)));

  block.forbids_aggregates = {};
  block.allows_series = true;
  Output output{bind_targets({select.target_list, select.n_target_list}, block)};
  block.allows_series = false;
  std::vector<NamedExpr> keys;
  for (const Node* key : Nodes(select.group_clause, select.n_group_clause)) bind_group_key(*key, output, block, keys);
  const Expr* having =
      select.having_clause ? bind_condition(*select.having_clause, "HAVING", block) : make_.boolean(true);
  bind_ordering(select, output, block);

  if (select.having_clause || !keys.empty() || block.has_aggregates()) {
    std::vector<const Expr**> above = {&having};
    for (NamedExpr& column : output.columns) above.push_back(&column.value);
    for (NamedExpr& key : output.distinct_on) above.push_back(&key.value);
    for (OrderItem& item : output.order) above.push_back(&item.key.value);
    plan = block.group(plan, std::move(keys), above);
    plan = block.filter(plan, conjuncts_of(having));
  }
  return finish(select, plan, output, block);
}

std::vector<NamedExpr> Binder::bind_targets(Nodes targets, Block& block) {
  std::vector<NamedExpr> columns;
  for (const Node* node : targets) {
    const PgQuery__ResTarget& target = *node->res_target;
    if (columns.size() >= kMaxColumns) {
      throw error(ErrorKind::LimitExceeded, "the select list has more than {} columns", kMaxColumns)
          .at(syntax_.span(*node));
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
    for (const ResultColumn& column :
         qualifier.empty() ? names.columns : block.scope().resolve_relation(qualifier).columns) {
      columns.push_back({column.name, make_.column(column.id, span)});
    }
  }
  return columns;
}

/// The name that PostgreSQL gives a column without `AS`, except that a source's own letter case is kept.
std::string Binder::column_name(const Node& node, const Block& block) {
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
      return found.fields.empty() ? found.column->name : path.back().text;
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
      return subquery_names_.contains(node.sub_link) ? subquery_names_[node.sub_link] : std::string(kNoName);
    }
    case PG_QUERY__NODE__NODE_FUNC_CALL: return function_name(*node.func_call);
    case PG_QUERY__NODE__NODE_COLLATE_CLAUSE: return column_name(*node.collate_clause->arg, block);
    case PG_QUERY__NODE__NODE_CASE_EXPR: return or_else(node.case_expr->defresult, "case");
    case PG_QUERY__NODE__NODE_ROW_EXPR: return "row";
    case PG_QUERY__NODE__NODE_A_ARRAY_EXPR: return "array";
    case PG_QUERY__NODE__NODE_A_EXPR:
      if (node.a_expr->kind != PG_QUERY__A__EXPR__KIND__AEXPR_NULLIF) return std::string(kNoName);
      [[fallthrough]];
    case PG_QUERY__NODE__NODE_COALESCE_EXPR:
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

void Binder::bind_group_key(const Node& node, const Output& output, Block& block, std::vector<NamedExpr>& keys) {
  if (node.node_case == PG_QUERY__NODE__NODE_GROUPING_SET)
    throw unsupported("ROLLUP, CUBE or GROUPING SETS", syntax_.span(node));
  if (node.node_case == PG_QUERY__NODE__NODE_ROW_EXPR &&
      node.row_expr->row_format == PG_QUERY__COERCION_FORM__COERCE_IMPLICIT_CAST) {
    for (const Node* key : Nodes(node.row_expr->args, node.row_expr->n_args)) bind_group_key(*key, output, block, keys);
    return;
  }
  // Here, unlike in ORDER BY, a column of the input comes before one of the output.
  const bool names_input = is_bare_name(node) && block.scope().names().find_column(path_of(*node.column_ref)[0]);
  const std::optional<NamedExpr> column = names_input ? std::nullopt : find_output(node, output, "GROUP BY");
  keys.push_back(column ? *column : NamedExpr{"key", bind(node, block)});
  block.refuse_aggregates(*keys.back().value, "GROUP BY");
}

SortOrder Binder::sort_order(const PgQuery__SortBy& item, Span span) {
  if (item.sortby_dir == PG_QUERY__SORT_BY_DIR__SORTBY_USING) throw unsupported("ORDER BY with USING", span);
  const bool descending = item.sortby_dir == PG_QUERY__SORT_BY_DIR__SORTBY_DESC;
  if (item.sortby_nulls == PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_DEFAULT) return {descending, descending};
  return {descending, item.sortby_nulls == PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_FIRST};
}

void Binder::bind_ordering(const Select& select, Output& output, Block& block) {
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

Query Binder::finish(const Select& select, const Plan* plan, const Output& output, Block& block) {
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
  if (!order.empty()) plan = make_.add(Sort{plan, order});

  if (select.limit_option == PG_QUERY__LIMIT_OPTION__LIMIT_OPTION_WITH_TIES) {
    throw unsupported("FETCH with WITH TIES", select.limit_count ? syntax_.span(*select.limit_count) : Span());
  }
  const std::optional<uint64_t> offset = bind_row_count(select.limit_offset, "OFFSET", block.outer());
  const std::optional<uint64_t> count = bind_row_count(select.limit_count, "LIMIT", block.outer());
  if (offset || count) plan = make_.add(Limit{plan, {offset.value_or(0), count.value_or(RowRange::kAll)}});
  query.plan = make_.project(plan, query.outputs(), {});
  return query;
}

std::optional<uint64_t> Binder::bind_row_count(const Node* node, std::string_view clause, Block* outer) {
  if (!node) return std::nullopt;
  Block block(make_, outer, {});
  block.forbids_aggregates = clause;
  const Span span = syntax_.span(*node);
  const Expr* count = make_.cast(bind(*node, block), TypeId::BigInt, span);
  if (!count->columns.empty()) throw unsupported(fmt::format("{} with anything but a constant", clause), span);
  const ColumnPtr value = evaluate_constant(*count);
  if (value->is_null(0)) return std::nullopt;
  if (value->at<int64_t>(0) < 0) throw error(ErrorKind::InvalidValue, "{} must not be negative", clause).at(span);
  return std::min(static_cast<uint64_t>(value->at<int64_t>(0)), RowRange::kAll);
}

}  // namespace weft::sql
