#include "logical/plan_factory.hpp"

#include "functions/registry.hpp"
#include "logical/properties.hpp"

namespace weft {
namespace {

/// Flattens, drops what is true or repeated, and puts the tests that can fail last, still in their order.
/// What one AND repeats is as the query has it, and is left to the rule that reports it.
ExprList normalized(ExprList predicates) {
  remove_repeats(predicates);
  ExprList conjuncts;
  for (const Expr* predicate : predicates) conjuncts = std::move(conjuncts) + conjuncts_of(predicate);
  std::erase_if(conjuncts, [](const Expr* conjunct) { return conjunct->is(true); });

  std::ranges::stable_partition(conjuncts, &Expr::movable);
  return conjuncts;
}

}  // namespace

void PlanFactory::complete(Plan& node) {
  node.props = derive_properties(node);
  if (node.props.depth > kMaxDepth)
    throw error(ErrorKind::LimitExceeded, "the query's plan is more than {} steps deep", kMaxDepth);
}

const Plan* PlanFactory::filter(const Plan* input, ExprList conjuncts) {
  conjuncts = normalized(conjuncts);
  return conjuncts.empty() ? input : add(Filter{input, std::move(conjuncts)});
}

const Plan* PlanFactory::project(const Plan* input, std::vector<Assignment> items) {
  std::ranges::stable_sort(items, {}, &Assignment::id);
  items.erase(std::ranges::unique(items, {}, &Assignment::id).begin(), items.end());
  Project project{input, std::move(items)};
  return project.computes_nothing() && project.items.size() == input->props.outputs.size() ? input
                                                                                           : add(std::move(project));
}

const Plan* PlanFactory::project(const Plan* input, const ColumnSet& kept, std::vector<Assignment> added) {
  if (added.empty() && kept == input->props.outputs) return input;
  for (const ColumnId id : kept) added.push_back({id, column(id)});
  return project(input, std::move(added));
}

const Plan* PlanFactory::join(JoinType type, const Plan* left, const Plan* right, ExprList on) {
  return add(Join{{{left, right}}, type, normalized(on)});
}

const Plan* PlanFactory::as_of(const Plan* left, const Plan* right, ExprList on, Nearest nearest) {
  return add(Join{{{left, right}}, JoinType::AsOf, normalized(std::move(on)), {}, {}, nearest});
}

const Plan* PlanFactory::distinct(const Plan* input, ColumnSet columns) {
  return columns.empty() ? add(Limit{input, {.count = 1}}) : add(Aggregate{input, std::move(columns)});
}

AggregateCall PlanFactory::aggregate_call(std::string_view name, std::vector<ColumnId> args) {
  const AggregateFunction* function = FunctionRegistry::builtin().find_aggregate(name);
  AggregateSignature signature;
  for (const ColumnId arg : args) signature.args.push_back(type_of(arg));
  function->fit(signature);
  return {new_column(std::string(name), signature.result), function, signature, std::move(args)};
}

WindowCall PlanFactory::ranking_call(WindowKind kind) {
  const std::string name(kWindowFunctions[static_cast<size_t>(kind)]);
  return {{.id = new_column(name, TypeId::BigInt), .signature = {.result = TypeId::BigInt}}, kind};
}

const Plan* PlanFactory::with_inputs(const Plan* plan, std::vector<const Plan*> inputs) {
  if (inputs == plan->inputs) return plan;
  return visit(*plan, [&](auto copy) {
    copy.inputs = std::move(inputs);
    return add(std::move(copy));
  });
}

const Plan* PlanFactory::map_inputs(const Plan* plan, FunctionRef<const Plan*(const Plan*)> change) {
  std::vector<const Plan*> inputs;
  inputs.reserve(plan->inputs.size());
  for (const Plan* input : plan->inputs) inputs.push_back(change(input));
  return with_inputs(plan, std::move(inputs));
}

const Plan* PlanFactory::bind_outer(const Plan* plan, const Substitution& values) {
  if (std::ranges::none_of(plan->props.outer, [&](ColumnId id) { return values.contains(id); })) return plan;
  plan = map_inputs(plan, [&](const Plan* input) { return bind_outer(input, values); });
  return map_expressions(plan, [&](const Expr* expr) { return substitute(expr, values); });
}

ExprList PlanFactory::agree(const std::vector<ColumnId>& a, const std::vector<ColumnId>& b) {
  ExprList conjuncts;
  for (size_t i = 0; i < a.size(); ++i)
    conjuncts.push_back(call_as(TypeId::Boolean, "$not_distinct", {column(a[i]), column(b[i])}));
  return conjuncts;
}

const Plan* PlanFactory::replace(const Plan* plan, const Plan* old, const Plan* fresh) {
  return plan == old ? fresh : map_inputs(plan, [&](const Plan* input) { return replace(input, old, fresh); });
}

const Plan* PlanFactory::map_expressions(const Plan* plan, FunctionRef<const Expr*(const Expr*)> change) {
  bool changed = false;
  const auto update = [&](const Expr*& expr) { changed |= std::exchange(expr, change(expr)) != expr; };
  const auto updated = [&](ExprList list) {
    std::ranges::for_each(list, update);
    return list;
  };
  if (const Filter* old = plan->as<Filter>()) {
    ExprList conjuncts = updated(old->conjuncts);
    return changed ? filter(plan->input(), std::move(conjuncts)) : plan;
  }
  if (const Project* old = plan->as<Project>()) {
    std::vector<Assignment> items = old->items;
    for (Assignment& item : items) update(item.value);
    return changed ? project(plan->input(), std::move(items)) : plan;
  }
  if (const Join* old = plan->as<Join>()) {
    Join copy{old->inputs, old->type,   normalized(updated(old->on)), normalized(updated(old->test)),
              old->mark,   old->nearest};
    return changed ? add(std::move(copy)) : plan;
  }
  return plan;
}

}  // namespace weft
