#pragma once

#include <string>

#include "optimizer/optimizer.hpp"
#include "planner/physical_plan.hpp"

namespace weft {

/// The plan as an indented tree, and below it the rules that fired.
std::string explain_as_tree(const PhysicalNode& root, Rewriter rewriter);

/// `{"rules": [...], "plan": NODE}`, as `docs/plans.md` describes.
std::string explain_as_json(const PhysicalNode& root, Rewriter rewriter);

}  // namespace weft
