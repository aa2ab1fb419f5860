#pragma once

#include <cstdint>
#include <string_view>

namespace weft {

/// Folds `value` into `seed`. Every bit of the result depends on every bit of both.
inline uint64_t mix(uint64_t seed, uint64_t value) {
  const auto product = static_cast<unsigned __int128>(seed ^ value ^ 0x2D358DCCAA6C78A5ULL) * 0x9E3779B97F4A7C15ULL;
  return (static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64U)) * 0xD6E8FEB86659FD93ULL;
}

uint64_t hash_bytes(std::string_view bytes);

}  // namespace weft
