#pragma once

#include <optional>
#include <string>

namespace weft::mysql {

/// What a URL says. What it leaves out comes from the option files, such as `~/.my.cnf`.
struct Address {
  enum class Tls : uint8_t { Disabled, Preferred, Required, Verified };

  std::optional<std::string> user, password, host, database, socket, ssl_ca, ssl_cert, ssl_key;
  unsigned port = 0;
  std::optional<unsigned> connect_timeout;
  Tls tls = Tls::Preferred;

  /// `mysql://user:password@host:port/database?option=value`. No error shows any of it but an option's name.
  static Address parse(const std::string& source, std::string_view url);
};

}  // namespace weft::mysql
