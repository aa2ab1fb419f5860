#pragma once

#include <string>

#include "logical/expr_factory.hpp"

namespace weft {

/// An expression as a plan shows it: close to SQL, for reading only.
std::string describe(const Expr& expr, const ExprFactory& names);

/// Conjuncts, joined by AND.
std::string describe(const ExprList& conjuncts, const ExprFactory& names);

}  // namespace weft
