// What the console's browser of sources shows. Each request asks one source at most.
#include "base/text.hpp"
#include "engine/browser.hpp"
#include "engine/function_names.hpp"
#include "server/http/routes.hpp"
#include "sources/graph/member.hpp"
#include "types/iri.hpp"
#include "types/json.hpp"

namespace weft::server::http {
namespace {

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

/// Only the scheme, since the rest of an address may be secret.
std::string kind_of(const Source& source) {
  const std::string& address = source.attachment().address;
  if (dynamic_cast<const files::FileSource*>(&source)) return "files";
  return has_scheme(address) ? address.substr(0, address.find(':')) : "api";
}

std::string functions_as_json(Session& session, Language language) {
  return '[' +
         join(functions_of(session, language), ",",
              [&](const auto& each) {
                return json_string(language == Language::Sql ? each.first : upper_case(each.first));
              }) +
         ']';
}

/// Its predicates stand where tables would.
std::string terms_as_json(Session& session, const std::string& name, CancelToken& cancel) {
  constexpr std::chrono::seconds kPatience{15};
  const std::vector<graph::Member*> members = session.federation().members();
  const auto member = std::ranges::find(members, name, &Source::name);
  std::optional<graph::Summary> summary = graph::Summary();
  if (member != members.end() && !(*member)->needs_arguments())
    session.inspect(cancel, [&] { summary = (*member)->summarize({cancel, nullptr, kPatience}); });
  if (!summary) throw Error(ErrorKind::LimitExceeded, "it has too many triples to list their predicates");
  const auto iri = [](const auto& entry) { return json_string(entry.first); };
  return fmt::format(R"({{"tables":[{}],"classes":[{}]}})", join(summary->predicates, ",", iri),
                     join(summary->classes, ",", iri));
}

std::vector<Relation> relations_of(Session& session, const std::string& name, CancelToken& cancel) {
  if (name == session.catalog().local().name()) return own_relations(session);
  SourceListing listing = list_sources(session, std::array{&session.catalog().source_named({name, true})}, cancel)[0];
  if (listing.failure) throw *listing.failure;
  return std::move(listing.relations);
}

/// A source lists a table that its bare name does not find as `schema.table`. `path` ends up as the one that does.
Description describe_listed(Session& session, std::vector<Identifier>& path, CancelToken& cancel) {
  const std::string name = path.back().text;
  try {
    return describe(session, {path}, cancel);
  } catch (const Error& failure) {
    const size_t dot = name.find('.');
    if (failure.kind() != ErrorKind::UnknownTable || dot == std::string::npos) throw;
    path.back().text = name.substr(0, dot);
    path.push_back({name.substr(dot + 1), true});
    return describe(session, {path}, cancel);
  }
}

}  // namespace

void answer_sources(Exchange& exchange) {
  reply_with(exchange, [](Session& session, CancelToken&, Fields&) {
    std::vector<std::string> sources;
    const auto add = [&](const std::string& name, std::string_view kind) {
      sources.push_back(fmt::format(R"({{"name":{},"kind":{}}})", json_string(name), json_string(kind)));
    };
    for (const Source* source : attached_sources(session)) {
      if (!dynamic_cast<const graph::Member*>(source)) add(source->name(), kind_of(*source));
    }
    if (!own_relations(session).empty()) add(session.catalog().local().name(), "views");
    for (const graph::Member* member : session.federation().members()) add(member->name(), "rdf");
    return fmt::format(R"({{"sources":[{}],"functions":{{"sql":{},"sparql":{},"algebra":{}}}}})", join(sources, ","),
                       functions_as_json(session, Language::Sql), functions_as_json(session, Language::Sparql),
                       functions_as_json(session, Language::Algebra));
  });
}

void answer_tables(Exchange& exchange) {
  reply_with(exchange, [](Session& session, CancelToken& cancel, Fields& fields) {
    const std::string name = fields.take("source").value_or("");
    if (fields.take("kind") == "rdf") return terms_as_json(session, name, cancel);
    return fmt::format(
        R"({{"tables":[{}],"classes":[]}})",
        join(relations_of(session, name, cancel), ",", [](const Relation& each) { return json_string(each.name); }));
  });
}

void answer_columns(Exchange& exchange) {
  reply_with(exchange, [](Session& session, CancelToken& cancel, Fields& fields) {
    std::vector<Identifier> path = {{fields.take("source").value_or(""), true},
                                    {fields.take("table").value_or(""), true}};
    if (path[0].text == session.catalog().local().name()) path.erase(path.begin());
    const std::string columns =
        join(describe_listed(session, path, cancel).columns, ",", [](const TableColumn& column) {
          return fmt::format(R"({{"name":{},"type":{}}})", json_string(column.name), json_string(column.type.name()));
        });
    return fmt::format(R"({{"path":[{}],"columns":[{}]}})",
                       join(path, ",", [](const Identifier& part) { return json_string(part.text); }), columns);
  });
}

}  // namespace weft::server::http
