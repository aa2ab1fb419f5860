#pragma once

#include "logical/expr_factory.hpp"
#include "planner/physical_plan.hpp"

// Ways to find a row's partners by other tests than equality. Each takes a method that has its keys and its built side,
// and says whether it has changed its algorithm.
namespace weft {

bool choose_sweep(const Join& join, JoinMethod& method, ExprFactory& make);
bool choose_similarity(const Join& join, JoinMethod& method);

/// A key is computed for every row of its side. One that can fail is NULL instead where an earlier conjunct on that
/// side is not true, since such a row has no partner anyway.
const Expr* guarded_key(const Expr* key, std::span<const Expr* const> earlier, const ColumnSet& side,
                        ExprFactory& make);

}  // namespace weft
