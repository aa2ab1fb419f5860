// Operators, and the comparisons that SQL spells with words.

#include <algorithm>

#include "frontend/sql/binder.hpp"
#include "functions/registry.hpp"
#include "logical/any_operations.hpp"
#include "logical/evaluate.hpp"

namespace weft::sql {

const Expr* Binder::bind_operator(const PgQuery__AExpr& operation, QueryBlock& block) {
  const std::string name = syntax_.name(*operation.name[operation.n_name - 1]);
  const Span span = syntax_.span(operation.location);
  const auto rows = [&](std::string_view comparison) {
    const ExprList left = bind_row(*operation.lexpr, block);
    if (left.size() > 1 && operation.rexpr->node_case == PG_QUERY__NODE__NODE_SUB_LINK) {
      return compare_rows(comparison, left,
                          block.single_row(bind_query(*operation.rexpr->sub_link->subselect, &block), span), span);
    }
    return compare_rows(comparison, left, bind_row(*operation.rexpr, block), span);
  };
  switch (operation.kind) {
    case PG_QUERY__A__EXPR__KIND__AEXPR_OP:
    case PG_QUERY__A__EXPR__KIND__AEXPR_LIKE:
    case PG_QUERY__A__EXPR__KIND__AEXPR_ILIKE:
      return operation.lexpr ? rows(name) : apply_operator(name, {bind(*operation.rexpr, block)}, span);
    case PG_QUERY__A__EXPR__KIND__AEXPR_NOT_DISTINCT: return rows("$not_distinct");
    case PG_QUERY__A__EXPR__KIND__AEXPR_DISTINCT: return make_.negation(rows("$not_distinct"));
    case PG_QUERY__A__EXPR__KIND__AEXPR_OP_ANY:
    case PG_QUERY__A__EXPR__KIND__AEXPR_OP_ALL: return bind_quantified_list(operation, name, span, block);
    case PG_QUERY__A__EXPR__KIND__AEXPR_IN: {
      const Expr* found =
          bind_in_list(*operation.lexpr, {operation.rexpr->list->items, operation.rexpr->list->n_items}, span, block);
      return name == "=" ? found : make_.negation(found);
    }
    case PG_QUERY__A__EXPR__KIND__AEXPR_NULLIF:
      return make_.let(bind(*operation.lexpr, block), [&](const Expr* value) {
        const Expr* equal = apply_operator("=", {value, bind(*operation.rexpr, block)}, span);
        if (value->type == TypeId::Unknown) value = equal->args[0];
        return make_.form(ExprKind::Case, {equal, make_.null(value->type), value}, span);
      });
    case PG_QUERY__A__EXPR__KIND__AEXPR_SIMILAR: {
      // The parser has wrapped the pattern in the function that makes a regular expression of it.
      const Expr* pattern = bind(*operation.rexpr, block);
      if (std::ranges::all_of(pattern->args, &Expr::is_constant))
        pattern = make_.constant(evaluate_constant(*pattern), span);
      return apply_operator(name, {bind(*operation.lexpr, block), pattern}, span);
    }
    default: return bind_between(operation, span, block);
  }
}

const Expr* Binder::apply_operator(std::string_view name, ExprList args, Span span) {
  const auto types = [&] { return join(args, " and ", [](const Expr* arg) { return arg->type.name(); }); };
  if (is_comparison(name) || name == "$not_distinct") read_alike(args);
  if (name == "||" && std::ranges::none_of(args, [](const Expr* arg) { return arg->type.id() == TypeId::List; }))
    std::ranges::transform(args, args.begin(), [&](const Expr* arg) { return shown(arg); });
  // The parser spells LIKE as ~~, with ! before it for NOT, and * after it for ILIKE.
  if (name.find("~~") != std::string_view::npos) {
    const Expr* like = make_.try_call("like", args, span);
    if (!like)
      throw error(ErrorKind::TypeMismatch, "LIKE takes text, not {}", types())
          .at(span)
          .hint("cast the value with ::text");
    if (name.ends_with('*'))
      like = make_.call("like", {make_.call("lower", {like->args[0]}), make_.call("lower", {like->args[1]})}, span);
    return name.starts_with('!') ? make_.negation(like) : like;
  }
  if (args.size() == 2 && (args[0]->type == TypeId::Any || args[1]->type == TypeId::Any)) {
    if (is_comparison(name) || name == "$not_distinct") return compare_any(name, args[0], args[1], false, make_, span);
    const Expr* member = name.starts_with("->") ? make_.try_call("$member", args, span) : nullptr;
    if (member) return name == "->" ? member : make_.cast(member, TypeId::Text, span);
  }
  if (name == "+" && args.size() == 1 && args[0]->type.is_number()) return args[0];
  if (name == "@" && args.size() == 1) name = "abs";
  if ((name.starts_with("->") || name.starts_with("#>")) && args[0]->type.is_nested())
    args[0] = make_.call("to_json", {args[0]}, span);
  if (name == "||" && args.size() == 2 &&
      (args[0]->type.id() == TypeId::List) != (args[1]->type.id() == TypeId::List)) {
    const Expr*& element = args[args[0]->type.id() == TypeId::List ? 1 : 0];
    if (element->type != TypeId::Unknown) element = make_list({element}, span);
  }
  if (const Expr* result = make_.try_call(name, args, span)) return result;

  if (!FunctionRegistry::builtin().find_scalar(name)) throw unsupported(fmt::format("the operator {}", name), span);
  throw error(ErrorKind::TypeMismatch, "the operator {} does not take {}", name[0] == '$' ? "IS DISTINCT FROM" : name,
              types())
      .at(span)
      .hint("cast a value to another type, as in CAST(x AS integer)");
}

const Expr* Binder::compare_rows(std::string_view name, const ExprList& left, const ExprList& right, Span span) {
  if (left.size() != right.size()) {
    if (left.size() == 1 && left[0]->type.id() == TypeId::Struct)
      return apply_operator(name, {left[0], make_struct(right, span)}, span);
    if (right.size() == 1 && right[0]->type.id() == TypeId::Struct)
      return apply_operator(name, {make_struct(left, span), right[0]}, span);
    throw error(ErrorKind::TypeMismatch, "a row of {} values is compared with one of {}", left.size(), right.size())
        .at(span);
  }
  if (left.size() == 1) return apply_operator(name, {left[0], right[0]}, span);
  if (name == "=" || name == "$not_distinct" || name == "<>") {
    ExprList terms;
    for (size_t i = 0; i < left.size(); ++i) terms.push_back(apply_operator(name, {left[i], right[i]}, span));
    return name == "<>" ? make_.any_of(terms) : make_.all_of(terms);
  }
  if (name != "<" && name != "<=" && name != ">" && name != ">=")
    throw unsupported(fmt::format("the operator {} on rows", name), span);
  // The first pair that differs decides.
  const Expr* rest = apply_operator(name, {left.back(), right.back()}, span);
  for (size_t i = left.size() - 1; i-- > 0;) {
    rest = make_.let(left[i], [&](const Expr* a) {
      return make_.let(right[i], [&](const Expr* b) {
        return make_.any_of(
            {apply_operator(name.substr(0, 1), {a, b}, span), make_.all_of({apply_operator("=", {a, b}, span), rest})});
      });
    });
  }
  return rest;
}

const Expr* Binder::bind_in_list(const Node& probe, Nodes items, Span span, QueryBlock& block) {
  const ExprList fields = bind_row(probe, block);
  ExprList alternatives;
  if (fields.size() > 1) {
    for (const Node* item : items) alternatives.push_back(compare_rows("=", fields, bind_row(*item, block), span));
    return make_.any_of(alternatives);
  }

  // The constants become one list, which is searched by hashing.
  ExprList constants;
  ExprList others;
  ExprList all = fields + bind(items, block);
  if (guise_of(fields[0]) != system::Guise::None) read_alike(all);
  for (const Expr* item : std::span(all).subspan(1))
    (item->is_constant() && items.size() > 1 && (fields[0]->type != TypeId::Any || equals_by_bytes(*item, false))
         ? constants
         : others)
        .push_back(item);
  Type type = fields[0]->type;
  for (const Expr* item : constants) {
    const std::optional<Type> common = comparison_type(type, item->type);
    if (!common)
      throw error(ErrorKind::TypeMismatch, "IN compares {} with {}", type.name(), item->type.name()).at(item->span);
    if (!item->is_null()) type = *common;
  }
  for (const Expr*& item : constants) item = make_.cast(item, settle(type), item->span);

  const auto search = [&](const Expr* value) {
    if (!constants.empty()) alternatives.push_back(make_.call("$in", {value, make_list(constants, span)}, span));
    for (const Expr* item : others) alternatives.push_back(apply_operator("=", {value, item}, span));
    return make_.any_of(alternatives);
  };
  return others.size() + (constants.empty() ? 0 : 1) == 1 ? search(fields[0]) : make_.let(fields[0], search);
}

const Expr* Binder::bind_between(const PgQuery__AExpr& operation, Span span, QueryBlock& block) {
  const bool is_negated = operation.kind == PG_QUERY__A__EXPR__KIND__AEXPR_NOT_BETWEEN ||
                          operation.kind == PG_QUERY__A__EXPR__KIND__AEXPR_NOT_BETWEEN_SYM;
  const bool is_symmetric = operation.kind == PG_QUERY__A__EXPR__KIND__AEXPR_BETWEEN_SYM ||
                            operation.kind == PG_QUERY__A__EXPR__KIND__AEXPR_NOT_BETWEEN_SYM;
  const Expr* within = make_.let(bind(*operation.lexpr, block), [&](const Expr* value) {
    const ExprList bounds = bind({operation.rexpr->list->items, 2}, block);
    const auto between = [&](const Expr* low, const Expr* high) {
      return make_.all_of({apply_operator(">=", {value, low}, span), apply_operator("<=", {value, high}, span)});
    };
    if (!is_symmetric) return between(bounds[0], bounds[1]);
    return make_.let(bounds[0], [&](const Expr* a) {
      return make_.let(bounds[1], [&](const Expr* b) { return make_.any_of({between(a, b), between(b, a)}); });
    });
  });
  return is_negated ? make_.negation(within) : within;
}

/// `x < ANY (list)` and `x < ALL (list)`.
const Expr* Binder::bind_quantified_list(const PgQuery__AExpr& operation, const std::string& name, Span span,
                                         QueryBlock& block) {
  const bool for_all = operation.kind == PG_QUERY__A__EXPR__KIND__AEXPR_OP_ALL;
  const Expr* probe = bind(*operation.lexpr, block);
  const Expr* list = bind(*operation.rexpr, block);
  if (list->type == TypeId::Unknown)
    list = make_.cast(list, Type::list(settle(*common_type(probe->type, TypeId::Unknown))));
  if (list->type == TypeId::Any) list = make_.call("$elements", {list}, span);
  if (list->type.id() != TypeId::List)
    throw error(ErrorKind::TypeMismatch, "ANY and ALL need an array, not {}", list->type.name()).at(span);
  if (list->type.element().id() == TypeId::List && probe->type.id() != TypeId::List)
    list = make_.call("$flatten", {list}, span);
  if (const Expr* found = name == (for_all ? "<>" : "=") ? make_.try_call("$in", {probe, list}, span) : nullptr) {
    return for_all ? make_.negation(found) : found;
  }
  Query elements = rows_of("unnest", {list}, span, block);
  elements.columns.pop_back();
  const Expr* answer = quantified(name, for_all, {probe}, elements, span, block);
  return make_.form(ExprKind::Case, {make_.is_null(list), make_.null(TypeId::Boolean), answer}, span);
}

}  // namespace weft::sql
