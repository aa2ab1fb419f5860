// Tables and joins.

#include <algorithm>

#include "frontend/sql/binder.hpp"

namespace weft::sql {
namespace {

constexpr size_t kMaxJoinedTables = 256;

Names side_by_side(Names left, const Names& right, Span span) {
  left.add(right, span);
  if (left.relations.size() > kMaxJoinedTables) {
    throw error(ErrorKind::LimitExceeded, "FROM joins more than {} tables", kMaxJoinedTables).at(span);
  }
  return left;
}

const ResultColumn& join_column(const Identifier& name, const Names& side, std::string_view which) {
  if (const ResultColumn* column = side.find_column(name)) return *column;
  throw error(ErrorKind::UnknownColumn, "the {} side of the join has no column \"{}\"", which, printable(name.text))
      .at(name.span)
      .hint(suggest(name.text, side.columns, &ResultColumn::name));
}

}  // namespace

Binder::FromItem Binder::bind_from(Nodes items, QueryBlock* outer) {
  FromItem all{items.empty() ? make_.unit() : nullptr, {}};
  for (const Node* node : items) {
    QueryBlock lateral(make_, outer, all.names);
    const FromItem item = bind_from_item(*node, lateral, outer);
    all.names = side_by_side(std::move(all.names), item.names, syntax_.span(*node));
    all.plan = all.plan ? make_.join(JoinType::Inner, all.plan, item.plan) : item.plan;
  }
  return all;
}

Binder::FromItem Binder::bind_from_item(const Node& node, QueryBlock& lateral, QueryBlock* outer) {
  lateral.forbids_aggregates = "FROM";
  switch (node.node_case) {
    case PG_QUERY__NODE__NODE_RANGE_VAR: return bind_table(*node.range_var);
    case PG_QUERY__NODE__NODE_RANGE_FUNCTION: return bind_table_function(*node.range_function, lateral);
    case PG_QUERY__NODE__NODE_JOIN_EXPR: return bind_join(*node.join_expr, lateral, outer);
    case PG_QUERY__NODE__NODE_RANGE_SUBSELECT: {
      const PgQuery__RangeSubselect& subquery = *node.range_subselect;
      return named(bind_query(*subquery.subquery, subquery.lateral ? &lateral : outer), {}, subquery.alias);
    }
    case PG_QUERY__NODE__NODE_RANGE_TABLE_SAMPLE: throw unsupported("TABLESAMPLE", syntax_.span(node));
    default: throw unsupported("XMLTABLE", syntax_.span(node));
  }
}

std::vector<Identifier> Binder::path_of(const PgQuery__RangeVar& name) const {
  std::vector<std::string_view> parts = {name.catalogname, name.schemaname, name.relname};
  std::erase(parts, "");
  return syntax_.path(parts, name.location);
}

Binder::FromItem Binder::bind_table(const PgQuery__RangeVar& name) {
  try {
    if (const std::optional<std::string> file = syntax_.file_at(name.location)) {
      catalog_.access().require_path(*file);
      std::shared_ptr<const Table> table = catalog_.files().open_file(*file, "", {}, cancel_);
      return scan(table, {*file, table->name()}, name.alias);
    }
    std::vector<Identifier> path = path_of(name);
    for (const CommonTable* table = common_tables_; table && path.size() == 1; table = table->earlier) {
      if (table->name == path[0].text) return named(use_common_table(*table), {path[0].text}, name.alias);
    }
    if (!name.inh) throw unsupported("ONLY", {});

    const std::vector<Identifier> written = path;
    steer({&path, 1});
    if (const system::Declaration* declared = system_table(path)) return bind_system_table(*declared, name.alias);
    if (is_in_system_schema(path)) throw unknown_system_table(path);
    if (const LocalObject* local = local_relation(path)) {
      local_reads_.insert(local->name);
      std::vector<std::string> known_as = {catalog_.local().name(), local->name};
      if (local->table) return scan(local->table, std::move(known_as), name.alias);
      statement_.views_used.insert(local->name);
      return named(use_view(*local, span_of(path)), std::move(known_as), name.alias);
    }

    if (std::optional<FromItem> declared = bind_algebra(path, name.alias)) return *declared;
    ask_for_tables({&path, 1});
    const TablePtr& table = statement_.tables.at(key_of(path));
    if (!table) throw catalog_.unknown_table(path, cancel_);
    std::vector<std::string> known_as;
    if (path.size() == 1) known_as.push_back(table->source().name());
    for (const Identifier& part : written.size() > path.size() ? written : path) known_as.push_back(part.text);
    return scan(table, std::move(known_as), name.alias);
  } catch (const Error& failure) {
    throw failure.at(syntax_.span(name.location));
  }
}

Binder::FromItem Binder::scan(std::shared_ptr<const Table> table, std::vector<std::string> path,
                              const PgQuery__Alias* alias) {
  std::string identity = table->lists_all_columns() ? "" : table->identity();
  if (!identity.empty() && (wants_all_columns(identity) || (!statement_.may_guess && table->has_guessed_types()))) {
    table = table->with_all_columns(cancel_);
    identity.clear();
  }
  if (!identity.empty() && table->has_guessed_types()) statement_.guessed.insert(identity);
  const bool is_open = table->is_open();
  BoundTable bound = scan_of(std::move(table), alias ? syntax_.name(alias->aliasname) : path.back(), make_);
  FromItem item = named(std::move(bound.query), std::move(path), alias);
  NamedRelation& relation = item.names.relations[0];
  relation.primary_key = std::move(bound.primary_key);
  relation.partial_table = std::move(identity);
  if (is_open) relation.open_to(bound.document);
  if (alias && alias->n_colnames > 0) relation.require_all_columns();
  return item;
}

std::optional<Binder::FromItem> Binder::bind_algebra(TablePath path, const PgQuery__Alias* alias) {
  const bool is_complete = wants_all_columns(key_of(path));
  std::optional<BoundTable> bound = statement_.algebra.bind(path, is_complete, make_);
  if (!bound) return std::nullopt;
  std::vector<std::string> known_as;
  for (const Identifier& part : path) known_as.push_back(part.text);
  FromItem item = named(std::move(bound->query), std::move(known_as), alias);
  if (!bound->document) return item;
  item.names.relations[0].open_to(bound->document);
  if (!is_complete) item.names.relations[0].partial_table = key_of(path);
  return item;
}

Binder::FromItem Binder::named(Query query, std::vector<std::string> path, const PgQuery__Alias* alias) {
  // A grouping set can hold one of two columns that are the same here.
  if (query.outputs().size() < query.columns.size()) {
    const std::vector<system::Guise> guises = guises_of(query);
    query = wear(with_own_columns(std::move(query), make_), guises);
  }
  if (alias) {
    path = {syntax_.name(alias->aliasname)};
    rename(query.columns, {alias->colnames, alias->n_colnames}, path[0]);
  }
  return {query.plan, Names::of({std::move(path), std::move(query.columns)})};
}

void Binder::rename(std::vector<ResultColumn>& columns, Nodes names, std::string_view owner) {
  if (names.size() > columns.size()) {
    throw error(ErrorKind::InvalidQuery, "\"{}\" has {} columns, but is given {} names", printable(owner),
                columns.size(), names.size());
  }
  for (size_t i = 0; i < names.size(); ++i) columns[i].name = syntax_.name(*names[i]);
}

Binder::FromItem Binder::bind_join(const PgQuery__JoinExpr& join, QueryBlock& lateral, QueryBlock* outer) {
  const FromItem left = bind_from_item(*join.larg, lateral, outer);
  QueryBlock beside(make_, &lateral, left.names);
  const FromItem right = bind_from_item(*join.rarg, beside, outer);
  const Span span = syntax_.span(*join.rarg);
  const bool keeps_left =
      join.jointype == PG_QUERY__JOIN_TYPE__JOIN_LEFT || join.jointype == PG_QUERY__JOIN_TYPE__JOIN_FULL;
  const bool keeps_right =
      join.jointype == PG_QUERY__JOIN_TYPE__JOIN_RIGHT || join.jointype == PG_QUERY__JOIN_TYPE__JOIN_FULL;
  if (keeps_right && right.plan->props.outer.intersects(left.plan->props.outputs)) {
    throw error(ErrorKind::InvalidQuery, "the right side of a RIGHT or FULL join cannot read the left side").at(span);
  }

  FromItem joined{nullptr, side_by_side(left.names, right.names, span)};
  QueryBlock block(make_, outer, joined.names);
  block.forbids_aggregates = "the condition of a join";
  if (join.is_natural || join.n_using_clause > 0) {
    joined = join_using(join, left, right, std::move(joined.names), block);
  } else {
    const ExprList on = join.quals ? conjuncts_of(bind_condition(*join.quals, "ON", block)) : ExprList();
    joined.plan = join_plans(join.jointype, left.plan, right.plan, on, block);
  }
  for (size_t i = 0; i < left.names.relations.size() + right.names.relations.size(); ++i)
    joined.names.relations[i].is_padded |= i < left.names.relations.size() ? keeps_right : keeps_left;
  for (size_t i = 0; join.alias && i < joined.names.relations.size(); ++i)
    joined.names.relations[i].require_all_columns();
  return join.alias ? named({joined.plan, joined.names.columns}, {}, join.alias) : joined;
}

/// The columns of `USING` come first, once each, and then the others of both sides.
Binder::FromItem Binder::join_using(const PgQuery__JoinExpr& join, const FromItem& left, const FromItem& right,
                                    Names both, QueryBlock& block) {
  const Span span = syntax_.span(*join.rarg);
  for (const NamedRelation& relation : both.relations) {
    const auto lists = [&](const Node* name) {
      return Identifier{syntax_.name(*name)}.find(relation.columns, &ResultColumn::name) != nullptr;
    };
    if (join.is_natural || !std::ranges::all_of(Nodes(join.using_clause, join.n_using_clause), lists))
      relation.require_all_columns();
  }
  std::vector<Identifier> names;
  for (const Node* name : Nodes(join.using_clause, join.n_using_clause))
    names.push_back({syntax_.name(*name), false, span});
  for (const ResultColumn& column : join.is_natural ? left.names.columns : std::vector<ResultColumn>()) {
    if (const Identifier name{column.name, false, span}; right.names.find_column(name)) names.push_back(name);
  }

  ExprList on;
  std::vector<NamedExpr> merged;
  std::vector<const ResultColumn*> used;
  for (const Identifier& name : names) {
    const ResultColumn& a = *used.emplace_back(&join_column(name, left.names, "left"));
    const ResultColumn& b = *used.emplace_back(&join_column(name, right.names, "right"));
    ExprList values = {make_.column(a.id, span), make_.column(b.id, span)};
    on.push_back(apply_operator("=", values, span));
    values = unified(std::move(values), "USING");
    const Expr* value = values[join.jointype == PG_QUERY__JOIN_TYPE__JOIN_RIGHT ? 1 : 0];
    merged.push_back(
        {a.name, join.jointype == PG_QUERY__JOIN_TYPE__JOIN_FULL ? make_.form(ExprKind::Coalesce, values) : value});
  }

  const Plan* plan = join_plans(join.jointype, left.plan, right.plan, on, block);
  both.columns.clear();
  for (const ColumnId id : block.compute(plan, merged)) both.columns.push_back({merged[both.columns.size()].name, id});
  if (join.join_using_alias) both.relations.push_back({{syntax_.name(join.join_using_alias->aliasname)}, both.columns});
  for (const FromItem* side : {&left, &right}) {
    for (const ResultColumn& column : side->names.columns) {
      if (std::ranges::count(used, &column) == 0) both.columns.push_back(column);
    }
  }
  return {plan, std::move(both)};
}

const Plan* Binder::join_plans(PgQuery__JoinType type, const Plan* left, const Plan* right, const ExprList& on,
                               QueryBlock& block) {
  if (type == PG_QUERY__JOIN_TYPE__JOIN_RIGHT) std::swap(left, right);
  ExprList plain;
  ExprList later;
  for (const Expr* conjunct : on) (block.has_subqueries(*conjunct) ? later : plain).push_back(conjunct);
  if (type == PG_QUERY__JOIN_TYPE__JOIN_INNER)
    return block.filter(make_.join(JoinType::Inner, left, right, plain), later);

  // In an outer join, a subquery is computed on the side that it reads. One that reads both, if only to tell whether it
  // is reached, filters the right side for each left row.
  const bool is_full = type == PG_QUERY__JOIN_TYPE__JOIN_FULL;
  for (const Expr* conjunct : later) {
    const bool reads_left = block.subquery_inputs(*conjunct).intersects(left->props.outputs);
    const Plan*& side = reads_left ? left : right;
    const Plan* extended = block.join_subqueries(side, *conjunct);
    if (!extended->props.outer.intersects((reads_left ? right : left)->props.outputs)) {
      side = extended;
      plain.push_back(conjunct);
    } else if (is_full) {
      throw unsupported("a subquery that reads both sides of a FULL join", conjunct->span);
    } else {
      right = block.filter(right, {conjunct});
    }
  }
  return make_.join(is_full ? JoinType::Full : JoinType::Left, left, right, plain);
}

}  // namespace weft::sql
