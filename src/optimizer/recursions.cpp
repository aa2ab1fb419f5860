#include "optimizer/recursions.hpp"

#include "logical/properties.hpp"
#include "optimizer/key_trace.hpp"

namespace weft {
namespace {

/// Whether the column is `source` of the rows that the last round added, and no operator on the way lets rows with
/// different values in it affect each other.
bool is_copy_of(const Plan& plan, ColumnId id, uint32_t recursion, ColumnId source) {
  if (const Reuse* reuse = plan.as<Reuse>())
    return reuse->with == recursion && std::ranges::find(reuse->columns, id, &Reuse::Item::id)->source == source;
  if (const Project* project = plan.as<Project>()) {
    const Expr& value = project->value_of(id);
    return value.is_column() && plan.input()->props.outputs.contains(value.column) &&
           is_copy_of(*plan.input(), value.column, recursion, source);
  }
  const auto is_copy_in = [&](size_t input) {
    const std::optional<ColumnId> below = key_below(plan, input, id);
    return below && (below == id || plan.kind == PlanKind::Union) &&
           is_copy_of(*plan.inputs[input], *below, recursion, source);
  };
  size_t copies = 0;
  for (size_t input = 0; input < plan.inputs.size(); ++input) copies += is_copy_in(input) ? 1U : 0U;
  return copies >= (plan.kind == PlanKind::Union ? plan.inputs.size() : 1);
}

/// The plan, with only those rows of the seed of a recursion in it whose value for the column is among `keys`. Null if
/// the column does not come from such a seed, or if that is no larger than `keys`.
const Plan* with_seed_among(const Plan& plan, ColumnId id, const Query& keys, double count, Rewriter rewriter) {
  PlanFactory& make = rewriter.make;
  if (const Recursion* recursion = plan.as<Recursion>()) {
    const auto item = std::ranges::find(recursion->columns, id, &Union::Item::id);
    if (item == recursion->columns.end() || !is_only_copied(*recursion, *item) ||
        rewriter.estimator.rows_or_guess(*recursion->seed()) <= count)
      return nullptr;
    const Expr* test = make.try_call("=", {make.column(item->sources[0]), make.column(keys.columns[0].id)});
    if (!test || !test->movable()) return nullptr;
    return make.with_inputs(&plan,
                            {make.join(JoinType::Semi, recursion->seed(), keys.plan, {test}), recursion->step()});
  }
  if (plan.kind == PlanKind::With) {
    const Plan* body = with_seed_among(*plan.inputs[1], id, keys, count, rewriter);
    return body ? make.with_inputs(&plan, {plan.inputs[0], body}) : nullptr;
  }
  const bool is_transparent =
      plan.kind == PlanKind::Filter || plan.kind == PlanKind::Project || plan.kind == PlanKind::Aggregate;
  const std::optional<ColumnId> below =
      is_transparent && plan.props.outputs.contains(id) ? key_below(plan, 0, id) : std::nullopt;
  if (!below || make.type_of(*below) != make.type_of(id) || !plan.input()->props.outputs.contains(*below))
    return nullptr;
  const Plan* input = with_seed_among(*plan.input(), *below, keys, count, rewriter);
  return input ? make.with_inputs(&plan, {input}) : nullptr;
}

/// Runs one side first, and starts the recursion on the other from its keys alone. Null if that does not apply.
const Plan* with_keys_as_seeds(const Join& join, size_t driving, Rewriter rewriter) {
  PlanFactory& make = rewriter.make;
  const Plan* driver = join.inputs[driving];
  const Plan* driven = join.inputs[1 - driving];
  for (const Expr* conjunct : join.on) {
    const std::optional<Equality> equality = as_equality(*conjunct, driver->props.outputs, driven->props.outputs);
    const std::optional<ColumnId> key = equality ? as_bare_column(*equality->left) : std::nullopt;
    const std::optional<ColumnId> wanted = equality ? as_bare_column(*equality->right) : std::nullopt;
    if (!key || !wanted || equality->nulls_match) continue;

    With starts{{}, make.new_with_id(), "starts"};
    const ColumnId copy = make.new_column_like(*key);
    const Query keys{make.add(Reuse{{}, starts.id, starts.name, {{copy, *key}}}), {{"start", copy}}};
    std::vector<const Plan*> inputs(2);
    inputs[1 - driving] = with_seed_among(*driven, *wanted, keys, rewriter.estimator.rows_or_guess(*driver), rewriter);
    if (!inputs[1 - driving] || !rewriter.rules.fire(Rule::JoinIntoSeed)) continue;
    Reuse rows{{}, starts.id, starts.name};
    for (const ColumnId id : driver->props.outputs) rows.columns.push_back({id, id});
    inputs[driving] = make.add(std::move(rows));
    starts.inputs = {driver, make.with_inputs(&join, std::move(inputs))};
    return make.add(std::move(starts));
  }
  return nullptr;
}

bool has_recursion(const Plan& plan) { return has_node(plan, PlanKind::Recursion); }

const Plan* seed_within(const Plan* plan, Rewriter rewriter) {
  rewriter.estimator.define(*plan);
  plan = rewriter.make.map_inputs(plan, [&](const Plan* input) { return seed_within(input, rewriter); });
  const Join* join = plan->as<Join>();
  if (!join || join->type == JoinType::Full) return plan;
  // Only a side whose rows count for nothing without a partner can do with fewer.
  const size_t sides = needs_partner(join->type) ? 2 : 1;
  for (size_t driving = 0; driving < sides; ++driving) {
    // One that is itself a recursion may not end.
    if (has_recursion(*join->inputs[driving]) || !has_recursion(*join->inputs[1 - driving])) continue;
    if (const Plan* seeded = with_keys_as_seeds(*join, driving, rewriter)) return seeded;
  }
  return plan;
}

}  // namespace

bool is_only_copied(const Recursion& recursion, const Union::Item& column) {
  return !recursion.replaces && is_copy_of(*recursion.step(), column.sources[1], recursion.id, column.sources[0]);
}

const Plan* seed_from_joins(const Plan* plan, Rewriter rewriter) {
  return rewriter.rules.enabled(Rule::JoinIntoSeed) && has_recursion(*plan) ? seed_within(plan, rewriter) : plan;
}

}  // namespace weft
