// Calls of functions.

#include <algorithm>

#include "frontend/sql/binder.hpp"
#include "frontend/sql/foreign.hpp"
#include "functions/registry.hpp"

namespace weft::sql {
Error Binder::wrong_arguments(std::string_view name, const ExprList& args, Span span) {
  const std::string types = join(args, ", ", [](const Expr* arg) { return arg->type.name(); });
  return error(ErrorKind::TypeMismatch, "there is no function {}({})", name, abbreviate(types, 200))
      .at(span)
      .hint("check the number of arguments, or cast one to another type");
}

std::string Binder::function_name(const PgQuery__FuncCall& call) const {
  std::vector<std::string> parts;
  for (const Node* part : Nodes(call.funcname, call.n_funcname)) parts.push_back(syntax_.name(*part));
  return parts.size() == 2 && parts[0] == "pg_catalog" ? parts[1] : join(parts, ".");
}

const Expr* Binder::bind_call(const PgQuery__FuncCall& call, QueryBlock& block) {
  const std::string name = function_name(call);
  const Span span = syntax_.span(call.location);
  if (call.func_variadic) throw unsupported("VARIADIC", span);
  if (call.over) return bind_window_call(call, name, span, block);
  if (const AggregateFunction* aggregate = FunctionRegistry::builtin().find_aggregate(name)) {
    QueryBlock::AggregateUse use = bind_aggregate(call, *aggregate, span, block);
    const bool keeps_values = name == "array_agg" || name == "min" || name == "max" || name == "any_value";
    const system::Guise guise = keeps_values ? guise_of(use.inputs[0]) : system::Guise::None;
    return wear(block.add_aggregate(std::move(use)), guise < system::Guise::Vector ? guise : system::Guise::None);
  }
  if (std::ranges::count(kWindowFunctions, name) > 0) {
    if (call.agg_within_group) throw unsupported(fmt::format("{} WITHIN GROUP", name), span);
    throw error(ErrorKind::InvalidQuery, "the window function {} needs OVER (...)", name).at(span);
  }

  const Expr* result = gives_rows(name) ? bind_rows_in_select(call, name, span, block)
                                        : apply_function(name, bind_arguments(call, block), span);
  if (call.agg_star || call.agg_distinct || call.agg_filter || call.n_agg_order > 0) {
    throw error(ErrorKind::InvalidQuery, "{} is not an aggregate", name).at(span);
  }
  return result;
}

const Expr* Binder::apply_function(const std::string& name, const ExprList& args, Span span) {
  if (const Expr* result = special_function(name, args, span)) return result;
  if (const auto* function = is_letter(name[0]) ? system::find_catalog_function(name) : nullptr)
    return call_catalog(*function, args, span);
  const FunctionRegistry& registry = FunctionRegistry::builtin();
  if (!is_letter(name[0]) || !registry.find_scalar(name)) {
    std::vector<std::string> known = registry.names();
    known.insert(known.end(), {"algebra", "generate_series", "query", "read_csv", "read_gedcom", "read_json",
                               "read_log", "read_parquet", "read_xlsx", "sparql", "unnest"});
    std::ranges::move(system::catalog_function_names(), std::back_inserter(known));
    const std::string_view other_way = hint_for_function(name);
    throw error(ErrorKind::UnknownFunction, "there is no function \"{}\"", printable(name))
        .at(span)
        .hint(other_way.empty() ? suggest(name, known) : std::string(other_way));
  }
  if (const Expr* result = call_with_guises(name, args, span)) return result;
  if (const Expr* result = call_as_json(name, args, span)) return result;
  throw wrong_arguments(name, args, span);
}

const Expr* Binder::call_as_json(std::string_view name, ExprList args, Span span) {
  if (args.empty() || !args[0]->type.is_nested() || name.find("json") == std::string_view::npos) return nullptr;
  args[0] = make_.call(name.find("jsonb") == std::string_view::npos ? "to_json" : "to_jsonb", {args[0]}, span);
  return make_.try_call(name, std::move(args), span);
}

const Expr* Binder::now(Span span) {
  has_read_surroundings_ = true;
  return make_.constant(single_value(TypeId::TimestampTz, statement_.now), span);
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
    default:
      if (const auto* named = system::find_catalog_function(lower_case(syntax_.text_of(span))))
        return call_catalog(*named, {}, span);
      throw unsupported(upper_case(syntax_.text_of(span)), span);
  }
}

}  // namespace weft::sql
