#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sources/system/types.hpp"

// The tables of `pg_catalog` and `information_schema` are declared in text, each starting on a line of its own:
//
//   NAME OID WHAT... : COLUMN[:TYPE][=VALUE]... [FACT]...
//
// The words of WHAT say what it has a row for. Without any, it is empty. A column is text unless it names a type. Its
// value is a `$field` of what the row stands for, or a constant, or else NULL. In a `listed` table, bars separate the
// constants of its rows. A fact, such as `[oid>0]`, holds for every row, and lets the optimizer cut joins short.
namespace weft::system {

inline constexpr std::string_view kPostgresSchema = "pg_catalog";
inline constexpr std::string_view kStandardSchema = "information_schema";

struct Field;

struct DeclaredColumn {
  std::string_view name;
  Type type = TypeId::Text;
  Guise guise = Guise::None;
  const Field* field = nullptr;
  std::vector<std::string_view> constants;
};

struct Declaration {
  struct Fact {
    std::string_view column, comparison, value;
  };

  std::string_view schema;
  std::string_view name;
  int64_t oid = 0;
  std::vector<std::string_view> words;
  std::vector<DeclaredColumn> columns;
  std::vector<Fact> facts;

  bool has(std::string_view word) const;
  bool lists_relations() const { return has("tables") || has("views") || has("keys"); }
};

std::span<const Declaration> declarations();
/// Null if there is none.
const Declaration* find_declaration(std::string_view schema, std::string_view name);

extern const std::string_view kPostgresTables;
extern const std::string_view kEmptyPostgresTables;
extern const std::string_view kStandardTables;

}  // namespace weft::system
