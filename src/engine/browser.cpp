#include "engine/browser.hpp"

#include <list>

#include "base/scoped.hpp"
#include "sources/system/declarations.hpp"

namespace weft {
namespace {

using algebra::Library;

std::string_view kind_of(const algebra::Definition& definition) {
  return definition.kind == algebra::Definition::Kind::View ? "view" : "table";
}

/// Only the binder knows the columns of a view, of the catalog's own tables, and of what the algebra declares.
std::vector<TableColumn> bound_columns(Session& session, const Reference& reference, CancelToken& cancel) {
  const Scoped restored(session.settings(), session.settings());
  for (const char* name : {"explain", "analyze", "check"}) session.settings().override_with(name, "false");
  const std::string query = "SELECT * FROM " + reference.spelled();
  const Schema schema = session.describe(*parse_sql(query), 0, cancel).columns.value();
  std::vector<TableColumn> columns;
  for (const Field& field : schema) columns.push_back({field.name, field.type});
  return columns;
}

Description of_table(const Table& table) {
  Description description{
      {table.source().name(), table.name(), "table"}, table.columns(), table.row_count(), table.is_open()};
  if (const std::optional<size_t> document = table.document_column())
    description.columns.erase(description.columns.begin() + static_cast<std::ptrdiff_t>(*document));
  return description;
}

Description of_declared(Session& session, const Reference& reference, CancelToken& cancel) {
  const Library& library = session.algebra().library();
  Description description{{"", join(reference.path, ".", std::mem_fn(&Identifier::text)), "table"},
                          bound_columns(session, reference, cancel)};
  for (const algebra::Definition* definition : library.find(Library::Sort::Relation, reference.path, nullptr)) {
    description.relation = {"", definition->name.text, kind_of(*definition)};
    if (definition->relation) description.definition = library.text_at(definition->span);
  }
  return description;
}

}  // namespace

std::string Reference::spelled() const {
  const auto spell = [](const Identifier& part) { return part.quoted ? quote(part.text, '"') : part.text; };
  return path.empty() ? quote(file, '\'') : join(path, ".", spell);
}

std::vector<Source*> attached_sources(Session& session) {
  std::vector<Source*> sources = session.catalog().sources();
  std::erase(sources, &session.catalog().local());
  return sources;
}

std::vector<SourceListing> list_sources(Session& session, std::span<Source* const> sources, CancelToken& cancel) {
  std::vector<SourceListing> listings(sources.size());
  const auto list = [&](Source& source, SourceListing& listing) {
    listing.source = source.name();
    try {
      const std::vector<std::string> names = source.table_names(cancel);
      for (const std::string& name : std::set(names.begin(), names.end()))
        listing.relations.push_back({source.name(), name, "table"});
    } catch (const Error& failure) {
      listing.failure = failure.reworded(std::bind_front(&Placeholders::hidden, &session.placeholders()));
    } catch (const std::exception& failure) {
      listing.failure = Error(ErrorKind::Source, failure.what());
    }
  };
  session.inspect(cancel, [&] {
    std::list<Thread> threads;
    for (size_t i = 0; i < sources.size(); ++i)
      threads.emplace_back(Stack::ForData, [&, i] { list(*sources[i], listings[i]); });
  });
  return listings;
}

std::vector<Relation> own_relations(Session& session) {
  const LocalSource& local = session.catalog().local();
  std::vector<Relation> relations;
  for (const auto& [name, object] : local.objects()) {
    if (object.kind != LocalObject::Kind::Index)
      relations.push_back({local.name(), name, LocalObject::name_of(object.kind)});
  }
  for (const Layout& layout : session.catalog().layouts())
    relations.push_back({local.name(), layout.name, "sharded table"});
  const Library& library = session.algebra().library();
  for (const std::string& name : library.names(Library::Sort::Relation, nullptr)) {
    const auto found = library.find(Library::Sort::Relation, std::array{Identifier{name, true}}, nullptr);
    relations.push_back({"", name, kind_of(*found.at(0))});
  }
  return relations;
}

Description describe(Session& session, const Reference& reference, CancelToken& cancel) {
  Catalog& catalog = session.catalog();
  const TablePath path = reference.path;
  if (const LocalObject* own = path.empty() ? nullptr : catalog.local().find(path)) {
    if (own->table) return of_table(*own->table);
    return {{catalog.local().name(), own->name, "view"},
            bound_columns(session, reference, cancel),
            {},
            false,
            own->definition};
  }
  const std::string_view schema = path.size() == 2 ? path[0].text : system::kPostgresSchema;
  if ((path.size() == 1 || path.size() == 2) && system::find_declaration(schema, path.back().text))
    return {{std::string(schema), path.back().text, "table"}, bound_columns(session, reference, cancel)};
  if (!path.empty() && algebra::declares(session.algebra().library(), path))
    return of_declared(session, reference, cancel);
  Description description;
  session.inspect(cancel, [&] {
    const TablePtr table = path.empty() ? catalog.files().open_file(reference.file, "", {}, cancel)
                                        : catalog.find_tables({&path, 1}, cancel)[0];
    if (!table) throw catalog.unknown_table(path, cancel);
    description = of_table(*table);
  });
  if (path.empty()) description.relation = {"", reference.file, "file"};
  return description;
}

}  // namespace weft
