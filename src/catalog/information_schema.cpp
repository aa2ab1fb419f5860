#include "catalog/information_schema.hpp"

#include <array>

#include "vector/value_text.hpp"

namespace weft {
namespace {

using Cell = std::optional<std::string>;

constexpr const char* kCatalogName = "weft";

class Listing {
 public:
  Listing(Catalog& catalog, std::string name, const Schema& schema) {
    std::vector<LocalTable::Declaration> declarations;
    for (const Field& field : schema) {
      declarations.push_back({{field.name, field.type}});
      columns_.emplace_back(field.type);
    }
    table_ = std::make_shared<LocalTable>(catalog.local(), std::move(name), std::move(declarations));
  }

  void add(std::initializer_list<Cell> row) {
    for (auto column = columns_.begin(); const Cell& cell : row) {
      const size_t at = column->add_row();
      if (!cell || parse_value(*cell, *column, at) != Fault::None) column->set_null(at);
      ++column;
    }
  }

  void warn(std::string warning) { table_->warn(std::move(warning)); }

  std::shared_ptr<const Table> finish() && {
    const size_t size = columns_[0].size();
    table_->insert(Batch::of(std::move(columns_), size));
    return table_;
  }

 private:
  std::shared_ptr<LocalTable> table_;
  std::vector<Column> columns_;
};

void for_each_table(Catalog& catalog, CancelToken& cancel,
                    FunctionRef<void(Source&, const std::string&, const LocalObject* view)> visit) {
  for (Source* source : catalog.sources()) {
    const std::vector<std::string> names = source->table_names(cancel);
    for (const std::string& name : std::set(names.begin(), names.end())) {
      const LocalObject* own = source == &catalog.local() ? &catalog.local().objects().at(name) : nullptr;
      visit(*source, name, own && own->kind == LocalObject::Kind::View ? own : nullptr);
    }
  }
  for (const Layout& layout : catalog.layouts()) {
    if (!catalog.local().objects().contains(layout.name)) visit(catalog.local(), layout.name, nullptr);
  }
}

/// A source lists a table that its bare name does not find as `schema.table`.
std::vector<TableColumn> columns_of(Catalog& catalog, Source& source, const std::string& name, CancelToken& cancel) {
  const std::array path{Identifier{name, true}};
  std::shared_ptr<const Table> table = source.find_table(path, cancel);
  if (!table && &source == &catalog.local()) table = catalog.find_tables(std::array{TablePath(path)}, cancel)[0];
  if (const size_t dot = name.find('.'); !table && dot != std::string::npos)
    table = source.find_table(std::array{Identifier{name.substr(0, dot), true}, Identifier{name.substr(dot + 1), true}},
                              cancel);
  if (table && !table->lists_all_columns()) table = table->with_all_columns(cancel);
  if (!table) return {};
  std::vector<TableColumn> columns = table->columns();
  if (const std::optional<size_t> document = table->document_column())
    columns.erase(columns.begin() + static_cast<std::ptrdiff_t>(*document));
  return columns;
}

Listing list_schemas(Catalog& catalog, CancelToken& /*cancel*/) {
  Listing listing(catalog, "schemata", {{"catalog_name", TypeId::Text}, {"schema_name", TypeId::Text}});
  for (const Source* source : catalog.sources()) listing.add({kCatalogName, source->name()});
  return listing;
}

Listing list_tables(Catalog& catalog, CancelToken& cancel) {
  using enum TypeId;
  Listing listing(catalog, "tables",
                  {{"table_catalog", Text}, {"table_schema", Text}, {"table_name", Text}, {"table_type", Text}});
  for_each_table(catalog, cancel, [&](const Source& source, const std::string& name, const LocalObject* view) {
    listing.add({kCatalogName, source.name(), name, view ? "VIEW" : "BASE TABLE"});
  });
  return listing;
}

Listing list_views(Catalog& catalog, CancelToken& /*cancel*/) {
  using enum TypeId;
  Listing listing(catalog, "views",
                  {{"table_catalog", Text}, {"table_schema", Text}, {"table_name", Text}, {"view_definition", Text}});
  for (const auto& [name, object] : catalog.local().objects()) {
    if (object.kind == LocalObject::Kind::View)
      listing.add({kCatalogName, catalog.local().name(), name, object.definition});
  }
  return listing;
}

Listing list_columns(Catalog& catalog, CancelToken& cancel) {
  using enum TypeId;
  Listing listing(catalog, "columns",
                  {{"table_catalog", Text},
                   {"table_schema", Text},
                   {"table_name", Text},
                   {"column_name", Text},
                   {"ordinal_position", Integer},
                   {"is_nullable", Text},
                   {"data_type", Text},
                   {"numeric_precision", Integer},
                   {"numeric_scale", Integer}});
  for_each_table(catalog, cancel, [&](Source& source, const std::string& name, const LocalObject* view) {
    std::vector<TableColumn> columns;
    for (const Field& field : view ? view->columns : Schema()) columns.push_back({field.name, field.type});
    try {
      if (!view) columns = columns_of(catalog, source, name, cancel);
    } catch (const Error& failure) {
      // One table that cannot be read must not hide the columns of all the others.
      const ErrorKind kind = failure.kind();
      if (kind != ErrorKind::BadData && kind != ErrorKind::AmbiguousName && kind != ErrorKind::Source) throw;
      listing.warn(
          fmt::format("the columns of {}.{} are left out: {}", source.name(), printable(name), failure.message()));
    }
    for (size_t position = 0; const TableColumn& column : columns) {
      const auto of_decimal = [&](int digits) {
        return column.type.id() == Decimal ? Cell(std::to_string(digits)) : std::nullopt;
      };
      listing.add({kCatalogName, source.name(), name, column.name, std::to_string(++position),
                   column.not_null ? "NO" : "YES", standard_name(column.type), of_decimal(column.type.precision()),
                   of_decimal(column.type.scale())});
    }
  });
  return listing;
}

}  // namespace

std::shared_ptr<const Table> describe_catalog(Catalog& catalog, const Identifier& table, CancelToken& cancel) {
  if (table.text == "schemata") return list_schemas(catalog, cancel).finish();
  if (table.text == "tables") return list_tables(catalog, cancel).finish();
  if (table.text == "views") return list_views(catalog, cancel).finish();
  if (table.text == "columns") return list_columns(catalog, cancel).finish();
  throw error(ErrorKind::UnknownTable, "information_schema has no table \"{}\"", printable(table.text))
      .at(table.span)
      .hint("it has schemata, tables, views and columns");
}

std::string standard_name(const Type& type) {
  switch (type.id()) {
    case TypeId::Decimal: return "numeric";
    case TypeId::Time: return "time without time zone";
    case TypeId::Timestamp: return "timestamp without time zone";
    case TypeId::TimestampTz: return "timestamp with time zone";
    case TypeId::Struct: return "record";
    case TypeId::List: return standard_name(type.element()) + (type.element().id() == TypeId::List ? "" : "[]");
    default: return type.name();
  }
}

}  // namespace weft
