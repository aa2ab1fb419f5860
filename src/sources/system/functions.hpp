#pragma once

#include "sources/system/cell.hpp"
#include "sources/system/snapshot.hpp"

namespace weft::system {

/// One row's arguments.
struct Call {
  Snapshot& snapshot;
  std::vector<Cell> args;

  /// Empty for NULL, and for one that was left out.
  std::string text(size_t i) const { return i < args.size() ? args[i].text.value_or("") : ""; }
  int64_t number(size_t i) const { return text(i).empty() ? 0 : std::stoll(text(i)); }
  bool flag(size_t i) const { return text(i) == "t"; }
};

/// A function that reads the catalog or the session.
struct CatalogFunction {
  std::string_view name;
  /// A letter for each: `b` for boolean, `i` for an integer, `t` for text, `n` for a number, and `a` for a name or an
  /// OID. One in capitals may be NULL. Those after a bar may be left out.
  std::string_view params;
  std::string_view result;  // a type's name
  Cell (*compute)(const Call&);
  bool can_fail = false;
  bool is_volatile = false;

  std::vector<Type> param_types() const;
  Type result_type() const;
  Guise result_guise() const;
  bool takes(size_t count) const;
  /// NULL where a needed argument is.
  Cell operator()(const Call& call) const;
};

/// Those that a query can call.
std::vector<std::string> catalog_function_names();
/// Null if there is none.
const CatalogFunction* find_catalog_function(std::string_view name);

}  // namespace weft::system
