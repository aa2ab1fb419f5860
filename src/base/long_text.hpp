#pragma once

#include <cstring>
#include <string_view>

#include "base/memory.hpp"

// A function's work on one value cannot be cancelled, and its scratch space is in no budget. These keep both in bounds.
namespace weft {

/// As `text.find`, which is the faster for a short part, but takes the product of the lengths at worst.
inline size_t find_part(std::string_view text, std::string_view part, size_t from = 0) {
  constexpr size_t kShort = 32;
  if (part.size() <= kShort || from > text.size()) return text.find(part, from);
  const void* found = memmem(text.data() + from, text.size() - from, part.data(), part.size());
  return found ? static_cast<size_t>(static_cast<const char*>(found) - text.data()) : std::string_view::npos;
}

/// Throws if the budget could not hold a text that is being built.
inline void check_room_for(size_t bytes) {
  constexpr size_t kLong = 1 << 20;
  if (const MemoryBudget* budget = bytes > kLong ? MemoryBudget::current() : nullptr;
      budget && bytes > budget->unused())
    const Allocation refused(bytes);
}

}  // namespace weft
