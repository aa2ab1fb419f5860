// Which statement it is, and those that change no table: EXPLAIN, DESCRIBE, SHOW, SET and COPY.

#include <algorithm>

#include "frontend/sql/binder.hpp"
#include "types/scalar_text.hpp"
#include "types/sql_name.hpp"

namespace weft::sql {
namespace {

/// An option in brackets, as in `(FORMAT csv, HEADER)`.
struct Option {
  std::string name;
  std::string value = "true";
  Span span;

  Option(const PgQuery__DefElem& element, const Syntax& syntax)
      : name(element.defname), span(syntax.span(element.location)) {
    if (!element.arg) return;
    switch (element.arg->node_case) {
      case PG_QUERY__NODE__NODE_STRING: value = element.arg->string->sval; break;
      case PG_QUERY__NODE__NODE_INTEGER: value = std::to_string(element.arg->integer->ival); break;
      case PG_QUERY__NODE__NODE_BOOLEAN: value = element.arg->boolean->boolval ? "true" : "false"; break;
      default: throw refused();
    }
  }

  bool flag() const {
    bool flag = false;
    if (parse_boolean(value, flag) != Fault::None) throw invalid("true or false");
    return flag;
  }

  Error refused() const { return unsupported(fmt::format("the option {}", upper_case(name)), span); }
  Error invalid(std::string_view expected) const {
    return error(ErrorKind::InvalidValue, "{} takes {}, not \"{}\"", upper_case(name), expected, abbreviate(value))
        .at(span);
  }
};

std::optional<ResultFormat> copy_format(std::string_view name) {
  constexpr auto kFormats =
      std::to_array<std::pair<std::string_view, ResultFormat>>({{"text", ResultFormat::Escaped},
                                                                {"csv", ResultFormat::Csv},
                                                                {"tsv", ResultFormat::Tsv},
                                                                {"json", ResultFormat::Json},
                                                                {"ndjson", ResultFormat::Ndjson},
                                                                {"jsonl", ResultFormat::Ndjson},
                                                                {"markdown", ResultFormat::Markdown},
                                                                {"parquet", ResultFormat::Parquet}});
  const auto* found = std::ranges::find(kFormats, lower_case(name), &std::pair<std::string_view, ResultFormat>::first);
  return found == kFormats.end() ? std::nullopt : std::optional(found->second);
}

/// Without FORMAT, a file's ending decides, and there is a header. Otherwise the defaults are PostgreSQL's.
ResultStyle copy_style(std::string_view path, const std::vector<Option>& options) {
  const std::string_view ending = path.substr(path.rfind('.') + 1);
  const bool names_format = std::ranges::count(options, "format", &Option::name) > 0;
  const std::optional<ResultFormat> implied = names_format ? std::nullopt : copy_format(ending);
  ResultStyle style{implied.value_or(ResultFormat::Escaped), implied.has_value()};
  for (const Option& option : options) {
    if (option.name == "format") {
      const auto format = option.value == "binary" ? ResultFormat::Binary : copy_format(option.value);
      if (!format) throw option.invalid("text, binary, csv, tsv, json, ndjson, markdown or parquet");
      style.format = *format;
    } else if (option.name == "header") {
      style.header = option.flag();
    } else if (option.name == "delimiter") {
      if (option.value.size() != 1 || option.value.find_first_of("\"\\\r\n") == 0 || is_letter(option.value[0]) ||
          is_digit(option.value[0]))
        throw option.invalid("one ASCII character, which is no letter, digit, quote, backslash or line end");
      style.delimiter = option.value[0];
    } else if (option.name == "null") {
      style.null_text = option.value;
    } else if (option.name == "compression") {
      style.compression = lower_case(option.value);
    } else {
      throw option.refused();
    }
  }
  for (const Option& option : options) {
    if (option.name == "compression") {
      if (style.format != ResultFormat::Parquet) throw option.refused().hint("it is for parquet");
    } else if (option.name != "format" && !is_delimited(style.format)) {
      throw option.refused().hint("it is for text, csv and tsv");
    }
    if (option.name == "null" &&
        option.value.find_first_of(std::string("\"\r\n") + style.separator()) != std::string::npos)
      throw option.invalid("text without a quote, a line end or the delimiter");
  }
  return style;
}

}  // namespace

Command Binder::bind_statement(const PgQuery__RawStmt& raw) {
  look_up_tables(*raw.stmt);
  Command command = bind_command(*raw.stmt, raw);
  const bool marks_oids =
      statement_.session.identity().is_postgres_client && !command.copy && !command.change && !syntax_.describes(raw);
  if (command.query) command.query = with_definitions(shown(std::move(*command.query), marks_oids));
  return syntax_.describes(raw) && command.query ? Command{.query = description_of(*command.query)} : command;
}

Command Binder::bind_command(const Node& node, const PgQuery__RawStmt& raw) {
  switch (node.node_case) {
    case PG_QUERY__NODE__NODE_SELECT_STMT: return {.query = bind_query(node, nullptr)};
    case PG_QUERY__NODE__NODE_EXPLAIN_STMT: return bind_explain(*node.explain_stmt, raw);
    case PG_QUERY__NODE__NODE_COPY_STMT: return bind_copy(*node.copy_stmt);
    case PG_QUERY__NODE__NODE_VARIABLE_SET_STMT: return {.set = bind_set(*node.variable_set_stmt)};
    case PG_QUERY__NODE__NODE_VARIABLE_SHOW_STMT: return {.query = bind_show(node.variable_show_stmt->name)};
    case PG_QUERY__NODE__NODE_CREATE_STMT: return bind_create_table(*node.create_stmt);
    case PG_QUERY__NODE__NODE_CREATE_TABLE_AS_STMT: return bind_create_table_as(*node.create_table_as_stmt);
    case PG_QUERY__NODE__NODE_VIEW_STMT: return bind_create_view(*node.view_stmt, syntax_.text_of(raw));
    case PG_QUERY__NODE__NODE_INDEX_STMT: return bind_create_index(*node.index_stmt);
    case PG_QUERY__NODE__NODE_DROP_STMT: return bind_drop(*node.drop_stmt, raw);
    case PG_QUERY__NODE__NODE_INSERT_STMT: return bind_insert(*node.insert_stmt);
    case PG_QUERY__NODE__NODE_UPDATE_STMT: throw refused_statement("UPDATE");
    case PG_QUERY__NODE__NODE_DELETE_STMT: throw refused_statement("DELETE");
    case PG_QUERY__NODE__NODE_MERGE_STMT: throw refused_statement("MERGE");
    default: throw refused_statement(syntax_.keywords_of(raw));
  }
}

Error Binder::refused_statement(std::string_view name) {
  return unsupported(name, {}).hint(
      "Weft runs queries, CREATE and DROP of tables, views and indexes, INSERT, COPY TO, SET, EXPLAIN, DESCRIBE and "
      "SHOW");
}

Command Binder::bind_explain(const PgQuery__ExplainStmt& statement, const PgQuery__RawStmt& raw) {
  Command command = bind_command(*statement.query, raw);
  if (!command.query) throw error(ErrorKind::InvalidQuery, "this statement has no plan");
  Command::Explain& explain = command.explain.emplace(Command::Explain{});
  for (const Node* node : Nodes(statement.options, statement.n_options)) {
    const Option option(*node->def_elem, syntax_);
    if (option.name == "analyze") {
      explain.analyze = option.flag();
    } else if (option.name == "format") {
      const std::string format = lower_case(option.value);
      if (format != "text" && format != "json" && format != "dot") throw option.invalid("text, json or dot");
      explain.format = format == "text" ? ResultFormat::Table : parse_result_format(format);
    } else {
      throw option.refused();
    }
  }
  return command;
}

Query Binder::rows_of_text(const std::vector<std::string>& names, const std::vector<std::vector<std::string>>& rows) {
  Query query;
  for (const std::string& name : names) query.columns.push_back({name, make_.new_column(name, TypeId::Text)});
  Values values{{}, query.outputs()};
  for (const std::vector<std::string>& row : rows) {
    ExprList& texts = values.rows.emplace_back();
    for (const std::string& text : row) texts.push_back(make_.text(text));
  }
  query.plan = make_.add(std::move(values));
  return query;
}

Query Binder::description_of(const Query& query) {
  std::vector<std::vector<std::string>> rows;
  for (const ResultColumn& column : query.columns) {
    rows.push_back(
        {column.name, make_.type_of(column.id).name(), query.plan->props.not_null.contains(column.id) ? "NO" : "YES"});
  }
  return rows_of_text({"column_name", "data_type", "is_nullable"}, rows);
}

Query Binder::bind_show(std::string_view name) {
  if (name == "all") {
    std::vector<std::vector<std::string>> rows;
    for (const ShownSetting& each : statement_.session.settings())
      rows.push_back({each.name, each.text, std::string(each.description)});
    return rows_of_text({"name", "setting", "description"}, rows);
  }
  if (name != "tables") {
    const ShownSetting setting = statement_.session.setting(name);
    return rows_of_text({setting.name}, {{setting.text}});
  }
  const FromItem tables = bind_system_table(*system::find_declaration(system::kStandardSchema, "tables"), nullptr);
  const auto column = [&](const char* wanted) { return tables.names.find_column({wanted})->id; };
  return {tables.plan, {{"source", column("table_schema")}, {"name", column("table_name")}}};
}

Command::Set Binder::bind_set(const PgQuery__VariableSetStmt& statement) {
  Command::Set set{lower_case(syntax_.name(statement.name)), std::nullopt, statement.is_local != 0};
  switch (statement.kind) {
    case PG_QUERY__VARIABLE_SET_KIND__VAR_SET_DEFAULT:
    case PG_QUERY__VARIABLE_SET_KIND__VAR_RESET:
    case PG_QUERY__VARIABLE_SET_KIND__VAR_RESET_ALL: return set;
    case PG_QUERY__VARIABLE_SET_KIND__VAR_SET_VALUE: break;
    default: throw unsupported(fmt::format("this form of SET {}", statement.name), {});
  }
  set.value = join(Nodes(statement.args, statement.n_args), ", ", [&](const Node* arg) {
    const std::string text = syntax_.name(bind_constant(*arg, TypeId::Text, "SET")->text(0));
    return set.name == "search_path" ? quote_ident(text) : text;
  });
  return set;
}

Command Binder::bind_copy(const PgQuery__CopyStmt& statement) {
  if (statement.is_from) throw unsupported("COPY FROM", {}).hint("write INSERT INTO t SELECT * FROM 'file.csv'");
  if (statement.is_program) throw unsupported("COPY TO PROGRAM", {});
  std::vector<Option> options;
  for (const Node* node : Nodes(statement.options, statement.n_options)) options.emplace_back(*node->def_elem, syntax_);
  Command command{.copy = Command::Copy{.style = copy_style(statement.filename, options)}};
  if (*statement.filename != '\0') {
    catalog_.access().require(Permission::WriteFiles);
    command.copy->path = statement.filename;
  }
  if (statement.query) {
    command.query = bind_query(*statement.query, nullptr);
    return command;
  }

  const FromItem table = bind_table(*statement.relation);
  command.query = {table.plan, statement.n_attlist > 0 ? std::vector<ResultColumn>() : table.names.columns};
  const Scope scope(table.names, nullptr, make_);
  for (const Node* name : Nodes(statement.attlist, statement.n_attlist))
    command.query->columns.push_back(*scope.resolve(std::array{Identifier{syntax_.name(*name)}}).column);
  return command;
}

}  // namespace weft::sql
