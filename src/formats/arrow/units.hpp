#pragma once

#include "types/calendar.hpp"

namespace weft::arrow {

inline constexpr int64_t kNanosPerMicro = 1000;
inline constexpr int64_t kNanosPerMilli = 1000 * kNanosPerMicro;
inline constexpr int64_t kNanosPerSecond = 1000 * kNanosPerMilli;
inline constexpr int64_t kNanosPerDay = kMicrosPerDay * kNanosPerMicro;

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
