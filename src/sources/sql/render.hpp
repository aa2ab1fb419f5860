#pragma once

#include <optional>
#include <string>

#include "sources/sql/remote_table.hpp"

namespace weft {

/// What a database computes just as Weft does. Nothing is assumed: what is not listed stays in Weft.
struct Dialect {
  /// A value that is not NULL, or nothing if the database has no exact spelling of it.
  std::optional<std::string> (*literal)(const Column& values, size_t row) = nullptr;
  bool has_exact_like = false;
  /// Where a column can hold values of any type, those that a filter let through are fetched, and so checked.
  bool enforces_types = false;
  size_t most_terms = 0;  // of all conditions together
  /// Of brackets within a condition. Parsers have stacks of a fixed size: SQLite's holds 100 symbols.
  size_t most_levels = 20;
};

struct SqlRequest : Request {
  const RemoteTable* table;
  std::vector<size_t> columns;  // of the table, as selected
};

/// Writes a scan as one SELECT, with the filters above it that are exact there, and a limit if all of them are.
Translation translate_to_sql(const Plan& fragment, const ColumnSet& needed, const Dialect& dialect, Arena& arena);

}  // namespace weft
