// Functions that give rows: in FROM, and in a select list.

#include <algorithm>
#include <utility>

#include "frontend/sql/binder.hpp"
#include "functions/registry.hpp"
#include "logical/evaluate.hpp"

namespace weft::sql {
namespace {

/// The registry has each as a function of this name that returns a list.
std::string as_list_function(std::string_view name) { return fmt::format("$rows:{}", name); }

/// The format that a function such as `read_csv` reads, or nothing.
std::string_view format_read_by(std::string_view function) {
  if (function == "read_csv") return "csv";
  if (function == "read_parquet") return "parquet";
  if (function == "read_xlsx") return "xlsx";
  if (function == "read_log") return "log";
  if (function == "read_gedcom") return "gedcom";
  return function == "read_json" || function == "read_ndjson" ? "json" : "";
}

/// The column of such a function keeps its name under an alias.
bool gives_json_elements(std::string_view name) { return name.find("_array_elements") != std::string_view::npos; }

/// Rows side by side, by their numbers, with NULLs for those that end early. The last column of each is its number.
Query zipped(Query left, const Query& right, PlanFactory& make) {
  const ExprList numbers = {make.column(left.columns.back().id), make.column(right.columns.back().id)};
  left.columns.pop_back();
  left.columns.insert(left.columns.end(), right.columns.begin(), right.columns.end());
  const ColumnId number = left.columns.back().id = make.new_column_like(left.columns.back().id);
  const Plan* joined = make.join(JoinType::Full, left.plan, right.plan, {make.call("=", numbers)});
  return {make.extend(joined, {{number, make.form(ExprKind::Coalesce, numbers)}}), std::move(left.columns)};
}

}  // namespace

bool Binder::gives_rows(std::string_view name) {
  return name == "unnest" || FunctionRegistry::builtin().find_scalar(as_list_function(name));
}

Query Binder::rows_of(const std::string& name, ExprList args, Span span, QueryBlock& block) {
  const auto is_whole = [](const Expr* arg) { return arg->type.is_integer() || arg->type == TypeId::Unknown; };
  const bool is_series = name == "generate_series" && std::ranges::all_of(args, is_whole);
  const system::Guise guise = args.empty() ? system::Guise::None : guise_of(args[0]);
  if (name == "generate_subscripts" && guise >= system::Guise::Vector && args.size() == 2) {
    const auto bound = [&](const char* function) { return call_with_guises(function, args, span); };
    if (bound("array_lower"))
      return rows_of("generate_series", {bound("array_lower"), bound("array_upper")}, span, block);
  }
  if (is_series) {
    if (args.size() == 2) args.push_back(make_.constant(single_value(TypeId::Integer, int64_t{1})));
    if (args.size() != 3) throw wrong_arguments(name, args, span);
    args = unified(std::move(args), name);
    if (!args[0]->type.is_integer()) throw wrong_arguments(name, args, span);
  } else {
    const Expr* list =
        name != "unnest" ? make_.try_call(as_list_function(name), args, span) : (args.size() == 1 ? args[0] : nullptr);
    if (!list) list = call_as_json(as_list_function(name), args, span);
    if (list && list->type == TypeId::Any) list = make_.call("$elements", {list}, span);
    if (!list || list->type.id() != TypeId::List) throw wrong_arguments(name, args, span);
    args = {list};
  }

  std::vector<NamedExpr> values;
  for (const Expr* arg : args) values.push_back({"arg", arg});
  const Plan* plan = make_.unit();
  std::vector<ColumnId> ids = block.compute(plan, values);
  const std::vector<ResultColumn> columns = {
      {name, make_.new_column(name, is_series ? args[0]->type : args[0]->type.element())},
      {"ordinality", make_.new_column("ordinality", TypeId::BigInt)}};
  if (name == "unnest" && guise < system::Guise::Vector) wear(columns[0].id, guise);
  return {make_.add(Unnest{plan, std::move(ids), columns[0].id, columns[1].id, make_.view_span.value_or(span)}),
          columns};
}

/// Several in one select list give their rows side by side. One within another's arguments comes before it.
const Expr* Binder::bind_rows_in_select(const PgQuery__FuncCall& call, const std::string& name, Span span,
                                        QueryBlock& block) {
  if (!block.allowed.rows) {
    throw error(ErrorKind::InvalidQuery, "{} gives rows, and is not allowed here", name)
        .at(span)
        .hint("it can stand in FROM, or in the select list");
  }
  const std::optional<Query> beside = std::exchange(block.select_rows, std::nullopt);
  const Query rows = rows_of(name, bind({call.args, call.n_args}, block), span, block);
  const Query& all = block.select_rows.emplace(beside ? zipped(*beside, rows, make_) : rows);
  block.add_subquery({JoinType::Inner, make_.project(all.plan, all.outputs(), {})});
  return make_.column(rows.columns[0].id, span);
}

Query Binder::bind_rows_in_from(const Node& node, QueryBlock& lateral) {
  const Span span = syntax_.span(node);
  const std::string name = node.node_case == PG_QUERY__NODE__NODE_FUNC_CALL ? function_name(*node.func_call) : "";
  if (!gives_rows(name)) {
    const std::vector<NamedExpr> row = {{name, bind(node, lateral)}, {"ordinality", make_.integer(1)}};
    const Plan* plan = make_.unit();
    const std::vector<ColumnId> ids = lateral.compute(plan, row);
    return settled({plan, {{column_name(node, lateral), ids[0]}, {"ordinality", ids[1]}}});
  }

  const ExprList args = bind({node.func_call->args, node.func_call->n_args}, lateral);
  const bool is_many = name == "unnest" && args.size() > 1;
  Query rows = rows_of(name, is_many ? ExprList{args[0]} : args, span, lateral);
  for (size_t i = 1; is_many && i < args.size(); ++i)
    rows = zipped(std::move(rows), rows_of(name, {args[i]}, span, lateral), make_);
  if (gives_json_elements(name)) rows.columns[0].name = "value";
  if (name == "unnest" || make_.type_of(rows.columns[0].id).id() != TypeId::Struct) return rows;

  const std::vector<NamedExpr> fields = fields_of(make_.column(rows.columns[0].id));
  std::vector<ResultColumn> columns;
  for (const ColumnId id : lateral.compute(rows.plan, fields)) columns.push_back({fields[columns.size()].name, id});
  columns.push_back(rows.columns.back());
  return {rows.plan, std::move(columns)};
}

Binder::FromItem Binder::bind_table_function(const PgQuery__RangeFunction& range, QueryBlock& lateral) {
  const Node& first = *range.functions[0]->list->items[0];
  const Span span = syntax_.span(first);
  const std::string name =
      first.node_case == PG_QUERY__NODE__NODE_FUNC_CALL ? function_name(*first.func_call) : column_name(first, lateral);
  if (range.n_coldeflist > 0 && name != "sparql") throw unsupported("a list of column types after a function", span);
  if (const std::string_view format = format_read_by(name);
      !format.empty() || name == "query" || name == "sparql" || name == "algebra") {
    if (range.ordinality || range.n_functions > 1) throw unsupported(name + " in ROWS FROM, or WITH ORDINALITY,", span);
    if (first.node_case != PG_QUERY__NODE__NODE_FUNC_CALL) throw unsupported("this expression in FROM", span);
    if (name == "sparql")
      return named(bind_sparql(*first.func_call, {range.coldeflist, range.n_coldeflist}), {name}, range.alias);
    if (name == "algebra") return named(bind_algebra_text(*first.func_call), {name}, range.alias);
    const TablePtr table = format.empty() ? open_native_query(*first.func_call) : open_file(*first.func_call, format);
    return scan(table, {table->name()}, range.alias);
  }

  if (std::optional<FromItem> listing = bind_system_rows(name, range.alias)) return *listing;
  Query query = bind_rows_in_from(first, lateral);
  for (const Node* other : Nodes(range.functions, range.n_functions).subspan(1))
    query = zipped(std::move(query), bind_rows_in_from(*other->list->items[0], lateral), make_);
  const bool is_single = query.columns.size() == 2;
  if (range.alias && is_single && !gives_json_elements(name))
    query.columns[0].name = syntax_.name(range.alias->aliasname);
  if (!range.ordinality) query.columns.pop_back();
  FromItem item = named(std::move(query), {name}, range.alias);
  item.names.relations[0].is_value = is_single && !range.ordinality;
  return item;
}

std::shared_ptr<const Table> Binder::open_file(const PgQuery__FuncCall& call, std::string_view format) {
  const auto text_of = [&](const Node& node) {
    const ColumnPtr text = bind_constant(node, TypeId::Text, "FROM");
    if (!text || text->is_null(0))
      throw error(ErrorKind::InvalidQuery, "a file and its options must be constants").at(syntax_.span(node));
    return std::string(text->text(0));
  };
  const auto misused = [&] {
    return error(ErrorKind::InvalidQuery, "{} takes one path or an ARRAY of paths, and then options by name",
                 function_name(call));
  };
  try {
    std::vector<std::string> paths;
    FileOpener::Options options;
    for (const Node* arg : Nodes(call.args, call.n_args)) {
      if (arg->node_case == PG_QUERY__NODE__NODE_NAMED_ARG_EXPR) {
        options[arg->named_arg_expr->name] = text_of(*arg->named_arg_expr->arg);
      } else if (paths.empty() && arg->node_case == PG_QUERY__NODE__NODE_A_ARRAY_EXPR) {
        for (const Node* path : Nodes(arg->a_array_expr->elements, arg->a_array_expr->n_elements))
          paths.push_back(text_of(*path));
      } else if (paths.empty()) {
        paths.push_back(text_of(*arg));
      } else {
        throw(arg->node_case == PG_QUERY__NODE__NODE_A_EXPR
                  ? error(ErrorKind::InvalidQuery, "an option is written with =>, as in delimiter => ';'")
                  : misused())
            .at(syntax_.span(*arg));
      }
    }
    if (paths.empty()) throw misused();
    for (const std::string& path : paths) catalog_.access().require_path(path);
    return catalog_.files().open_files(paths, format, options, cancel_);
  } catch (const Error& failure) {
    throw failure.at(syntax_.span(call.location));
  }
}

TablePtr Binder::open_native_query(const PgQuery__FuncCall& call) {
  try {
    catalog_.access().require(Permission::NativeQueries);
    std::vector<std::string> texts;
    for (const Node* arg : Nodes(call.args, call.n_args)) {
      const ColumnPtr text = bind_constant(*arg, TypeId::Text, "FROM");
      if (text && !text->is_null(0) && text->text(0).find('\0') == std::string_view::npos)
        texts.emplace_back(text->text(0));
    }
    if (call.n_args != 2 || texts.size() != 2) {
      throw error(ErrorKind::InvalidQuery, "query takes two constants: a source's name, and a query in its dialect")
          .hint("as in query('shop', $$SELECT ...$$)");
    }
    Source& source = catalog_.source_named({texts[0]});
    if (TablePtr table = source.native_query(texts[1], cancel_)) return table;
    throw error(ErrorKind::InvalidQuery, "source \"{}\" has no query language of its own", source.name());
  } catch (const Error& failure) {
    throw failure.at(syntax_.span(call.location));
  }
}

ColumnPtr Binder::query_within(const PgQuery__FuncCall& call) {
  ColumnPtr text = call.n_args == 1 ? bind_constant(*call.args[0], TypeId::Text, "FROM") : nullptr;
  if (text && !text->is_null(0)) return text;
  throw error(ErrorKind::InvalidQuery, "{} takes one constant: a query", function_name(call))
      .at(syntax_.span(call.location))
      .hint(fmt::format("as in {}($$SELECT ...$$)", function_name(call)));
}

Query Binder::bind_algebra_text(const PgQuery__FuncCall& call) {
  const ColumnPtr text = query_within(call);
  try {
    return statement_.algebra.bind_text(text->text(0), make_);
  } catch (const Error& failure) {
    throw failure.at(syntax_.span(call.location));
  }
}

Query Binder::bind_sparql(const PgQuery__FuncCall& call, Nodes declared) {
  const Span span = syntax_.span(call.location);
  const ColumnPtr text = query_within(call);
  Schema columns;
  for (const Node* column : declared)
    columns.push_back({syntax_.name(column->column_def->colname), bind_type(*column->column_def->type_name)});
  try {
    const Command command = statement_.bind_sparql(text->text(0), columns, make_);
    statement_.held_bytes = std::max(statement_.held_bytes, command.held_bytes);
    return command.query.value();
  } catch (const Error& failure) {
    throw failure.span().length > 0 ? locate(failure, "sparql", text->text(0)) : failure.at(span);
  }
}

ColumnPtr Binder::bind_constant(const Node& node, const Type& type, std::string_view place) {
  QueryBlock block(make_, nullptr, {});
  block.forbids_aggregates = place;
  const Expr* value = make_.cast(bind(node, block), type);
  return value->columns.empty() ? evaluate_constant(*value) : nullptr;
}

}  // namespace weft::sql
