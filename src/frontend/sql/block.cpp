#include "frontend/sql/block.hpp"

#include <algorithm>

namespace weft::sql {
namespace {

bool interchangeable(const Expr* a, const Expr* b) { return a == b || (!a->is_volatile && same(*a, *b)); }

bool same_aggregate(const Block::AggregateUse& a, const Block::AggregateUse& b) {
  return a.call.function == b.call.function && a.call.distinct == b.call.distinct &&
         a.call.filter.has_value() == b.call.filter.has_value() &&
         std::ranges::equal(a.call.order, b.call.order, {}, &SortKey::order, &SortKey::order) &&
         std::ranges::equal(a.inputs, b.inputs, interchangeable);
}

}  // namespace

Block::Block(PlanFactory& make, Block* outer, Names names)
    : make_(make), outer_(outer), scope_(std::move(names), outer ? &outer->scope_ : nullptr) {}

void Block::add_subquery(Subquery subquery) {
  for (const ColumnId id : subquery.type == JoinType::Mark ? ColumnSet{subquery.mark} : subquery.plan->props.outputs) {
    subquery_of_[id] = subqueries_.size();
  }
  subqueries_.push_back(std::move(subquery));
}

bool Block::owns_any(const ColumnSet& columns) const {
  const auto wanted = [&](const ResultColumn& column) { return columns.contains(column.id); };
  const Names& names = scope_.names();
  return std::ranges::any_of(names.columns, wanted) ||
         std::ranges::any_of(names.relations,
                             [&](const NamedRelation& each) { return std::ranges::any_of(each.columns, wanted); }) ||
         std::ranges::any_of(columns, [&](ColumnId id) { return subquery_of_.contains(id); });
}

const Expr* Block::add_aggregate(AggregateUse use) {
  const Span span = use.call.span;
  const ColumnSet reads = columns_of(use.inputs);
  Block* owner = this;
  while (owner && !owner->owns_any(reads)) owner = owner->outer_;
  if (!owner) owner = this;
  if (!owner->forbids_aggregates.empty()) {
    throw error(ErrorKind::InvalidQuery, "an aggregate is not allowed in {}", owner->forbids_aggregates).at(span);
  }
  for (const Expr* input : use.inputs) owner->refuse_aggregates(*input, "another aggregate");
  for (const AggregateUse& earlier : owner->aggregates_) {
    if (same_aggregate(earlier, use)) return make_.column(earlier.call.id, span);
  }
  return make_.column(owner->aggregates_.emplace_back(std::move(use)).call.id, span);
}

void Block::refuse_aggregates(const Expr& expr, std::string_view place) const {
  const ColumnSet reads = expr.columns | subquery_inputs(expr);
  for (const AggregateUse& use : aggregates_) {
    if (reads.contains(use.call.id))
      throw error(ErrorKind::InvalidQuery, "an aggregate is not allowed in {}", place).at(use.call.span);
  }
}

bool Block::has_subqueries(const Expr& expr) const {
  return std::ranges::any_of(expr.columns, [&](ColumnId id) { return subquery_of_.contains(id); });
}

ColumnSet Block::subquery_inputs(const Expr& expr) const {
  ColumnSet inputs;
  for (const ColumnId id : expr.columns) {
    const auto found = subquery_of_.find(id);
    if (found == subquery_of_.end()) continue;
    const Subquery& subquery = subqueries_[found->second];
    inputs |= subquery.plan->props.outer;
    for (const Expr* test : subquery.test) inputs |= test->columns | subquery_inputs(*test);
  }
  return inputs;
}

const Plan* Block::join_subqueries(const Plan* plan, const ColumnSet& columns) {
  for (const ColumnId id : columns) {
    const auto found = subquery_of_.find(id);
    if (found == subquery_of_.end() || plan->props.outputs.contains(id)) continue;
    const Subquery& subquery = subqueries_[found->second];
    plan = join_subqueries(plan, columns_of(subquery.test) | subquery.plan->props.outer);
    plan = make_.add(Join{{{plan, subquery.plan}}, subquery.type, {}, subquery.test, subquery.mark});
  }
  return plan;
}

const Plan* Block::filter(const Plan* plan, const ExprList& conjuncts) {
  // The plain conjuncts go first: they may be what keeps a subquery from failing.
  ExprList plain;
  ExprList later;
  for (const Expr* conjunct : conjuncts) (has_subqueries(*conjunct) ? later : plain).push_back(conjunct);
  plan = make_.filter(plan, plain);
  for (const Expr* conjunct : later) plan = make_.filter(join_subqueries(plan, conjunct->columns), {conjunct});
  return plan;
}

std::vector<ColumnId> Block::compute(const Plan*& plan, std::span<const NamedExpr> values) {
  for (const NamedExpr& item : values) plan = join_subqueries(plan, item.value->columns);
  std::vector<ColumnId> ids;
  std::vector<Assignment> added;
  for (const auto& [name, value] : values) {
    // A column of an outer level is copied, since operators take only their own input's columns as keys.
    if (value->is_column() && plan->props.outputs.contains(value->column)) {
      ids.push_back(value->column);
      continue;
    }
    const auto earlier = std::ranges::find_if(
        added, [&, wanted = value](const Assignment& item) { return interchangeable(item.value, wanted); });
    ids.push_back(earlier != added.end()
                      ? earlier->id
                      : added.emplace_back(Assignment{make_.new_column(name, value->type), value}).id);
  }
  plan = make_.extend(plan, std::move(added));
  return ids;
}

const Plan* Block::group(const Plan* plan, std::span<const NamedExpr> keys) {
  std::vector<NamedExpr> values(keys.begin(), keys.end());
  for (const AggregateUse& use : aggregates_) {
    for (const Expr* input : use.inputs) values.push_back({"input", input});
  }
  const ColumnSet rows = plan->props.outputs;
  const std::vector<ColumnId> ids = compute(plan, values);
  auto next = ids.begin();
  for (const NamedExpr& key : keys) keys_.push_back({*next++, key.value});

  Aggregate aggregate{plan, ColumnSet::of(keys_, &Assignment::id)};
  for (const AggregateUse& use : aggregates_) {
    AggregateCall& call = aggregate.calls.emplace_back(use.call);
    for (ColumnId& arg : call.args) arg = *next++;
    for (SortKey& key : call.order) key.column = *next++;
    if (call.filter) call.filter = *next++;
  }
  ungrouped_ = rows - aggregate.keys;
  return make_.add(std::move(aggregate));
}

const Expr* Block::over_groups(const Expr* expr) {
  if (expr->columns.empty() && !expr->is_volatile) return expr;
  for (const Assignment& key : keys_) {
    if (same(*key.value, *expr)) return make_.column(key.id, expr->span);
  }
  if (!expr->is_column()) return make_.map_args(expr, [&](const Expr* arg) { return over_groups(arg); });
  if (ungrouped_.contains(expr->column)) throw not_grouped(expr->column, expr->span);

  if (const auto found = subquery_of_.find(expr->column); found != subquery_of_.end()) {
    Subquery& subquery = subqueries_[found->second];
    for (const Expr*& test : subquery.test) test = over_groups(test);
    const ColumnSet refused = subquery.plan->props.outer & ungrouped_;
    if (!refused.empty()) throw not_grouped(*refused.begin(), expr->span);
  }
  return expr;
}

Error Block::not_grouped(ColumnId id, Span span) const {
  return error(ErrorKind::InvalidQuery, "column \"{}\" must be in GROUP BY or inside an aggregate",
               printable(make_.name_of(id)))
      .at(span);
}

}  // namespace weft::sql
