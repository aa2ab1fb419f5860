#pragma once

#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include "functions/scalar.hpp"

// `vectorize<f>()` makes a kernel from the logic for one row:
//
//   Fault f([Invocation&,] A a, B b, ..., R& out)     for a function that can fail
//   R f([Invocation&,] A a, B b, ...)                 for one that cannot
//
// Text comes in as `std::string_view` or `StringRef`. It goes out as `std::string`, or as a `std::string_view` into
// an argument, which is then not copied. The shared loop handles constants and NULLs.
namespace weft {
namespace vectorize_detail {

template <class T>
using Stored = std::conditional_t<std::is_same_v<T, std::string_view> || std::is_same_v<T, std::string>, StringRef, T>;

template <class T>
struct Input {
  explicit Input(const Vector& vector) : values(vector.column().values<Stored<T>>()), mask(vector.mask()) {}
  const Stored<T>& operator[](size_t row) const { return values[row & mask]; }

  const Stored<T>* values;
  size_t mask;
};

/// Makes the result NULL wherever an argument is, and returns its flags.
const bool* propagate_nulls(Invocation& call);

template <auto F, bool WithCall, bool CanFail, class Result, class... Args>
struct Loop {
  static Fault run(Invocation& call) { return run(call, std::index_sequence_for<Args...>()); }

  template <size_t... I>
  static Fault run(Invocation& call, std::index_sequence<I...>) {
    const std::tuple<Input<Args>...> inputs{Input<Args>(call.args[I])...};
    const bool* nulls = propagate_nulls(call);
    Stored<Result>* __restrict out = call.out.values<Stored<Result>>();
    for (size_t row = 0, size = call.out.size(); row < size; ++row) {
      if (nulls && nulls[row]) continue;
      Result result{};
      if constexpr (CanFail) {
        if (const Fault fault = apply(call, std::get<I>(inputs)[row]..., result); fault != Fault::None) [[unlikely]] {
          call.row = row;
          return fault;
        }
      } else {
        result = apply(call, std::get<I>(inputs)[row]...);
      }
      if constexpr (std::is_same_v<Result, std::string>) {
        out[row] = call.out.store(result);
      } else {
        out[row] = Stored<Result>(result);
      }
    }
    if constexpr (std::is_same_v<Result, std::string_view>) (call.out.keep(call.args[I].shared_column()), ...);
    return Fault::None;
  }

  template <class... Values>
  static auto apply(Invocation& call, Values&... values) {
    if constexpr (WithCall) {
      return F(call, values...);
    } else {
      return F(values...);
    }
  }
};

template <auto F, bool WithCall, class Returned, class... Params>
constexpr KernelInfo from_params() {
  using All = std::tuple<std::remove_cvref_t<Params>...>;
  if constexpr (std::is_same_v<Returned, Fault>) {
    constexpr size_t kLast = sizeof...(Params) - 1;
    return []<size_t... I>(std::index_sequence<I...>) {
      return KernelInfo{Loop<F, WithCall, true, std::tuple_element_t<kLast, All>, std::tuple_element_t<I, All>...>::run,
                        true};
    }(std::make_index_sequence<kLast>());
  } else {
    return {Loop<F, WithCall, false, Returned, std::remove_cvref_t<Params>...>::run, false};
  }
}

template <auto F, class Returned, class... Params>
constexpr KernelInfo deduce(Returned (*)(Params...)) {
  return from_params<F, false, Returned, Params...>();
}

template <auto F, class Returned, class... Params>
constexpr KernelInfo deduce(Returned (*)(Invocation&, Params...)) {
  return from_params<F, true, Returned, Params...>();
}

}  // namespace vectorize_detail

template <auto F>
constexpr KernelInfo vectorize() {
  return vectorize_detail::deduce<F>(F);
}

/// Gives a signature its kernel.
inline bool use(Signature& signature, KernelInfo code) {
  signature.kernel = code.kernel;
  signature.can_fail = code.can_fail;
  return true;
}

/// The loop for a kernel that takes any type: calls `compute(row)` for each row that has no NULL argument.
template <class Compute>
Fault for_each_present_row(Invocation& call, Compute compute) {
  const bool* nulls = vectorize_detail::propagate_nulls(call);
  for (call.row = 0; call.row < call.out.size(); ++call.row) {
    if (nulls && call.out.is_null(call.row)) continue;
    if (const Fault fault = compute(call.row); fault != Fault::None) return fault;
  }
  return Fault::None;
}

}  // namespace weft
