// `/sparql`: the query operation of the SPARQL 1.1 protocol, and the service description.
#include "base/text.hpp"
#include "server/http/media.hpp"
#include "server/http/routes.hpp"
#include "types/iri.hpp"

namespace weft::server::http {
namespace {

Error refusal_of_updates() {
  return Error(ErrorKind::Unsupported, "this is a SPARQL update, and Weft only reads")
      .hint("Weft runs SELECT, ASK, CONSTRUCT and DESCRIBE");
}

Fields fields_of(const Request& request) {
  Fields fields;
  fields.add_form(request.query_string);
  if (request.method != "POST") return fields;
  const std::string type = request.media_type();
  if (type == "application/sparql-update") throw refusal_of_updates();
  if (type == kFormType) {
    fields.add_form(request.body);
  } else if (type == "application/sparql-query") {
    fields.add("query", request.body);
  } else {
    throw Rejection(415,
                    error(ErrorKind::Unsupported, "a POST to /sparql is application/sparql-query or {}", kFormType));
  }
  return fields;
}

/// One for each graph of this name. Forms send a field that was left empty too.
std::string clauses_for(Fields& fields, std::string_view name, std::string_view keyword) {
  std::string clauses;
  for (const std::optional<std::string>& iri : fields.take_all(name)) {
    if (!iri || iri->empty()) continue;
    if (!is_absolute_iri(*iri))
      throw error(ErrorKind::Usage, "{} is an absolute IRI, not \"{}\"", name, abbreviate(*iri));
    clauses += fmt::format("{} <{}> ", keyword, *iri);
  }
  return clauses;
}

/// In N-Triples, which is valid in every syntax that is offered.
void describe_service(Exchange& exchange) {
  constexpr std::string_view kVocabulary = "http://www.w3.org/ns/sparql-service-description#";
  exchange.reply.set_type(negotiate(exchange.request.header("accept"), sparql_media(ResultShape::Graph)).type);
  const std::string endpoint = exchange.own_origin() + "/sparql";
  const auto sd = [&](std::string_view name) { return fmt::format("{}{}", kVocabulary, name); };
  const auto state = [&](const std::string& predicate, const std::string& object) {
    exchange.reply.write(fmt::format("<{}> <{}> <{}> .\n", endpoint, predicate, object));
  };
  state("http://www.w3.org/1999/02/22-rdf-syntax-ns#type", sd("Service"));
  state(sd("endpoint"), endpoint);
  state(sd("supportedLanguage"), sd("SPARQL11Query"));
  if (Access{exchange.service.options().granted}.allows(Permission::Urls))
    state(sd("feature"), sd("BasicFederatedQuery"));
  for (const char* format :
       {"SPARQL_Results_JSON", "SPARQL_Results_XML", "SPARQL_Results_CSV", "SPARQL_Results_TSV", "Turtle", "N-Triples"})
    state(sd("resultFormat"), fmt::format("http://www.w3.org/ns/formats/{}", format));
}

}  // namespace

void answer_sparql(Exchange& exchange) {
  Fields fields = fields_of(exchange.request);
  if (!fields.take_all("update").empty()) throw refusal_of_updates();
  const std::optional<std::string> query = fields.take("query");
  if (!query && exchange.request.method != "POST") return describe_service(exchange);
  if (!query) throw Error(ErrorKind::Usage, "the form has no field \"query\"");

  // The type depends on the query's form. The engine keeps only the `Error` of what is thrown through it.
  std::optional<Rejection> unacceptable;
  const auto make_writer = [&](const Command& command, const Schema& schema) {
    try {
      const Medium& medium = negotiate(exchange.request.header("accept"), sparql_media(command.shape));
      exchange.reply.set_type(medium.type);
      return make_rdf_writer(medium.format(), command.shape, schema);
    } catch (const Rejection& failure) {
      throw unacceptable.emplace(failure);
    }
  };
  try {
    exchange.run(*query, [&](Session& session, Receiver& receiver) {
      session.settings().override_with("lang", "sparql");
      session.federation().impose_dataset(clauses_for(fields, "default-graph-uri", "FROM") +
                                          clauses_for(fields, "named-graph-uri", "FROM NAMED"));
      receiver.make_writer = make_writer;
    });
  } catch (const Rejection& failure) {
    throw unacceptable.value_or(failure);
  }
}

}  // namespace weft::server::http
