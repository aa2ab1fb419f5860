#pragma once

#include <string>

#include "optimizer/optimizer.hpp"
#include "planner/profile.hpp"

namespace weft {

enum class PlanFormat : uint8_t { Tree, Json, Dot };

/// A plan, and what is known about it.
struct Explanation {
  const PhysicalNode& root;
  Rewriter rewriter;
  double planning_ms = 0;
  const Profile* profile = nullptr;  // if it was run
};

/// `docs/plans.md` describes each format.
std::string explain(const Explanation& explanation, PlanFormat format);

}  // namespace weft
