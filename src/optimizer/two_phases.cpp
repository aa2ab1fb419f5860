#include "optimizer/two_phases.hpp"

namespace weft {

bool has_two_phases(const AggregateCall& call, bool in_database) {
  constexpr int kMostDigits = 28;
  const AggregateFunction& function = *call.function;
  if (function.depends_on_order) return false;
  if (function.name == "sum" || function.name == "avg") {
    const Type& input = call.signature.args[0];
    if (input == TypeId::Term) return true;
    return in_database ? input.is_exact() || input == TypeId::Double
                       : input.is_fixed_point() && input.precision() <= kMostDigits;
  }
  return function.name == "count" ||
         (function.ignores_duplicates && call.signature.args == std::vector{call.signature.result});
}

AggregateCall part_of(const AggregateCall& whole, std::string_view name, PlanFactory& make) {
  AggregateCall part = make.aggregate_call(name, whole.args);
  std::tie(part.distinct, part.filter, part.span) = std::tie(whole.distinct, whole.filter, whole.span);
  return part;
}

const Expr* from_two_phases(const AggregateCall& call, AddPhases add, PlanFactory& make) {
  const std::string_view name = call.function->name;
  const Type& result = call.signature.result;
  if (name == "sum") return make.cast(add(name, name), result, call.span);
  if (name == "count") return make.form(ExprKind::Coalesce, {make.cast(add(name, "sum"), result), make.integer(0)});
  if (name != "avg") return add(name, name);
  // Where the count is 0, the sum is NULL.
  return make.call("/", {make.cast(add("sum", "sum"), result), make.cast(add("count", "sum"), result)}, call.span);
}

}  // namespace weft
