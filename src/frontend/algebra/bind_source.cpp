// Relations that hold or read data.

#include <algorithm>
#include <filesystem>

#include "catalog/file_table.hpp"
#include "frontend/algebra/binder.hpp"
#include "frontend/scope/queries.hpp"
#include "logical/any_operations.hpp"
#include "types/scalar_text.hpp"
#include "vector/any_values.hpp"

namespace weft::algebra {
namespace {

/// Without a header, a file's columns go by position.
const TableColumn& file_column(const Table& file, const DeclaredColumn& wanted, std::optional<size_t> position) {
  const std::vector<TableColumn>& columns = file.columns();
  const TableColumn* found = position ? (*position < columns.size() ? &columns[*position] : nullptr)
                                      : Identifier{wanted.name, false, wanted.span}.find(columns, &TableColumn::name);
  if (found) return *found;
  throw error(ErrorKind::UnknownColumn, "the file has no column \"{}\"", printable(wanted.name))
      .at(wanted.span)
      .hint(position ? fmt::format("it has {} columns", columns.size())
                     : suggest(wanted.name, columns, &TableColumn::name));
}

bool fits(const Type& type, const Type& declared) {
  if (declared == TypeId::Any || type == declared) return true;
  return !declared.is_nested() && declared != TypeId::OffsetTimestamp && kind_of(type) == kind_of(declared);
}

void refuse_request_columns(const Heading& heading) {
  for (const DeclaredColumn& column : heading) {
    if (column.is_input || column.binding)
      throw Error(ErrorKind::InvalidQuery, "only a source from http has input columns").at(column.span);
  }
}

}  // namespace

bool Binder::opens(const std::optional<Heading>& heading) const {
  if (context_.reach == Reach::Nothing && !heading) throw HeadingUnknown();
  return context_.reach == Reach::Everything || !heading;
}

Relation Binder::without_rows(const Heading& heading, const std::string& name) {
  Query query;
  for (const DeclaredColumn& column : heading)
    query.columns.push_back({column.name, make_.new_column(column.name, column.type)});
  query.plan = make_.no_rows(query.outputs());
  return Relation::of(query, {name});
}

Relation Binder::source(const Definition& definition) {
  const std::string& connector = definition.connector.text;
  const Declared& fields = definition.fields;
  if (connector == "http") {
    Source& api = context_.connections.api(definition);
    return scan(api.find_table(std::array{Identifier{api.name()}}, context_.cancel), {api.name()});
  }
  refuse_request_columns(definition.heading.value_or(Heading()));
  if (connector == "generator") return generator(definition);
  if (connector == "csv") {
    fields.allow_keys({"header", "columns"});
    if (definition.heading && fields.find("columns"))
      throw fields.require("columns").invalid("cannot stand beside a schema");
    const Declared* header = fields.find("header");
    const bool has_header = header ? header->as_flag() : !fields.find("columns");
    return csv_file(definition, has_header ? FileOpener::Options() : FileOpener::Options{{"header", "false"}});
  }
  if (connector != "json") return declared_table(definition);

  fields.allow_keys({"records"});
  Relation documents;
  if (context_.reach == Reach::Everything) {
    FileOpener::Options options = {{"documents", "true"}};
    if (const Declared* records = fields.find("records"))
      options["records"] = context_.connections.expanded(records->as_text(), definition);
    const std::string path = context_.connections.path(definition.location, definition);
    documents =
        scan(context_.catalog.files().open_file(path, "json", options, context_.cancel), {definition.name.text});
  } else {
    const ColumnId id = make_.new_column(definition.name.text, TypeId::Any);
    documents.plan = make_.no_rows({id});
    documents.add_document(id, {definition.name.text}, make_);
  }
  return definition.heading ? with_heading(documents, *definition.heading, definition) : documents;
}

Relation Binder::inline_table(const InlineTable& table, const std::string& name) {
  Query query;
  Values values{{}, {}, std::vector<ExprList>(table.columns[0]->size())};
  for (const ColumnPtr& cells : table.columns) {
    const std::string& column = table.names[query.columns.size()];
    query.columns.push_back({column, make_.new_column(fmt::format("{}.{}", name, column), cells->type())});
    bool is_plain = cells->type() == TypeId::Text;
    for (Row row = 0; row < cells->size(); ++row)
      is_plain &=
          !spells_value(*values.rows[row].emplace_back(make_.constant(share(Column::gather(cells, {&row, 1})))));
    if (is_plain) operations_.add_plain_text({query.columns.back().id});
  }
  values.columns = query.outputs();
  query.plan = make_.add(std::move(values));
  return Relation::of(query, {});
}

Relation Binder::generator(const Definition& definition) {
  const Declared& fields = definition.fields;
  const auto text_of = [&](const Declared& field) {
    if (field.as_text().find("${") != std::string::npos) opens(std::nullopt);
    return context_.connections.expanded(field.text, definition);
  };
  const auto number = [&](const Declared& field) {
    Declared given = field;
    given.text = text_of(field);
    return given.as_integer();
  };
  if (definition.heading)
    throw Error(ErrorKind::InvalidQuery, "a generator takes no schema: its one column is n").at(definition.name.span);
  const std::string name = lower_case(text_of(fields.require("name")));
  std::array<int64_t, 3> numbers = {name == "primes" ? 2 : 0, INT64_MAX, 1};
  if (name == "range") {
    fields.allow_keys({"name", "lo", "hi", "step"});
    numbers = {number(fields.require("lo")), number(fields.require("hi")),
               fields.find("step") ? number(fields.require("step")) : 1};
    if (numbers[2] <= 0) throw fields.require("step").invalid("must be positive");
  } else if (name == "naturals" || name == "primes") {
    fields.allow_keys({"name"});
  } else {
    throw fields.require("name").invalid("takes Range, Naturals or Primes");
  }

  const ColumnId n = make_.new_column(definition.name.text + ".n", TypeId::BigInt);
  const Plan* plan = series(n, numbers, name != "range", definition.name.span);
  if (name == "primes") plan = make_.filter(plan, {make_.call("$is_prime", {make_.column(n)})});
  return Relation::of({plan, {{"n", n}}}, {});
}

const Plan* Binder::series(ColumnId value, std::array<int64_t, 3> first_last_step, bool is_endless, Span span) {
  std::vector<Assignment> ends;
  std::vector<ColumnId> args;
  for (const int64_t each : first_last_step)
    ends.push_back({args.emplace_back(make_.new_column("bound", TypeId::BigInt)), make_.integer(each)});
  return make_.add(Unnest{make_.extend(make_.unit(), std::move(ends)), std::move(args), value,
                          make_.new_column_like(value), span, is_endless});
}

/// A column keeps the fast type that its values suggest if that is of the declared kind, and is otherwise read as text.
Relation Binder::csv_file(const Definition& definition, FileOpener::Options options) {
  if (!opens(definition.heading)) return without_rows(*definition.heading, definition.name.text);
  const std::string path = definition.kind == Definition::Kind::Input
                               ? definition.location
                               : context_.connections.path(definition.location, definition);
  const auto open = [&] { return context_.catalog.files().open_file(path, "csv", options, context_.cancel); };
  TablePtr file = open();
  if (!definition.heading) {
    Relation relation = scan(file, {definition.name.text});
    const Declared* names = definition.fields.find("columns");
    if (names && names->items.size() != relation.attributes.size())
      throw names->invalid(
          fmt::format("has {} names, but the file has {} columns", names->items.size(), relation.attributes.size()));
    if (!names) return relation;
    Relation named{relation.plan};
    for (const Declared& item : names->items) {
      const Identifier name{item.as_text(), false, item.span};
      add_output(named, {name.text, relation.attributes[named.attributes.size()].id}, name);
    }
    return named;
  }

  Heading heading = *definition.heading;
  std::vector<size_t> positions;
  for (DeclaredColumn& column : heading) {
    if (column.type.is_nested()) column.type = TypeId::Text;
    const TableColumn& found =
        file_column(*file, column, options.contains("header") ? std::optional(positions.size()) : std::nullopt);
    positions.push_back(static_cast<size_t>(&found - file->columns().data()));
    if (found.type == TypeId::Text ? found.warning.empty() && column.type != TypeId::Text
                                   : fits(found.type, column.type))
      continue;
    std::string& texts = options["text_columns"];
    texts += fmt::format("{}{}", texts.empty() ? "" : ",", positions.back() + 1);
  }
  const Relation all = scan(options.contains("text_columns") ? open() : file, {definition.name.text});
  Relation chosen{all.plan};
  for (size_t i = 0; i < heading.size(); ++i)
    chosen.attributes.emplace_back(all.attributes[positions[i]]).name = heading[i].name;
  return with_heading(chosen, heading, definition);
}

Relation Binder::input_file(const Definition& definition) {
  const std::string& format = definition.connector.text;
  if (format == "csv" || format == "tsv") return csv_file(definition, {});
  if (!opens(definition.heading)) return without_rows(*definition.heading, definition.name.text);
  const FileOpener::Options options = {{"documents", definition.heading ? "true" : "false"}};
  Relation records = scan(context_.catalog.files().open_file(definition.location, "json", options, context_.cancel),
                          {definition.name.text});
  if (definition.heading) return with_heading(records, *definition.heading, definition);
  for (Attribute& each : records.attributes) each.role = Attribute::Role::Declared;
  return records;
}

Relation Binder::declared_table(const Definition& definition) {
  const bool has_url = definition.connector.text == "database";
  const Declared& fields = definition.fields;
  has_url ? fields.allow_keys({"url", "user", "password", "dialect", "collation", "table"})
          : fields.allow_keys({"table"});
  if (has_url) fields.require("url");
  const Declared& table = fields.require("table");
  const auto connections =
      context_.library.find(Library::Sort::Connection, {&definition.connector, 1}, definition.file);
  const Definition* connection = has_url ? &definition : (connections.empty() ? nullptr : connections[0]);
  if (!connection) {
    context_.library.refuse_hidden(Library::Sort::Connection, definition.connector);
    context_.catalog.source_named(definition.connector);
  }
  if (!opens(definition.heading)) return without_rows(*definition.heading, definition.name.text);

  const std::string name = context_.connections.expanded(table.as_text(), definition);
  if (connection && Connections::is_of_files(*connection))
    return table_in_file(*connection, name, table.span, &definition);
  std::vector<Identifier> path;
  if (!connection) path.push_back(definition.connector);
  for (const std::string_view part : split(name, connection && connection->connector.text == "mongodb" ? "" : "."))
    path.push_back({std::string(part), false, table.span});
  const std::optional<Relation> found = connection ? connection_table(*connection, path, table.span) : attached(path);
  if (!found) throw context_.catalog.unknown_table(path, context_.cancel);
  return definition.heading ? with_heading(*found, *definition.heading, definition) : *found;
}

Relation Binder::connection_table(const Definition& connection, std::vector<Identifier> path, Span span) {
  if (connection.kind == Definition::Kind::Connection) Connections::check(connection);
  std::vector<std::string> qualifier = {connection.name.text};
  for (const Identifier& part : path) qualifier.push_back(part.text);
  const std::string name = spelled(path);
  if (Connections::is_of_files(connection)) {
    Relation table = table_in_file(connection, name, span, nullptr);
    table.qualify(qualifier);
    return table;
  }
  if (const Declared* database = connection.fields.find("database"); database && path.size() == 1)
    path.insert(path.begin(), {context_.connections.expanded(database->text, connection), true, span});
  Source& source = context_.connections.database(connection);
  if (TablePtr table = source.find_table(path, context_.cancel)) return scan(std::move(table), qualifier);
  throw error(ErrorKind::UnknownTable, "{} has no table \"{}\"", connection.name.text, name)
      .at(span)
      .hint(suggest(name, source.table_names(context_.cancel)));
}

Relation Binder::table_in_file(const Definition& connection, const std::string& table, Span span,
                               const Definition* declaration) {
  Connections::check(connection);
  const Heading heading = declaration ? declaration->heading.value_or(Heading()) : Heading();
  auto [path, format, options] = context_.connections.file_of(connection, table, span);
  std::vector<std::string> texts;
  for (const DeclaredColumn& column : heading) {
    if (column.type == TypeId::Text) texts.push_back(lower_case(column.name));
  }
  if (format == "log") options["text_columns"] = weft::join(texts, ",");
  Relation rows = scan(context_.catalog.files().open_file(path, format, options, context_.cancel), {table});
  if (!declaration || !declaration->heading) return rows;
  for (const DeclaredColumn& column : heading) {
    if (!rows.find({column.name})) add_column(rows, {column.name}, make_.null(column.type));
  }
  return with_heading(rows, heading, *declaration);
}

std::optional<Relation> Binder::attached(std::span<const Identifier> path) {
  Catalog& catalog = context_.catalog;
  const LocalObject* local = catalog.local().find(path);
  if (!local && catalog.sources().size() == 1 && catalog.layouts().empty()) return std::nullopt;
  opens(std::nullopt);
  if (local && local->kind == LocalObject::Kind::Table) return scan(local->table, {local->name});
  if (local && local->kind == LocalObject::Kind::View) {
    const Scoped span(make_.view_span, std::optional(span_of(path)));
    const Query view = context_.bind_sql_view(local->name, make_);
    operations_.add_plain_text(view.outputs());
    return Relation::of(view, {local->name});
  }
  TablePtr table = catalog.find_tables({&path, 1}, context_.cancel)[0];
  if (!table) return std::nullopt;
  std::vector<std::string> qualifier;
  if (path.size() == 1) qualifier.push_back(table->source().name());
  for (const Identifier& part : path) qualifier.push_back(part.text);
  return scan(std::move(table), qualifier);
}

Relation Binder::scan(TablePtr table, const std::vector<std::string>& qualifier) {
  if (!table->lists_all_columns() && !table->document_column()) table = table->with_all_columns(context_.cancel);
  const BoundTable bound = scan_of(table, qualifier.back(), make_);
  if (!dynamic_cast<const FileTable*>(table.get())) operations_.add_plain_text(bound.query.plan->props.outputs);
  if (table->has_exact_keys()) exact_keys_ |= bound.query.plan->props.outputs;
  Relation relation = Relation::of(bound.document ? Query{bound.query.plan} : bound.query, qualifier);
  for (Attribute& each : relation.attributes)
    each.role = table->is_open() ? Attribute::Role::Seen : Attribute::Role::Declared;
  if (bound.document) relation.add_document(*bound.document, qualifier, make_);
  return relation;
}

Relation Binder::with_heading(const Relation& table, const Heading& heading, const Definition& definition) {
  std::vector<NamedExpr> values;
  for (const DeclaredColumn& declared : heading) {
    const Identifier name{declared.name, false, declared.span};
    const Expr* value = nullptr;
    if (table.is_open()) {
      const ColumnId document = table.attributes[0].id;
      const std::optional<DocumentPath> path = declared.at
                                                   ? parse_document_path(*declared.at)
                                                   : DocumentPath{{declared.name, {}, !exact_keys_.contains(document)}};
      if (!path)
        throw Error(ErrorKind::InvalidQuery, "the path after at has only keys and indexes, as in $.a.b[0]")
            .at(declared.span);
      value = member_of(make_.column(document), *path, make_, declared.span);
      if (declared.type != TypeId::Any) value = make_.call_as(declared.type, "$declared", {value}, declared.span);
    } else {
      value = as_declared(column(name, table), declared);
    }
    values.push_back({definition.name.text + '.' + declared.name, value});
  }
  Query query{table.plan};
  for (const ColumnId id : compute(query.plan, values))
    query.columns.push_back({heading[query.columns.size()].name, id});
  return Relation::of(query, {definition.name.text});
}

const Expr* Binder::as_declared(const Expr* value, const DeclaredColumn& column) {
  if (column.type == TypeId::Any) return make_.cast(value, TypeId::Any, column.span);
  if (fits(value->type, column.type)) return value;
  if (value->type.is_integer() && column.type == TypeId::Boolean)
    return make_.call("<>", {value, make_.integer(0)}, column.span);
  if (value->type == TypeId::Text && column.type.is_nested()) value = make_.cast(value, TypeId::Json, column.span);
  if (value->type == TypeId::Text && column.type != TypeId::Text)
    value = make_.form(ExprKind::Case, {make_.call("<>", {value, make_.text("")}), value, make_.null(TypeId::Text)},
                       column.span);
  return make_.cast(make_.cast(value, TypeId::Any, column.span), column.type, column.span);
}

}  // namespace weft::algebra
