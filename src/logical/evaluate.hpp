#pragma once

#include "logical/expr.hpp"
#include "vector/batch.hpp"

// The one evaluator of expressions. The executor runs it on batches; the optimizer, on constants and on samples.
// `layout` names the batch's columns. Those that are read for every row are decoded in place, and so only once.
namespace weft {

/// The result is flat or constant.
Vector evaluate(const Expr& expr, Batch& batch, const ColumnSet& layout);

/// The rows for which every conjunct is true, or null if that is all of them.
/// A conjunct is computed only for the rows that passed those before it.
SelectionPtr passing_rows(const ExprList& conjuncts, Batch& batch, const ColumnSet& layout);

/// The value of an expression that reads no column.
ColumnPtr evaluate_constant(const Expr& expr);

}  // namespace weft
