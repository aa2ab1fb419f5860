#include "optimizer/decorrelate.hpp"

#include "logical/properties.hpp"
#include "optimizer/select_project.hpp"

// Removes each correlation, outermost first, so that no subquery runs once per row. The cheap ways are tried first:
// lifting the correlated conjuncts into the join, and moving operators above it. `domain_join.cpp` does the rest.
namespace weft {
namespace {

/// The same, where each conjunct equates an outer value with one of `keys`.
struct Keyed : Lifted {
  ColumnSet keys;
};

/// Lifting makes the operators in between run on rows that no outer row asks for. So it stops at one that can fail.
class Lifter {
 public:
  Lifter(ColumnSet outer, PlanFactory& make) : outer_(std::move(outer)), make_(make) {}

  std::optional<Lifted> lift(const Plan* plan) {
    if (!plan->props.outer.intersects(outer_)) return Lifted{plan, {}};
    switch (plan->kind) {
      case PlanKind::Filter: return lift_filter(plan->to<Filter>());
      case PlanKind::Project: return lift_project(plan->to<Project>());
      case PlanKind::Join: return lift_join(plan->to<Join>());
      case PlanKind::Sort: {
        std::optional<Lifted> lifted = lift(plan->input());
        if (lifted && keeps_order_) lifted->plan = make_.with_inputs(plan, {lifted->plan});
        return lifted;
      }
      case PlanKind::Window: {
        const auto& window = plan->to<Window>();
        const std::optional<Keyed> keyed = lift_keyed(plan->input());
        if (!keyed || std::ranges::any_of(window.calls, may_refuse_argument)) return std::nullopt;
        return Lifted{make_.add(Window{keyed->plan, window.partition | keyed->keys, window.order, window.calls}),
                      keyed->conjuncts};
      }
      case PlanKind::Aggregate: {
        const auto& aggregate = plan->to<Aggregate>();
        const std::optional<Keyed> keyed = aggregate.keys.empty() ? std::nullopt : lift_input(aggregate);
        if (!keyed) return std::nullopt;
        return Lifted{make_.add(Aggregate{keyed->plan, aggregate.keys | keyed->keys, aggregate.calls}),
                      keyed->conjuncts};
      }
      case PlanKind::Limit:
      case PlanKind::TopN: {
        const TopN top = as_top_n(*plan);
        const std::optional<Keyed> keyed = lift_keyed(top.input());
        if (!keyed) return std::nullopt;
        return Lifted{make_.add(TopN{keyed->plan, top.partition | keyed->keys, top.order, top.range}),
                      keyed->conjuncts};
      }
      default: return std::nullopt;
    }
  }

  std::optional<Keyed> lift_input(const Aggregate& aggregate) {
    keeps_order_ |= aggregate.depends_on_order();
    return lift_keyed(aggregate.input());
  }

  /// Where every correlation is an equality, each outer row selects exactly one group of the inner rows.
  std::optional<Keyed> lift_keyed(const Plan* plan) {
    const std::optional<Lifted> lifted = lift(plan);
    if (!lifted || lifted->conjuncts.empty()) return std::nullopt;
    Keyed keyed;
    std::vector<Assignment> computed;
    for (const Expr* conjunct : lifted->conjuncts) {
      const std::optional<Equality> equality = as_equality(*conjunct, outer_, lifted->plan->props.outputs);
      if (!equality || !conjunct->movable()) return std::nullopt;
      const Expr* inner = equality->right;
      const ColumnId key = inner->is_column() ? inner->column : make_.new_column("key", inner->type);
      if (!inner->is_column()) computed.push_back({key, inner});
      keyed.keys.insert(key);
      keyed.conjuncts.push_back(make_.call(conjunct->function->name, {equality->left, make_.column(key)}));
    }
    keyed.plan = make_.extend(lifted->plan, std::move(computed));
    return keyed;
  }

 private:
  static bool may_refuse_argument(const WindowCall& call) {
    return call.kind == WindowKind::Ntile || call.kind == WindowKind::NthValue;
  }

  bool stays(const Expr* expr) const { return expr->movable() && !expr->columns.intersects(outer_); }

  /// Moves the conjuncts that cannot stay to `lifted`, and returns the others.
  ExprList split(const ExprList& conjuncts, Lifted& lifted) const {
    ExprList staying;
    for (const Expr* conjunct : conjuncts) (stays(conjunct) ? staying : lifted.conjuncts).push_back(conjunct);
    return staying;
  }

  std::optional<Lifted> lift_filter(const Filter& filter) {
    std::optional<Lifted> lifted = lift(filter.input());
    if (lifted) lifted->plan = make_.filter(lifted->plan, split(filter.conjuncts, *lifted));
    return lifted;
  }

  std::optional<Lifted> lift_project(const Project& project) {
    if (!std::ranges::all_of(project.items, [&](const Assignment& item) { return stays(item.value); }))
      return std::nullopt;
    std::optional<Lifted> lifted = lift(project.input());
    if (lifted) lifted->plan = make_.project(lifted->plan, columns_of(lifted->conjuncts) - outer_, project.items);
    return lifted;
  }

  std::optional<Lifted> lift_join(const Join& join) {
    const bool right_is_correlated = join.right()->props.outer.intersects(outer_);
    if (join.type == JoinType::Full || join.is_dependent() || (right_is_correlated && join.type != JoinType::Inner))
      return std::nullopt;
    std::optional<Lifted> lifted = lift(join.left());
    const std::optional<Lifted> right = lift(join.right());
    if (!lifted || !right) return std::nullopt;
    lifted->conjuncts = lifted->conjuncts + right->conjuncts;
    if (join.type == JoinType::Inner) {
      lifted->plan = make_.join(JoinType::Inner, lifted->plan, right->plan, split(join.on, *lifted));
      return lifted;
    }
    if (!std::ranges::all_of(join.on + join.test, [&](const Expr* conjunct) { return stays(conjunct); }))
      return std::nullopt;
    lifted->plan = make_.with_inputs(&join, {lifted->plan, right->plan});
    return lifted;
  }

  ColumnSet outer_;
  PlanFactory& make_;
  bool keeps_order_ = false;  // an aggregate above can tell
};

/// Only the existence of a right row matters, so its projections can be read by the join itself.
const Plan* absorb_projection(const Join& join, PlanFactory& make) {
  const Project* project = join.right()->as<Project>();
  if (!project || join.outputs_right()) return nullptr;
  const Substitution definitions = definitions_of(*project);
  Join absorbed{{{join.left(), project->input()}}, join.type, join.on, join.test, join.mark};
  for (ExprList* list : {&absorbed.on, &absorbed.test}) {
    for (const Expr*& conjunct : *list) {
      conjunct = inline_definitions(conjunct, definitions, make);
      if (!conjunct) return nullptr;
    }
  }
  return make.add(std::move(absorbed));
}

const Plan* lift_into_join(const Join& join, Rewriter rewriter) {
  const std::optional<Lifted> lifted = Lifter(join.right()->props.outer, rewriter.make).lift(join.right());
  if (!lifted || !rewriter.rules.fire(Rule::LiftCorrelation)) return nullptr;
  Join plain = join;
  plain.inputs[1] = lifted->plan;
  plain.on = lifted->conjuncts + join.on;
  return rewriter.make.add(std::move(plain));
}

/// One aggregate for each outer row is one grouping for all. An outer row without a group gets the aggregates of
/// nothing.
const Plan* group_scalar_aggregate(const Plan* left, const Aggregate& aggregate, Rewriter rewriter) {
  const std::optional<Keyed> keyed = Lifter(aggregate.props.outer, rewriter.make).lift_input(aggregate);
  if (!keyed || !rewriter.rules.fire(Rule::GroupCorrelatedAggregate)) return nullptr;
  return join_groups(left, Aggregate{keyed->plan, keyed->keys, aggregate.calls}, keyed->conjuncts, rewriter.make);
}

/// Under an inner join, an operator that handles each row alone gives the same rows above the join as below it.
const Plan* hoist_right_operator(const Join& join, Rewriter rewriter) {
  PlanFactory& make = rewriter.make;
  const Plan* left = join.left();
  const Plan* right = join.right();
  if (right->inputs.size() != 1) return nullptr;
  const Plan* input = right->input();
  const bool over_unit = is_unit(*input);
  const auto joined = [&] { return over_unit ? left : make.join(JoinType::Inner, left, input); };

  const Plan* hoisted = nullptr;
  if (const Project* project = right->as<Project>()) {
    hoisted = make.project(joined(), left->props.outputs, project->items);
  } else if (right->kind == PlanKind::Filter || right->kind == PlanKind::Unnest) {
    hoisted = make.with_inputs(right, {joined()});
  } else if (const Aggregate* aggregate = right->as<Aggregate>(); aggregate && aggregate->keys.empty()) {
    hoisted = group_scalar_aggregate(left, *aggregate, rewriter);
  }
  return hoisted ? make.filter(hoisted, join.on) : nullptr;
}

const Plan* remove_dependence(const Join& join, Rewriter rewriter) {
  if (const Plan* absorbed = absorb_projection(join, rewriter.make)) return absorbed;
  if (const Plan* lifted = lift_into_join(join, rewriter)) return lifted;
  if (const Plan* nearest = as_nearest_match(join, rewriter)) return nearest;
  if (const Plan* hoisted = join.type == JoinType::Inner ? hoist_right_operator(join, rewriter) : nullptr)
    return hoisted;
  return join_on_domain(join, rewriter.make);
}

}  // namespace

std::optional<Lifted> lift_correlation(const Plan* plan, PlanFactory& make) {
  return Lifter(plan->props.outer, make).lift(plan);
}

TopN as_top_n(const Plan& limit) {
  if (const TopN* top = limit.as<TopN>()) return *top;
  const Sort* sort = limit.input()->as<Sort>();
  return {
      sort ? sort->input() : limit.input(), {}, sort ? sort->keys : std::vector<SortKey>(), limit.to<Limit>().range};
}

const Plan* join_groups(const Plan* left, Aggregate groups, ExprList on, PlanFactory& make) {
  std::vector<Assignment> results;
  for (AggregateCall& call : groups.calls) {
    const ColumnId result = call.id;
    if (call.function->counts) call.id = make.new_column_like(result);
    const Expr* value = make.column(call.id);
    results.push_back(
        {result, call.function->counts ? make.form(ExprKind::Coalesce, {value, make.integer(0)}) : value});
  }
  const Plan* joined = make.join(JoinType::Left, left, make.add(std::move(groups)), std::move(on));
  return make.project(joined, left->props.outputs, std::move(results));
}

const Plan* decorrelate(const Plan* plan, Rewriter rewriter) {
  while (plan->kind == PlanKind::Join && plan->to<Join>().is_dependent())
    plan = remove_dependence(plan->to<Join>(), rewriter);
  return rewriter.make.map_inputs(plan, [&](const Plan* input) { return decorrelate(input, rewriter); });
}

}  // namespace weft
