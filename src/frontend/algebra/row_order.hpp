#pragma once

#include "logical/plan_factory.hpp"

namespace weft::algebra {

/// Whether its rows come in one order, however the plan is rewritten: that of a file, an inline table or a generator.
bool has_own_order(const Plan& plan);

/// Extends the plan with a column that counts its rows from 1, within each `partition` and in this order.
ColumnId number_rows(const Plan*& plan, PlanFactory& make, ColumnSet partition = {}, std::vector<SortKey> order = {});

/// The rows of inner joins in the order of nested loops, if their inputs have orders of their own. Otherwise the plan.
const Plan* in_written_order(const Plan* plan, PlanFactory& make);

}  // namespace weft::algebra
