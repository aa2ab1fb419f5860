#include "optimizer/rules.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace weft {

void Rules::disable(std::string_view code) {
  const auto* const found = std::ranges::find(kRuleCodes, upper_case(code));
  if (found == kRuleCodes.end()) {
    const std::vector<std::string> known(kRuleCodes.begin(), kRuleCodes.end());
    throw error(ErrorKind::Usage, "there is no rule \"{}\"", printable(code)).hint(suggest(code, known));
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
