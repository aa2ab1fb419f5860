#include "adbc/objects.hpp"

#include "adbc/options.hpp"
#include "base/scoped.hpp"
#include "formats/arrow/export.hpp"
#include "formats/arrow/stream.hpp"
#include "vector/any_values.hpp"
#include "vector/value_text.hpp"

namespace weft::adbc {
namespace {

/// NULL is empty.
using Record = std::vector<std::string>;
/// With its schema.
using TableName = std::pair<std::string, std::string>;

Type list_of(Schema fields) { return Type::list(Type::structure(std::move(fields))); }

Schema object_columns() {
  using enum TypeId;
  const Type columns = list_of({{"column_name", Text},
                                {"ordinal_position", Integer},
                                {"remarks", Text},
                                {"xdbc_data_type", SmallInt},
                                {"xdbc_type_name", Text},
                                {"xdbc_column_size", Integer},
                                {"xdbc_decimal_digits", SmallInt},
                                {"xdbc_num_prec_radix", SmallInt},
                                {"xdbc_nullable", SmallInt},
                                {"xdbc_column_def", Text},
                                {"xdbc_sql_data_type", SmallInt},
                                {"xdbc_datetime_sub", SmallInt},
                                {"xdbc_char_octet_length", Integer},
                                {"xdbc_is_nullable", Text},
                                {"xdbc_scope_catalog", Text},
                                {"xdbc_scope_schema", Text},
                                {"xdbc_scope_table", Text},
                                {"xdbc_is_autoincrement", Boolean},
                                {"xdbc_is_generatedcolumn", Boolean}});
  const Type usage =
      list_of({{"fk_catalog", Text}, {"fk_db_schema", Text}, {"fk_table", Text}, {"fk_column_name", Text}});
  const Type constraints = list_of({{"constraint_name", Text},
                                    {"constraint_type", Text},
                                    {"constraint_column_names", Type::list(Text)},
                                    {"constraint_column_usage", usage}});
  const Type tables = list_of(
      {{"table_name", Text}, {"table_type", Text}, {"table_columns", columns}, {"table_constraints", constraints}});
  return {{"catalog_name", Text},
          {"catalog_db_schemas", list_of({{"db_schema_name", Text}, {"db_schema_tables", tables}})}};
}

/// With the fields that the specification has as NOT NULL.
arrow::Shape tightened(arrow::Shape shape) {
  constexpr auto kNames = std::to_array<std::string_view>({"table_name", "table_type", "column_name", "constraint_type",
                                                           "constraint_column_names", "fk_table", "fk_column_name"});
  shape.is_nullable &= std::ranges::count(kNames, shape.name) == 0;
  for (arrow::Shape& child : shape.children) child = tightened(std::move(child));
  return shape;
}

/// `rows` is an array of objects, whose missing keys become NULL.
ArrowArrayStream stream_of(const Schema& columns, Any rows) {
  Column records(Type::structure(columns));
  for (const Any::Member row : rows) store_any(row.value, records, records.add_row(), Conversion::Declared);
  return arrow::make_stream(tightened(arrow::shape_of(columns)), arrow::export_column(records));
}

/// Nests the rows of `information_schema`.
class Lister {
 public:
  Lister(const Submission& on, const ObjectFilter& filter) : on_(on), filter_(filter) {}

  Any run() {
    out_.array();
    if (ask("SELECT 1 WHERE $1 LIKE $2", {std::string(kCatalogName), filter_.catalog}).empty()) return Any(bytes_);
    element([&] {
      put("catalog_name", kCatalogName);
      if (filter_.depth != Depth::Catalogs) list("catalog_db_schemas", [&] { write_schemas(); });
    });
    return Any(bytes_);
  }

 private:
  std::vector<Record> ask(std::string_view query, std::initializer_list<std::optional<std::string>> patterns) const {
    Parameters values;
    for (const auto& pattern : patterns) values.push_back(single_value(TypeId::Text, pattern.value_or("%")));
    const Scoped bound(on_.session->parameters(), std::move(values));
    std::vector<Record> records;
    Receiver receiver;
    receiver.begin_rows = [](const Schema&) {};
    receiver.take_rows = [&](const Batch& batch) {
      for (size_t row = 0; row < batch.size; ++row) {
        for (Record& record = records.emplace_back(); const Vector& column : batch.columns) {
          if (std::string& cell = record.emplace_back(); !column.is_null(row)) format_value(column.column(), row, cell);
        }
      }
    };
    on_.session->run(*parse_sql(query), 0, receiver, *on_.cancel);
    return records;
  }

  void element(FunctionRef<void()> write_members) {
    out_.member({}, [&] { out_.object(), write_members(); });
  }
  void list(std::string_view key, FunctionRef<void()> write_elements) {
    out_.member(key, [&] { out_.array(), write_elements(); });
  }
  void put(std::string_view key, std::string_view value) {
    out_.member(key, [&] { out_.text(value); });
  }
  void put_number(std::string_view key, std::string_view value) {
    if (!value.empty()) out_.member(key, [&] { out_.number(value); });
  }

  void read_tables() {
    for (Record& table : ask("SELECT table_schema, table_name, table_type FROM information_schema.tables"
                             " WHERE table_schema LIKE $1 AND table_name LIKE $2 ORDER BY table_name",
                             {filter_.schema, filter_.table})) {
      if (table[2] != "VIEW") table[2] = "TABLE";
      if (!filter_.types || std::ranges::count(*filter_.types, table[2]) > 0) tables_[table[0]].push_back(table);
    }
    if (filter_.depth != Depth::Columns || tables_.empty()) return;
    for (const Record& column :
         ask("SELECT table_schema, table_name, column_name, ordinal_position, data_type, is_nullable,"
             " numeric_precision, numeric_scale FROM information_schema.columns"
             " WHERE table_schema LIKE $1 AND table_name LIKE $2 AND column_name LIKE $3 ORDER BY ordinal_position",
             {filter_.schema, filter_.table, filter_.column}))
      columns_[{column[0], column[1]}].push_back(column);
    for (const Record& part :
         ask("SELECT table_schema, table_name, constraint_name, constraint_type, column_name"
             " FROM information_schema.table_constraints"
             " JOIN information_schema.key_column_usage USING (table_schema, table_name, constraint_name)"
             " WHERE table_schema LIKE $1 AND table_name LIKE $2 ORDER BY ordinal_position",
             {filter_.schema, filter_.table}))
      keys_[{part[0], part[1]}][part[2]].push_back(part);
  }

  void write_schemas() {
    if (filter_.depth != Depth::Schemas) read_tables();
    for (const Record& schema :
         ask("SELECT schema_name FROM information_schema.schemata WHERE schema_name LIKE $1 ORDER BY 1",
             {filter_.schema})) {
      element([&] {
        put("db_schema_name", schema[0]);
        if (filter_.depth == Depth::Schemas) return;
        list("db_schema_tables", [&] {
          for (const Record& table : tables_[schema[0]]) element([&] { write_table(table); });
        });
      });
    }
  }

  void write_table(const Record& table) {
    put("table_name", table[1]);
    put("table_type", table[2]);
    if (filter_.depth == Depth::Tables) return;
    list("table_columns", [&] {
      for (const Record& column : columns_[{table[0], table[1]}]) element([&] { write_column(column); });
    });
    list("table_constraints", [&] {
      for (const auto& key : keys_[{table[0], table[1]}]) element([&] { write_key(key.second); });
    });
  }

  void write_key(const std::vector<Record>& parts) {
    put("constraint_name", parts[0][2]);
    put("constraint_type", parts[0][3]);
    list("constraint_column_names", [&] {
      for (const Record& part : parts) put({}, part[4]);
    });
  }

  void write_column(const Record& column) {
    put("column_name", column[2]);
    put_number("ordinal_position", column[3]);
    put("xdbc_type_name", column[4]);
    put("xdbc_is_nullable", column[5]);
    put_number("xdbc_nullable", column[5] == "NO" ? "0" : "1");
    put_number("xdbc_column_size", column[6]);
    put_number("xdbc_decimal_digits", column[7]);
  }

  const Submission& on_;
  const ObjectFilter& filter_;
  std::map<std::string, std::vector<Record>> tables_;
  std::map<TableName, std::vector<Record>> columns_;
  std::map<TableName, std::map<std::string, std::vector<Record>>> keys_;
  std::string bytes_;
  AnyWriter out_{bytes_};
};

}  // namespace

ArrowArrayStream list_objects(const Submission& on, const ObjectFilter& filter) {
  return stream_of(object_columns(), Lister(on, filter).run());
}

ArrowArrayStream table_types() {
  Column types(TypeId::Text);
  for (const std::string_view type : {"TABLE", "VIEW"}) types.push(types.store(type));
  const Schema columns = {{"table_type", TypeId::Text}};
  const size_t size = types.size();
  return arrow::make_stream(tightened(arrow::shape_of(columns)),
                            arrow::export_batch(columns, {{std::move(types)}, size}));
}

ArrowSchema table_schema(Submission on, std::string_view catalog, std::string_view schema, std::string_view table) {
  if (!catalog.empty() && catalog != kCatalogName)
    throw error(ErrorKind::UnknownTable, "there is no catalog \"{}\"", abbreviate(catalog));
  on.language = "sql";
  const std::string select = "SELECT * FROM " + (schema.empty() ? "" : quote(schema, '"') + '.');
  on.script = select + quote(table, '"');
  const size_t dot = table.find('.');
  try {
    return result_schema(on);
  } catch (const Error& failure) {
    if (failure.kind() != ErrorKind::UnknownTable || dot == std::string_view::npos) throw;
  }
  // A source lists a table of another of its schemas as `schema.table`.
  on.script = select + quote(table.substr(0, dot), '"') + '.' + quote(table.substr(dot + 1), '"');
  return result_schema(on);
}

}  // namespace weft::adbc
