#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "types/type.hpp"

namespace weft::system {

/// What a value of one of the catalog's types is, beyond the type of Weft's that holds it. Only the binder knows.
enum class Guise : uint8_t {
  None,
  Oid,
  // Numbers that are read and printed as the names of what they stand for.
  Class,
  Type,
  Routine,
  Schema,
  Role,
  Vector,     // a list whose subscripts start at 0, and that is printed with spaces
  ZeroBased,  // such a list that has been cast to an array
};

inline bool is_name(Guise guise) { return guise > Guise::Oid && guise < Guise::Vector; }

/// A row of `pg_type`, and with it that of its array.
struct SystemType {
  int64_t oid;
  int64_t array_oid;  // 0 if it has no array
  std::string_view name;
  std::string_view sql_name;
  int length;
  char category;
  std::optional<Type> held_as;  // empty if Weft has no values of it
  Guise guise = Guise::None;

  bool is_pseudo() const { return category == 'P' || category == 'X'; }
  int64_t collation() const;
  /// The name of one of its routines, for a `verb` such as "in" or "recv".
  std::string routine(std::string_view verb) const;
};

std::span<const SystemType> system_types();
/// By its name in `pg_type`. Null if there is none.
const SystemType* find_system_type(std::string_view name);
/// By its own number, or that of its array.
const SystemType* find_system_type(int64_t oid);

/// For a name that is known to be that of a type with values, or with `_` before it that of its array.
std::pair<Type, Guise> named_type(std::string_view name);

/// The type that a result has for a value in this guise.
Type result_type(const Type& type, Guise guise, bool marks_oids);

/// As SQL spells it. Empty for an unknown number.
std::optional<std::string> format_type(int64_t oid, std::optional<int64_t> modifier);
/// The number of a type in any of SQL's spellings.
std::optional<int64_t> parse_type(std::string_view text);

/// The name of a type without its size, as the standard spells it.
std::string standard_name(const Type& type, Guise guise = Guise::None);

}  // namespace weft::system
