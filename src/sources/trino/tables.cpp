#include "sources/trino/tables.hpp"

#include <map>

#include "sources/sql/request.hpp"

namespace weft::trino {
namespace {

constexpr size_t kQuestionsAtOnce = 6;

/// Trino has all its names in small letters. A part that is not known is empty.
struct TableName {
  std::string catalog, schema, table;

  bool is_whole() const { return !catalog.empty() && !schema.empty(); }
  std::string sql() const {
    return fmt::format("{}.{}.{}", quote(catalog, '"'), quote(schema, '"'), quote(table, '"'));
  }
};

TableName name_of(TablePath path, const Address& address) {
  TableName name{address.catalog, address.schema, lower_case(path.back().text)};
  if (path.size() > 1) name.schema = lower_case(path[path.size() - 2].text);
  if (path.size() > 2) name.catalog = lower_case(path[0].text);
  if (const size_t dot = name.schema.find('.'); path.size() == 2 && dot != std::string::npos) {
    name.catalog = name.schema.substr(0, dot);
    name.schema.erase(0, dot + 1);
  }
  return name;
}

std::vector<TableName> tables_like(const TableName& name, const Client& client, const Errand& errand) {
  const auto test = [](std::string_view column, const std::string& value, std::string_view unless) {
    return fmt::format("{} {} {}", column, value.empty() ? "<>" : "=", quote(value.empty() ? unless : value, '\''));
  };
  const std::string sql = fmt::format(
      "SELECT table_cat, table_schem, table_name FROM system.jdbc.tables WHERE {} AND {} AND {} ORDER BY 1, 2, 3",
      test("table_cat", name.catalog, "system"), test("table_schem", name.schema, "information_schema"),
      test("table_name", name.table, ""));
  std::vector<TableName> names;
  for (const TextRow& row : client.query(sql, errand)) names.push_back({row.at(0), row.at(1), row.at(2)});
  return names;
}

class TrinoTable final : public RemoteTable {
 public:
  using RemoteTable::RemoteTable;

  void add(const TrinoColumn& column, std::string_view name_there) {
    const std::string warning = describe_column(source(), name(), column.name) + " is cut to microseconds";
    add_remote_column({.name = column.name, .type = column.type(), .warning = column.is_too_fine() ? warning : ""},
                      column.remote(quote(name_there, '"')));
  }

  /// The rows of SHOW STATS: one for each column, and one without a name for the table.
  void set_statistics(const TextRows& rows) {
    for (const TextRow& row : rows) {
      if (row.size() < 5) continue;
      if (row[0].empty()) rows_ = number_in(row[4]);
      statistics_[row[0]] = {number_in(row[2]), number_in(row[3])};
    }
  }

  std::optional<double> row_count() const override { return rows_; }
  /// What is kept behind Trino is rarely small.
  double guessed_rows() const override { return 1e6; }

  ColumnStatistics statistics(size_t column) const override {
    const auto found = statistics_.find(columns()[column].name);
    return found == statistics_.end() ? ColumnStatistics() : found->second;
  }

 private:
  std::optional<double> rows_;
  std::map<std::string, ColumnStatistics> statistics_;
};

/// Trino reads no row for this.
std::optional<Failure> ask_columns(const std::string& from, const Client& client, const Errand& errand,
                                   std::vector<TrinoColumn>& columns) {
  return client.attempt(
      fmt::format("SELECT * FROM {} LIMIT 0", from), {}, errand,
      [&](std::span<const TrinoColumn> sent, const JsonNode*) { columns.assign(sent.begin(), sent.end()); });
}

TablePtr load_table(Source& source, const Client& client, TablePath path, const Errand& errand) {
  TableName name = name_of(path, client.address());
  if (path.size() > 3 || name.table.empty()) return nullptr;
  if (!name.is_whole()) {
    const std::vector<TableName> found = tables_like(name, client, errand);
    if (found.empty()) return nullptr;
    if (found.size() > 1)
      throw path.back().ambiguous(join(
          found, " or ", [](const TableName& each) { return each.catalog + '.' + each.schema + '.' + each.table; }));
    name = found[0];
  }

  std::vector<TrinoColumn> columns;
  std::optional<Failure> failure;
  TextRows statistics;
  const std::array<std::string, 1> briefly = {"query_max_run_time=3s"};
  in_parallel(2, 2, errand, [&](size_t task, const Errand& each) {
    if (task == 0) failure = ask_columns(name.sql(), client, each, columns);
    if (task == 1) succeeds(each, [&] { statistics = client.query("SHOW STATS FOR " + name.sql(), each, briefly); });
  });
  // A catalog that the address names and the cluster lacks is a fault of the address.
  if (failure && (failure->name == "TABLE_NOT_FOUND" || failure->name == "SCHEMA_NOT_FOUND" ||
                  (failure->name == "CATALOG_NOT_FOUND" && name.catalog != client.address().catalog)))
    return nullptr;
  if (failure) throw client.failed(*failure, "SELECT * FROM " + name.sql());
  const auto table = std::make_shared<TrinoTable>(source, name.table, name.sql());
  for (const TrinoColumn& column : columns) table->add(column, column.name);
  table->set_statistics(statistics);
  return table;
}

}  // namespace

std::vector<TablePtr> load_tables(Source& source, const Client& client, std::span<const TablePath> paths,
                                  CancelToken& cancel) {
  std::vector<TablePtr> tables(paths.size());
  in_parallel(paths.size(), kQuestionsAtOnce, {cancel},
              [&](size_t i, const Errand& errand) { tables[i] = load_table(source, client, paths[i], errand); });
  return tables;
}

/// It is only ever sent in brackets, where nothing but a query can stand.
TablePtr describe_query(Source& source, const Client& client, const std::string& query, CancelToken& cancel) {
  const std::string bracketed = fmt::format("({}\n)", without_semicolon(query));
  std::vector<TrinoColumn> columns;
  if (const std::optional<Failure> failure = ask_columns(bracketed, client, {cancel}, columns)) {
    const Error refusal = client.failed(*failure, query);
    throw failure->name == "SYNTAX_ERROR" ? refusal.hint("Weft only reads its sources, so this must be a query")
                                          : refusal;
  }
  std::vector<std::string> names;
  while (names.size() < columns.size()) names.push_back(fmt::format("c{}", names.size() + 1));
  const auto table = std::make_shared<TrinoTable>(source, "query",
                                                  fmt::format("(SELECT * FROM {} q({}))", bracketed, join(names, ", ")),
                                                  RemoteTable::Kind::Subquery);
  for (size_t i = 0; i < columns.size(); ++i) table->add(columns[i], names[i]);
  return table;
}

std::vector<std::string> list_tables(const Client& client, CancelToken& cancel) {
  const Address& address = client.address();
  std::vector<std::string> names;
  for (const TableName& name : tables_like({address.catalog, address.schema}, client, {cancel})) {
    names.push_back((address.catalog.empty() ? name.catalog + '.' : "") +
                    (address.schema.empty() ? name.schema + '.' : "") + name.table);
  }
  return names;
}

}  // namespace weft::trino
