#pragma once

#include <optional>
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
// an argument, which is then not copied. An empty `std::optional` goes out as NULL. The shared loop handles
// constants and NULL arguments.
namespace weft {
namespace vectorize_detail {

template <class T>
using Stored = std::conditional_t<std::is_same_v<T, std::string_view> || std::is_same_v<T, std::string>, StringRef, T>;

template <class T>
struct Output {
  using Value = T;
  static constexpr bool kIsOptional = false;

  static void put(const T& value, Column& column, Stored<T>* slots, size_t row) {
    if constexpr (std::is_same_v<T, std::string>) {
      slots[row] = column.store(value);
    } else {
      slots[row] = Stored<T>(value);
    }
  }
};

template <class T>
struct Output<std::optional<T>> {
  using Value = T;
  static constexpr bool kIsOptional = true;

  static void put(const std::optional<T>& value, Column& column, Stored<T>* slots, size_t row) {
    value ? Output<T>::put(*value, column, slots, row) : column.set_null(row);
  }
};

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
  using Value = typename Output<Result>::Value;

  static constexpr KernelInfo info() { return {run, CanFail, Output<Result>::kIsOptional}; }
  static Fault run(Invocation& call) { return run(call, std::index_sequence_for<Args...>()); }

  template <size_t... I>
  static Fault run(Invocation& call, std::index_sequence<I...>) {
    const std::tuple<Input<Args>...> inputs{Input<Args>(call.args[I])...};
    const bool* nulls = propagate_nulls(call);
    Stored<Value>* __restrict out = call.out.values<Stored<Value>>();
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
      Output<Result>::put(result, call.out, out, row);
    }
    if constexpr (std::is_same_v<Value, std::string_view>) (call.out.keep(call.args[I].shared_column()), ...);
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
      return Loop<F, WithCall, true, std::tuple_element_t<kLast, All>, std::tuple_element_t<I, All>...>::info();
    }(std::make_index_sequence<kLast>());
  } else {
    return Loop<F, WithCall, false, Returned, std::remove_cvref_t<Params>...>::info();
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

/// For a function whose text can outgrow its arguments many times over, to ask as it goes.
inline Fault check_length(std::string_view text) {
  return text.size() > StringRef::kMaxSize ? Fault::TooLarge : Fault::None;
}

/// One row's value of an argument of any type.
struct Cell {
  Cell(const Column& values, size_t at) : column(values), row(at) {}
  Cell(const Invocation& call, size_t arg) : Cell(call.args[arg].column(), call.args[arg].row(call.row)) {}

  bool is_null() const { return column.is_null(row); }
  std::string_view text() const { return column.text(row); }
  template <class T>
  const T& as() const {
    return column.at<T>(row);
  }

  const Column& column;
  size_t row;
};

/// The loop for a kernel that takes any type, NULLs too: calls `compute(row)` for each row.
template <class Compute>
Fault for_each_row(Invocation& call, Compute compute) {
  for (call.row = 0; call.row < call.out.size(); ++call.row) {
    if (const Fault fault = compute(call.row); fault != Fault::None) return fault;
  }
  return Fault::None;
}

/// The same for only the rows that have no NULL argument. The others are NULL.
template <class Compute>
Fault for_each_present_row(Invocation& call, Compute compute) {
  const bool* nulls = vectorize_detail::propagate_nulls(call);
  return for_each_row(call, [&](size_t row) { return nulls && nulls[row] ? Fault::None : compute(row); });
}

}  // namespace weft
