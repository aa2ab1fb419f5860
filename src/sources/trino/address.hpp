#pragma once

#include "io/http.hpp"

namespace weft::trino {

struct Address {
  Credentials credentials;  // their origin is the coordinator
  std::string user;
  std::string catalog;
  std::string schema;
  std::vector<std::string> session;  // each as `name=value`

  /// `trino://user:password@host:port/catalog/schema?option=value`. No error shows any of it.
  static Address parse(const std::string& source, std::string_view url);
};

}  // namespace weft::trino
