#pragma once

#include <string>

#include "logical/expr_factory.hpp"
#include "logical/plan.hpp"

namespace weft {

/// An expression as a plan shows it: close to SQL, for reading only.
std::string describe(const Expr& expr, const ExprFactory& names);

/// Conjuncts, joined by AND.
std::string describe(const ExprList& conjuncts, const ExprFactory& names);

/// An operator, as the subject of a sentence. Empty for one that reads a table or filters.
std::string_view subject_of(PlanKind kind);

}  // namespace weft
