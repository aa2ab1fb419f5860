// CREATE and DROP of tables, views and indexes in Weft's own memory.

#include <algorithm>

#include "frontend/sql/binder.hpp"
#include "logical/evaluate.hpp"

namespace weft::sql {
namespace {

using Kind = LocalObject::Kind;
using Declarations = std::vector<LocalTable::Declaration>;

void refuse_if(bool is_written, std::string_view what) {
  if (is_written) throw unsupported(what, {});
}

template <class Columns>
void check_names(const Columns& columns) {
  std::set<std::string_view> names;
  for (const auto& column : columns) {
    if (names.insert(column.name).second) continue;
    throw error(ErrorKind::AmbiguousName, "two columns are named \"{}\"", printable(column.name))
        .hint("give each its own name");
  }
}

std::string_view name_of(PgQuery__ConstrType type) {
  switch (type) {
    case PG_QUERY__CONSTR_TYPE__CONSTR_CHECK: return "CHECK";
    case PG_QUERY__CONSTR_TYPE__CONSTR_FOREIGN: return "a foreign key (REFERENCES)";
    case PG_QUERY__CONSTR_TYPE__CONSTR_EXCLUSION: return "EXCLUDE";
    case PG_QUERY__CONSTR_TYPE__CONSTR_IDENTITY:
    case PG_QUERY__CONSTR_TYPE__CONSTR_GENERATED: return "GENERATED";
    default: return "DEFERRABLE";
  }
}

/// The keys of a new table, from its constraints.
class Keys {
 public:
  void add(const PgQuery__Constraint& constraint, std::vector<size_t> columns, Declarations& declarations, Span span) {
    const bool is_primary = constraint.contype == PG_QUERY__CONSTR_TYPE__CONSTR_PRIMARY;
    if (!is_primary && constraint.contype != PG_QUERY__CONSTR_TYPE__CONSTR_UNIQUE)
      throw unsupported(name_of(constraint.contype), span);
    if (constraint.nulls_not_distinct || constraint.deferrable)
      throw unsupported("a key with NULLS NOT DISTINCT or DEFERRABLE", span);
    if (is_primary && std::ranges::any_of(declarations, &TableColumn::in_primary_key))
      throw error(ErrorKind::InvalidQuery, "a table can have only one primary key").at(span);
    for (const size_t column : is_primary ? columns : std::vector<size_t>())
      declarations[column].not_null = declarations[column].in_primary_key = true;
    keys_.push_back(std::move(columns));
  }

  void enforce_on(LocalTable& table) const {
    for (const std::vector<size_t>& key : keys_) table.add_unique("", key);
  }

 private:
  std::vector<std::vector<size_t>> keys_;
};

}  // namespace

std::string Binder::new_name(const PgQuery__RangeVar& name, bool may_exist) const {
  const std::vector<Identifier> path = path_of(name);
  if (path.size() > 2 || (path.size() == 2 && path[0].text != catalog_.local().name())) {
    throw unsupported("creating anything in a source", span_of(path))
        .hint("Weft only reads its sources; with a bare name, it is kept in memory");
  }
  if (syntax_.file_at(name.location)) throw unsupported("a file in this place", span_of(path));
  if (!may_exist && catalog_.local().objects().contains(path.back().text))
    throw error(ErrorKind::AlreadyExists, "\"{}\" exists already", printable(path.back().text)).at(span_of(path));
  return path.back().text;
}

const LocalObject& Binder::local_object(std::span<const Identifier> path, Kind kind) const {
  const LocalObject* object = catalog_.local().find(path);
  if (!object && kind == Kind::Index)
    throw error(ErrorKind::UnknownTable, "there is no index \"{}\"", printable(path.back().text)).at(span_of(path));
  if (!object) {
    const TablePtr table = catalog_.find_tables({&path, 1}, cancel_)[0];
    if (!table) throw catalog_.unknown_table(path, cancel_);
    throw unsupported(fmt::format("changing {}.{}", table->source().name(), table->name()), span_of(path))
        .hint("Weft only reads its sources; CREATE TABLE t AS SELECT ... makes a copy in memory");
  }
  if (object->kind != kind) {
    throw error(ErrorKind::InvalidQuery, "the {} \"{}\" is no {}", LocalObject::name_of(object->kind),
                printable(object->name), LocalObject::name_of(kind))
        .at(span_of(path));
  }
  return *object;
}

LocalTable::Declaration Binder::bind_declaration(const PgQuery__ColumnDef& column) {
  const PgQuery__TypeName& written = *column.type_name;
  const Span span = syntax_.span(written.location);
  const std::string type = syntax_.name(*written.names[written.n_names - 1]);
  if (column.coll_clause) throw unsupported("COLLATE on a column", span);
  if (type.ends_with("serial"))
    throw unsupported(upper_case(type), span).hint("number the rows with row_number() or generate_series");

  LocalTable::Declaration declaration{{syntax_.name(column.colname), bind_type(written)}};
  declaration.ignores_padding = type == "bpchar" && written.n_array_bounds == 0;
  if (written.n_typmods == 0 || declaration.type.id() == TypeId::Decimal) return declaration;
  if (declaration.type != TypeId::Text && !type.starts_with("time"))
    throw unsupported(fmt::format("a column of {} with this size", type), span);
  declaration.size = static_cast<size_t>(written.typmods[0]->a_const->ival->ival);
  return declaration;
}

ColumnPtr Binder::bind_default(const Node& node, const LocalTable::Declaration& column) {
  QueryBlock block(make_, nullptr, {});
  block.forbids_aggregates = "DEFAULT";
  const Expr* value = stored_as(bind(node, block), column);
  if (!value->columns.empty() || value->is_volatile || has_read_surroundings_)
    throw unsupported("a DEFAULT that is no constant", syntax_.span(node));
  return evaluate_constant(*value);
}

Command Binder::bind_create_table(const PgQuery__CreateStmt& statement) {
  refuse_if(statement.n_inh_relations > 0 || statement.partspec || statement.of_typename,
            "a table with INHERITS, PARTITION or OF");
  refuse_if(statement.n_options > 0 || *statement.tablespacename || *statement.access_method,
            "a table with options for its storage");
  refuse_if(statement.oncommit != PG_QUERY__ON_COMMIT_ACTION__ONCOMMIT_NOOP, "ON COMMIT");
  const std::string name = new_name(*statement.relation, statement.if_not_exists != 0);
  if (catalog_.local().objects().contains(name)) return {};

  Declarations columns;
  Keys keys;
  const Nodes elements(statement.table_elts, statement.n_table_elts);
  for (const Node* element : elements) {
    refuse_if(element->node_case == PG_QUERY__NODE__NODE_TABLE_LIKE_CLAUSE, "LIKE in CREATE TABLE");
    if (element->node_case != PG_QUERY__NODE__NODE_COLUMN_DEF) continue;
    LocalTable::Declaration& column = columns.emplace_back(bind_declaration(*element->column_def));
    for (const Node* node : Nodes(element->column_def->constraints, element->column_def->n_constraints)) {
      switch (node->constraint->contype) {
        case PG_QUERY__CONSTR_TYPE__CONSTR_NULL: break;
        case PG_QUERY__CONSTR_TYPE__CONSTR_NOTNULL: column.not_null = true; break;
        case PG_QUERY__CONSTR_TYPE__CONSTR_DEFAULT:
          column.fallback = bind_default(*node->constraint->raw_expr, column);
          break;
        default: keys.add(*node->constraint, {columns.size() - 1}, columns, syntax_.span(*node));
      }
    }
  }
  check_names(columns);
  for (const Node* element : elements) {
    if (element->node_case != PG_QUERY__NODE__NODE_CONSTRAINT) continue;
    const LocalTable so_far(catalog_.local(), name, columns);
    std::vector<size_t> key;
    for (const Node* part : Nodes(element->constraint->keys, element->constraint->n_keys))
      key.push_back(column_index(so_far, {syntax_.name(*part), false, syntax_.span(*element)}));
    keys.add(*element->constraint, std::move(key), columns, syntax_.span(*element));
  }

  const auto table = std::make_shared<LocalTable>(catalog_.local(), name, std::move(columns));
  keys.enforce_on(*table);
  return {
      .change = [&local = catalog_.local(), table](const Batch&) { local.put({Kind::Table, table->name(), table}); }};
}

Command Binder::bind_create_table_as(const PgQuery__CreateTableAsStmt& statement) {
  const PgQuery__IntoClause& into = *statement.into;
  if (statement.objtype != PG_QUERY__OBJECT_TYPE__OBJECT_TABLE)
    throw unsupported("CREATE MATERIALIZED VIEW", {}).hint("write CREATE TABLE t AS SELECT ...");
  refuse_if(into.n_options > 0 || *into.table_space_name || *into.access_method,
            "a table with options for its storage");
  refuse_if(into.on_commit != PG_QUERY__ON_COMMIT_ACTION__ONCOMMIT_NOOP, "ON COMMIT");
  const std::string name = new_name(*into.rel, statement.if_not_exists != 0);
  if (catalog_.local().objects().contains(name)) return {};

  Query query = shown(bind_query(*statement.query, nullptr));
  rename(query.columns, {into.col_names, into.n_col_names}, name);
  check_names(query.columns);
  if (into.skip_data) query.plan = make_.no_rows(query.outputs());
  Declarations columns;
  for (const ResultColumn& column : query.columns) columns.push_back({{column.name, make_.type_of(column.id)}});
  const auto table = std::make_shared<LocalTable>(catalog_.local(), name, std::move(columns));
  return {.query = query, .change = [&local = catalog_.local(), table](const Batch& rows) {
            table->insert(rows);
            local.put({Kind::Table, table->name(), table});
          }};
}

Command Binder::bind_create_view(const PgQuery__ViewStmt& statement, std::string_view text) {
  refuse_if(statement.n_options > 0 || statement.with_check_option != PG_QUERY__VIEW_CHECK_OPTION__NO_CHECK_OPTION,
            "a view with options");
  LocalObject view{Kind::View, new_name(*statement.view, statement.replace != 0), nullptr, std::string(text)};
  if (catalog_.local().objects().contains(view.name)) local_object(path_of(*statement.view), Kind::View);
  check_names(bind_view(statement).columns);
  if (statement_.views_used.contains(view.name))
    throw error(ErrorKind::InvalidQuery, "the view \"{}\" would read itself", printable(view.name));
  view.reads = local_reads_;
  view.search_path = search_path();
  return {.change = [&local = catalog_.local(), view](const Batch&) { local.put(view); }};
}

/// Scans are whole in any case, so only a unique index has an effect: it is enforced, and is a key to the optimizer.
Command Binder::bind_create_index(const PgQuery__IndexStmt& statement) {
  refuse_if(statement.where_clause, "an index with WHERE");
  refuse_if(statement.nulls_not_distinct, "NULLS NOT DISTINCT");
  refuse_if(statement.n_options > 0 || *statement.table_space, "an index with options for its storage");
  const std::shared_ptr<LocalTable> table = local_object(path_of(*statement.relation), Kind::Table).table;
  std::vector<size_t> columns;
  for (const Node* node : Nodes(statement.index_params, statement.n_index_params)) {
    const PgQuery__IndexElem& element = *node->index_elem;
    refuse_if(element.expr || element.n_collation > 0 || element.n_opclass > 0,
              "an index on anything but plain columns");
    columns.push_back(column_index(*table, {syntax_.name(element.name)}));
  }

  const auto exists = [&](const std::string& name) { return catalog_.local().objects().contains(name); };
  std::string name = syntax_.name(statement.idxname);
  if (exists(name) && statement.if_not_exists) return {};
  if (exists(name)) throw error(ErrorKind::AlreadyExists, "\"{}\" exists already", printable(name));
  const std::string parts = join(columns, "_", [&](size_t column) { return table->columns()[column].name; });
  for (size_t i = 0; name.empty() || exists(name); ++i)
    name = fmt::format("{}_{}_idx{}", table->name(), parts, i > 0 ? std::to_string(i) : "");
  return {.change = [&local = catalog_.local(), table, name, columns, is_unique = statement.unique != 0](const Batch&) {
    const std::shared_ptr<LocalTable> own = is_unique ? local.renew(table) : table;
    if (is_unique) own->add_unique(name, columns);
    local.put({.kind = Kind::Index, .name = name, .table = own, .reads = {table->name()}});
  }};
}

Command Binder::bind_drop(const PgQuery__DropStmt& statement, const PgQuery__RawStmt& raw) {
  Kind kind = Kind::Table;
  switch (statement.remove_type) {
    case PG_QUERY__OBJECT_TYPE__OBJECT_TABLE: break;
    case PG_QUERY__OBJECT_TYPE__OBJECT_VIEW: kind = Kind::View; break;
    case PG_QUERY__OBJECT_TYPE__OBJECT_INDEX: kind = Kind::Index; break;
    default: throw refused_statement(syntax_.keywords_of(raw));
  }
  std::set<std::string> names;
  for (const Node* object : Nodes(statement.objects, statement.n_objects)) {
    std::vector<Identifier> path;
    for (const Node* part : Nodes(object->list->items, object->list->n_items))
      path.push_back({syntax_.name(*part), true});
    const bool may_be_missing = statement.missing_ok && (path.size() == 1 || path[0].text == catalog_.local().name());
    if (!may_be_missing || catalog_.local().find(path)) names.insert(local_object(path, kind).name);
  }
  const bool cascades = statement.behavior == PG_QUERY__DROP_BEHAVIOR__DROP_CASCADE;
  return {.change = [&local = catalog_.local(), names, cascades](const Batch&) { local.drop(names, cascades); }};
}

}  // namespace weft::sql
