#include "functions/registry.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "functions/algebra.hpp"
#include "functions/rdf_kernels.hpp"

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

/// A value of type ANY is taken for a number if that fits. It is never narrowed where a wider type would do.
int any_cost(TypeId param) {
  switch (param) {
    case TypeId::Any: return 0;
    case TypeId::Numeric: return 1;
    case TypeId::Text:
    case TypeId::Boolean: return 2;
    case TypeId::Timestamp:
    case TypeId::Jsonb: return 3;
    case TypeId::Double: return 8;
    case TypeId::Json: return 10;
    case TypeId::List: return 15;
    case TypeId::BigInt: return 20;
    default: return kNoMatch;
  }
}

/// PostgreSQL's operators take a date as it is. Its functions prefer to make it a `timestamptz`.
int argument_cost(const Type& arg, const Type& param, bool is_operator) {
  if (arg == TypeId::Any) return any_cost(param.id());
  if (!param.fields().empty()) return arg == param ? 0 : kNoMatch;
  if (!is_operator && arg == TypeId::Date && param == TypeId::Timestamp) return 3;
  if (!is_operator && arg == TypeId::Time && param == TypeId::Interval) return 3;
  return cast_cost(arg, param.id());
}

const Type& param_at(const ScalarFunction& function, size_t i) {
  return function.params[std::min(i, function.params.size() - 1)];
}

bool takes_count(const ScalarFunction& function, size_t count) {
  if (function.variadic) return count + 1 >= function.params.size();
  return count >= function.required_params() && count <= function.params.size();
}

int call_cost(const ScalarFunction& function, std::span<const Type> args) {
  if (!takes_count(function, args.size())) return kNoMatch;
  const bool is_operator = !is_letter(function.name[0]) && function.name[0] != '$';
  int cost = 0;
  for (size_t i = 0; i < args.size() && cost < kNoMatch; ++i) {
    const Type& param = param_at(function, i);
    if (param == kAnyType) {
      cost += function.variadic ? 0 : 9;
    } else if (args[i].id() == TypeId::Unknown) {
      const int reading =
          literal_cost(param.id(), is_operator && args.size() == 2 ? args[1 - i].id() : TypeId::Unknown);
      cost += function.variadic && param == TypeId::Text ? 0 : reading;
    } else {
      cost += argument_cost(args[i], param, is_operator);
    }
  }
  return cost;
}

Type as_param(const Type& arg, const Type& param) {
  if (param == kAnyType || arg.id() == param.id()) return arg;
  if (param == TypeId::List) return Type::list(arg == TypeId::Any ? TypeId::Any : TypeId::Unknown);
  return param == TypeId::Decimal ? Type::decimal(arg.precision(), 0) : param;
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
    register_trigonometry(registry);
    register_strings(registry);
    register_encodings(registry);
    register_patterns(registry);
    register_regular_expressions(registry);
    register_formatting(registry);
    register_datetime(registry);
    register_date_fields(registry);
    register_date_constructors(registry);
    register_nested(registry);
    register_any(registry);
    register_documents(registry);
    register_arrays(registry);
    register_json(registry);
    register_json_builders(registry);
    register_jsonb(registry);
    register_series(registry);
    register_system(registry);
    register_rdf_composites(registry);
    register_rdf_operators(registry);
    register_rdf_strings(registry);
    register_rdf_terms(registry);
    register_rdf_values(registry);
    register_sums(registry);
    register_statistics(registry);
    register_picking_aggregates(registry);
    register_gathering_aggregates(registry);
    register_algebra_numbers(registry);
    register_algebra_text(registry);
    register_algebra_unicode(registry);
    register_algebra_similarity(registry);
    register_algebra_regex(registry);
    register_algebra_time(registry);
    register_algebra_values(registry);
    register_algebra_rows(registry);
    register_algebra_aggregates(registry);
    return registry;
  }();
  return kRegistry;
}

void FunctionRegistry::add(ScalarFunction function, std::vector<OptionalParam> optional) {
  function.optional = std::move(optional);
  if (function.code.makes_nulls) function.nulls = Nulls::Handle;
  scalars_[function.name].push_back(std::move(function));
}

std::optional<Overload> FunctionRegistry::resolve(std::string_view name, std::span<const Type> args) const {
  const auto overloads = scalars_.find(name);
  if (overloads == scalars_.end()) return std::nullopt;
  std::optional<Overload> best;
  int least = kNoMatch;
  for (const ScalarFunction& function : overloads->second) {
    const int cost = call_cost(function, args);
    if (cost >= least) continue;
    std::vector<Type> types;
    for (size_t i = 0; i < args.size(); ++i) types.push_back(as_param(args[i], param_at(function, i)));
    while (!function.variadic && types.size() < function.params.size()) types.push_back(function.params[types.size()]);
    Signature signature = function.signature(types, std::vector<ColumnPtr>(types.size()), {});
    if (!signature.kernel) continue;
    std::ranges::transform(signature.args, signature.args.begin(), settle);
    best = {&function, std::move(signature.args)};
    least = cost;
  }
  return best;
}

const ScalarFunction* FunctionRegistry::find_scalar(std::string_view name) const {
  const auto found = scalars_.find(name);
  return found == scalars_.end() ? nullptr : &found->second.front();
}

const AggregateFunction* FunctionRegistry::find_aggregate(std::string_view name) const {
  const auto found = aggregates_.find(name);
  return found == aggregates_.end() ? nullptr : &found->second;
}

std::vector<std::string> FunctionRegistry::names() const {
  std::vector<std::string> names;
  for (const auto& [name, function] : aggregates_) names.emplace_back(name);
  for (const auto& [name, overloads] : scalars_) names.emplace_back(name);
  std::erase_if(names, [](const std::string& name) { return !is_letter(name[0]); });
  std::ranges::sort(names);
  return names;
}

}  // namespace weft
