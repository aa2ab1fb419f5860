#include <sys/random.h>

#include <random>

#include "functions/algebra.hpp"
#include "functions/hosted.hpp"
#include "functions/registry.hpp"
#include "functions/vectorize.hpp"
#include "types/scalar_text.hpp"

// Functions whose values come from outside the query.
namespace weft {
namespace {

std::mt19937_64& random_bits() {
  thread_local std::mt19937_64 generator = [] {
    std::random_device device;
    std::seed_seq seed{device(), device(), device(), device()};
    return std::mt19937_64(seed);
  }();
  return generator;
}

double random_fraction() { return std::uniform_real_distribution<double>()(random_bits()); }

/// Version 4, variant 1. People use these as secrets, so the bits are the system's.
Fault random_uuid(Invocation& call, Int128& out) {
  constexpr UInt128 kFixed = (UInt128{0xF} << 76U) | (UInt128{3} << 62U);
  constexpr UInt128 kVersion = (UInt128{4} << 76U) | (UInt128{2} << 62U);
  UInt128 bits = 0;
  if (getentropy(&bits, sizeof bits) != 0) return call.refuse("the system gives no random bytes", Fault::Unsupported);
  out = uuid_from_bits((bits & ~kFixed) | kVersion);
  return Fault::None;
}

/// Clients read the dialect from the first two words.
std::string_view version() { return "PostgreSQL 15.0 (Weft " WEFT_VERSION ")"; }

}  // namespace

std::string_view weft_version() { return WEFT_VERSION; }

void register_system(FunctionRegistry& registry) {
  using enum TypeId;
  const auto add_volatile = [&](std::string_view name, TypeId result, KernelInfo code) {
    registry.add({.name = name, .result = result, .code = code, .is_volatile = true});
  };
  add_volatile("random", Double, vectorize<random_fraction>());
  add_volatile("gen_random_uuid", Uuid, vectorize<random_uuid>());
  add_volatile("clock_timestamp", TimestampTz, vectorize<current_timestamp>());
  registry.add({"version", {}, Text, vectorize<version>()});
  HostedFunction::register_calls(registry);
}

}  // namespace weft
