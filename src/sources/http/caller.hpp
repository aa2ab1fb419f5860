#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/http.hpp"
#include "sources/http/api.hpp"
#include "sources/http/oauth.hpp"
#include "sources/web/web_client.hpp"
#include "types/any.hpp"

namespace weft::http {

/// What all the requests to one API share, for as long as its source lives.
struct Site {
  std::string name;
  Api api;
  const Placeholders& placeholders;
  SourceLimits limits;
  std::optional<RateLimit> rate;
  TokenKeeper tokens;
};

/// A value on its way into a request.
struct Argument {
  const Binding* binding;
  std::string text;
  bool is_text = true;  // or else JSON has it without quotes

  static Argument of(const Binding& binding, Any value);
};

/// Makes the requests of one scan. It has the values of the placeholders, which it takes when it is made.
class Caller {
 public:
  /// `columns` are those that a generated query must select.
  Caller(Site& site, std::span<const size_t> columns);

  const Api& api() const { return site_.api; }
  /// Its failures name the page, and `key` unless that is empty.
  WebClient client_for(size_t page, std::string_view key) const;
  /// Whatever the arguments hold, each stays one value.
  HttpRequest request_for(std::span<const Argument> arguments) const;

 private:
  std::string expanded(std::string_view text) const { return site_.placeholders.expand(text, site_.name); }
  void set_address();
  void set_headers();
  void set_auth();

  Site& site_;
  WebClient client_;
  HttpRequest request_;
};

}  // namespace weft::http
