#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "vector/batch.hpp"

namespace weft {

/// The running states of one aggregate, one for each group. Groups are numbered from 0.
class Accumulator {
 public:
  virtual ~Accumulator() = default;

  /// Adds empty groups, up to `groups` in all.
  virtual void resize(size_t groups) = 0;
  /// Adds row `i` of the arguments to group `groups[i]`.
  virtual void update(Rows groups, std::span<const ColumnPtr> args) = 0;
  /// Adds group `from[i]` of `other`, another thread's accumulator of the same aggregate, to group `to[i]`,
  /// as if its rows came next. Either list may name a group many times.
  virtual void merge(const Accumulator& other, Rows from, Rows to) = 0;
  /// One value for each group. Only this call may raise an overflow, so that the order of the rows cannot matter.
  virtual Column finish() = 0;
};

/// An aggregate fitted to the types of its arguments.
struct AggregateSignature {
  std::vector<Type> args;
  Type result;
  std::unique_ptr<Accumulator> (*create)(const AggregateSignature&) = nullptr;
};

/// Gives a signature its result, and an accumulator that is made from the signature and the `Options`.
template <class Kind, auto... Options>
bool use_accumulator(AggregateSignature& signature, Type result) {
  signature.result = std::move(result);
  signature.create = [](const AggregateSignature& fitted) -> std::unique_ptr<Accumulator> {
    return std::make_unique<Kind>(fitted, Options...);
  };
  return true;
}

struct AggregateFunction {
  std::string_view name;
  /// Refuses the arguments, or fills in the rest. It may change an argument's type, and the argument is then cast.
  bool (*fit)(AggregateSignature&);
  bool depends_on_order = false;
  bool ignores_duplicates = false;
  bool counts = false;        // gives 0 for no rows, where the others give NULL
  bool within_group = false;  // takes the sorted value of WITHIN GROUP, then the direct arguments
};

}  // namespace weft
