// Grouping that what is known of its input, or the grouping above it, make needless in whole or in part.

#include <algorithm>

#include "functions/casts.hpp"
#include "logical/properties.hpp"
#include "optimizer/optimizer.hpp"
#include "optimizer/two_phases.hpp"

namespace weft {
namespace {

const Plan* bottom_up(const Plan* plan, Rewriter rewriter, const Plan* (*rule)(const Aggregate&, Rewriter)) {
  plan = rewriter.make.map_inputs(plan, [&](const Plan* input) { return bottom_up(input, rewriter, rule); });
  const Aggregate* aggregate = plan->as<Aggregate>();
  const Plan* simpler = aggregate ? rule(*aggregate, rewriter) : nullptr;
  return simpler ? simpler : plan;
}

const Plan* without_distinct(const Aggregate& aggregate, Rewriter rewriter) {
  const Dependencies& dependencies = aggregate.input()->props.dependencies;
  if (aggregate.calls.empty()) {
    const bool is_needless =
        !aggregate.keys.empty() && dependencies.is_key(aggregate.keys) && rewriter.rules.fire(Rule::DropDistinct);
    return is_needless ? rewriter.make.project(aggregate.input(), aggregate.keys, {}) : nullptr;
  }
  // DISTINCT also sorts the values, which shows where the function depends on their order.
  std::vector<AggregateCall> calls = aggregate.calls;
  bool changed = false;
  for (AggregateCall& call : calls) {
    if (!call.distinct || call.function->depends_on_order ||
        !dependencies.is_key(aggregate.keys | ColumnSet(call.args)))
      continue;
    call.distinct = !rewriter.rules.fire(Rule::DropDistinct);
    changed |= !call.distinct;
  }
  return changed ? rewriter.make.add(Aggregate{aggregate.input(), aggregate.keys, std::move(calls)}) : nullptr;
}

/// The value of an aggregate of one row, or null if that is not simple.
const Expr* of_one_row(const AggregateCall& call, PlanFactory& make) {
  const AggregateFunction& function = *call.function;
  if (call.filter) return nullptr;
  if (function.counts && call.args.empty()) return make.integer(1);
  if (call.args.size() != 1) return nullptr;
  const Expr* value = make.column(call.args[0]);
  const Type& result = call.signature.result;
  if (function.name == "count")
    return make.form(ExprKind::Case, {make.is_null(value), make.integer(0), make.integer(1)});
  const bool is_value = function.ignores_duplicates || (function.name == "sum" && result.is_exact());
  return is_value && (value->type == result || is_lossless_cast(value->type, result)) ? make.cast(value, result)
                                                                                      : nullptr;
}

/// Where the keys tell the rows apart, as they do those of a grouping by the same keys, each group is one row.
const Plan* without_regrouping(const Aggregate& aggregate, Rewriter rewriter) {
  const Properties& input = aggregate.input()->props;
  if (aggregate.calls.empty() || !input.dependencies.is_key(aggregate.keys) ||
      (aggregate.keys.empty() && !input.at_least_one_row))
    return nullptr;
  std::vector<Assignment> values;
  for (const AggregateCall& call : aggregate.calls) {
    values.push_back({call.id, of_one_row(call, rewriter.make)});
    if (!values.back().value) return nullptr;
  }
  return rewriter.rules.fire(Rule::DropRegrouping)
             ? rewriter.make.project(aggregate.input(), aggregate.keys, std::move(values))
             : nullptr;
}

/// The same rows, with those back that a DISTINCT dropped. Null if there is none, or if the way down could tell.
const Plan* with_duplicates(const Plan& plan, PlanFactory& make) {
  if (const Aggregate* distinct = plan.as<Aggregate>())
    return distinct->calls.empty() && !distinct->keys.empty() ? make.project(plan.input(), distinct->keys, {})
                                                              : nullptr;
  const auto tells = [](const Expr* expr) { return expr->is_volatile || (!expr->is_column() && sees_spelling(*expr)); };
  const bool is_row_by_row =
      plan.kind == PlanKind::Filter || plan.kind == PlanKind::Project || plan.kind == PlanKind::Sort;
  if (!is_row_by_row || std::ranges::any_of(expressions_of(plan), tells)) return nullptr;
  const Plan* input = with_duplicates(*plan.input(), make);
  return input ? make.with_inputs(&plan, {input}) : nullptr;
}

/// A least or a greatest value is the same however often a row comes.
const Plan* without_inner_distinct(const Aggregate& aggregate, Rewriter rewriter) {
  if (!std::ranges::all_of(aggregate.calls,
                           [](const AggregateCall& call) { return call.function->ignores_duplicates; }))
    return nullptr;
  const Plan* input = with_duplicates(*aggregate.input(), rewriter.make);
  return input && rewriter.rules.fire(Rule::DropInnerDistinct) ? rewriter.make.with_inputs(&aggregate, {input})
                                                               : nullptr;
}

/// A column that is never NULL has as many values as there are rows, so it need not be read to be counted.
const Plan* with_rows_counted(const Aggregate& aggregate, Rewriter rewriter) {
  const auto counts_every_row = [&](const AggregateCall& call) {
    return call.function->name == "count" && call.args.size() == 1 && !call.distinct &&
           aggregate.input()->props.not_null.contains(call.args[0]);
  };
  if (std::ranges::none_of(aggregate.calls, counts_every_row) || !rewriter.rules.fire(Rule::CountRows)) return nullptr;
  Aggregate counted = aggregate;
  for (AggregateCall& call : counted.calls) {
    if (!counts_every_row(call)) continue;
    call.args.clear();
    AggregateCall rows = part_of(call, "count", rewriter.make);
    rows.id = call.id;
    call = std::move(rows);
  }
  return rewriter.make.add(std::move(counted));
}

const Plan* with_less_grouping(const Aggregate& aggregate, Rewriter rewriter) {
  for (const auto rule : {without_regrouping, without_distinct, without_inner_distinct, with_rows_counted}) {
    if (const Plan* simpler = rule(aggregate, rewriter)) return simpler;
  }
  return nullptr;
}

/// A key that the others settle need not be hashed or compared: any row of the group has its value.
/// One key must stay, or there would be a row even for no input.
const Plan* with_fewer_keys(const Aggregate& aggregate, Rewriter rewriter) {
  if (aggregate.keys.size() < 2) return nullptr;
  Aggregate fewer{aggregate.input(), aggregate.input()->props.dependencies.reduced(aggregate.keys), aggregate.calls};
  if (fewer.keys.empty()) fewer.keys = {*aggregate.keys.begin()};
  if (fewer.keys == aggregate.keys || !rewriter.rules.fire(Rule::DropGroupKey)) return nullptr;
  for (const ColumnId id : aggregate.keys - fewer.keys)
    fewer.calls.emplace_back(rewriter.make.aggregate_call("any_value", {id})).id = id;
  return rewriter.make.add(std::move(fewer));
}

}  // namespace

const Plan* drop_needless_distinct(const Plan* plan, Rewriter rewriter) {
  return bottom_up(plan, rewriter, with_less_grouping);
}

const Plan* drop_needless_keys(const Plan* plan, Rewriter rewriter) {
  return bottom_up(plan, rewriter, with_fewer_keys);
}

}  // namespace weft
