#pragma once

#include "server/http/exchange.hpp"

// What the server answers. `docs/http-api.md` describes it. Each writes the reply's body, or throws.
namespace weft::server::http {

/// Takes a request whose head has been read through the guards to its route, and finishes the reply.
void answer(Exchange& exchange, RequestReader& reader);

void answer_query(Exchange& exchange);
void answer_sparql(Exchange& exchange);

// These are the console's own, and may change with it.
void run_for_console(Exchange& exchange);
void answer_sources(Exchange& exchange);
void answer_tables(Exchange& exchange);
void answer_columns(Exchange& exchange);

/// A request to `/query`.
class QueryRequest {
 public:
  explicit QueryRequest(const Request& request);

  const std::string& script() const { return script_; }
  Fields& fields() { return fields_; }
  /// Takes the fields that are left for parameters and settings.
  void apply_to(Session& session);

 private:
  Fields fields_;
  std::string script_;
};

}  // namespace weft::server::http
