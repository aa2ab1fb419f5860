// Arguments by name, and the functions that need more than their arguments' values.

#include <algorithm>

#include "frontend/sql/binder.hpp"
#include "functions/registry.hpp"

namespace weft::sql {
namespace {

/// Where the optional parameter of this name is among all of a function's.
size_t position_of(const std::string& name, const ScalarFunction& function, Span span) {
  std::vector<std::string> known;
  for (const OptionalParam& param : function.optional) {
    if (param.name == name) return function.required_params() + known.size();
    known.emplace_back(param.name);
  }
  throw error(ErrorKind::UnknownFunction, "{} takes no argument by the name \"{}\"", function.name, printable(name))
      .at(span)
      .hint(suggest(name, known));
}

}  // namespace

ExprList Binder::bind_arguments(const PgQuery__FuncCall& call, QueryBlock& block) {
  const Nodes nodes(call.args, call.n_args);
  const auto is_named = [](const Node* node) { return node->node_case == PG_QUERY__NODE__NODE_NAMED_ARG_EXPR; };
  const ScalarFunction* function = FunctionRegistry::builtin().find_scalar(function_name(call));
  const Nodes named(std::ranges::find_if(nodes, is_named), nodes.end());
  const size_t unnamed = nodes.size() - named.size();
  if (named.empty() || !function || unnamed < function->required_params()) return bind(nodes, block);

  ExprList args = bind(nodes.first(unnamed), block);
  args.resize(std::max(unnamed, function->params.size()));
  for (const Node* node : named) {
    const Span span = syntax_.span(*node);
    if (!is_named(node)) throw error(ErrorKind::Syntax, "an argument without a name follows one with a name").at(span);
    const Expr*& arg = args[position_of(syntax_.name(node->named_arg_expr->name), *function, span)];
    if (arg) throw error(ErrorKind::InvalidQuery, "the argument is given twice").at(span);
    arg = bind(*node->named_arg_expr->arg, block);
  }
  for (size_t i = unnamed; i < args.size(); ++i) {
    if (!args[i]) args[i] = make_.omitted_argument(*function, i);
  }
  return args;
}

const Expr* Binder::special_function(const std::string& name, ExprList args, Span span) {
  if (args.empty() && (name == "now" || name == "transaction_timestamp" || name == "statement_timestamp"))
    return now(span);
  if (args.size() == 4 && name == "overlaps") {
    for (const size_t end : {1U, 3U}) {
      if (args[end]->type == TypeId::Interval) args[end] = apply_operator("+", {args[end - 1], args[end]}, span);
    }
    return make_.try_call(name, std::move(args), span);
  }
  if (args.size() != 1) return nullptr;
  if (name == "age") return make_.try_call(name, {make_.cast(now(span), TypeId::Date, span), args[0]}, span);
  if (name == "pg_typeof") {
    // No scan would read the values, and so find a guessed type to be wrong.
    if (!statement_.guessed.empty()) throw AllColumnsNeeded{*statement_.guessed.begin()};
    return make_.constant(single_value(TypeId::Text, system::standard_name(args[0]->type, guise_of(args[0]))), span);
  }
  const system::SystemType* type = find_type(name);
  return type ? cast_as(args[0], type->held_as.value(), type->guise, span) : nullptr;
}

}  // namespace weft::sql
