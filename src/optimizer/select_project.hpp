#pragma once

#include "logical/plan_factory.hpp"

namespace weft {

/// What a projection's columns stand for.
Substitution definitions_of(const Project& project);

/// The expression in terms of a projection's input. Null where that would repeat a volatile or costly computation.
const Expr* inline_definitions(const Expr* expr, const Substitution& definitions, PlanFactory& make);

/// The `values` of each row of `base` that passes the `conjuncts`.
struct SelectProject {
  const Plan* base;
  ExprList values;
  ExprList conjuncts;
};

/// The same rows, in terms of what lies below the filters and projections at the top of the base.
/// It stops at one that is volatile, or that would make the expressions too large.
SelectProject unfolded(SelectProject rows, PlanFactory& make);

/// The rows as a plan, with a column for each value.
const Plan* plan_of(const SelectProject& rows, const ColumnSet& columns, PlanFactory& make);

}  // namespace weft
