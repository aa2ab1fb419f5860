#include <cmath>
#include <functional>

#include "functions/registry.hpp"
#include "functions/vectorize.hpp"

namespace weft {
namespace {

// Integers. All are computed in 64 bits, and then held to the range of their type.

using IntegerOperation = Fault (*)(int64_t, int64_t, int64_t&);

Fault add_integers(int64_t a, int64_t b, int64_t& out) { return overflow_if(__builtin_add_overflow(a, b, &out)); }
Fault subtract_integers(int64_t a, int64_t b, int64_t& out) { return overflow_if(__builtin_sub_overflow(a, b, &out)); }
Fault multiply_integers(int64_t a, int64_t b, int64_t& out) { return overflow_if(__builtin_mul_overflow(a, b, &out)); }

Fault divide_integers(int64_t a, int64_t b, int64_t& out) {
  if (b == 0) return Fault::DivisionByZero;
  if (b == -1) return subtract_integers(0, a, out);
  out = a / b;
  return Fault::None;
}

Fault integer_remainder(int64_t a, int64_t b, int64_t& out) {
  if (b == 0) return Fault::DivisionByZero;
  out = b == -1 ? 0 : a % b;
  return Fault::None;
}

template <IntegerOperation Operation, TypeId Integer>
Fault in_range(int64_t a, int64_t b, int64_t& out) {
  const Fault fault = Operation(a, b, out);
  return fault == Fault::None ? overflow_if(!fits(out, Integer)) : fault;
}

template <TypeId Integer>
Fault negate_integer(int64_t a, int64_t& out) {
  return in_range<subtract_integers, Integer>(0, a, out);
}

template <TypeId Integer>
Fault absolute_integer(int64_t a, int64_t& out) {
  out = a;
  return a < 0 ? negate_integer<Integer>(a, out) : Fault::None;
}

template <class Operation>
int64_t bitwise(int64_t a, int64_t b) {
  return Operation()(a, b);
}

int64_t complement(int64_t a) { return ~a; }

/// As the processor shifts: by the count's low bits, with a `smallint` widened to 32 bits for it.
template <class Integer, bool Left>
int64_t shift(int64_t a, int64_t count) {
  const int64_t bits = count & (sizeof(Integer) == 8 ? 63 : 31);
  return static_cast<Integer>(Left ? a << bits : a >> bits);
}

bool fit_integer_division(Signature& signature) {
  const Column* divisor = signature.constant(1);
  signature.can_fail = !divisor || divisor->at<int64_t>(0) <= 0;
  return true;
}

template <TypeId T, class Native>
void register_integer(FunctionRegistry& registry) {
  registry.add({"+", {T, T}, T, vectorize<in_range<add_integers, T>>()});
  registry.add({"-", {T, T}, T, vectorize<in_range<subtract_integers, T>>()});
  registry.add({"*", {T, T}, T, vectorize<in_range<multiply_integers, T>>()});
  registry.add({"/", {T, T}, T, vectorize<in_range<divide_integers, T>>(), fit_integer_division});
  for (const std::string_view name : {"%", "mod"})
    registry.add({name, {T, T}, T, vectorize<integer_remainder>(), fit_integer_division});
  registry.add({"-", {T}, T, vectorize<negate_integer<T>>()});
  registry.add({"abs", {T}, T, vectorize<absolute_integer<T>>()});
  registry.add({"&", {T, T}, T, vectorize<bitwise<std::bit_and<>>>()});
  registry.add({"|", {T, T}, T, vectorize<bitwise<std::bit_or<>>>()});
  registry.add({"#", {T, T}, T, vectorize<bitwise<std::bit_xor<>>>()});
  registry.add({"~", {T}, T, vectorize<complement>()});
  registry.add({"<<", {T, TypeId::Integer}, T, vectorize<shift<Native, true>>()});
  registry.add({">>", {T, TypeId::Integer}, T, vectorize<shift<Native, false>>()});
}

// Floats. As in PostgreSQL, finite operands may not give infinity, nor a product or quotient underflow to zero.

template <class Float, class Operation>
Fault float_operation(double a, double b, double& out) {
  constexpr bool kDivides = std::is_same_v<Operation, std::divides<>>;
  if (kDivides && b == 0 && !std::isnan(a)) return Fault::DivisionByZero;
  out = Operation()(static_cast<Float>(a), static_cast<Float>(b));
  if (std::isinf(out)) return overflow_if(!std::isinf(a) && !std::isinf(b));
  constexpr bool kScales = kDivides || std::is_same_v<Operation, std::multiplies<>>;
  return overflow_if(kScales && out == 0 && a != 0 && b != 0 && !std::isinf(b));
}

double negate_float(double a) { return -a; }
double absolute_float(double a) { return std::abs(a); }

template <class Float>
void register_float(FunctionRegistry& registry, TypeId type) {
  registry.add({"+", {type, type}, type, vectorize<float_operation<Float, std::plus<>>>()});
  registry.add({"-", {type, type}, type, vectorize<float_operation<Float, std::minus<>>>()});
  registry.add({"*", {type, type}, type, vectorize<float_operation<Float, std::multiplies<>>>()});
  registry.add({"/", {type, type}, type, vectorize<float_operation<Float, std::divides<>>>()});
  registry.add({"-", {type}, type, vectorize<negate_float>()});
  registry.add({"abs", {type}, type, vectorize<absolute_float>()});
}

// Fixed-scale decimals. The result's type has room for any result, so only one capped at 38 digits needs a check.

template <class Operation, class A, class B, class Result>
Result decimal_operation(A a, B b) {
  if (a == kDecimalNaN<A> || b == kDecimalNaN<B>) [[unlikely]]
    return kDecimalNaN<Result>;
  return Operation()(static_cast<Result>(a), static_cast<Result>(b));
}

template <class Operation, class B>
Fault capped_decimal_operation(Int128 a, B b, Int128& out) {
  out = kDecimalNaN<Int128>;
  if (a == kDecimalNaN<Int128> || b == kDecimalNaN<B>) [[unlikely]]
    return Fault::None;
  bool overflowed = false;
  if constexpr (std::is_same_v<Operation, std::plus<>>) overflowed = __builtin_add_overflow(a, b, &out);
  if constexpr (std::is_same_v<Operation, std::minus<>>) overflowed = __builtin_sub_overflow(a, b, &out);
  if constexpr (std::is_same_v<Operation, std::multiplies<>>) overflowed = __builtin_mul_overflow(a, b, &out);
  return overflow_if(overflowed || !has_at_most_digits(out, Type::kMaxPrecision));
}

bool is_narrow(const Type& type) { return type.physical() == Physical::Int64; }

template <class Operation>
bool use_decimal_kernel(Signature& signature, int precision, int scale) {
  Type& a = signature.args[0];
  const Type& b = signature.args[1];
  signature.result = Type::decimal(std::min(precision, Type::kMaxPrecision), scale);
  if (is_narrow(signature.result))
    return use(signature, vectorize<decimal_operation<Operation, int64_t, int64_t, int64_t>>());
  if (is_narrow(a) && is_narrow(b))
    return use(signature, vectorize<decimal_operation<Operation, int64_t, int64_t, Int128>>());
  if (precision <= Type::kMaxPrecision && is_narrow(a)) {
    return use(signature, vectorize<decimal_operation<Operation, int64_t, Int128, Int128>>());
  }
  if (is_narrow(a)) a = Type::decimal(Type::kMaxInt64Precision + 1, a.scale());
  use(signature, is_narrow(b) ? vectorize<capped_decimal_operation<Operation, int64_t>>()
                              : vectorize<capped_decimal_operation<Operation, Int128>>());
  signature.can_fail = precision > Type::kMaxPrecision;
  return true;
}

/// Where a fixed scale leaves too few digits before the point, these refuse, and the `numeric` overload is used.
template <class Operation>
bool fit_decimal_sum(Signature& signature) {
  const Type common = comparison_type(signature.args[0], signature.args[1]).value_or(Type());
  if (common.id() != TypeId::Decimal) return false;
  for (Type& arg : signature.args) arg = Type::decimal(arg.precision() - arg.scale() + common.scale(), common.scale());
  return use_decimal_kernel<Operation>(signature, common.precision() + 1, common.scale());
}

bool fit_decimal_product(Signature& signature) {
  constexpr int kLargestCappedScale = 12;
  const int precision = signature.args[0].precision() + signature.args[1].precision();
  const int scale = signature.args[0].scale() + signature.args[1].scale();
  if (precision > Type::kMaxPrecision && scale > kLargestCappedScale) return false;
  return use_decimal_kernel<std::multiplies<>>(signature, precision, scale);
}

template <bool Absolute, class Digits>
Digits flip_decimal(Digits a) {
  return a == kDecimalNaN<Digits> || (Absolute && a > 0) ? a : -a;
}

template <bool Absolute>
bool fit_decimal_flip(Signature& signature) {
  signature.result = signature.args[0];
  return use(signature, is_narrow(signature.result) ? vectorize<flip_decimal<Absolute, int64_t>>()
                                                    : vectorize<flip_decimal<Absolute, Int128>>());
}

template <Fault (*Operation)(const Numeric&, const Numeric&, Numeric&)>
constexpr KernelInfo kNumeric = vectorize<Operation>();

Numeric negate_numeric(const Numeric& a) { return -a; }
Numeric absolute_numeric(const Numeric& a) { return a < Numeric{} ? -a : a; }

}  // namespace

void register_arithmetic(FunctionRegistry& registry) {
  using enum TypeId;
  register_integer<Integer, int32_t>(registry);
  register_integer<BigInt, int64_t>(registry);
  register_integer<SmallInt, int16_t>(registry);
  register_float<double>(registry, Double);
  register_float<float>(registry, Real);

  registry.add({"+", {Decimal, Decimal}, kAnyType, {}, fit_decimal_sum<std::plus<>>});
  registry.add({"-", {Decimal, Decimal}, kAnyType, {}, fit_decimal_sum<std::minus<>>});
  registry.add({"*", {Decimal, Decimal}, kAnyType, {}, fit_decimal_product});
  registry.add({"-", {Decimal}, kAnyType, {}, fit_decimal_flip<false>});
  registry.add({"abs", {Decimal}, kAnyType, {}, fit_decimal_flip<true>});

  registry.add({"+", {Numeric, Numeric}, Numeric, kNumeric<add>});
  registry.add({"-", {Numeric, Numeric}, Numeric, kNumeric<subtract>});
  registry.add({"*", {Numeric, Numeric}, Numeric, kNumeric<multiply>});
  registry.add({"/", {Numeric, Numeric}, Numeric, kNumeric<divide>});
  for (const std::string_view name : {"%", "mod"})
    registry.add({name, {Numeric, Numeric}, Numeric, kNumeric<remainder>});
  registry.add({"-", {Numeric}, Numeric, vectorize<negate_numeric>()});
  registry.add({"abs", {Numeric}, Numeric, vectorize<absolute_numeric>()});
}

}  // namespace weft
