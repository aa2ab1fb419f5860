#include "optimizer/spread.hpp"

#include "logical/properties.hpp"

namespace weft {
namespace {

using enum Spread::Kind;

Spread of_scan(const Scan& scan, const ShardedTable& table) {
  Spread spread{table.is_broadcast() ? Everywhere : Split, &table};
  for (const size_t key : table.shard_keys()) {
    const auto item = std::ranges::find(scan.columns, key, &Scan::Item::index);
    if (item == scan.columns.end()) return {spread.kind, &table};
    spread.keys.push_back(item->id);
  }
  return spread;
}

/// Whether every copy is sure to give the same rows. Which of several equal rows a group or a limit keeps may differ,
/// and so may the rounding of a sum.
bool is_repeatable(const Plan& plan) {
  if (const Aggregate* aggregate = plan.as<Aggregate>()) {
    return std::ranges::none_of(aggregate->calls, [](const AggregateCall& call) {
      return call.function->depends_on_order || call.signature.result.is_float() || call.function->name == "any_value";
    });
  }
  const bool is_row_by_row = plan.kind == PlanKind::Filter || plan.kind == PlanKind::Project ||
                             plan.kind == PlanKind::Join || plan.kind == PlanKind::Union;
  return is_row_by_row && std::ranges::none_of(expressions_of(plan), &Expr::is_volatile);
}

/// The pairs of columns that are equal, and not NULL, in all rows that count for a join.
std::vector<std::pair<ColumnId, ColumnId>> joined_columns(const Join& join) {
  const Properties& left = join.left()->props;
  const Properties& right = join.right()->props;
  std::vector<std::pair<ColumnId, ColumnId>> pairs;
  for (const ExprList* conjuncts : {&join.on, &join.test}) {
    for (const Expr* conjunct : *conjuncts) {
      const std::optional<Equality> equality = as_equality(*conjunct, left.outputs, right.outputs);
      const std::optional<ColumnId> a = equality ? as_bare_column(*equality->left) : std::nullopt;
      const std::optional<ColumnId> b = equality ? as_bare_column(*equality->right) : std::nullopt;
      if (!a || !b) continue;
      // Two tables need not keep their NULLs on matching shards, and a NULL on any shard makes a mark NULL.
      const int never_null = (left.not_null.contains(*a) ? 1 : 0) + (right.not_null.contains(*b) ? 1 : 0);
      if (never_null >= (equality->nulls_match ? 1 : (conjuncts == &join.test ? 2 : 0))) pairs.emplace_back(*a, *b);
    }
  }
  return pairs;
}

/// Each left row has all its partners on one shard, and so is given by that one alone.
Spread of_semi_join(const Join& join, const Spread& right) {
  const auto pairs = joined_columns(join);
  Spread spread{Split, right.table};
  for (const ColumnId key : right.keys) {
    const ColumnSet equal = join.right()->props.dependencies.equal_to(key);
    const auto pair = std::ranges::find_if(pairs, [&](const auto& each) { return equal.contains(each.second); });
    if (pair == pairs.end()) return {};
    spread.keys.push_back(pair->first);
  }
  return spread.keys.empty() ? Spread() : spread;
}

Spread of_join(const Join& join, const Spread& left, const Spread& right) {
  if (join.type == JoinType::AsOf) return {};
  if (right.is_everywhere()) return join.type == JoinType::Full ? Spread() : left;
  if (left.is_everywhere() && join.type == JoinType::Semi) return of_semi_join(join, right);
  if (left.is_everywhere()) return join.type == JoinType::Inner ? right : Spread();

  const auto pairs = joined_columns(join);
  const auto are_joined = [&](ColumnId left_key, ColumnId right_key) {
    const ColumnSet on_left = join.left()->props.dependencies.equal_to(left_key);
    const ColumnSet on_right = join.right()->props.dependencies.equal_to(right_key);
    return std::ranges::any_of(
        pairs, [&](const auto& pair) { return on_left.contains(pair.first) && on_right.contains(pair.second); });
  };
  if (!are_colocated(left, right, are_joined)) return {};
  if (join.type == JoinType::Full) return {Split, left.table};
  return join.type == JoinType::Inner && !left.table->placement() && right.table->placement() ? right : left;
}

}  // namespace

Source* Spread::database() const {
  const Shard* shard = table ? &table->shards()[table->foremost_shard()] : nullptr;
  return shard && shard->is_in_database() ? &shard->source() : nullptr;
}

bool Spread::keeps_together(const ColumnSet& columns, const Plan& plan) const {
  return !keys.empty() && ColumnSet(keys).subset_of(plan.props.dependencies.closure(columns));
}

bool are_colocated(const Spread& left, const Spread& right, FunctionRef<bool(ColumnId, ColumnId)> are_joined) {
  return !left.keys.empty() && std::ranges::equal(left.keys, right.keys, are_joined) &&
         !left.table->partners_in(*right.table).empty();
}

Spread derive_spread(const Plan& plan, std::span<const Spread> inputs) {
  if (const ShardedTable* table = sharded_table_of(plan)) return of_scan(plan.to<Scan>(), *table);
  if (const Values* values = plan.as<Values>()) return {values->travels ? Everywhere : None};
  if (inputs.empty() || std::ranges::count(inputs, None, &Spread::kind) > 0) return {};
  if (std::ranges::all_of(inputs, &Spread::is_everywhere))
    return is_repeatable(plan) ? Spread{Everywhere, inputs[0].table ? inputs[0].table : inputs.back().table} : Spread();

  const auto if_together = [&](const ColumnSet& columns) {
    return !columns.empty() && inputs[0].keeps_together(columns, *plan.input()) ? inputs[0] : Spread();
  };
  switch (plan.kind) {
    case PlanKind::Filter:
    case PlanKind::Project: return inputs[0];
    case PlanKind::Join: return of_join(plan.to<Join>(), inputs[0], inputs[1]);
    case PlanKind::Aggregate: return if_together(plan.to<Aggregate>().keys);
    case PlanKind::Window: return if_together(plan.to<Window>().partition);
    case PlanKind::TopN: return if_together(plan.to<TopN>().partition);
    default: return {};
  }
}

}  // namespace weft
