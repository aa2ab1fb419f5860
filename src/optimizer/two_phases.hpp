#pragma once

#include "logical/plan_factory.hpp"

// An aggregate of some rows, from aggregates of their parts.
namespace weft {

/// A partial sum must not overflow where the whole would not. For the rows that it spares, a database gets the sums
/// that could do so only near the very limit of their type. This pays no heed to DISTINCT.
bool has_two_phases(const AggregateCall& call, bool in_database);

/// A call of this aggregate over the same rows as the whole.
AggregateCall part_of(const AggregateCall& whole, std::string_view name, PlanFactory& make);

/// Adds one aggregate of the call's arguments to the first phase, and another of that to the second, whose result it
/// gives.
using AddPhases = FunctionRef<const Expr*(std::string_view first, std::string_view second)>;

/// The value of a call that `has_two_phases`.
const Expr* from_two_phases(const AggregateCall& call, AddPhases add, PlanFactory& make);

}  // namespace weft
