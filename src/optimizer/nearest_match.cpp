// `LATERAL (... WHERE r.t <= l.t ORDER BY r.t DESC LIMIT 1)` would pair each row with all that lie before it.

#include "logical/properties.hpp"
#include "optimizer/decorrelate.hpp"

namespace weft {
namespace {

/// A subquery that takes one row, with the projections around its limit and its sort set apart.
struct FirstRow {
  std::vector<const Plan*> projections;  // from the top down
  const Sort* sort = nullptr;
  const Plan* rows = nullptr;
};

std::optional<FirstRow> as_first_row(const Plan* plan) {
  FirstRow first;
  const auto skip_projections = [&] {
    for (; plan->kind == PlanKind::Project; plan = plan->input()) first.projections.push_back(plan);
  };
  skip_projections();
  const Limit* limit = plan->as<Limit>();
  if (!limit || limit->range.offset > 0 || limit->range.count != 1) return std::nullopt;
  plan = limit->input();
  skip_projections();
  first.sort = plan->as<Sort>();
  if (!first.sort || first.sort->keys.empty()) return std::nullopt;
  const ColumnSet keys = ColumnSet::of(first.sort->keys, &SortKey::column);
  for (plan = plan->input(); plan->kind == PlanKind::Project && keys.subset_of(plan->input()->props.outputs);
       plan = plan->input())
    first.projections.push_back(plan);
  first.rows = plan;
  return first;
}

/// A database that has both sides sends only the matches, which is better for as long as it has few rows to look for.
bool is_better_at_source(const Join& join, Rewriter rewriter) {
  constexpr double kFewRows = 1000;
  if (!rewriter.rules.enabled(Rule::MergeRequests) || has_node(join, PlanKind::Reuse)) return false;
  const Source* site = rewriter.estimator.site(join);
  return site && site->profile().joins && !site->profile().is_embedded &&
         rewriter.estimator.rows_or_guess(*join.left()) <= kFewRows;
}

/// Computes the projections for the rows that have a match, and gives NULLs for the others.
const Plan* with_projections(const Plan* joined, const Join& join, const FirstRow& first, const Expr* has_match,
                             PlanFactory& make) {
  for (auto each = first.projections.rbegin(); each != first.projections.rend(); ++each) {
    std::vector<Assignment> items = (*each)->to<Project>().items;
    std::erase_if(items, std::mem_fn(&Assignment::passes_through));
    for (Assignment& item : items) {
      if (!item.value->is_column() || item.value->columns.subset_of(join.right()->props.outer))
        item.value = make.form(ExprKind::Case, {has_match, item.value, make.null(item.value->type)});
    }
    joined = make.extend(joined, std::move(items));
  }
  return joined;
}

/// A subquery that stands for a value is bound as a grouping, which gives NULLs for no row. Null for any other join.
const Plan* as_left_join(const Join& join, PlanFactory& make) {
  const Aggregate* row = join.right()->as<Aggregate>();
  if (!row || join.type != JoinType::Inner || !join.on.empty() || !row->keys.empty() || !as_first_row(row->input()))
    return nullptr;
  std::vector<Assignment> values;
  for (const AggregateCall& call : row->calls) {
    if (call.function->name != "any_value" || call.filter) return nullptr;
    values.push_back({call.id, make.column(call.args[0])});
  }
  return make.join(JoinType::Left, join.left(), make.project(row->input(), std::move(values)));
}

}  // namespace

const Plan* as_nearest_match(const Join& join, Rewriter rewriter) {
  PlanFactory& make = rewriter.make;
  if (const Plan* left = as_left_join(join, make)) return as_nearest_match(left->to<Join>(), rewriter);
  const bool is_inner = join.type == JoinType::Inner;
  if (!is_inner && (join.type != JoinType::Left || !join.on.empty())) return nullptr;
  const std::optional<FirstRow> first = as_first_row(join.right());
  const std::optional<Lifted> rows = first ? lift_correlation(first->rows, make) : std::nullopt;
  if (!rows || std::ranges::any_of(rows->conjuncts, &Expr::is_volatile)) return nullptr;

  // The comparison leaves out the NULLs, so it does not matter where they sort.
  const SortKey key = first->sort->keys[0];
  const auto bounds_key = [&](const Expr* test) {
    const auto is_key = [&](const Expr* side) { return as_bare_column(*side) == key.column; };
    return test->is_comparison() && std::ranges::any_of(test->args, is_key);
  };
  if (std::ranges::none_of(rows->conjuncts, bounds_key) || is_better_at_source(join, rewriter) ||
      !rewriter.rules.fire(Rule::LateralToAsOf))
    return nullptr;

  const std::vector<SortKey> ties(first->sort->keys.begin() + 1, first->sort->keys.end());
  const Plan* right = ties.empty() ? rows->plan : make.add(Sort{rows->plan, ties});
  const Plan* joined = make.as_of(join.left(), right, rows->conjuncts, {key.column, key.order.descending});
  const Expr* has_match = make.is_not_null(make.column(key.column));
  if (is_inner) joined = make.filter(joined, {has_match});
  joined = with_projections(joined, join, *first, has_match, make);
  return make.project(make.filter(joined, join.on), join.props.outputs, {});
}

}  // namespace weft
