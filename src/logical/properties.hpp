#pragma once

#include "logical/plan.hpp"

namespace weft {

/// The properties of a node, from those of its inputs.
Properties derive_properties(const Plan& plan);

/// The node's own expressions.
ExprList expressions_of(const Plan& plan);
/// Whether the test holds for any node of the plan.
bool any_node(const Plan& plan, FunctionRef<bool(const Plan&)> test);
bool has_node(const Plan& plan, PlanKind kind);
/// Whether it is one row without columns.
bool is_unit(const Plan& plan);
/// Whether it is a scan, with nothing but filters and projections above it.
bool is_filtered_table(const Plan& plan);
bool has_endless_series(const Plan& plan);
/// The series that keeps the plan's rows from ending, or null if they end.
const Unnest* endless_series(const Plan& plan);
/// Whether any expression in the plan can fail, or is volatile.
bool can_fail(const Plan& plan);
bool is_volatile(const Plan& plan);
/// Whether the plan reads the rows that a `With` or a `Recursion` shares.
bool reuses(const Plan& plan, uint32_t id);
/// Whether no left row can have more than one partner.
bool matches_at_most_once(const Join& join);

/// The columns that the node itself reads.
ColumnSet columns_read(const Plan& plan);
/// The columns that one input must supply, for the node to supply those `needed`.
ColumnSet columns_needed(const Plan& plan, size_t input, const ColumnSet& needed);

}  // namespace weft
