#include <fmt/format.h>

#include "base/memory.hpp"
#include "fuzzing.hpp"
#include "weft/error.hpp"

// The library has this one too, but GCC gave it another symbol than clang looks for.
template void fmt::detail::vformat_to<char>(buffer<char>&, string_view, format_args, locale_ref);

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static weft::MemoryBudget budget;
  budget.set_limit(256 << 20);
  weft::MemoryBudget::install(&budget);
  try {
    weft::fuzz::run({reinterpret_cast<const char*>(data), size});
  } catch (const weft::Error& refusal) {
    if (refusal.message().empty()) std::abort();
  }
  return 0;
}
