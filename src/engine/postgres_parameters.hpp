#pragma once

#include <span>
#include <string>
#include <string_view>

#include "catalog/session_view.hpp"
#include "engine/setting.hpp"

namespace weft {

/// One of PostgreSQL's run-time parameters. Most mean nothing to Weft, and are only kept for the client to read back.
struct PostgresParameter {
  enum class Kind : uint8_t { Fixed, Flag, Number, Milliseconds, Kilobytes, Choice, Text };

  std::string_view name;
  Kind kind;
  std::string_view initial;
  std::string_view description;
  /// The values of a choice, or else the only ones that Weft can honour, between bars.
  std::string_view allowed;
  /// For a text that has several spellings.
  std::string (*respell)(Setting) = nullptr;

  /// The value as it is kept. Throws for one that is invalid, or that would promise what Weft does not do.
  std::string accept(std::string_view value) const;
  ShownSetting show(std::string kept) const;
};

std::span<const PostgresParameter> postgres_parameters();
/// In any letter case. Null if there is none.
const PostgresParameter* find_postgres_parameter(std::string_view name);

}  // namespace weft
