#include "optimizer/set_operation.hpp"

#include <algorithm>

#include "logical/evaluate.hpp"
#include "logical/properties.hpp"

namespace weft {
namespace {

bool is_constant_in(const Plan& plan, ColumnId id, bool truth) {
  const Project* project = plan.as<Project>();
  return project && project->value_of(id).is(truth);
}

/// Whether its two calls count all rows, and those of the left input.
bool counts_sides(const Aggregate& aggregate, const Union& all) {
  const auto counts_rows = [](const AggregateCall& call) { return call.function->counts && call.args.empty(); };
  const std::vector<AggregateCall>& calls = aggregate.calls;
  if (all.inputs.size() != 2 || calls.size() != 2 || !std::ranges::all_of(calls, counts_rows) || calls[0].filter ||
      !calls[1].filter)
    return false;
  const auto tag = std::ranges::find(all.columns, *calls[1].filter, &Union::Item::id);
  return tag != all.columns.end() && is_constant_in(*all.inputs[0], tag->sources[0], true) &&
         is_constant_in(*all.inputs[1], tag->sources[1], false);
}

/// A test that compares the counts only with each other and with zero asks which sides have a row, not how often.
bool asks_for_presence(const Expr& test, const ColumnSet& counts) {
  if (test.kind == ExprKind::And || test.kind == ExprKind::Or)
    return std::ranges::all_of(test.args, [&](const Expr* term) { return asks_for_presence(*term, counts); });
  return test.is_comparison() && std::ranges::all_of(test.args, [&](const Expr* operand) {
           if (operand->is_column()) return counts.contains(operand->column);
           return operand->is_constant() && !operand->is_null() && operand->type.is_integer() &&
                  operand->value->at<int64_t>(0) == 0;
         });
}

std::optional<SetOperation> as_counting_operation(const Project& project, PlanFactory& make) {
  const Filter* filter = project.input()->as<Filter>();
  const Aggregate* aggregate = filter ? filter->input()->as<Aggregate>() : nullptr;
  if (!aggregate || aggregate->calls.empty() || !matches_operands(*aggregate)) return std::nullopt;
  const ColumnSet counts = aggregate->props.outputs - aggregate->keys;
  const Expr* test = make.all_of(filter->conjuncts);
  if (columns_read(project).intersects(counts) || !asks_for_presence(*test, counts)) return std::nullopt;

  const auto keeps = [&](int64_t left, int64_t right) {
    const Substitution found = {{aggregate->calls[0].id, make.integer(left + right)},
                                {aggregate->calls[1].id, make.integer(left)}};
    return evaluate_constant(*make.substitute(test, found))->at<bool>(0);
  };
  return SetOperation{aggregate->input()->as<Union>(), aggregate->keys, keeps(1, 0), keeps(0, 1), keeps(1, 1)};
}

}  // namespace

bool matches_operands(const Aggregate& aggregate) {
  const Union* all = aggregate.input()->as<Union>();
  return all && !aggregate.keys.empty() && aggregate.keys.subset_of(all->props.outputs) &&
         (aggregate.calls.empty() || counts_sides(aggregate, *all));
}

std::optional<SetOperation> as_set_operation(const Plan& plan, PlanFactory& make) {
  if (const Project* project = plan.as<Project>()) return as_counting_operation(*project, make);
  const Aggregate* distinct = plan.as<Aggregate>();
  if (!distinct || !distinct->calls.empty() || !matches_operands(*distinct) || plan.input()->inputs.size() != 2)
    return std::nullopt;
  return SetOperation{plan.input()->as<Union>(), distinct->keys};
}

}  // namespace weft
