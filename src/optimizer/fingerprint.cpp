#include "optimizer/fingerprint.hpp"

#include "base/hash.hpp"
#include "catalog/source.hpp"
#include "logical/spelling.hpp"

namespace weft {
namespace {

/// The input of the joins in this plan that supplies the column.
const Plan& relation_with(ColumnId id, const Plan& plan) {
  const Plan* below = &plan;
  while (below->kind == PlanKind::Fetch || below->kind == PlanKind::Filter || below->kind == PlanKind::Project)
    below = below->kind == PlanKind::Fetch ? below->to<Fetch>().replaced : below->input();
  for (const Plan* input : below->inputs) {
    if (below->kind == PlanKind::Join && input->props.outputs.contains(id)) return relation_with(id, *input);
  }
  return plan;
}

}  // namespace

uint64_t Fingerprints::of(const Plan& plan) { return total(parts_of(plan)); }

uint64_t Fingerprints::of_condition(const Join& join) {
  parts_of(join);
  uint64_t sum = total(tested({}, join.on));
  for (const ColumnId id : columns_of(join.on)) sum += mix(3, of(relation_with(id, join)));
  return sum;
}

uint64_t Fingerprints::total(const Parts& parts) { return parts.sum + sum_of(parts.equated); }

uint64_t Fingerprints::sum_of(const ColumnSet& columns) {
  uint64_t sum = 0;
  for (const ColumnId id : columns) sum += mix(1, columns_[id]);
  return sum;
}

template <class Thing>
uint64_t Fingerprints::hash_of(const Thing& thing) {
  return hash_bytes(spell(thing, [&](ColumnId id) { return std::to_string(columns_[id]); }));
}

const Fingerprints::Parts& Fingerprints::parts_of(const Plan& plan) {
  if (const auto known = plans_.find(&plan); known != plans_.end()) return known->second;
  // The copies have its columns, which must keep the numbers that they have in the whole.
  if (const Shards* shards = plan.as<Shards>()) parts_of(*shards->each);
  for (const Plan* input : plan.inputs) parts_of(*input);
  Parts parts = derive(plan);
  return plans_[&plan] = std::move(parts);
}

Fingerprints::Parts Fingerprints::tested(Parts parts, const ExprList& conjuncts) {
  for (const Expr* conjunct : conjuncts) {
    if (conjunct->calls("=") && std::ranges::all_of(conjunct->args, &Expr::is_column)) {
      parts.equated |= conjunct->columns;
    } else {
      parts.sum += hash_of(*conjunct);
    }
  }
  return parts;
}

/// To its left side, any other join than an inner or a full one is like one more condition.
Fingerprints::Parts Fingerprints::derive_join(const Join& join) {
  Parts left = parts_of(*join.left());
  const Parts& right = parts_of(*join.right());
  if (join.type == JoinType::Inner) return tested({left.sum + right.sum, left.equated | right.equated}, join.on);
  const uint64_t other = mix(static_cast<uint64_t>(join.type), total(right) + total(tested({}, join.on + join.test)));
  if (join.type == JoinType::Full) return {mix(total(left), other)};
  if (join.type == JoinType::Mark) {
    columns_[join.mark] = other;
  } else {
    left.sum += other;
  }
  return left;
}

Fingerprints::Parts Fingerprints::derive(const Plan& plan) {
  uint64_t inputs = mix(0, static_cast<uint64_t>(plan.kind));
  for (const Plan* input : plan.inputs) inputs = mix(inputs, of(*input));
  const auto name_calls = [&](const auto& calls) {
    for (const AggregateCall& call : calls) columns_.emplace(call.id, hash_of(call));
  };
  const auto name_merged = [&](const std::vector<Union::Item>& items) {
    for (const Union::Item& item : items) columns_[item.id] = mix(2, columns_[item.sources[0]]);
  };
  switch (plan.kind) {
    case PlanKind::Scan: {
      const Table& table = *plan.to<Scan>().table;
      const uint64_t identity = hash_bytes(table.identity());
      for (const Scan::Item& item : plan.to<Scan>().columns)
        columns_.emplace(item.id, mix(identity, hash_bytes(table.columns()[item.index].name + describe(item.path))));
      return {identity};
    }
    case PlanKind::Fetch: return parts_of(*plan.to<Fetch>().replaced);
    case PlanKind::Filter: return tested(parts_of(*plan.input()), plan.to<Filter>().conjuncts);
    case PlanKind::Join: return derive_join(plan.to<Join>());
    case PlanKind::Project:
      for (const Assignment& item : plan.to<Project>().items) {
        columns_.emplace(item.id, item.value->is_column() ? columns_[item.value->column] : hash_of(*item.value));
      }
      return parts_of(*plan.input());
    case PlanKind::Aggregate:
      name_calls(plan.to<Aggregate>().calls);
      return {mix(inputs, sum_of(plan.to<Aggregate>().keys))};
    case PlanKind::Window: name_calls(plan.to<Window>().calls); return parts_of(*plan.input());
    case PlanKind::Sort:
    case PlanKind::Shortcut:
    case PlanKind::With: return parts_of(*plan.inputs.back());
    case PlanKind::Shards: return plan.to<Shards>().is_whole ? parts_of(*plan.to<Shards>().each) : Parts{inputs};
    case PlanKind::Union: name_merged(plan.to<Union>().columns); return {inputs};
    case PlanKind::Recursion:
      name_merged(plan.to<Recursion>().columns);
      return {mix(inputs,
                  (plan.to<Recursion>().distinct ? 1 : 0) + (2 * (RowRange::kAll - plan.to<Recursion>().most_steps)))};
    case PlanKind::Reuse: {
      const uint64_t definition = of(*definitions_.at(plan.to<Reuse>().with));
      for (const Reuse::Item& item : plan.to<Reuse>().columns) columns_.emplace(item.id, columns_[item.source]);
      return {definition};
    }
    case PlanKind::Values:
    case PlanKind::Limit:
    case PlanKind::TopN:
    case PlanKind::Procedure:
    case PlanKind::Paths:
    case PlanKind::Unnest: {
      const ColumnSet made =
          plan.inputs.empty() ? plan.props.outputs : plan.props.outputs - plan.input()->props.outputs;
      for (const ColumnId id : made) columns_[id] = mix(inputs, made.position_of(id));
      return {mix(inputs, hash_of(plan))};
    }
  }
  unreachable("plan node");
}

}  // namespace weft
