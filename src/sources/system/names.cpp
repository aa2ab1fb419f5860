#include "sources/system/names.hpp"

#include "base/passwords.hpp"
#include "sources/system/routines.hpp"
#include "types/scalar_text.hpp"
#include "types/sql_name.hpp"

namespace weft::system {
namespace {

/// In a quoted name's own letter case, and otherwise in any.
const Relation* find_in(Snapshot& snapshot, const Namespace& schema, const WrittenName& name) {
  if (const Relation* exact = snapshot.find_relation(schema, name.text); exact || name.is_quoted) return exact;
  return Identifier{name.text}.find(snapshot.relations(schema), &Relation::name);
}

/// It follows the binder: what the session made, the catalog, the search path, `public`, and the one source with it.
const Relation* find_bare(Snapshot& snapshot, const WrittenName& name) {
  const Namespace* own = snapshot.find_schema("public");
  const Relation* in_public = find_in(snapshot, *own, name);
  if (in_public && in_public->local && in_public->local->is_sessions_own()) return in_public;
  std::vector<const Namespace*> schemas = schemas_in_path(snapshot);
  schemas.insert(schemas.begin(), snapshot.find_schema(kPostgresSchema));
  schemas.push_back(own);
  for (const Namespace* schema : schemas) {
    if (const Relation* found = find_in(snapshot, *schema, name)) return found;
  }

  schemas.clear();
  for (const Namespace& schema : snapshot.schemas()) {
    if (schema.source) schemas.push_back(&schema);
  }
  snapshot.list(schemas);
  std::vector<const Relation*> found;
  for (const Namespace* schema : schemas) {
    if (const Relation* relation = find_in(snapshot, *schema, name)) found.push_back(relation);
  }
  return found.size() == 1 ? found[0] : nullptr;
}

const Namespace* find_schema(const Snapshot& snapshot, const WrittenName& name) {
  const std::span<const Namespace> schemas = snapshot.schemas();
  return Identifier{name.text, name.is_quoted}.find(schemas, &Namespace::name);
}

std::optional<int64_t> find_class(Snapshot& snapshot, std::span<const WrittenName> path) {
  if (path.size() > 2 && !find_schema(snapshot, path[0]) && snapshot.session().identity().names_database(path[0].text))
    path = path.subspan(1);
  const Namespace* schema = path.size() > 1 ? find_schema(snapshot, path[0]) : nullptr;
  const auto text_of = [](const WrittenName& part) { return part.text; };
  const WrittenName name{join(path.subspan(schema ? 1 : 0), ".", text_of), path.back().is_quoted};
  const auto find = [&](const WrittenName& table) {
    return schema ? find_in(snapshot, *schema, table) : find_bare(snapshot, table);
  };
  if (const Relation* relation = find(name)) return relation->oid;

  const Relation* table = find({name.text.substr(0, name.text.rfind('_')), name.is_quoted});
  for (Object key{table, 1}; table && key.key < Relation::kOids; ++key.key) {
    if (equal_ignoring_case(key.name(), name.text) && !snapshot.key_columns(key).empty()) return key.oid();
  }
  return std::nullopt;
}

std::string qualified(Object object) {
  return quote_ident(object.relation->schema->name) + '.' + quote_ident(object.name());
}

std::string shortest_name(Snapshot& snapshot, Object object) {
  return is_visible(snapshot, *object.relation) ? quote_ident(object.name()) : qualified(object);
}

}  // namespace

std::vector<const Namespace*> schemas_in_path(Snapshot& snapshot) {
  std::vector<const Namespace*> schemas;
  for (const std::string& name : snapshot.session().search_path()) {
    const Namespace* schema = find_schema(snapshot, {name});
    if (schema && std::ranges::count(schemas, schema) == 0) schemas.push_back(schema);
  }
  return schemas;
}

bool is_visible(Snapshot& snapshot, const Relation& relation) {
  if (relation.schema->name == kStandardSchema && std::ranges::count(schemas_in_path(snapshot), relation.schema) == 0)
    return false;
  return find_bare(snapshot, {relation.name, true}) == &relation;
}

std::optional<int64_t> find_oid(Snapshot& snapshot, Guise guise, std::string_view text) {
  if (int64_t oid = 0; text == "-" || parse_integer(text, oid) == Fault::None) return oid;
  if (guise == Guise::Type) return parse_type(text);
  const auto path = parse_names(guise == Guise::Routine ? text.substr(0, text.find('(')) : text, '.');
  if (!path || path->empty()) return std::nullopt;
  if (guise == Guise::Class) return find_class(snapshot, *path);
  if (guise == Guise::Routine) {
    const Routine* routine = find_routine(path->back().text);
    return routine && (path->size() == 1 || path->front().text == kPostgresSchema) ? std::optional(routine->oid)
                                                                                   : std::nullopt;
  }
  if (path->size() > 1) return std::nullopt;
  if (guise == Guise::Role)
    return path->front().text == snapshot.session().identity().user ? std::optional(kUserOid) : std::nullopt;
  const Namespace* schema = find_schema(snapshot, path->front());
  return schema ? std::optional(schema->oid) : std::nullopt;
}

int64_t oid_of(Snapshot& snapshot, Guise guise, std::string_view text) {
  if (const std::optional<int64_t> oid = find_oid(snapshot, guise, text)) return *oid;
  const auto none = [&](ErrorKind kind, std::string_view what) {
    return error(kind, "there is no {} \"{}\"", what, abbreviate(text));
  };
  switch (guise) {
    case Guise::Class: throw none(ErrorKind::UnknownTable, "table");
    case Guise::Type: throw none(ErrorKind::UnknownType, "type");
    case Guise::Routine: throw none(ErrorKind::UnknownFunction, "function");
    default: throw none(ErrorKind::InvalidValue, guise == Guise::Role ? "role" : "schema");
  }
}

std::string name_of(Snapshot& snapshot, Guise guise, int64_t oid) {
  const std::string digits = oid == 0 ? "-" : std::to_string(oid);
  switch (guise) {
    case Guise::Type: return format_type(oid, std::nullopt).value_or(digits);
    case Guise::Routine: return find_routine(oid) ? quote_ident(find_routine(oid)->name) : digits;
    case Guise::Role: return oid == kUserOid ? quote_ident(snapshot.session().identity().user) : digits;
    case Guise::Schema: {
      const auto found = std::ranges::find(snapshot.schemas(), oid, &Namespace::oid);
      return found == snapshot.schemas().end() ? digits : quote_ident(found->name);
    }
    default: {
      const Object object = snapshot.object_at(oid);
      const bool exists = object.relation && (object.key == 0 || !snapshot.key_columns(object).empty());
      return exists ? shortest_name(snapshot, object) : digits;
    }
  }
}

std::vector<std::string> key_names(Snapshot& snapshot, Object key) {
  std::vector<std::string> names;
  for (const size_t column : key.relation ? snapshot.key_columns(key) : std::span<const size_t>())
    names.push_back(quote_ident(snapshot.details(*key.relation).columns[column].name));
  return names;
}

std::string index_definition(Snapshot& snapshot, Object key, bool is_short) {
  const Object table{key.relation};
  const bool is_bare = is_short && std::ranges::count(schemas_in_path(snapshot), table.relation->schema) > 0;
  return fmt::format("CREATE UNIQUE INDEX {} ON {} USING btree ({})", quote_ident(key.name()),
                     is_bare ? shortest_name(snapshot, table) : qualified(table), join(key_names(snapshot, key), ", "));
}

std::string view_statement(const LocalObject& view) {
  return view.is_sessions_own() && !view.is_trusted ? view.definition
                                                    : with_stars_in_urls(without_passwords(view.definition));
}

/// What follows the first AS that is no part of a name or a comment.
std::string view_query(const LocalObject& view) {
  const std::string text = view_statement(view);
  const auto is_word = [](char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '$' || (c & 0x80) != 0; };
  for (size_t i = 0; i < text.size();) {
    const std::string_view rest = std::string_view(text).substr(i);
    const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, is_word));
    if (equal_ignoring_case(word, "as")) return fmt::format(" {};", trim(rest.substr(word.size())));
    const std::string_view end = rest[0] == '"'           ? "\""
                                 : rest.starts_with("--") ? "\n"
                                 : rest.starts_with("/*") ? "*/"
                                                          : "";
    i += end.empty() ? std::max<size_t>(word.size(), 1) : std::min(rest.find(end, 1), rest.size()) + end.size();
  }
  return text;
}

}  // namespace weft::system
