// What the console's browser of sources shows. Each request asks one source at most.
#include <set>

#include "base/text.hpp"
#include "frontend/algebra/operations.hpp"
#include "functions/registry.hpp"
#include "server/http/routes.hpp"
#include "sources/graph/member.hpp"
#include "types/iri.hpp"
#include "types/json.hpp"

namespace weft::server::http {
namespace {

template <class Texts>
std::string json_array(const Texts& texts) {
  return '[' + join(texts, ",", json_string) + ']';
}

/// An error has status 200 too, since it is the answer about that source.
void reply_with(Exchange& exchange, FunctionRef<std::string(Session&, CancelToken&, Fields&)> make_json) {
  Fields fields;
  fields.add_form(exchange.request.query_string);
  exchange.reply.set_type("application/json");
  try {
    exchange.attend(
        [&](Session& session, CancelToken& cancel) { exchange.reply.write(make_json(session, cancel, fields)); });
  } catch (const Error& failure) {
    exchange.reply.write(Rejection(failure).json());
  }
}

/// What SQL and the algebra find by a bare name: views, temporary and sharded tables, and declared relations.
std::set<std::string> own_relations(Session& session) {
  std::set<std::string> names;
  for (const auto& [name, object] : session.catalog().local().objects()) {
    if (object.kind != LocalObject::Kind::Index) names.insert(name);
  }
  for (const Layout& layout : session.catalog().layouts()) names.insert(layout.name);
  for (std::string& name : session.algebra().library().names(algebra::Library::Sort::Relation, nullptr))
    names.insert(std::move(name));
  return names;
}

/// Only the scheme, since the rest of an address may be secret.
std::string kind_of(const Source& source) {
  const std::string& address = source.attachment().address;
  if (dynamic_cast<const files::FileSource*>(&source)) return "files";
  return has_scheme(address) ? address.substr(0, address.find(':')) : "api";
}

/// A source lists a table that its bare name does not find as `schema.table`.
std::pair<std::vector<Identifier>, TablePtr> find_listed(Source& source, const std::string& name, CancelToken& cancel) {
  std::vector<Identifier> path = {{name, true}};
  TablePtr table = source.find_tables_briefly(std::array{TablePath(path)}, cancel)[0];
  if (const size_t dot = name.find('.'); !table && dot != std::string::npos) {
    path = {{name.substr(0, dot), true}, {name.substr(dot + 1), true}};
    table = source.find_tables_briefly(std::array{TablePath(path)}, cancel)[0];
  }
  if (!table) throw error(ErrorKind::UnknownTable, "{} has no table \"{}\"", source.name(), abbreviate(name));
  return {std::move(path), std::move(table)};
}

}  // namespace

void list_sources(Exchange& exchange) {
  reply_with(exchange, [](Session& session, CancelToken&, Fields&) {
    std::vector<std::string> sources;
    const auto add = [&](const std::string& name, std::string_view kind) {
      sources.push_back(fmt::format(R"({{"name":{},"kind":{}}})", json_string(name), json_string(kind)));
    };
    for (Source* source : session.catalog().sources()) {
      if (source != &session.catalog().local() && !dynamic_cast<graph::Member*>(source))
        add(source->name(), kind_of(*source));
    }
    if (!own_relations(session).empty()) add(session.catalog().local().name(), "views");
    for (const graph::Member* member : session.federation().members()) add(member->name(), "rdf");
    return fmt::format(R"({{"sources":[{}],"functions":{{"sql":{},"algebra":{}}}}})", join(sources, ","),
                       json_array(FunctionRegistry::builtin().names()),
                       json_array(algebra::Operations::function_names()));
  });
}

/// Of an RDF member, they are its classes and predicates.
void list_tables(Exchange& exchange) {
  reply_with(exchange, [](Session& session, CancelToken& cancel, Fields& fields) {
    constexpr std::chrono::seconds kPatience{15};
    const std::string name = fields.take("source").value_or("");
    std::set<std::string> tables;
    std::set<std::string> classes;
    session.inspect(cancel, [&] {
      const std::vector<graph::Member*> members = session.federation().members();
      if (const auto member = std::ranges::find(members, name, &Source::name);
          fields.take("kind") == "rdf" && member != members.end()) {
        if ((*member)->needs_arguments()) return;
        const std::optional<graph::Summary> summary = (*member)->summarize({cancel, nullptr, kPatience});
        if (!summary) throw Error(ErrorKind::LimitExceeded, "it has too many triples to list their predicates");
        for (const auto& [iri, facts] : summary->predicates) tables.insert(iri);
        for (const auto& [iri, count] : summary->classes) classes.insert(iri);
      } else if (name == session.catalog().local().name()) {
        tables = own_relations(session);
      } else {
        for (std::string& table : session.catalog().source_named({name, true}).table_names(cancel))
          tables.insert(std::move(table));
      }
    });
    return fmt::format(R"({{"tables":{},"classes":{}}})", json_array(tables), json_array(classes));
  });
}

void list_columns(Exchange& exchange) {
  reply_with(exchange, [](Session& session, CancelToken& cancel, Fields& fields) {
    const std::string source = fields.take("source").value_or("");
    const std::string name = fields.take("table").value_or("");
    std::vector<std::string> path = {name};
    Schema columns;
    if (source == session.catalog().local().name()) {
      const std::string query = "SELECT * FROM " + quote(name, '"');
      columns = session.describe(*parse_sql(query), 0, cancel).columns.value();
    } else {
      session.inspect(cancel, [&] {
        const auto [parts, table] = find_listed(session.catalog().source_named({source, true}), name, cancel);
        path = {source};
        for (const Identifier& part : parts) path.push_back(part.text);
        for (size_t i = 0; i < table->columns().size(); ++i) {
          if (i != table->document_column()) columns.push_back({table->columns()[i].name, table->columns()[i].type});
        }
      });
    }
    return fmt::format(R"({{"path":{},"columns":[{}]}})", json_array(path), join(columns, ",", [](const Field& field) {
                         return fmt::format(R"({{"name":{},"type":{}}})", json_string(field.name),
                                            json_string(field.type.name()));
                       }));
  });
}

}  // namespace weft::server::http
