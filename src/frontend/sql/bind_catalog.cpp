// Where a table's name leads, and the tables and functions of the catalog.

#include <algorithm>

#include "frontend/sql/binder.hpp"
#include "frontend/sql/table_names.hpp"

namespace weft::sql {
namespace {

constexpr int64_t kFrozenTransaction = 2;

const std::string& name_of(const Source* source) { return source->name(); }

}  // namespace

system::SystemSource& Binder::system_source() {
  if (!statement_.system) {
    const system::Origin origin{catalog_, statement_.session, cancel_, statement_.warn, statement_.columns_of_view};
    statement_.system = make_.arena().own(std::make_unique<system::SystemSource>(origin))->get();
  }
  return *statement_.system;
}

/// A view keeps the one that it was made with.
std::vector<std::string> Binder::search_path() const {
  return view_ ? view_->search_path.value_or(std::vector<std::string>()) : statement_.session.search_path();
}

std::string Binder::key_of(TablePath path) {
  return join(path, ".", [](const Identifier& part) { return quote(part.text, part.quoted ? '"' : '\''); });
}

/// A view does not see what was created after it under a name that it uses.
const LocalObject* Binder::local_relation(TablePath path) const {
  const LocalObject* local = catalog_.local().find(path);
  const bool is_seen = local && (!view_ || view_->reads.contains(local->name));
  return is_seen && local->kind != LocalObject::Kind::Index ? local : nullptr;
}

const system::Declaration* Binder::system_table(TablePath path) const {
  if (path.size() > 1) return path.size() == 2 ? system::find_declaration(path[0].text, path[1].text) : nullptr;
  if (const LocalObject* local = local_relation(path); local && local->is_sessions_own()) return nullptr;
  if (const auto* declared = system::find_declaration(system::kPostgresSchema, path[0].text)) return declared;
  const bool is_searched = std::ranges::count(search_path(), system::kStandardSchema) > 0;
  return is_searched ? system::find_declaration(system::kStandardSchema, path[0].text) : nullptr;
}

void Binder::ask_for_tables(std::span<const std::vector<Identifier>> paths) {
  std::map<std::string, TablePath> wanted;
  for (const TablePath path : paths) {
    if (!statement_.tables.contains(key_of(path))) wanted.emplace(key_of(path), path);
  }
  std::vector<TablePath> distinct;
  for (const auto& [key, path] : wanted) distinct.push_back(path);
  const std::vector<TablePtr> tables = catalog_.find_tables(distinct, cancel_);
  for (auto table = tables.begin(); const auto& [key, path] : wanted) statement_.tables.emplace(key, *table++);
}

/// Takes the database off each path that starts with it, and puts before a bare name the first source in the search
/// path that has such a table. What the session made, and the catalog, come before any.
void Binder::steer(std::span<std::vector<Identifier>> paths) {
  const std::vector<Source*> sources = catalog_.sources();
  std::vector<std::vector<Identifier>*> bare;
  for (std::vector<Identifier>& path : paths) {
    if (path.size() == 3 && statement_.session.identity().names_database(path[0].text) &&
        (!path[0].find(sources, name_of) || path[1].find(sources, name_of) || system_table(TablePath(path).subspan(1))))
      path.erase(path.begin());
    const LocalObject* local = local_relation(path);
    if (path.size() == 1 && !(local && local->is_sessions_own()) && !system_table(path)) bare.push_back(&path);
  }
  for (const std::string& schema : search_path()) {
    const auto* source = Identifier{schema}.find(sources, name_of);
    if (!source || bare.empty()) continue;
    if (*source == &catalog_.local()) {
      std::erase_if(bare, [&](const std::vector<Identifier>* path) {
        return local_relation(*path) || path->back().find(catalog_.layouts(), &Layout::name);
      });
      continue;
    }
    std::vector<std::vector<Identifier>> within;
    for (const auto* path : bare) within.push_back({{name_of(*source), true, path->back().span}, path->back()});
    ask_for_tables(within);
    for (size_t i = 0; i < bare.size(); ++i) {
      if (statement_.tables.at(key_of(within[i]))) *bare[i] = within[i];
    }
    std::erase_if(bare, [](const std::vector<Identifier>* path) { return path->size() > 1; });
  }
}

/// Ahead of binding, so that each source is asked once, and all at the same time.
void Binder::look_up_tables(const Node& statement) {
  std::vector<std::vector<Identifier>> paths;
  for (const PgQuery__RangeVar* name : tables_named_in(statement)) {
    if (!syntax_.file_at(name->location)) paths.push_back(path_of(*name));
  }
  steer(paths);
  std::erase_if(paths, [&](TablePath path) {
    return is_in_system_schema(path) || system_table(path) || local_relation(path) || statement_.algebra.has(path);
  });
  ask_for_tables(paths);
}

bool Binder::is_in_system_schema(TablePath path) {
  return path.size() == 2 && (path[0].text == system::kPostgresSchema || path[0].text == system::kStandardSchema);
}

Error Binder::unknown_system_table(TablePath path) {
  std::vector<std::string> known;
  for (const system::Declaration& each : system::declarations()) {
    if (each.schema == path[0].text) known.emplace_back(each.name);
  }
  return error(ErrorKind::UnknownTable, "{} has no table \"{}\"", path[0].text, printable(path[1].text))
      .at(span_of(path))
      .hint(suggest(path[1].text, known));
}

Binder::FromItem Binder::bind_system_table(const system::Declaration& table, const PgQuery__Alias* alias) {
  const std::string name(table.name);
  const Query query = system_source().read(table, alias ? syntax_.name(alias->aliasname) : name, make_);
  ColumnSet key;
  for (size_t i = 0; i < query.columns.size(); ++i) {
    wear(query.columns[i].id, table.columns[i].guise);
    if (table.columns[i].name == "oid") key.insert(query.columns[i].id);
  }
  FromItem item = named(query, {std::string(table.schema), name}, alias);
  NamedRelation& relation = item.names.relations[0];
  relation.primary_key = key;
  std::vector<Assignment> constants;
  for (const auto& [column, value] : {std::pair("tableoid", table.oid), std::pair("xmin", kFrozenTransaction)}) {
    const ColumnId id = make_.new_column(column, TypeId::Integer);
    constants.push_back({id, make_.constant(single_value(TypeId::Integer, value))});
    relation.hidden.push_back({column, id});
  }
  item.plan = make_.extend(item.plan, std::move(constants));
  return item;
}

std::optional<Binder::FromItem> Binder::bind_system_rows(const std::string& function, const PgQuery__Alias* alias) {
  if (function == "pg_show_all_settings")
    return bind_system_table(*system::find_declaration(system::kPostgresSchema, "pg_settings"), alias);
  if (function != "pg_get_keywords") return std::nullopt;
  return named(rows_of_text({"word", "catcode", "catdesc"}, keywords()), {function}, alias);
}

const Expr* Binder::call_catalog(const system::CatalogFunction& function, ExprList args, Span span) {
  if (!function.takes(args.size())) throw wrong_arguments(function.name, args, span);
  const std::vector<Type> types = function.param_types();
  for (size_t i = 0; i < args.size(); ++i) {
    const Type& own = args[i]->type;
    if (types[i] != kAnyType && own != TypeId::Unknown && own != types[i] && !(own.is_number() && types[i].is_number()))
      throw wrong_arguments(function.name, args, span);
  }
  for (size_t i = 0; i < args.size(); ++i)
    args[i] = make_.cast(args[i], types[i] == kAnyType ? settle(args[i]->type) : types[i], span);
  has_read_surroundings_ = true;
  return wear(system_source().call(function, std::move(args), span, make_), function.result_guise());
}

}  // namespace weft::sql
