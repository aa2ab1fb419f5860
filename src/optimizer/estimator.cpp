#include "optimizer/estimator.hpp"

#include <cmath>

#include "logical/evaluate.hpp"
#include "logical/properties.hpp"

namespace weft {
namespace {

constexpr double kElementsPerRow = 10;
constexpr double kRounds = 10;
constexpr double kMostRows = 1e30;

double limited(double rows, RowRange range) {
  return std::clamp(rows - static_cast<double>(range.offset), 0.0, static_cast<double>(range.count));
}

}  // namespace

double join_cost(double left, double right, bool has_key) {
  constexpr double kExtraForBuilding = 2;
  return left + right + (kExtraForBuilding * std::min(left, right)) + (has_key ? 0 : left * right);
}

std::optional<double> Estimator::rows(const Plan& plan) {
  const Estimate result = estimate(plan);
  return result.known ? std::optional(result.rows) : std::nullopt;
}

uint64_t Estimator::fingerprint(const Plan& plan) {
  estimate(plan);  // which finds the definitions within
  return fingerprints_.of(plan);
}

void Estimator::define(const Plan& plan) {
  if (const With* with = plan.as<With>()) definitions_[with->id] = with->definition();
  if (const Recursion* recursion = plan.as<Recursion>()) definitions_[recursion->id] = recursion->seed();
}

Source* Estimator::site(const Plan& plan) {
  if (const Scan* scan = plan.as<Scan>())
    return scan->table->source().profile().request_cost > 0 ? &scan->table->source() : nullptr;
  if (const Reuse* reuse = plan.as<Reuse>()) return site(*definitions_.at(reuse->with));
  if (const auto known = sites_.find(&plan); known != sites_.end()) return known->second;
  define(plan);
  std::vector<const Plan*> inputs = plan.inputs;
  std::erase_if(inputs,
                [](const Plan* input) { return input->kind == PlanKind::Values && input->to<Values>().travels; });
  Source* source = inputs.empty() || plan.kind == PlanKind::Shards ? nullptr : site(*inputs[0]);
  for (const Plan* input : inputs) source = site(*input) == source ? source : nullptr;
  return sites_[&plan] = source;
}

const Spread& Estimator::spread(const Plan& plan) {
  if (const auto known = spreads_.find(&plan); known != spreads_.end()) return known->second;
  std::vector<Spread> inputs;
  for (const Plan* input : plan.inputs) inputs.push_back(spread(*input));
  return spreads_[&plan] = derive_spread(plan, inputs);
}

void Estimator::share_out(const Plan& whole, const Plan& copy, size_t shards) {
  const Estimate all = estimate(whole);
  estimates_.try_emplace(
      &copy, Estimate{std::max(1.0, all.rows / static_cast<double>(std::max<size_t>(shards, 1))), all.known});
}

Estimator::Estimate Estimator::estimate(const Plan& plan) {
  if (const auto known = estimates_.find(&plan); known != estimates_.end()) return known->second;
  define(plan);
  bool inputs_known = true;
  if (const Shards* shards = plan.as<Shards>()) estimate(*shards->each);  // whose columns are traced first
  for (const Plan* input : plan.inputs) inputs_known &= estimate(*input).known;
  Estimate result = derive(plan);
  result.known &= inputs_known || plan.kind == PlanKind::With;
  if (plan.props.at_most_one_row) result = {std::min(result.rows, 1.0)};
  if (plan.kind != PlanKind::Values) result.rows = std::clamp(result.rows, 1.0, kMostRows);
  if (const std::optional<double> rows = observed_ ? observed_->find(fingerprints_.of(plan)) : std::nullopt) {
    result = {*rows, true, true};
  }
  trace_columns(plan, result.rows);
  return estimates_[&plan] = result;
}

Estimator::Estimate Estimator::derive(const Plan& plan) {
  const double input = plan.inputs.empty() ? 0 : rows_or_guess(*plan.input());
  switch (plan.kind) {
    case PlanKind::Scan: {
      const Table& table = *plan.to<Scan>().table;
      return {table.row_count().value_or(table.guessed_rows()), table.row_count().has_value()};
    }
    case PlanKind::Fetch: return estimate(*plan.to<Fetch>().replaced);
    case PlanKind::Values: return {static_cast<double>(plan.to<Values>().rows.size())};
    case PlanKind::Filter: return {input * selectivity_.of(plan.to<Filter>().conjuncts)};
    case PlanKind::Project:
    case PlanKind::Window:
    case PlanKind::Sort: return {input};
    case PlanKind::Join: {
      const auto& join = plan.to<Join>();
      const bool may_be_known = observed_ && join.type == JoinType::Inner && !join.on.empty();
      if (const std::optional<double> pairs =
              may_be_known ? observed_->find(condition_fingerprint(join)) : std::nullopt)
        return {input * rows_or_guess(*join.right()) / std::max(1.0, *pairs)};
      return {join_rows(join.type, input, rows_or_guess(*join.right()), join.on)};
    }
    case PlanKind::Aggregate: return {group_count(*plan.input(), plan.to<Aggregate>().keys)};
    case PlanKind::Limit: return {limited(input, plan.to<Limit>().range)};
    case PlanKind::TopN: {
      const double groups = std::max(1.0, group_count(*plan.input(), plan.to<TopN>().partition));
      return {groups * limited(input / groups, plan.to<TopN>().range)};
    }
    case PlanKind::Union: {
      double total = 0;
      for (const Plan* branch : plan.inputs) total += rows_or_guess(*branch);
      return {total};
    }
    case PlanKind::Recursion: return {input + (kRounds * rows_or_guess(*plan.to<Recursion>().step())), false};
    case PlanKind::Procedure:
    case PlanKind::Paths: return {input, false};
    case PlanKind::Unnest: return derive_unnest(plan.to<Unnest>(), input);
    case PlanKind::With:
    case PlanKind::Shortcut: return estimate(*plan.inputs.back());
    case PlanKind::Shards: {
      const auto& shards = plan.to<Shards>();
      const double rows = rows_or_guess(*shards.each);
      if (shards.is_whole) return {rows};
      return {std::min(rows * static_cast<double>(plan.inputs.size()), rows_or_guess(*shards.each->input()))};
    }
    case PlanKind::Reuse: return estimate(*definitions_.at(plan.to<Reuse>().with));
  }
  unreachable("plan node");
}

/// The length is known where the arguments are constants.
Estimator::Estimate Estimator::derive_unnest(const Unnest& unnest, double input) {
  std::vector<const Column*> args;
  for (const ColumnId id : unnest.args) {
    if (const Column* value = selectivity_.constant(id)) args.push_back(value);
  }
  if (args.size() < unnest.args.size()) return {input * kElementsPerRow, false};
  if (!unnest.is_series()) return {input * args[0]->at<ListRef>(0).size};
  const auto arg = [&](size_t i) { return static_cast<double>(args[i]->at<int64_t>(0)); };
  return {arg(2) == 0 ? 0 : input * (std::floor((arg(1) - arg(0)) / arg(2)) + 1)};
}

/// Tells `selectivity_` where the values of the node's new columns come from.
void Estimator::trace_columns(const Plan& plan, double rows) {
  if (const Scan* scan = plan.as<Scan>()) return selectivity_.trace(*scan, rows);
  if (const Filter* filter = plan.as<Filter>()) return selectivity_.narrow(filter->conjuncts);
  if (const Project* project = plan.as<Project>()) {
    for (const Assignment& item : project->items) selectivity_.trace(item, rows);
  } else if (const Reuse* reuse = plan.as<Reuse>()) {
    for (const Reuse::Item& item : reuse->columns) selectivity_.trace_copy(item.id, item.source);
  } else if (const Union* all = plan.as<Union>()) {
    for (const Union::Item& item : all->columns) selectivity_.trace_union(item, rows);
  } else if (plan.kind != PlanKind::Join) {
    if (const Unnest* sets = plan.as<Unnest>(); sets && sets->numbers_copies)
      selectivity_.trace_new(sets->value, rows / std::max(1.0, rows_or_guess(*plan.input())), rows);
    for (const ColumnId id : plan.props.outputs) selectivity_.trace_new(id, rows, rows);
  }
}

double Estimator::join_rows(JoinType type, double left, double right, const ExprList& on) {
  if (type == JoinType::Mark || type == JoinType::AsOf) return left;
  const double partners = right * selectivity_.of(on);
  switch (type) {
    case JoinType::Left: return std::min(left * std::max(1.0, partners), kMostRows);
    case JoinType::Full: return std::max({left, right, left * partners});
    case JoinType::Semi: return left * std::min(1.0, partners);
    // Even where every row should have a match, a query asks because some have none.
    case JoinType::Anti: return left * std::max(0.1, 1 - partners);
    default: return std::min(left * partners, kMostRows);
  }
}

double Estimator::group_count(const Plan& input, const ColumnSet& keys) {
  const double rows = rows_or_guess(input);
  if (keys.empty()) return 1;
  if (input.props.dependencies.is_key(keys)) return rows;
  return std::min(rows, selectivity_.combinations(input.props.dependencies.reduced(keys)));
}

}  // namespace weft
