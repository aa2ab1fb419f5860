#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "types/fault.hpp"
#include "vector/batch.hpp"

namespace weft {

/// One function applied to a batch of rows.
struct Invocation {
  std::span<const Vector> args;  // each flat or constant
  Column& out;                   // has its size; its values are the kernel's to write
  const void* state;             // from `Signature::state`
  size_t row = 0;                // after a fault, the row that has it
  std::string reason;            // after a fault, what its kind does not say

  Fault refuse(std::string_view why, Fault fault = Fault::InvalidArgument) {
    reason = why;
    return fault;
  }

  template <class T>
  const T& prepared() const {
    return *static_cast<const T*>(state);
  }
};

/// Stops at the first fault.
using Kernel = Fault (*)(Invocation&);

/// A function fitted to one call.
struct Signature {
  std::vector<Type> args;
  std::vector<ColumnPtr> constants;  // for each argument that is one; all null while the types are being chosen
  Type result;
  Kernel kernel = nullptr;
  bool can_fail = false;
  std::shared_ptr<const void> state;  // work done once for the constants, such as a compiled pattern

  /// The argument's value, if it is a constant other than NULL.
  const Column* constant(size_t i) const {
    return constants[i] && !constants[i]->is_null(0) ? constants[i].get() : nullptr;
  }
};

/// As a parameter, takes any type. As a result, is left to `fit`.
inline constexpr TypeId kAnyType = TypeId::Unknown;

struct KernelInfo {
  Kernel kernel = nullptr;
  bool can_fail = false;
  bool makes_nulls = false;  // of arguments that are not NULL
};

/// With `Propagate`, the result is NULL exactly when an argument is.
enum class Nulls : uint8_t { Propagate, Handle };

/// A parameter that a call may leave out, or give by name.
struct OptionalParam {
  std::string_view name;
  std::string_view literal;
};

struct ScalarFunction {
  std::string_view name;     // an operator's is its symbol
  std::vector<Type> params;  // a list without an element type takes any list
  Type result = kAnyType;
  KernelInfo code;
  /// Completes a signature that depends on the arguments, or refuses them. It may change an argument's type,
  /// and the argument is then cast. Applied to its own outcome, it changes no type.
  bool (*fit)(Signature&) = nullptr;
  Nulls nulls = Nulls::Propagate;
  bool variadic = false;  // the last parameter repeats
  bool is_volatile = false;
  std::vector<OptionalParam> optional;  // the last of `params`

  size_t required_params() const { return params.size() - optional.size(); }
  /// The signature for arguments that already have the right types. A cast is told its `result`.
  Signature signature(std::vector<Type> args, std::vector<ColumnPtr> constants, const Type& result) const;
};

}  // namespace weft
