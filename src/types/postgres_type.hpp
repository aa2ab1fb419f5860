#pragma once

#include <span>
#include <string_view>

#include "types/type.hpp"

namespace weft {

/// One of PostgreSQL's types that Weft has too.
struct PostgresType {
  TypeId id;
  uint32_t oid;
  uint32_t array_oid;
  int16_t length;  // in bytes, or -1 if that varies
  std::string_view name;
};

std::span<const PostgresType> postgres_types();

/// How a column is described to a client of PostgreSQL's protocol.
struct PostgresColumnType {
  uint32_t oid;
  int16_t length;
  int32_t modifier;  // -1 for none
};

/// Weft computes with an `oid` as an integer. A result for such a client marks one by this type, a whole number of a
/// precision that no query can name, since drivers read the catalog with only the codecs that they start with.
Type oid_mark();

/// What PostgreSQL has no type for is text, or an array of text.
PostgresColumnType postgres_type_of(const Type& type);

/// The type for one of PostgreSQL's whose binary format Weft reads. Not for an array.
std::optional<Type> type_for_oid(int64_t oid, int64_t modifier);

}  // namespace weft
