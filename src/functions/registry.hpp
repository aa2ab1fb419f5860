#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "functions/aggregate.hpp"
#include "functions/scalar.hpp"

namespace weft {

struct Overload {
  const ScalarFunction* function;
  std::vector<Type> args;  // what the arguments must be cast to
};

/// Every function and operator, by name. A name that starts with `$` is the binders' and optimizer's own.
class FunctionRegistry {
 public:
  static const FunctionRegistry& builtin();

  void add(ScalarFunction function) { scalars_.push_back(std::move(function)); }
  void add(AggregateFunction function) { aggregates_.push_back(function); }

  /// The overload that needs the least casting of these arguments.
  std::optional<Overload> resolve(std::string_view name, std::span<const Type> args) const;
  /// The first function of this name, or null.
  const ScalarFunction* find_scalar(std::string_view name) const;
  const AggregateFunction* find_aggregate(std::string_view name) const;
  /// The names that a query can call.
  std::vector<std::string> names() const;

 private:
  std::deque<ScalarFunction> scalars_;
  std::deque<AggregateFunction> aggregates_;
};

void register_arithmetic(FunctionRegistry& registry);
void register_math(FunctionRegistry& registry);
void register_comparisons(FunctionRegistry& registry);
void register_casts(FunctionRegistry& registry);
void register_strings(FunctionRegistry& registry);
void register_patterns(FunctionRegistry& registry);
void register_datetime(FunctionRegistry& registry);
void register_nested(FunctionRegistry& registry);
void register_json(FunctionRegistry& registry);
void register_sums(FunctionRegistry& registry);
void register_picking_aggregates(FunctionRegistry& registry);

}  // namespace weft
