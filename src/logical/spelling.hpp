#pragma once

#include <string>

#include "logical/plan.hpp"

namespace weft {

// Exact spellings, by which expressions and operators are compared although their columns have other ids.
// Two that are spelled alike compute the same, if columns that `name_of` spells alike hold the same.

using ColumnNamer = FunctionRef<std::string(ColumnId)>;

std::string spell(const Expr& expr, ColumnNamer name_of);
/// Without the call's own column.
std::string spell(const AggregateCall& call, ColumnNamer name_of);
/// What the node does to its inputs. It leaves out those, and the table of a scan.
std::string spell(const Plan& node, ColumnNamer name_of);

}  // namespace weft
