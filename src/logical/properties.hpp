#pragma once

#include "logical/plan.hpp"

namespace weft {

/// The properties of a node, from those of its inputs.
Properties derive_properties(const Plan& plan);

/// Whether any expression in the plan can fail.
bool can_fail(const Plan& plan);

/// The columns that the node itself reads.
ColumnSet columns_read(const Plan& plan);

/// The columns that one input must supply, for the node to supply those `needed`.
ColumnSet columns_needed(const Plan& plan, size_t input, const ColumnSet& needed);

}  // namespace weft
