#pragma once

#include "types/calendar.hpp"

namespace weft::arrow {

inline constexpr int64_t kNanosPerMicro = 1000;
inline constexpr int64_t kNanosPerMilli = 1000 * kNanosPerMicro;
inline constexpr int64_t kNanosPerSecond = 1000 * kNanosPerMilli;
inline constexpr int64_t kNanosPerDay = kMicrosPerDay * kNanosPerMicro;

/// A UUID has its highest byte first.
constexpr UInt128 byte_swapped(UInt128 bits) {
  return (UInt128{__builtin_bswap64(static_cast<uint64_t>(bits))} << 64U) |
         __builtin_bswap64(static_cast<uint64_t>(bits >> 64U));
}

// Two of Arrow's intervals, as they lie in a buffer.

struct DaysMillis {
  int32_t days = 0;
  int32_t millis = 0;
};

struct MonthsDaysNanos {
  int32_t months = 0;
  int32_t days = 0;
  int64_t nanos = 0;
};

}  // namespace weft::arrow
