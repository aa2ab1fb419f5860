#pragma once

#include "engine/arrow_query.hpp"

// What there is to query: one catalog, in which each source is a schema.
namespace weft::adbc {

/// How far down a listing goes, as the specification numbers it.
enum class Depth : uint8_t { Columns, Catalogs, Schemas, Tables };

/// The names are patterns, as for LIKE.
struct ObjectFilter {
  Depth depth;
  std::optional<std::string> catalog;
  std::optional<std::string> schema;
  std::optional<std::string> table;
  std::optional<std::string> column;
  std::optional<std::vector<std::string>> types;
};

ArrowArrayStream list_objects(const Submission& on, const ObjectFilter& filter);
ArrowArrayStream table_types();
/// With an empty schema, it finds the table as a query finds a bare name.
ArrowSchema table_schema(Submission on, std::string_view catalog, std::string_view schema, std::string_view table);

}  // namespace weft::adbc
