#include <cmath>
#include <numbers>

#include "functions/registry.hpp"
#include "functions/vectorize.hpp"

namespace weft {
namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;
constexpr long double kPreciseRadiansPerDegree = std::numbers::pi_v<long double> / 180;

/// Outside its domain, a function gives NaN.
template <double (*F)(double)>
Fault in_domain(double x, double& out) {
  out = F(x);
  return std::isnan(out) && !std::isnan(x) ? Fault::InvalidArgument : Fault::None;
}

double pi() { return std::numbers::pi; }
double cotangent(double x) { return 1 / std::tan(x); }
double angle_of(double y, double x) { return std::atan2(y, x); }
double radians(double x) { return x * kRadiansPerDegree; }

Fault degrees(double x, double& out) {
  out = x / kRadiansPerDegree;
  return overflow_if(std::isinf(out) && !std::isinf(x));
}

// In degrees, the well-known angles must come out exact. So they are reduced first, and computed with more bits.

long double precise_sine(long double angle) {
  angle = std::remainder(angle, 360.0L);
  if (std::abs(angle) > 90) angle = std::copysign(180.0L, angle) - angle;
  return std::sin(angle * kPreciseRadiansPerDegree);
}

long double precise_cosine(double angle) { return precise_sine(90 - std::abs(std::remainder(angle, 360.0L))); }
/// Adding zero turns -0 into 0.
double rounded(long double x) { return static_cast<double>(x) + 0.0; }
double sine_of_degrees(double x) { return rounded(precise_sine(x)); }
double cosine_of_degrees(double x) { return rounded(precise_cosine(x)); }
double tangent_of_degrees(double x) { return rounded(precise_sine(x) / precise_cosine(x)); }
double cotangent_of_degrees(double x) { return rounded(precise_cosine(x) / precise_sine(x)); }

template <long double (*Inverse)(long double)>
double in_degrees(double x) {
  return rounded(Inverse(x) / kPreciseRadiansPerDegree);
}

double angle_in_degrees(double y, double x) {
  return rounded(std::atan2(y, static_cast<long double>(x)) / kPreciseRadiansPerDegree);
}

}  // namespace

void register_trigonometry(FunctionRegistry& registry) {
  using enum TypeId;
  const auto add = [&](std::string_view name, KernelInfo code) { registry.add({name, {Double}, Double, code}); };
  add("sin", vectorize<in_domain<std::sin>>());
  add("cos", vectorize<in_domain<std::cos>>());
  add("tan", vectorize<in_domain<std::tan>>());
  add("cot", vectorize<in_domain<cotangent>>());
  add("asin", vectorize<in_domain<std::asin>>());
  add("acos", vectorize<in_domain<std::acos>>());
  add("atan", vectorize<in_domain<std::atan>>());
  add("sind", vectorize<in_domain<sine_of_degrees>>());
  add("cosd", vectorize<in_domain<cosine_of_degrees>>());
  add("tand", vectorize<in_domain<tangent_of_degrees>>());
  add("cotd", vectorize<in_domain<cotangent_of_degrees>>());
  add("asind", vectorize<in_domain<in_degrees<std::asin>>>());
  add("acosd", vectorize<in_domain<in_degrees<std::acos>>>());
  add("atand", vectorize<in_domain<in_degrees<std::atan>>>());
  add("sinh", vectorize<in_domain<std::sinh>>());
  add("cosh", vectorize<in_domain<std::cosh>>());
  add("tanh", vectorize<in_domain<std::tanh>>());
  add("asinh", vectorize<in_domain<std::asinh>>());
  add("acosh", vectorize<in_domain<std::acosh>>());
  add("atanh", vectorize<in_domain<std::atanh>>());
  add("degrees", vectorize<degrees>());
  add("radians", vectorize<radians>());
  registry.add({"atan2", {Double, Double}, Double, vectorize<angle_of>()});
  registry.add({"atan2d", {Double, Double}, Double, vectorize<angle_in_degrees>()});
  registry.add({"pi", {}, Double, vectorize<pi>()});
}

}  // namespace weft
