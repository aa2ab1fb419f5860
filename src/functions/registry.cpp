#include "functions/registry.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace weft {
namespace {

constexpr int kNoMatch = 1000;

/// A quoted literal is best read as the type of the other operand, then as text, then as a number.
int literal_cost(TypeId param, TypeId other) {
  if (param == TypeId::Decimal) return kNoMatch;  // its scale is not known
  if (param == other) return 0;
  if (param == TypeId::Text) return 1;
  return param == TypeId::Double || param == TypeId::Interval ? 2 : 3;
}

/// Ranks the implicit casts so that the overload chosen is the one that PostgreSQL would choose.
int cast_cost(const Type& arg, TypeId param) {
  if (arg.id() == param) return 0;
  if (arg.id() > param) return kNoMatch;
  if (arg.is_instant() && Type(param).is_instant()) return param == TypeId::Timestamp ? 1 : 2;
  if (arg.is_integer() && Type(param).is_integer()) return static_cast<int>(param) - static_cast<int>(arg.id());
  if (!arg.is_number()) return kNoMatch;
  switch (param) {
    case TypeId::Decimal: return 5;
    case TypeId::Numeric: return arg.is_integer() ? 6 : 1;
    case TypeId::Double: return arg.is_integer() || arg.is_float() ? 4 : 8;
    default: return kNoMatch;
  }
}

TypeId param_at(const ScalarFunction& function, size_t i) {
  return function.params[std::min(i, function.params.size() - 1)];
}

int call_cost(const ScalarFunction& function, std::span<const Type> args) {
  if (function.variadic ? args.size() + 1 < function.params.size() : args.size() != function.params.size())
    return kNoMatch;
  const bool is_binary_operator = args.size() == 2 && !is_letter(function.name[0]);
  int cost = 0;
  for (size_t i = 0; i < args.size(); ++i) {
    const TypeId param = param_at(function, i);
    if (param == kAnyType) {
      cost += function.variadic ? 0 : 9;
    } else if (args[i].id() == TypeId::Unknown) {
      cost += literal_cost(param, is_binary_operator ? args[1 - i].id() : TypeId::Unknown);
    } else {
      cost += cast_cost(args[i], param);
    }
  }
  return cost;
}

Type as_param(const Type& arg, TypeId param) {
  if (param == kAnyType || arg.id() == param) return arg;
  if (param == TypeId::List) return Type::list(TypeId::Unknown);
  return param == TypeId::Decimal ? Type::decimal(arg.precision(), 0) : Type(param);
}

}  // namespace

Signature ScalarFunction::signature(std::vector<Type> args, std::vector<ColumnPtr> constants,
                                    const Type& result) const {
  Signature signature{std::move(args), std::move(constants), this->result == kAnyType ? result : this->result,
                      code.kernel, code.can_fail};
  if (fit && !fit(signature)) signature.kernel = nullptr;
  return signature;
}

const FunctionRegistry& FunctionRegistry::builtin() {
  static const FunctionRegistry kRegistry = [] {
    FunctionRegistry registry;
    register_comparisons(registry);
    register_casts(registry);
    register_arithmetic(registry);
    register_math(registry);
    register_strings(registry);
    register_patterns(registry);
    register_datetime(registry);
    register_nested(registry);
    register_json(registry);
    register_sums(registry);
    register_picking_aggregates(registry);
    return registry;
  }();
  return kRegistry;
}

std::optional<Overload> FunctionRegistry::resolve(std::string_view name, std::span<const Type> args) const {
  std::optional<Overload> best;
  int least = kNoMatch;
  for (const ScalarFunction& function : scalars_) {
    const int cost = function.name == name ? call_cost(function, args) : kNoMatch;
    if (cost >= least) continue;
    std::vector<Type> types;
    for (size_t i = 0; i < args.size(); ++i) types.push_back(as_param(args[i], param_at(function, i)));
    Signature signature = function.signature(std::move(types), std::vector<ColumnPtr>(args.size()), {});
    if (!signature.kernel) continue;
    std::ranges::transform(signature.args, signature.args.begin(), settle);
    best = {&function, std::move(signature.args)};
    least = cost;
  }
  return best;
}

const ScalarFunction* FunctionRegistry::find_scalar(std::string_view name) const {
  const auto found = std::ranges::find(scalars_, name, &ScalarFunction::name);
  return found == scalars_.end() ? nullptr : &*found;
}

const AggregateFunction* FunctionRegistry::find_aggregate(std::string_view name) const {
  const auto found = std::ranges::find(aggregates_, name, &AggregateFunction::name);
  return found == aggregates_.end() ? nullptr : &*found;
}

std::vector<std::string> FunctionRegistry::names() const {
  std::vector<std::string> names;
  for (const AggregateFunction& function : aggregates_) names.emplace_back(function.name);
  for (const ScalarFunction& function : scalars_) names.emplace_back(function.name);
  std::erase_if(names, [](const std::string& name) { return !is_letter(name[0]); });
  return names;
}

}  // namespace weft
