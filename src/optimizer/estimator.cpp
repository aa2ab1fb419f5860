#include "optimizer/estimator.hpp"

// Row counts of operators. The fractions that predicates keep are in `selectivity.cpp`.
namespace weft {
namespace {

constexpr double kUnknownTableRows = 10'000;
constexpr double kElementsPerRow = 10;
constexpr double kMostRows = 1e30;

double limited(double rows, RowRange range) {
  return std::clamp(rows - static_cast<double>(range.offset), 0.0, static_cast<double>(range.count));
}

}  // namespace

std::optional<double> Estimator::rows(const Plan& plan) {
  const Estimate result = estimate(plan);
  return result.known ? std::optional(result.rows) : std::nullopt;
}

Estimator::Estimate Estimator::estimate(const Plan& plan) {
  if (const auto known = estimates_.find(&plan); known != estimates_.end()) return known->second;
  if (const With* with = plan.as<With>()) define(with->id, *with->definition());
  bool inputs_known = true;
  for (const Plan* input : plan.inputs) inputs_known &= estimate(*input).known;

  Estimate result = derive(plan);
  result.known &= inputs_known;
  if (plan.props.at_most_one_row) result = {std::min(result.rows, 1.0)};
  if (plan.kind != PlanKind::Values) result.rows = std::clamp(result.rows, 1.0, kMostRows);
  return estimates_[&plan] = result;
}

Estimator::Estimate Estimator::derive(const Plan& plan) {
  const double input = plan.inputs.empty() ? 0 : rows_or_guess(*plan.input());
  switch (plan.kind) {
    case PlanKind::Scan: return derive_scan(plan.to<Scan>());
    case PlanKind::Fetch: return estimate(*plan.to<Fetch>().replaced);
    case PlanKind::Values: return {static_cast<double>(plan.to<Values>().rows.size())};
    case PlanKind::Filter: return {input * selectivity(plan.to<Filter>().conjuncts)};
    case PlanKind::Project:
      for (const Assignment& item : plan.to<Project>().items) {
        if (item.value->is_column()) inherit_origin(item.id, item.value->column);
      }
      return {input};
    case PlanKind::Join: return derive_join(plan.to<Join>());
    case PlanKind::Aggregate: return {group_count(plan.to<Aggregate>().keys, input)};
    case PlanKind::Sort: return {input};
    case PlanKind::Limit: return {limited(input, plan.to<Limit>().range)};
    case PlanKind::TopN: {
      const double groups = std::max(1.0, group_count(plan.to<TopN>().partition, input));
      return {groups * limited(input / groups, plan.to<TopN>().range)};
    }
    case PlanKind::Union: {
      double total = 0;
      for (const Plan* branch : plan.inputs) total += rows_or_guess(*branch);
      return {total};
    }
    case PlanKind::Unnest: return {input * kElementsPerRow, false};
    case PlanKind::With: return estimate(*plan.to<With>().body());
    case PlanKind::Reuse: return derive_reuse(plan.to<Reuse>());
  }
  unreachable("plan node");
}

Estimator::Estimate Estimator::derive_scan(const Scan& scan) {
  for (const Scan::Item& item : scan.columns) origins_[item.id] = {scan.columns[0].id, scan.table, item.index};
  const std::optional<double> rows = scan.table->row_count();
  return {rows.value_or(kUnknownTableRows), rows.has_value()};
}

Estimator::Estimate Estimator::derive_reuse(const Reuse& reuse) {
  const Estimate definition = estimate(*definitions_.at(reuse.with));
  for (const Reuse::Item& item : reuse.columns) inherit_origin(item.id, item.source);
  return definition;
}

void Estimator::inherit_origin(ColumnId id, ColumnId source) {
  if (const auto found = origins_.find(source); found != origins_.end()) origins_.emplace(id, found->second);
}

Estimator::Estimate Estimator::derive_join(const Join& join) {
  const double left = rows_or_guess(*join.left());
  const double right = rows_or_guess(*join.right());
  switch (join.type) {
    case JoinType::Inner: return {left * right * selectivity(join.on)};
    case JoinType::Left: return {std::max(left, left * right * selectivity(join.on))};
    case JoinType::Full: return {std::max({left, right, left * right * selectivity(join.on)})};
    case JoinType::Semi: return {left * match_fraction(*join.right(), join.on)};
    // Even where every row should have a match, a query asks because some have none.
    case JoinType::Anti: return {left * std::max(0.1, 1 - match_fraction(*join.right(), join.on))};
    case JoinType::Mark: return {left};
  }
  unreachable("join type");
}

double Estimator::match_fraction(const Plan& right, const ExprList& on) {
  const double candidates = rows_or_guess(right);
  return std::min(1.0, candidates * selectivity(on));
}

double Estimator::group_count(const ColumnSet& keys, double rows) {
  constexpr double kRowsPerComputedValue = 10;
  double groups = 1;
  for (const ColumnId key : keys) {
    const auto origin = origins_.find(key);
    groups = std::min(rows, groups * (origin == origins_.end() ? std::max(1.0, rows / kRowsPerComputedValue)
                                                               : distinct_values(origin->second)));
  }
  return groups;
}

}  // namespace weft
