#pragma once

#include <string>
#include <vector>

#include "logical/expr_factory.hpp"
#include "planner/physical_plan.hpp"

namespace weft {

/// A node of a plan in words, for every form of `--explain`.
struct Label {
  std::string_view op;
  std::string detail;
  std::vector<std::string> not_pushed;
  std::vector<std::string> ordering;
  std::string distribution;
};

Label label_of(const PhysicalNode& node, const ExprFactory& names);

inline std::string_view name_of(Side side) { return side == Side::Left ? "left" : "right"; }

/// That of a `Fetch`, with a placeholder for each list of keys.
std::string request_text(const PhysicalNode& node);

}  // namespace weft
