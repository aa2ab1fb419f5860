#include <cmath>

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

Fault float_power(double base, double exponent, double& out) {
  out = std::pow(base, exponent);
  if (!std::isfinite(base) || !std::isfinite(exponent)) return Fault::None;
  if (std::isnan(out) || (base == 0 && exponent < 0)) return Fault::InvalidArgument;
  return overflow_if(std::isinf(out) || (out == 0 && base != 0));
}

Fault float_exponential(double x, double& out) {
  out = std::exp(x);
  return overflow_if(std::isfinite(x) && (std::isinf(out) || out == 0));
}

Fault common_logarithm(const Numeric& x, Numeric& out) { return logarithm({10}, x, out); }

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

std::optional<int64_t> scale_of(const Numeric& x) {
  return x.is_finite() ? std::optional<int64_t>(x.scale) : std::nullopt;
}
std::optional<int64_t> least_scale(const Numeric& x) { return scale_of(x.reduced()); }
Numeric trim_scale(const Numeric& x) { return x.reduced(); }

Fault factorial(int64_t n, Numeric& out) {
  Fault fault = n < 0 ? Fault::InvalidArgument : Fault::None;
  for (out = {1}; n > 1 && fault == Fault::None; --n) fault = multiply(Numeric(out), {n}, out);
  return fault;
}

Fault numeric_gcd(const Numeric& a, const Numeric& b, Numeric& out) {
  out = Numeric::special(Numeric::Kind::NaN);
  if (!a.is_finite() || !b.is_finite()) return Fault::None;
  out = a;
  for (Numeric divisor = b; divisor.digits != 0;) {
    const Numeric dividend = std::exchange(out, divisor);
    if (const Fault fault = remainder(dividend, out, divisor); fault != Fault::None) return fault;
  }
  return round(out.digits < 0 ? -out : Numeric(out), std::max(a.scale, b.scale), Rounding::TowardZero, out);
}

Fault numeric_lcm(const Numeric& a, const Numeric& b, Numeric& out) {
  Fault fault = numeric_gcd(a, b, out);
  if (fault != Fault::None || out.digits == 0) return fault;
  const int scale = out.scale;
  fault = divide_to_whole(a, Numeric(out), out);
  if (fault == Fault::None) fault = multiply(Numeric(out), b, out);
  return fault == Fault::None ? round(out.digits < 0 ? -out : Numeric(out), scale, Rounding::TowardZero, out) : fault;
}

template <Fault (*F)(const Numeric&, const Numeric&, Numeric&)>
Fault of_integers(Invocation& call, int64_t a, int64_t b, int64_t& out) {
  Numeric result;
  const Fault fault = F({a}, {b}, result);
  out = static_cast<int64_t>(result.digits);
  return overflow_if(fault != Fault::None || out != result.digits || !fits(out, call.out.type().id()));
}

// How many of `count` equal parts from `from` to `to` lie wholly before `x`.

Fault parts_before(double x, double from, double to, int64_t count, int64_t& out) {
  const double parts = static_cast<double>(count) * (x - from) / (to - from);
  out = std::isfinite(parts) ? static_cast<int64_t>(parts) : 0;
  return overflow_if(!std::isfinite(parts));
}

Fault parts_before(const Numeric& x, const Numeric& from, const Numeric& to, int64_t count, int64_t& out) {
  Numeric parts;
  Numeric width;
  Fault fault = std::max(subtract(x, from, parts), subtract(to, from, width));
  if (fault == Fault::None) fault = multiply(Numeric(parts), {count}, parts);
  if (fault == Fault::None) fault = divide_to_whole(Numeric(parts), width, parts);
  out = static_cast<int64_t>(parts.digits);
  return fault;
}

double approximate(double x) { return x; }
double approximate(const Numeric& x) { return to_double(x); }

template <class T>
Fault width_bucket(T x, T from, T to, int64_t count, int64_t& out) {
  if (count < 1 || from == to || std::isnan(approximate(x)) || !std::isfinite(approximate(from)) ||
      !std::isfinite(approximate(to)))
    return Fault::InvalidArgument;
  const auto precedes = [&](const T& a, const T& b) { return from < to ? a < b : b < a; };
  if (precedes(x, from)) return Fault::None;
  out = count;
  const Fault fault = precedes(x, to) ? parts_before(x, from, to, count, out) : Fault::None;
  return fault == Fault::None ? overflow_if(!fits(++out, TypeId::Integer)) : fault;
}

void register_whole_numbers(FunctionRegistry& registry) {
  using enum TypeId;
  for (const TypeId type : {Integer, BigInt}) {
    registry.add({"gcd", {type, type}, type, vectorize<of_integers<numeric_gcd>>()});
    registry.add({"lcm", {type, type}, type, vectorize<of_integers<numeric_lcm>>()});
  }
  registry.add({"gcd", {Numeric, Numeric}, Numeric, vectorize<numeric_gcd>()});
  registry.add({"lcm", {Numeric, Numeric}, Numeric, vectorize<numeric_lcm>()});
  registry.add({"div", {Numeric, Numeric}, Numeric, vectorize<divide_to_whole>()});
  registry.add({"factorial", {BigInt}, Numeric, vectorize<factorial>()});
  registry.add({"width_bucket", {Double, Double, Double, Integer}, Integer, vectorize<width_bucket<double>>()});
  registry.add(
      {"width_bucket", {Numeric, Numeric, Numeric, Integer}, Integer, vectorize<width_bucket<weft::Numeric>>()});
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
  add("exp", vectorize<float_exponential>(), vectorize<exponential>());
  add("ln", vectorize<partial<std::log>>(), vectorize<natural_logarithm>());
  for (const std::string_view name : {"log", "log10"})
    add(name, vectorize<partial<std::log10>>(), vectorize<common_logarithm>());

  registry.add({"round", {Numeric, BigInt}, Numeric, vectorize<round_to<Rounding::HalfAwayFromZero>>()});
  registry.add({"trunc", {Numeric, BigInt}, Numeric, vectorize<round_to<Rounding::TowardZero>>()});
  for (const std::string_view name : {"^", "power", "pow"}) {
    registry.add({name, {Double, Double}, Double, vectorize<float_power>()});
    registry.add({name, {Numeric, Numeric}, Numeric, vectorize<power>()});
  }
  registry.add({"log", {Numeric, Numeric}, Numeric, vectorize<logarithm>()});
  registry.add({"|/", {Double}, Double, vectorize<partial<std::sqrt>>()});
  for (const std::string_view name : {"cbrt", "||/"})
    registry.add({name, {Double}, Double, vectorize<total<std::cbrt>>()});
  registry.add({"scale", {Numeric}, Integer, vectorize<scale_of>()});
  registry.add({"min_scale", {Numeric}, Integer, vectorize<least_scale>()});
  registry.add({"trim_scale", {Numeric}, Numeric, vectorize<trim_scale>()});
  register_whole_numbers(registry);
}

}  // namespace weft
