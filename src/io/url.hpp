#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/function_ref.hpp"

namespace weft {

/// An address taken apart, with its user and password out of it.
struct Url {
  std::string text;    // without user, password and fragment
  std::string origin;  // scheme, host and port
  std::string user;
  std::string password;
  std::string fragment;

  /// Empty unless its scheme is `http` or `https`.
  static std::optional<Url> parse(std::string_view text);
};

/// For plans and messages: without the user, the password and the query string, which may all be secret.
std::string shown_address(std::string_view url);
/// The values in its query string that are long enough to be keys, or are named like them.
std::vector<std::string> secrets_in_query(std::string_view url);
/// The address with more parameters, which are already encoded.
std::string with_parameters(std::string_view url, std::string_view parameters);
/// The address without the parameters that pass the test, which gets each as it is written.
std::string without_parameters(std::string_view url, FunctionRef<bool(std::string_view)> is_dropped);

/// A header, or a parameter of a query string, not yet encoded.
struct HttpField {
  std::string name;
  std::string value;
};

/// As in `a=1&b=2`.
std::string form_encoded(const std::vector<HttpField>& fields);
/// The address with this parameter, in place of any that it had of that name.
std::string with_parameter(std::string_view url, const HttpField& parameter);

}  // namespace weft
