// `/query`: a script in any language, and its result in any format.
#include <algorithm>

#include "base/text.hpp"
#include "server/http/media.hpp"
#include "server/http/routes.hpp"
#include "vector/value_text.hpp"

namespace weft::server::http {
namespace {

/// `curl -d 'SELECT 1'` calls its text a form too.
bool has_query_field(std::string_view form) {
  return form.starts_with("query=") || form.find("&query=") != std::string_view::npos;
}

/// A statement can ask for a plan or a format of its own.
std::string_view type_for(const Command& command, ResultFormat format) {
  if (!command.explain) return type_of(command.copy ? command.copy->style.format : format);
  format = command.explain->format.value_or(format);
  if (format == ResultFormat::Json || format == ResultFormat::Ndjson || format == ResultFormat::Dot)
    return type_of(format);
  return "text/plain";
}

}  // namespace

QueryRequest::QueryRequest(const Request& request) {
  const std::string type = request.media_type();
  if (type == "application/sparql-query") fields_.add("lang", "sparql");
  fields_.add_form(request.query_string);
  if (type.starts_with("multipart/")) throw Rejection(415, Error(ErrorKind::Unsupported, "a form cannot be multipart"));
  if (type == "application/json") {
    fields_.add_json(request.body);
  } else if (type == kFormType && has_query_field(request.body)) {
    fields_.add_form(request.body);
  } else if (!request.body.empty()) {
    fields_.add("query", request.body);
  }
  std::optional<std::string> script = fields_.take("query");
  if (!script)
    throw Error(ErrorKind::Usage, "the request has no query").hint("post it as the body, or as the field \"query\"");
  script_ = std::move(*script);
}

void QueryRequest::apply_to(Session& session) {
  SessionSettings& settings = session.settings();
  if (const auto values = fields_.take_all("param"); !values.empty()) session.parameters() = untyped_parameters(values);
  if (const auto codes = fields_.take_all("disable-rule"); !codes.empty())
    settings.override_with("disable-rule", join(codes, ",", [](const auto& code) { return code.value_or(""); }));
  if (const auto name = fields_.take("query-name")) settings.override_with("query", name);
  for (auto [name, value] : fields_.rest()) {
    if (name.starts_with('$')) {
      if (!value) throw error(ErrorKind::Usage, "{} has no value", abbreviate(name));
      session.algebra().set_parameter(name.substr(1), *value);
    } else {
      std::ranges::replace(name, '_', '-');
      settings.override_with(name, value.value_or("true"));
    }
  }
}

void answer_query(Exchange& exchange) {
  QueryRequest query(exchange.request);
  std::optional<std::string> format = query.fields().take("format");
  if (!format) format = negotiate(exchange.request.header("accept"), all_media()).format_name;
  exchange.run(query.script(), [&](Session& session, Receiver& receiver) {
    session.settings().override_with("format", format);
    query.apply_to(session);
    receiver.make_writer = [&reply = exchange.reply, &session](const Command& command, const Schema&) {
      reply.set_type(type_for(command, session.settings().current().format.value_or(ResultFormat::Csv)));
      return nullptr;
    };
  });
}

}  // namespace weft::server::http
