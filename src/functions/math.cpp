#include <cfloat>
#include <cmath>
#include <numbers>
#include <random>

#include "functions/registry.hpp"
#include "functions/vectorize.hpp"

namespace weft {
namespace {

template <double (*F)(double)>
double total(double x) {
  return F(x);
}

template <double (*F)(double)>
Fault partial(double x, double& out) {
  out = F(x);
  if (std::isnan(out) && !std::isnan(x)) return Fault::InvalidArgument;
  if (!std::isinf(out) || std::isinf(x)) return Fault::None;
  return x == 0 ? Fault::InvalidArgument : Fault::Overflow;
}

Fault power(double base, double exponent, double& out) {
  out = std::pow(base, exponent);
  if (!std::isfinite(base) || !std::isfinite(exponent)) return Fault::None;
  if (std::isnan(out) || (base == 0 && exponent < 0)) return Fault::InvalidArgument;
  return overflow_if(std::isinf(out) || (out == 0 && base != 0));
}

/// Exact for a whole exponent that is not negative. Otherwise it has a double's 15 digits.
Fault numeric_power(const Numeric& base, const Numeric& exponent, Numeric& out) {
  constexpr int kScale = 16;
  const Numeric whole = exponent.reduced();
  Fault fault = Fault::None;
  if (whole.is_finite() && whole.scale == 0 && whole.digits >= 0) {
    out = {1};
    Numeric square = base;
    for (Int128 rest = whole.digits; rest > 0 && fault == Fault::None; rest /= 2) {
      if (rest % 2 == 1) fault = multiply(Numeric(out), square, out);
      if (rest > 1 && fault == Fault::None) fault = multiply(Numeric(square), Numeric(square), square);
    }
  } else {
    double result = 0;
    fault = power(to_double(base), to_double(exponent), result);
    if (fault == Fault::None) fault = from_double(result, DBL_DIG, out);
  }
  return fault == Fault::None ? round(Numeric(out), std::max(kScale, base.scale), Rounding::HalfAwayFromZero, out)
                              : fault;
}

template <double (*F)(double)>
Fault through_double(const Numeric& x, Numeric& out) {
  double result = 0;
  const Fault fault = partial<F>(to_double(x), result);
  return fault == Fault::None ? from_double(result, DBL_DIG, out) : fault;
}

double float_sign(double x) { return static_cast<int>(x > 0) - static_cast<int>(x < 0); }

Numeric numeric_sign(const Numeric& x) {
  if (x.kind == Numeric::Kind::NaN) return x;
  return {static_cast<int>(Numeric{} < x) - static_cast<int>(x < Numeric{})};
}

template <Rounding Mode>
Fault round_to(const Numeric& x, int64_t scale, Numeric& out) {
  return round(x, scale, Mode, out);
}

template <Rounding Mode>
Numeric round_to_whole(const Numeric& x) {
  Numeric whole;
  round(x, 0, Mode, whole);  // a carry takes the place of a dropped digit, so it cannot overflow
  return whole;
}

double pi() { return std::numbers::pi; }

double random_fraction() {
  thread_local std::mt19937_64 generator(std::random_device{}());
  return std::uniform_real_distribution<double>()(generator);
}

}  // namespace

void register_math(FunctionRegistry& registry) {
  using enum TypeId;
  const auto add = [&](std::string_view name, KernelInfo for_double, KernelInfo for_numeric) {
    registry.add({name, {Double}, Double, for_double});
    registry.add({name, {Numeric}, Numeric, for_numeric});
  };
  add("round", vectorize<total<std::rint>>(), vectorize<round_to_whole<Rounding::HalfAwayFromZero>>());
  add("trunc", vectorize<total<std::trunc>>(), vectorize<round_to_whole<Rounding::TowardZero>>());
  add("floor", vectorize<total<std::floor>>(), vectorize<round_to_whole<Rounding::Down>>());
  for (const std::string_view name : {"ceil", "ceiling"})
    add(name, vectorize<total<std::ceil>>(), vectorize<round_to_whole<Rounding::Up>>());
  add("sign", vectorize<float_sign>(), vectorize<numeric_sign>());
  add("sqrt", vectorize<partial<std::sqrt>>(), vectorize<square_root>());
  add("exp", vectorize<partial<std::exp>>(), vectorize<through_double<std::exp>>());
  add("ln", vectorize<partial<std::log>>(), vectorize<through_double<std::log>>());
  for (const std::string_view name : {"log", "log10"})
    add(name, vectorize<partial<std::log10>>(), vectorize<through_double<std::log10>>());

  registry.add({"round", {Numeric, BigInt}, Numeric, vectorize<round_to<Rounding::HalfAwayFromZero>>()});
  registry.add({"trunc", {Numeric, BigInt}, Numeric, vectorize<round_to<Rounding::TowardZero>>()});
  for (const std::string_view name : {"^", "power", "pow"}) {
    registry.add({name, {Double, Double}, Double, vectorize<power>()});
    registry.add({name, {Numeric, Numeric}, Numeric, vectorize<numeric_power>()});
  }
  registry.add({"pi", {}, Double, vectorize<pi>()});
  registry.add({.name = "random", .result = Double, .code = vectorize<random_fraction>(), .is_volatile = true});
}

}  // namespace weft
