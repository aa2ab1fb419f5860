#include "sources/sqlite/tables.hpp"

#include <map>
#include <sstream>

#include "sources/sql/request.hpp"
#include "sources/sqlite/values.hpp"

namespace weft::sqlite {
namespace {

constexpr const char* kTables =
    "SELECT name, type = 'view', wr FROM pragma_table_list WHERE schema = 'main' AND name NOT GLOB 'sqlite_*' ORDER BY "
    "name";

/// The type that a column is declared to have, unless only its values can tell. Alone, a quoted name that is no column
/// would be taken for a string, so `column` names its table too.
std::optional<Type> type_by_declaration(const Database& database, const std::string& declaration,
                                        const std::string& column, const std::string& from) {
  const std::optional<Type> declared = declared_type(declaration);
  if (!declared || !declared->is_instant()) return declared;
  // A time stored as a number could count seconds, milliseconds or Julian days, so it stays a number.
  const TextRows first =
      database.query(fmt::format("SELECT typeof({0}) FROM {1} WHERE {0} IS NOT NULL LIMIT 1", column, from));
  return !first.empty() && (first[0][0] == "integer" || first[0][0] == "real") ? std::nullopt : declared;
}

Type type_of_values(const Database& database, const std::string& column, const std::string& from) {
  const std::string kinds =
      database.query(fmt::format("SELECT group_concat(DISTINCT typeof({})) FROM {}", column, from))[0][0];
  const auto has = [&](std::string_view kind) { return kinds.find(kind) != std::string::npos; };
  if (has("blob")) return TypeId::Bytes;
  if (has("text") || (!has("real") && !has("integer"))) return TypeId::Text;
  return has("real") ? TypeId::Double : TypeId::BigInt;
}

class SqliteTable final : public RemoteTable {
 public:
  SqliteTable(Source& source, const Database& database, const TextRow& entry, KnownColumns& known)
      : RemoteTable(source, entry[0], quote(entry[0], '"')) {
    const bool is_view = entry[1] == "1";
    // A primary key without an index of its own is the rowid, which is never NULL.
    const std::string listing = fmt::format(R"(
      SELECT name, type, "notnull" OR pk > 0 AND NOT EXISTS (SELECT 1 FROM pragma_index_list({0}) WHERE origin = 'pk'), pk > 0,
             pk = 1 OR name IN (SELECT p.name FROM pragma_index_list({0}) i, pragma_index_info(i.name) p WHERE seqno = 0 AND NOT partial)
      FROM pragma_table_xinfo({0}) WHERE hidden <> 1)",
                                            quote(name(), '\''));
    for (const TextRow& row : database.query(listing)) {
      const std::string reference = sql() + '.' + quote(row[0], '"');
      // In a view, BLOB can stand for a column of no particular type.
      const std::optional<Type> declared =
          is_view && row[1] == "BLOB" ? std::nullopt : type_by_declaration(database, row[1], reference, sql());
      const TableColumn column{.name = row[0],
                               .type = declared ? *declared : type_of_values(database, reference, sql()),
                               .not_null = row[2] == "1",
                               .in_primary_key = row[3] == "1",
                               .is_indexed = row[4] == "1"};
      add_remote_column(column, treatment_of(database, column, declared && !is_view, known));
    }
    if (is_view) return;
    survey(database, entry[2] != "1");
    find_keys(database);
  }

  std::optional<double> row_count() const override { return rows_; }
  ColumnStatistics statistics(size_t column) const override {
    const auto distinct = distinct_.find(column);
    return {.distinct = distinct == distinct_.end() ? std::nullopt : std::optional(distinct->second),
            .sample = sample_.empty() ? nullptr : sample_[column]};
  }

 private:
  /// A comparison of the bare column can use an index. That must not depend on a collation that only its owner has.
  RemoteColumn treatment_of(const Database& database, const TableColumn& column, bool is_declared,
                            KnownColumns& known) const {
    const size_t number = known.number_of({column.type, describe_column(source(), name(), column.name)});
    RemoteColumn remote{.name = quote(column.name, '"'),
                        .value = fmt::format("weft_read({{}}, {})", number),
                        .exact = SqliteDialect::agreement_of(column.type, database.stores_utf8())};
    if (is_declared && (column.type == TypeId::BigInt || column.type == TypeId::Double))
      remote.superset = Agreement::Order;
    if (!is_declared || column.type != TypeId::Text) return remote;
    remote.collation = upper_case(database.collation_of(name(), column.name));
    if (remote.collation == "NOCASE" || remote.collation == "RTRIM") remote.superset = Agreement::Equality;
    if (remote.collation == "BINARY") remote.superset = remote.exact;
    return remote;
  }

  /// Only integers and text count, since values of other types can differ there and be equal here.
  void find_keys(const Database& database) {
    const auto add_if_exact = [&](std::vector<size_t> key) {
      const auto is_exact = [&](size_t column) {
        return column < columns().size() && remote(column).superset != Agreement::None &&
               !columns()[column].type.is_float();
      };
      if (!key.empty() && std::ranges::all_of(key, is_exact)) add_key(std::move(key));
    };
    std::vector<size_t> primary;
    for (size_t i = 0; i < columns().size(); ++i) {
      if (columns()[i].in_primary_key) primary.push_back(i);
    }
    add_if_exact(std::move(primary));

    const bool is_analyzed = !database.query("SELECT 1 FROM sqlite_schema WHERE name = 'sqlite_stat1'").empty();
    const std::string indexes =
        fmt::format(R"(SELECT name, "unique", {} FROM pragma_index_list({}) i WHERE NOT partial)",
                    is_analyzed ? "(SELECT stat FROM sqlite_stat1 WHERE idx = i.name)" : "''", quote(name(), '\''));
    for (const TextRow& index : database.query(indexes)) {
      std::vector<size_t> key;
      for (const TextRow& part :
           database.query(fmt::format("SELECT name FROM pragma_index_info({})", quote(index[0], '\''))))
        key.push_back(
            static_cast<size_t>(std::ranges::find(columns(), part[0], &TableColumn::name) - columns().begin()));
      // The statistics are the rows, and then the rows for each value of the first column. Those are rounded up.
      std::istringstream statistics(index[2]);
      if (double rows = 0, each = 0; statistics >> rows >> each && each > 0 && !key.empty())
        distinct_[key[0]] = rows / each;
      if (index[1] == "1") add_if_exact(std::move(key));
    }
  }

  /// Counts the rows, or estimates them where that would take long. The sample is spread over their ids, or without
  /// those is the first rows.
  void survey(const Database& database, bool has_rowid) {
    constexpr int kMostRowsCounted = 100'000;
    constexpr int kSampleRows = 1024;
    rows_ = std::stod(
        database.query(fmt::format("SELECT count(*) FROM (SELECT 1 FROM {} LIMIT {})", sql(), kMostRowsCounted))[0][0]);
    if (rows_ == kMostRowsCounted && has_rowid) {
      const std::string span =
          fmt::format("SELECT 1.0 + (SELECT max(_rowid_) FROM {0}) - (SELECT min(_rowid_) FROM {0})", sql());
      rows_ = std::max<double>(kMostRowsCounted, std::strtod(database.query(span)[0][0].c_str(), nullptr));
    }

    std::vector<Column> sample;
    std::vector<std::string> selected;
    for (const TableColumn& column : columns()) {
      // A value can be large, and its start tells as much.
      const std::string value = sql() + '.' + remote(sample.size()).name;
      selected.push_back(column.type.physical() == Physical::String ? fmt::format("substr({}, 1, 200)", value) : value);
      sample.emplace_back(column.type);
    }
    const std::string spread = fmt::format(R"(
      WHERE _rowid_ IN (
        WITH RECURSIVE weft_steps(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM weft_steps WHERE i < {1} - 1),
          weft_ids(low, high) AS MATERIALIZED (SELECT (SELECT min(_rowid_) FROM {0}), (SELECT max(_rowid_) FROM {0}))
        SELECT (SELECT min(_rowid_) FROM {0} WHERE _rowid_ >= low + (i + i * 61803 % 100000 / 1e5) * (high - low) / {1})
        FROM weft_steps, weft_ids))",
                                           sql(), kSampleRows);
    const bool is_spread =
        has_rowid && rows_ > kSampleRows && std::ranges::count(columns(), "_rowid_", &TableColumn::name) == 0;
    database.for_each_row(
        fmt::format("SELECT {} FROM {} {} LIMIT {}", join(selected, ", "), sql(), is_spread ? spread : "", kSampleRows),
        [&](sqlite3_stmt* row) {
          for (size_t i = 0; i < sample.size(); ++i) {
            const size_t at = sample[i].add_row();
            if (store_value(sqlite3_column_value(row, static_cast<int>(i)), sample[i], at)) continue;
            sample[i].set_null(at);
            distrust(i);
          }
        });
    for (Column& column : sample) sample_.push_back(share(std::move(column)));
  }

  std::optional<double> rows_;
  std::vector<ColumnPtr> sample_;
  std::map<size_t, double> distinct_;
};

}  // namespace

TablePtr load_table(Source& source, const Database& database, TablePath path, KnownColumns& known) {
  if (path.size() > 2 || (path.size() == 2 && path[0].text != "main")) return nullptr;
  const TextRows tables = database.query(kTables);
  const TextRow* entry = path.back().find(tables, [](const TextRow& row) -> const std::string& { return row[0]; });
  return entry ? std::make_shared<SqliteTable>(source, database, *entry, known) : nullptr;
}

/// It is run in brackets, where only a query can stand.
TablePtr describe_query(Source& source, const Database& database, const std::string& query) {
  const TextRows fields = database.describe(without_semicolon(query));
  if (fields.empty()) throw not_a_query(source);
  std::vector<std::string> names;
  while (names.size() < fields.size()) names.push_back(fmt::format("c{}", names.size() + 1));
  const auto table =
      std::make_shared<RemoteTable>(source, "query",
                                    fmt::format("(WITH weft_query({}) AS ({}\n) SELECT * FROM weft_query)",
                                                join(names, ", "), without_semicolon(query)),
                                    RemoteTable::Kind::Subquery);
  check_is_query(source, [&] { database.describe("SELECT * FROM " + table->sql()); });
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::optional<Type> declared = type_by_declaration(database, fields[i][1], names[i], table->sql());
    table->add_remote_column({fields[i][0], declared ? *declared : type_of_values(database, names[i], table->sql())},
                             {.name = names[i], .value = ""});
  }
  return table;
}

std::vector<std::string> list_tables(const Database& database) {
  std::vector<std::string> names;
  for (const TextRow& row : database.query(kTables)) names.push_back(row[0]);
  return names;
}

}  // namespace weft::sqlite
