#pragma once

#include "optimizer/optimizer.hpp"

// Starting a recursion, or a search of a graph, only from the rows that the query wants.
namespace weft {

/// Whether each row that the step makes has in this column the value of the row that it was made from.
bool is_only_copied(const Recursion& recursion, const Union::Item& column);

/// A plan for the paths that pass the conjuncts. It may give others too, but not those that fail a conjunct which it
/// has removed.
const Plan* search_for(const Paths& paths, ExprList& conjuncts, Rewriter rewriter);

}  // namespace weft
