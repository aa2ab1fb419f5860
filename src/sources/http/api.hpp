#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "catalog/declaration.hpp"
#include "io/url.hpp"
#include "types/document_path.hpp"

namespace weft::http {

/// Where in a request a value goes.
struct Binding {
  enum class Place : uint8_t { Query, Path, Header, Body };

  Place place = Place::Query;
  std::string name;
  DocumentPath path;  // in a body of JSON
};

struct ApiColumn {
  std::string name;
  Type type;
  DocumentPath path;  // in a record, unless it is an input
  std::optional<Binding> input;
  bool is_required = false;
  std::optional<std::string> fallback;
};

struct Auth {
  enum class Kind : uint8_t { None, Bearer, Basic, Header, Parameter, OAuth };

  Kind kind = Kind::None;
  std::string name;  // of the user, header, parameter or client
  std::string secret;
  // These are for OAuth.
  std::string token_url;
  std::string scope;
  bool is_in_body = false;
};

struct Paging {
  struct Parameter {
    Binding binding;
    std::optional<int64_t> fallback;
  };

  std::optional<Parameter> limit;
  std::optional<int64_t> largest_limit;
  // At most one of these three.
  std::optional<Parameter> offset;
  std::optional<Parameter> page;
  std::optional<Parameter> cursor;
  std::optional<DocumentPath> next;  // in a reply: the cursor, or else the address of the next page
  std::optional<DocumentPath> more;  // in a reply: false on the last page
  std::vector<Parameter> constants;
};

/// The declaration of a web API, checked. Its texts still have their placeholders.
struct Api {
  std::string url;
  std::string method = "GET";
  std::vector<HttpField> headers;
  Auth auth;
  std::optional<std::string> body;
  DocumentPath records;
  bool is_csv = false;
  Paging paging;
  std::optional<std::chrono::duration<double>> gap;  // between two requests
  std::optional<std::chrono::duration<double>> cache_time;
  std::vector<ApiColumn> columns;
  bool is_open = true;

  /// Throws an error at the first field that is wrong.
  static Api of(const Declared& fields, const std::optional<std::vector<DeclaredColumn>>& columns);

  /// Whether Weft writes the body, as a GraphQL query.
  bool generates_query() const;
  /// Whether replies have the envelope of GraphQL, which may hold `errors`.
  bool has_envelope() const { return method != "GET" && !records.empty() && records[0].key == "data"; }
};

}  // namespace weft::http
