// Calls of functions and aggregates.

#include <algorithm>

#include "frontend/sql/binder.hpp"
#include "functions/registry.hpp"

namespace weft::sql {
namespace {

bool is_series(std::string_view name) { return name == "unnest" || name == "generate_series"; }

Error wrong_arguments(std::string_view name, const ExprList& args, Span span) {
  const std::string types = join(args, ", ", [](const Expr* arg) { return arg->type.name(); });
  return error(ErrorKind::TypeMismatch, "there is no function {}({})", name, abbreviate(types, 200))
      .at(span)
      .hint("check the number of arguments, or cast one to another type");
}

}  // namespace

std::string Binder::function_name(const PgQuery__FuncCall& call) const {
  std::vector<std::string> parts;
  for (const Node* part : Nodes(call.funcname, call.n_funcname)) parts.push_back(syntax_.name(*part));
  return parts.size() == 2 && parts[0] == "pg_catalog" ? parts[1] : join(parts, ".");
}

const Expr* Binder::bind_call(const PgQuery__FuncCall& call, Block& block) {
  const std::string name = function_name(call);
  const Span span = syntax_.span(call.location);
  if (call.over) throw unsupported("a window function", span);
  if (call.agg_within_group) throw unsupported("WITHIN GROUP", span);
  if (call.func_variadic) throw unsupported("VARIADIC", span);
  if (const AggregateFunction* aggregate = FunctionRegistry::builtin().find_aggregate(name))
    return bind_aggregate(call, *aggregate, span, block);

  const ExprList args = bind_arguments(call, block);
  const Expr* result = nullptr;
  if (is_series(name)) {
    if (!std::exchange(block.allows_series, false)) {
      throw unsupported(fmt::format("{} in this place", name), span)
          .hint("it can stand in FROM, or once in the select list");
    }
    const Query rows = series(name, args, span, block);
    block.add_subquery({JoinType::Inner, make_.project(rows.plan, {rows.columns[0].id}, {})});
    result = make_.column(rows.columns[0].id, span);
  } else {
    result = args.empty() && (name == "now" || name == "transaction_timestamp") ? now(span)
                                                                                : apply_function(name, args, span);
  }
  if (call.agg_star || call.agg_distinct || call.agg_filter || call.n_agg_order > 0) {
    throw error(ErrorKind::InvalidQuery, "{} is not an aggregate", name).at(span);
  }
  return result;
}

const Expr* Binder::apply_function(const std::string& name, const ExprList& args, Span span) {
  if (const Expr* result = special_function(name, args, span)) return result;
  const FunctionRegistry& registry = FunctionRegistry::builtin();
  if (!is_letter(name[0]) || !registry.find_scalar(name)) {
    throw error(ErrorKind::UnknownFunction, "there is no function \"{}\"", printable(name))
        .at(span)
        .hint(suggest(name, registry.names()));
  }
  if (const Expr* result = make_.try_call(name, args, span)) return result;
  throw wrong_arguments(name, args, span);
}

const Expr* Binder::bind_aggregate(const PgQuery__FuncCall& call, const AggregateFunction& function, Span span,
                                   Block& block) {
  const bool allowed_series = std::exchange(block.allows_series, false);
  ExprList inputs = bind({call.args, call.n_args}, block);
  AggregateSignature signature;
  for (const Expr* arg : inputs) signature.args.push_back(settle(arg->type));
  if (!function.fit(signature) || (inputs.empty() && !call.agg_star))
    throw wrong_arguments(function.name, inputs, span);
  for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = make_.cast(inputs[i], signature.args[i], inputs[i]->span);

  AggregateCall bound{.id = make_.new_column(std::string(function.name), signature.result),
                      .function = &function,
                      .signature = signature,
                      .args = std::vector<ColumnId>(inputs.size()),
                      .distinct = call.agg_distinct && !function.ignores_duplicates,
                      .span = span};
  for (const Node* item : Nodes(call.agg_order, call.n_agg_order)) {
    const Expr* key = bind(*item->sort_by->node, block);
    if (!function.depends_on_order) continue;
    inputs.push_back(key);
    bound.order.push_back({{}, sort_order(*item->sort_by, span)});
  }
  if (call.agg_filter) {
    const Expr* filter = bind_condition(*call.agg_filter, "FILTER", block);
    for (const Expr*& input : inputs) {
      if (input->can_fail) input = make_.form(ExprKind::Case, {filter, input, make_.null(input->type)}, input->span);
    }
    inputs.push_back(filter);
    bound.filter.emplace();
  }
  block.allows_series = allowed_series;
  return block.add_aggregate({std::move(bound), std::move(inputs)});
}

const Expr* Binder::now(Span span) {
  if (!now_) now_ = current_timestamp();
  return make_.constant(single_value(TypeId::TimestampTz, *now_), span);
}

const Expr* Binder::bind_clock(const PgQuery__SQLValueFunction& function) {
  const Span span = syntax_.span(function.location);
  switch (function.op) {
    case PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_CURRENT_TIMESTAMP: return now(span);
    case PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_CURRENT_DATE: return make_.cast(now(span), TypeId::Date, span);
    case PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_LOCALTIME: return make_.cast(now(span), TypeId::Time, span);
    case PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_LOCALTIMESTAMP: return make_.cast(now(span), TypeId::Timestamp, span);
    case PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_CURRENT_TIMESTAMP_N:
      return with_precision(now(span), function.typmod, span);
    case PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_LOCALTIME_N:
      return with_precision(make_.cast(now(span), TypeId::Time, span), function.typmod, span);
    case PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_LOCALTIMESTAMP_N:
      return with_precision(make_.cast(now(span), TypeId::Timestamp, span), function.typmod, span);
    default: throw unsupported(upper_case(syntax_.text_of(span)), span);
  }
}

Query Binder::series(const std::string& name, ExprList args, Span span, Block& block) {
  if (!is_series(name)) {
    const std::vector<std::string> known = {"read_csv", "read_json", "generate_series", "unnest"};
    throw error(ErrorKind::UnknownFunction, "there is no table function \"{}\"", printable(name))
        .at(span)
        .hint(suggest(name, known));
  }
  Type type;
  if (name == "unnest") {
    if (args.size() != 1 || args[0]->type.id() != TypeId::List) throw wrong_arguments(name, args, span);
    type = args[0]->type.element();
  } else {
    if (args.size() == 2) args.push_back(make_.constant(single_value(TypeId::Integer, int64_t{1})));
    if (args.size() != 3) throw wrong_arguments(name, args, span);
    if (!std::ranges::all_of(args,
                             [](const Expr* arg) { return arg->type.is_integer() || arg->type == TypeId::Unknown; })) {
      throw unsupported("generate_series over anything but integers", span);
    }
    args = unified(std::move(args), name);
    type = args[0]->type;
    if (!type.is_integer()) throw wrong_arguments(name, args, span);
  }

  std::vector<NamedExpr> values;
  for (const Expr* arg : args) values.push_back({"arg", arg});
  const Plan* plan = make_.unit();
  std::vector<ColumnId> ids = block.compute(plan, values);
  const std::vector<ResultColumn> columns = {{name, make_.new_column(name, type)},
                                             {"ordinality", make_.new_column("ordinality", TypeId::BigInt)}};
  return {make_.add(Unnest{plan, std::move(ids), columns[0].id, columns[1].id, span}), columns};
}

}  // namespace weft::sql
