#include "optimizer/rules.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace weft {
namespace {

/// Rewrites that have nothing to do in a plan whose columns are ids and whose filters are lists of conjuncts.
constexpr auto kHeldByConstruction =
    std::to_array<std::string_view>({"SEL-001", "SEL-004", "PROJ-001", "PROJ-003", "NEST-003", "LIM-002", "SET-003",
                                     "LATERAL-001", "RENAME-001", "RENAME-002", "RENAME-003", "RENAME-004"});

}  // namespace

void Rules::disable(std::string_view code) {
  if (std::ranges::count(kHeldByConstruction, upper_case(code)) > 0) return;
  const auto* const found = std::ranges::find(kRuleCodes, upper_case(code));
  if (found == kRuleCodes.end()) {
    throw error(ErrorKind::Usage, "there is no rule \"{}\"", printable(code))
        .hint(suggest(code, kRuleCodes, std::identity()));
  }
  disabled_.set(static_cast<size_t>(found - kRuleCodes.begin()));
}

bool Rules::fire(Rule rule) {
  if (!enabled(rule)) return false;
  const std::string_view code = kRuleCodes[static_cast<size_t>(rule)];
  if (std::ranges::find(fired_, code) == fired_.end()) fired_.push_back(code);
  return true;
}

}  // namespace weft
