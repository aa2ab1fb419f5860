#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace weft::system {

/// A row of `pg_proc`.
struct Routine {
  std::string name;
  int64_t result;
  std::vector<int64_t> arguments;
  bool is_aggregate = false;
  bool is_strict = true;
  bool is_volatile = false;
  int64_t oid = 0;
};

/// Each function once, with its first signature, and the routines by which clients tell kinds of types apart.
std::span<const Routine> routines();
/// Null if there is none.
const Routine* find_routine(std::string_view name);
const Routine* find_routine(int64_t oid);

}  // namespace weft::system
