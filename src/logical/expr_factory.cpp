#include "logical/expr_factory.hpp"

#include "base/hash.hpp"
#include "functions/casts.hpp"
#include "functions/registry.hpp"
#include "logical/evaluate.hpp"
#include "vector/compare.hpp"

namespace weft {
namespace {

std::vector<Type> types_of(const ExprList& args) {
  std::vector<Type> types(args.size());
  std::ranges::transform(args, types.begin(), &Expr::type);
  return types;
}

}  // namespace

ColumnId ExprFactory::new_column(std::string name, Type type) {
  columns_.push_back({std::move(name), std::move(type)});
  return static_cast<ColumnId>(columns_.size() - 1);
}

const Expr* ExprFactory::add(Expr expr) {
  expr.columns = expr.is_column() ? ColumnSet{expr.column} : columns_of(expr.args);
  if (expr.kind == ExprKind::Let) expr.columns = expr.columns - ColumnSet{expr.column};
  expr.hash = mix(static_cast<uint64_t>(expr.kind) << 32U, static_cast<uint64_t>(expr.column));
  if (expr.value) expr.hash = mix(expr.hash, hash_row(*expr.value, 0));
  if (expr.function) expr.hash = mix(expr.hash, hash_bytes(expr.function->name));
  expr.span = view_span.value_or(expr.span);
  expr.size = 1;
  for (const Expr* arg : expr.args) {
    expr.can_fail |= arg->can_fail && expr.kind != ExprKind::Prefilter;
    expr.is_volatile |= arg->is_volatile;
    expr.size += arg->size;
    expr.hash = mix(expr.hash, arg->hash);
  }
  return arena_.own(std::move(expr));
}

const Expr* ExprFactory::column(ColumnId id, Span span) {
  return add({.kind = ExprKind::Column, .type = type_of(id), .column = id, .span = span});
}

const Expr* ExprFactory::constant(ColumnPtr value, Span span) {
  Type type = value->type();
  return add({.kind = ExprKind::Constant, .type = std::move(type), .value = std::move(value), .span = span});
}

const Expr* ExprFactory::apply(const ScalarFunction& function, ExprList args, const Type& result, Span span) {
  std::vector<ColumnPtr> constants(args.size());
  std::ranges::transform(args, constants.begin(), &Expr::value);
  Signature signature = function.signature(types_of(args), std::move(constants), result);
  if (!signature.kernel) unreachable("arguments that no longer fit their function");
  return add({.kind = ExprKind::Call,
              .type = std::move(signature.result),
              .args = std::move(args),
              .function = &function,
              .kernel = signature.kernel,
              .state = std::move(signature.state),
              .span = span,
              .can_fail = signature.can_fail,
              .is_volatile = function.is_volatile});
}

const Expr* ExprFactory::try_call(std::string_view name, ExprList args, Span span) {
  const std::optional<Overload> overload = FunctionRegistry::builtin().resolve(name, types_of(args));
  if (!overload) return nullptr;
  while (args.size() < overload->args.size()) args.push_back(omitted_argument(*overload->function, args.size()));
  for (size_t i = 0; i < args.size(); ++i) args[i] = cast(args[i], overload->args[i], args[i]->span);
  return apply(*overload->function, std::move(args), {}, span);
}

const Expr* ExprFactory::omitted_argument(const ScalarFunction& function, size_t position) {
  return constant(single_value(TypeId::Unknown, function.optional[position - function.required_params()].literal));
}

const Expr* ExprFactory::call(std::string_view name, ExprList args, Span span) {
  const Expr* expr = try_call(name, std::move(args), span);
  if (!expr) unreachable("call without an overload");
  return expr;
}

const Expr* ExprFactory::call_as(Type result, std::string_view name, ExprList args, Span span) {
  return apply(*FunctionRegistry::builtin().find_scalar(name), std::move(args), result, span);
}

const Expr* ExprFactory::cast(const Expr* value, const Type& type, Span span) {
  if (value->type == type) return value;
  if (!find_cast(value->type, type).kernel) {
    throw error(ErrorKind::TypeMismatch, "cannot cast {} to {}", value->type.name(), type.name())
        .at(span)
        .at(value->span);
  }
  if (const auto listed = literal_types.find(value->value.get());
      listed != literal_types.end() && listed->second == TypeId::Unknown)
    listed->second = type;
  const Expr* converted = call_as(type, "$cast", {value}, span);
  if (!value->is_constant() || (converted->can_fail && value->type.id() != TypeId::Unknown)) return converted;
  return constant(evaluate_constant(*converted), value->span);
}

const Expr* ExprFactory::connect(ExprKind kind, const ExprList& predicates) {
  ExprList terms;
  for (const Expr* predicate : predicates) {
    if (predicate->kind == kind) {
      terms = std::move(terms) + predicate->args;
    } else {
      terms.push_back(predicate);
    }
  }
  if (terms.empty()) return boolean(kind == ExprKind::And);
  return terms.size() == 1 ? terms[0] : form(kind, terms, terms[0]->span);
}

const Expr* ExprFactory::form(ExprKind kind, ExprList args, Span span) {
  Type type = args.back()->type;
  return add({.kind = kind, .type = std::move(type), .args = std::move(args), .span = span});
}

const Expr* ExprFactory::let(const Expr* value, FunctionRef<const Expr*(const Expr*)> body) {
  constexpr size_t kCheapSize = 8;
  if (!value->is_volatile && value->size <= kCheapSize) return body(value);
  const ColumnId id = new_column("it", value->type);
  const Expr* result = body(column(id, value->span));
  // What is written alike must be the `same`, as for GROUP BY, so an earlier one's column is used again.
  const uint64_t key = mix(value->hash, result->size);
  const auto [first, last] = lets_.equal_range(key);
  for (auto each = first; each != last; ++each) {
    const Expr& earlier = *each->second;
    if (same(*earlier.args[0], *value) && same(*earlier.args[1], *substitute(result, {{id, column(earlier.column)}})))
      return &earlier;
  }
  const Expr* let =
      add({.kind = ExprKind::Let, .type = result->type, .args = {value, result}, .column = id, .span = result->span});
  if (!let->is_volatile) lets_.emplace(key, let);
  return let;
}

const Expr* ExprFactory::map_args(const Expr* expr, FunctionRef<const Expr*(const Expr*)> change) {
  ExprList args(expr->args.size());
  std::ranges::transform(expr->args, args.begin(), change);
  if (args == expr->args) return expr;
  if (expr->function) return apply(*expr->function, std::move(args), expr->type, expr->span);
  if (expr->kind == ExprKind::And || expr->kind == ExprKind::Or) return connect(expr->kind, args);
  return add(
      {.kind = expr->kind, .type = expr->type, .args = std::move(args), .column = expr->column, .span = expr->span});
}

const Expr* ExprFactory::substitute(const Expr* expr, const Substitution& replacements) {
  if (expr->columns.empty()) return expr;
  if (!expr->is_column()) return map_args(expr, [&](const Expr* arg) { return substitute(arg, replacements); });
  const auto found = replacements.find(expr->column);
  return found == replacements.end() ? expr : found->second;
}

ExprList ExprFactory::substitute(ExprList list, const Substitution& replacements) {
  for (const Expr*& expr : list) expr = substitute(expr, replacements);
  return list;
}

}  // namespace weft
