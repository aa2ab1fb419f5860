#include "optimizer/endless.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "algorithms/algorithm.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "functions/casts.hpp"
#include "logical/describe.hpp"
#include "logical/evaluate.hpp"
#include "logical/properties.hpp"

namespace weft {
namespace {

/// No row above these values, each in its column, has any effect on the result.
using Ceilings = std::map<ColumnId, int64_t>;

void lower(Ceilings& ceilings, ColumnId id, int64_t value) {
  int64_t& ceiling = ceilings.try_emplace(id, value).first->second;
  ceiling = std::min(ceiling, value);
}

/// Of a number or a list of them, rounded. That is never below the greatest integer that is at most the number.
std::optional<int64_t> greatest_of(const Expr& limit) {
  const bool is_list = limit.type.id() == TypeId::List;
  if (!limit.columns.empty() || limit.is_volatile || !(is_list ? limit.type.element() : limit.type).is_number())
    return std::nullopt;
  ColumnPtr value;
  try {
    value = evaluate_constant(limit);
  } catch (const Error&) {
    return std::nullopt;  // the run raises it
  }
  Column whole(is_list ? Type::list(TypeId::BigInt) : TypeId::BigInt);
  if (cast_column(value, whole) != Fault::None) return std::nullopt;
  const Column& numbers = is_list ? *whole.shared_child() : whole;
  int64_t greatest = INT64_MIN;
  for (size_t row = 0; row < numbers.size(); ++row) {
    if (!numbers.is_null(row)) greatest = std::max(greatest, numbers.at<int64_t>(row));
  }
  return greatest;
}

void learn(const Expr& test, Ceilings& ceilings);

/// A column has a ceiling only if each branch gives it one.
void learn_from_branches(const ExprList& branches, Ceilings& ceilings) {
  std::vector<Ceilings> each(branches.size());
  for (size_t i = 0; i < branches.size(); ++i) learn(*branches[i], each[i]);
  for (const ColumnId id : branches[0]->columns) {
    if (!std::ranges::all_of(each, [&](const Ceilings& branch) { return branch.contains(id); })) continue;
    lower(ceilings, id, std::ranges::max(each, {}, [&](const Ceilings& branch) { return branch.at(id); }).at(id));
  }
}

void learn(const Expr& test, Ceilings& ceilings) {
  if (test.kind == ExprKind::Or) return learn_from_branches(test.args, ceilings);
  if (test.kind == ExprKind::And) {
    for (const Expr* term : test.args) learn(*term, ceilings);
  }
  const auto at_most = [&](const Expr& value, const Expr& limit) {
    const std::optional<ColumnId> id = as_bare_column(value);
    if (const std::optional<int64_t> greatest = id ? greatest_of(limit) : std::nullopt) lower(ceilings, *id, *greatest);
  };
  if (test.calls("=") || test.calls("<") || test.calls("<=") || test.calls("$in"))
    at_most(*test.args[0], *test.args[1]);
  if (test.calls("=") || test.calls(">") || test.calls(">=")) at_most(*test.args[1], *test.args[0]);
}

/// Those that hold for an input, given those of the node.
Ceilings ceilings_within(const Plan& plan, size_t input, Ceilings ceilings) {
  const auto pass_on = [&](Ceilings& below, ColumnId id, std::optional<ColumnId> source) {
    if (source && ceilings.contains(id)) lower(below, *source, ceilings.at(id));
  };
  Ceilings below;
  switch (plan.kind) {
    case PlanKind::Project:
      for (const Assignment& item : plan.to<Project>().items) pass_on(below, item.id, as_bare_column(*item.value));
      return below;
    case PlanKind::Union:
      for (const Union::Item& item : plan.to<Union>().columns) pass_on(below, item.id, item.sources[input]);
      return below;
    case PlanKind::Aggregate:
      for (const ColumnId id : plan.to<Aggregate>().keys) pass_on(below, id, id);
      return below;
    case PlanKind::Filter:
      for (const Expr* conjunct : plan.to<Filter>().conjuncts) learn(*conjunct, ceilings);
      return ceilings;
    case PlanKind::Join: {
      // Rows of a side that is padded decide which rows get the NULLs, so only the condition may leave them out.
      const auto& join = plan.to<Join>();
      if (join.type == JoinType::Full) return below;
      if (input == 0 || join.type == JoinType::Inner) below = std::move(ceilings);
      if (input == 1 || needs_partner(join.type)) {
        for (const Expr* conjunct : join.on) learn(*conjunct, below);
      }
      return below;
    }
    case PlanKind::With: return input == 0 ? below : ceilings;
    case PlanKind::Sort:
    case PlanKind::Unnest: return ceilings;
    default: return below;
  }
}

const Plan* ending_at(const Unnest& endless, const Expr* last, Rewriter rewriter) {
  PlanFactory& make = rewriter.make;
  rewriter.rules.fire(Rule::BoundSeries);  // even when it is off, since the query would not end
  Unnest series = endless;
  series.args[1] = make.new_column("last", TypeId::BigInt);
  series.inputs = {make.extend(endless.input(), {{series.args[1], last}})};
  series.is_endless = false;
  return make.project(make.add(std::move(series)), endless.props.outputs, {});
}

/// Ends the series that gives the column its values, if that lies below only filters and projections.
const Plan* with_values_up_to(const Plan* plan, std::optional<ColumnId> id, const Expr* last, Rewriter rewriter) {
  if (const Unnest* series = plan->as<Unnest>(); series && series->is_endless && series->value == id)
    return ending_at(*series, last, rewriter);
  if (!id || !plan->props.outputs.contains(*id) || (plan->kind != PlanKind::Filter && plan->kind != PlanKind::Project))
    return plan;
  if (const Project* project = plan->as<Project>()) id = as_bare_column(project->value_of(*id));
  return rewriter.make.with_inputs(plan, {with_values_up_to(plan->input(), id, last, rewriter)});
}

/// Ends the series that gives the plan a row for each of its own, if there is one, so that it has enough.
const Plan* with_enough_rows(const Plan* plan, int64_t count, Rewriter rewriter) {
  PlanFactory& make = rewriter.make;
  if (const Unnest* series = plan->as<Unnest>(); series && series->is_endless) {
    const Expr* length = make.call("*", {make.column(series->args[2]), make.integer(count)});
    return ending_at(*series, make.call("+", {make.column(series->args[0]), length}), rewriter);
  }
  const Join* join = plan->as<Join>();
  const bool keeps_all_or_none =
      join && (join->type == JoinType::AsOf || (join->type == JoinType::Semi && join->on.empty()));
  if (!keeps_all_or_none && plan->kind != PlanKind::Project && plan->kind != PlanKind::With) return plan;
  std::vector<const Plan*> inputs = plan->inputs;
  const Plan*& rows = inputs[plan->kind == PlanKind::With ? 1 : 0];
  rows = with_enough_rows(rows, count, rewriter);
  return make.with_inputs(plan, std::move(inputs));
}

/// What depends on an outer row is computed for all such rows together, and so cannot stop for each as its rows come.
const Plan* bounded_for_outer_row(const Plan* plan, Rewriter rewriter) {
  PlanFactory& make = rewriter.make;
  const ColumnSet& outer = plan->props.outer;
  const Plan* input = plan->inputs.size() == 1 && !outer.empty() ? plan->input() : nullptr;
  if (!input) return plan;
  if (const Limit* limit = plan->as<Limit>(); limit && limit->range.end() < RowRange::kAll)
    input = with_enough_rows(input, static_cast<int64_t>(limit->range.end()), rewriter);
  for (const Expr* test : plan->kind == PlanKind::Filter ? plan->to<Filter>().conjuncts : ExprList()) {
    if (!test->is_comparison() || test->calls("<>") || test->is_volatile) continue;
    const size_t side = test->args[0]->columns.subset_of(outer) ? 0 : 1;
    const Expr* limit = test->args[side];
    const bool is_upper = !test->function->name.starts_with(side == 0 ? '<' : '>');
    if (is_upper && limit->type.is_number() && !limit->columns.empty() && limit->columns.subset_of(outer))
      input = with_values_up_to(input, as_bare_column(*test->args[1 - side]),
                                make.cast(limit, TypeId::BigInt, limit->span), rewriter);
  }
  return make.with_inputs(plan, {input});
}

/// The tests stay where they are, so a series may well go a step too far.
const Plan* bounded(const Plan* plan, const Ceilings& ceilings, Rewriter rewriter) {
  std::vector<const Plan*> inputs;
  for (const Plan* input : plan->inputs)
    inputs.push_back(bounded(input, ceilings_within(*plan, inputs.size(), ceilings), rewriter));
  plan = bounded_for_outer_row(rewriter.make.with_inputs(plan, std::move(inputs)), rewriter);

  const Unnest* endless = plan->as<Unnest>();
  if (!endless || !endless->is_endless || !ceilings.contains(endless->value)) return plan;
  return ending_at(*endless, rewriter.make.integer(ceilings.at(endless->value)), rewriter);
}

/// An inner join can hold either input while the other streams past.
bool waits_for(const Plan& plan, size_t input) {
  switch (plan.kind) {
    case PlanKind::Join: {
      const auto& join = plan.to<Join>();
      return join.type == JoinType::Full ||
             (input == 1 && (join.type != JoinType::Inner || endless_series(*join.left())));
    }
    case PlanKind::With: return input == 0;
    case PlanKind::Window: return !plan.to<Window>().only_numbers_rows();
    case PlanKind::Procedure: return !plan.to<Procedure>().algorithm->traits().is_row_by_row;
    case PlanKind::Aggregate:
    case PlanKind::Sort:
    case PlanKind::TopN:
    case PlanKind::Recursion: return true;
    default: return false;
  }
}

}  // namespace

const Plan* bound_series(const Plan* plan, Rewriter rewriter) {
  return has_endless_series(*plan) ? bounded(plan, {}, rewriter) : plan;
}

void refuse_endless_waits(const Plan& plan) {
  if (!has_endless_series(plan)) return;
  for (size_t i = 0; i < plan.inputs.size(); ++i) {
    refuse_endless_waits(*plan.inputs[i]);
    const Unnest* series = waits_for(plan, i) ? endless_series(*plan.inputs[i]) : nullptr;
    if (!series) continue;
    const Procedure* procedure = plan.as<Procedure>();
    throw error(ErrorKind::InvalidQuery, "{} needs all the rows of an unbounded generator",
                procedure ? upper_case(procedure->algorithm->traits().name) : std::string(subject_of(plan.kind)))
        .at(series->span)
        .hint("end it first, with a limit or with an upper bound such as n < 100")
        .from_analysis();
  }
}

}  // namespace weft
