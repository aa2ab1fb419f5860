#pragma once

#include "adbc/failure.hpp"
#include "weft/engine.hpp"

namespace weft::adbc {

inline constexpr std::string_view kCatalogName = "weft";
inline constexpr std::string_view kOwnSchemaName = "public";

Refusal unknown_option(std::string_view key);

/// The options that set up an engine, for a database and for a connection.
class EngineOptions {
 public:
  /// Applies it at once, if there is an engine.
  void set(const std::string& key, const std::string& value, Engine* engine);
  std::optional<std::string> get(std::string_view key) const;
  /// Those that were set before there was one. Driver managers pass them in any order, so this has its own.
  void apply(Engine& engine) const;

 private:
  std::vector<std::pair<std::string, std::string>> options_;
};

}  // namespace weft::adbc
