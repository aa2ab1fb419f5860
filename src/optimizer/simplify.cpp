#include <algorithm>

#include "functions/casts.hpp"
#include "logical/evaluate.hpp"
#include "optimizer/identities.hpp"
#include "optimizer/optimizer.hpp"
#include "optimizer/ranges.hpp"
#include "vector/compare.hpp"

// Rewrites within expressions. Each is one function, where null means no change.
namespace weft {
namespace {

/// A fault is left for the run, which may never reach it.
const Expr* fold_constants(const Expr& expr, PlanFactory& make) {
  if (expr.is_constant() || expr.is_volatile || !expr.columns.empty()) return nullptr;
  if (expr.function && !std::ranges::all_of(expr.args, &Expr::is_constant)) return nullptr;
  try {
    return make.constant(evaluate_constant(expr), expr.span);
  } catch (const Error&) {
    return nullptr;
  }
}

const Expr* put_column_on_left(const Expr& expr, PlanFactory& make) {
  if (!expr.is_comparison() || !expr.args[0]->is_constant() || expr.args[1]->is_constant()) return nullptr;
  return make.call(mirrored(expr.function->name), {expr.args[1], expr.args[0]}, expr.span);
}

/// `x::wide < c` is `x < c::narrow` when the cast keeps values apart and in order, and `c` survives the round trip.
/// The comparison is then on the bare column, which a source can take.
const Expr* unwrap_cast(const Expr& expr, PlanFactory& make) {
  const bool is_list = expr.calls("$in");
  if ((!expr.is_comparison() && !is_list) || !expr.args[0]->calls("$cast") || !expr.args[1]->is_constant())
    return nullptr;
  const Expr* value = expr.args[0]->args[0];
  if (!is_monotonic_cast(value->type, expr.args[0]->type)) return nullptr;

  const ColumnPtr& constant = expr.args[1]->value;
  const auto narrowed = std::make_shared<Column>(is_list ? Type::list(value->type) : value->type);
  Column restored(constant->type());
  if (cast_column(constant, *narrowed) != Fault::None || cast_column(narrowed, restored) != Fault::None) return nullptr;
  if (compare_rows(*constant, 0, restored, 0) != 0) return nullptr;
  return make.call(expr.function->name, {value, make.constant(narrowed)}, expr.span);
}

/// Sound with NULLs too, and with NaN, since values have a total order.
const Expr* cancel_negation(const Expr& expr, PlanFactory& make) {
  if (!expr.calls("$not")) return nullptr;
  const Expr& operand = *expr.args[0];
  if (operand.calls("$not")) return operand.args[0];
  return operand.is_comparison() ? make.call(negated(operand.function->name), operand.args, operand.span) : nullptr;
}

const Expr* simplify_connective(const Expr& expr, PlanFactory& make) {
  if (expr.kind != ExprKind::And && expr.kind != ExprKind::Or) return nullptr;
  const bool decisive = expr.kind == ExprKind::Or;
  if (std::ranges::any_of(expr.args, [&](const Expr* term) { return term->is(decisive); }))
    return make.boolean(decisive);
  ExprList terms = expr.args;
  if (std::erase_if(terms, [&](const Expr* term) { return term->is(!decisive); }) == 0) return nullptr;
  return decisive ? make.any_of(terms) : make.all_of(terms);
}

/// `(a AND b) OR (a AND c)` is `a AND (b OR c)`, where `a` may turn out to be a join key.
/// Where `a` is NULL, `b` and `c` are computed for the same rows as before.
const Expr* factor_or(const Expr& expr, PlanFactory& make) {
  if (expr.kind != ExprKind::Or) return nullptr;
  ExprList common = conjuncts_of(expr.args[0]);
  std::erase_if(common, [&](const Expr* term) {
    return !term->movable() ||
           !std::ranges::all_of(expr.args, [&](const Expr* branch) { return contains(conjuncts_of(branch), *term); });
  });
  if (common.empty()) return nullptr;
  ExprList branches;
  for (const Expr* branch : expr.args) {
    ExprList rest = conjuncts_of(branch);
    std::erase_if(rest, [&](const Expr* term) { return contains(common, *term); });
    if (rest.empty()) return make.all_of(common);
    branches.push_back(make.all_of(rest));
  }
  return make.all_of(common + ExprList{make.any_of(branches)});
}

/// The first of them has decided every row that the second would.
const Expr* drop_repeated_terms(const Expr& expr, PlanFactory& make) {
  if (expr.kind != ExprKind::And && expr.kind != ExprKind::Or) return nullptr;
  ExprList terms = expr.args;
  remove_repeats(terms);
  if (terms.size() == expr.args.size()) return nullptr;
  return expr.kind == ExprKind::Or ? make.any_of(terms) : make.all_of(terms);
}

ExprList without(ExprList list, ExprList dropped) {
  std::ranges::sort(dropped);
  std::erase_if(list, [&](const Expr* expr) { return std::ranges::binary_search(dropped, expr); });
  return list;
}

/// Not beside a term that can fail, which the looser bound may guard.
const Expr* drop_loose_bounds(const Expr& expr, PlanFactory& make) {
  if (expr.kind != ExprKind::And || !expr.movable()) return nullptr;
  const ExprList implied = ranges_of(expr.args).implied;
  return implied.empty() ? nullptr : make.all_of(without(expr.args, implied));
}

struct ExprRule {
  Rule rule;
  const Expr* (*apply)(const Expr&, PlanFactory&);
};

constexpr auto kExprRules = std::to_array<ExprRule>({
    {Rule::JoinTexts, join_texts},
    {Rule::FoldConstants, fold_constants},
    {Rule::GatherConstants, gather_constants},
    {Rule::DropZeroTerm, drop_zero_term},
    {Rule::DropUnitFactor, drop_unit_factor},
    {Rule::CancelMinus, cancel_minus},
    {Rule::DropRepeatedCall, drop_repeated_call},
    {Rule::CancelNegation, cancel_negation},
    {Rule::ColumnOnLeft, put_column_on_left},
    {Rule::UnwrapCast, unwrap_cast},
    {Rule::SimplifyConnective, simplify_connective},
    {Rule::DropRepeatedTerm, drop_repeated_terms},
    {Rule::DropLooseBound, drop_loose_bounds},
    {Rule::FactorOr, factor_or},
});

const Expr* simplify(const Expr* expr, const Plan& node, Rewriter rewriter) {
  expr = rewriter.make.map_args(expr, [&](const Expr* arg) { return simplify(arg, node, rewriter); });
  if (const Expr* zero = multiply_by_zero(*expr, node, rewriter.make);
      zero && rewriter.rules.fire(Rule::MultiplyByZero))
    return zero;
  for (const auto& [rule, apply] : kExprRules) {
    const Expr* simpler = rewriter.rules.enabled(rule) ? apply(*expr, rewriter.make) : nullptr;
    if (simpler && rewriter.rules.fire(rule)) expr = simpler;
  }
  return expr;
}

/// A filter or a join drops a row whether its condition is false or NULL. Only so can bounds that are never all true
/// stand for false. Its tests that can fail come last, so the tightest bound guards them as well as any.
ExprList simplify_condition(ExprList conjuncts, Rewriter rewriter) {
  ExprList distinct = conjuncts;
  remove_repeats(distinct);
  if (distinct != conjuncts && rewriter.rules.fire(Rule::DropRepeatedTerm)) conjuncts = distinct;
  const Ranges ranges = ranges_of(distinct);
  if (ranges.is_empty && rewriter.rules.fire(Rule::Contradiction)) return {rewriter.make.boolean(false)};
  const bool drops = !ranges.implied.empty() && rewriter.rules.fire(Rule::DropLooseBound);
  return drops ? without(std::move(conjuncts), ranges.implied) : conjuncts;
}

const Plan* with_simpler_condition(const Plan* plan, Rewriter rewriter) {
  if (const Filter* filter = plan->as<Filter>()) {
    ExprList conjuncts = simplify_condition(filter->conjuncts, rewriter);
    if (conjuncts != filter->conjuncts) return rewriter.make.filter(plan->input(), std::move(conjuncts));
  } else if (const Join* join = plan->as<Join>()) {
    Join simpler = *join;
    simpler.on = simplify_condition(join->on, rewriter);
    if (simpler.on != join->on) return rewriter.make.add(std::move(simpler));
  }
  return plan;
}

}  // namespace

const Plan* simplify_expressions(const Plan* plan, Rewriter rewriter) {
  plan = rewriter.make.map_inputs(plan, [&](const Plan* input) { return simplify_expressions(input, rewriter); });
  plan = rewriter.make.map_expressions(plan, [&](const Expr* expr) { return simplify(expr, *plan, rewriter); });
  return with_simpler_condition(plan, rewriter);
}

}  // namespace weft
