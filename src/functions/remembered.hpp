#pragma once

#include <algorithm>
#include <list>
#include <string>
#include <string_view>
#include <tuple>

namespace weft {

/// What `Make` made of a pattern or a name when this thread last asked, so a constant is compiled once and the
/// threads share no lock. The reference is good until the next call.
template <auto Make, class... Views>
const auto& remembered(Views... key) {
  constexpr size_t kCapacity = 32;
  using Key = std::tuple<std::conditional_t<std::is_same_v<Views, std::string_view>, std::string, Views>...>;
  using Entry = std::pair<Key, decltype(Make(key...))>;
  thread_local std::list<Entry> recent;
  const auto found = std::ranges::find_if(recent, [&](const Entry& entry) { return entry.first == std::tie(key...); });
  if (found != recent.end()) {
    recent.splice(recent.begin(), recent, found);
  } else {
    recent.emplace_front(Key(key...), Make(key...));
    if (recent.size() > kCapacity) recent.pop_back();
  }
  return recent.front().second;
}

}  // namespace weft
