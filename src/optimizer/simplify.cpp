#include "functions/casts.hpp"
#include "logical/evaluate.hpp"
#include "optimizer/optimizer.hpp"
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

struct ExprRule {
  Rule rule;
  const Expr* (*apply)(const Expr&, PlanFactory&);
};

constexpr auto kExprRules = std::to_array<ExprRule>({
    {Rule::FoldConstants, fold_constants},
    {Rule::CancelNegation, cancel_negation},
    {Rule::ColumnOnLeft, put_column_on_left},
    {Rule::UnwrapCast, unwrap_cast},
    {Rule::SimplifyConnective, simplify_connective},
    {Rule::FactorOr, factor_or},
});

const Expr* simplify(const Expr* expr, Rewriter rewriter) {
  expr = rewriter.make.map_args(expr, [&](const Expr* arg) { return simplify(arg, rewriter); });
  for (const auto& [rule, apply] : kExprRules) {
    const Expr* simpler = rewriter.rules.enabled(rule) ? apply(*expr, rewriter.make) : nullptr;
    if (simpler && rewriter.rules.fire(rule)) expr = simpler;
  }
  return expr;
}

}  // namespace

const Plan* simplify_expressions(const Plan* plan, Rewriter rewriter) {
  plan = rewriter.make.map_inputs(plan, [&](const Plan* input) { return simplify_expressions(input, rewriter); });
  return rewriter.make.map_expressions(plan, [&](const Expr* expr) { return simplify(expr, rewriter); });
}

}  // namespace weft
