#include "sources/sqlite/sqlite_source.hpp"

#include <map>
#include <sstream>

#include "catalog/threaded_source.hpp"
#include "sources/sql/render.hpp"
#include "sources/sqlite/database.hpp"
#include "sources/sqlite/values.hpp"

namespace weft::sqlite {
namespace {

using TextRow = std::vector<std::string>;

constexpr const char* kTables =
    "SELECT name, type = 'view', wr FROM pragma_table_list WHERE schema = 'main' AND name NOT GLOB 'sqlite_*' ORDER BY "
    "name";

/// Only integers and text compare there as they do here. Decimals are floats to it, and dates are text.
std::optional<std::string> literal(const Column& values, size_t row) {
  if (values.type().is_integer()) return std::to_string(values.at<int64_t>(row));
  if (values.type() != TypeId::Text || values.text(row).find('\0') != std::string_view::npos) return std::nullopt;
  return quote(values.text(row), '\'');
}

/// SQLite refuses an expression that is more than 1,000 levels deep.
constexpr Dialect kDialect{.literal = literal, .most_terms = 900};

class SqliteTable final : public RemoteTable {
 public:
  SqliteTable(Source& source, const Database& database, const TextRow& entry)
      : RemoteTable(source, entry[0], quote(entry[0], '"')) {
    const bool is_view = entry[1] == "1";
    const bool is_utf8 = database.query("PRAGMA encoding")[0][0] == "UTF-8";
    // A primary key without an index of its own is the rowid, which is never NULL.
    const std::string sql = fmt::format(R"(
      SELECT name, type, "notnull" OR pk > 0 AND NOT EXISTS (SELECT 1 FROM pragma_index_list({0}) WHERE origin = 'pk'), pk > 0
      FROM pragma_table_xinfo({0}) WHERE hidden <> 1)",
                                        quote(name(), '\''));
    for (const TextRow& column : database.query(sql)) {
      // Alone, a quoted name that is no column would be taken for a string.
      RemoteColumn remote{sql_name() + '.' + quote(column[0], '"')};
      // In a view, BLOB can stand for a column of no particular type.
      std::optional<Type> declared = is_view && column[1] == "BLOB" ? std::nullopt : declared_type(column[1]);
      // A time stored as a number could count seconds, milliseconds or Julian days, so it stays a number.
      if (declared && declared->is_instant() && starts_with_number(database, remote.value)) declared.reset();
      if (!is_view && declared == TypeId::BigInt) remote.for_equality = remote.for_order = remote.value;
      if (!is_view && declared == TypeId::Text) remote.for_equality = remote.value + " COLLATE BINARY";
      if (declared == TypeId::Text && is_utf8) remote.for_order = remote.for_equality;
      const Type type = declared ? *declared : type_of_values(database, remote.value);
      add_remote_column({column[0], type, column[2] == "1", column[3] == "1"}, std::move(remote));
    }
    if (is_view) return;
    find_keys(database);
    survey(database, entry[2] != "1");
  }

  std::optional<double> row_count() const override { return rows_; }
  ColumnStatistics statistics(size_t column) const override {
    const auto distinct = distinct_.find(column);
    return {.distinct = distinct == distinct_.end() ? std::nullopt : std::optional(distinct->second),
            .sample = sample_.empty() ? nullptr : sample_[column]};
  }

 private:
  bool starts_with_number(const Database& database, const std::string& column) const {
    const std::vector<TextRow> first =
        database.query(fmt::format("SELECT typeof({0}) FROM {1} WHERE {0} IS NOT NULL LIMIT 1", column, sql_name()));
    return !first.empty() && (first[0][0] == "integer" || first[0][0] == "real");
  }

  Type type_of_values(const Database& database, const std::string& column) const {
    const std::string kinds =
        database.query(fmt::format("SELECT group_concat(DISTINCT typeof({})) FROM {}", column, sql_name()))[0][0];
    const auto has = [&](std::string_view kind) { return kinds.find(kind) != std::string::npos; };
    if (has("blob")) return TypeId::Bytes;
    if (has("text") || (!has("real") && !has("integer"))) return TypeId::Text;
    return has("real") ? TypeId::Double : TypeId::BigInt;
  }

  /// Only integers and text count, since values of other types can differ there and be equal here.
  void find_keys(const Database& database) {
    const auto add_if_exact = [&](std::vector<size_t> key) {
      const auto is_exact = [&](size_t column) {
        return column < columns().size() && !remote(column).for_equality.empty();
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
    rows_ = std::stod(database.query(
        fmt::format("SELECT count(*) FROM (SELECT 1 FROM {} LIMIT {})", sql_name(), kMostRowsCounted))[0][0]);
    if (rows_ == kMostRowsCounted && has_rowid) {
      const std::string sql =
          fmt::format("SELECT 1.0 + (SELECT max(_rowid_) FROM {0}) - (SELECT min(_rowid_) FROM {0})", sql_name());
      rows_ = std::max<double>(kMostRowsCounted, std::strtod(database.query(sql)[0][0].c_str(), nullptr));
    }

    std::vector<Column> sample;
    std::vector<std::string> selected;
    for (const TableColumn& column : columns()) {
      // A value can be large, and its start tells as much.
      const std::string& value = remote(sample.size()).value;
      selected.push_back(column.type.physical() == Physical::String ? fmt::format("substr({}, 1, 200)", value) : value);
      sample.emplace_back(column.type);
    }
    const std::string spread = fmt::format(R"(
      WHERE _rowid_ IN (
        WITH RECURSIVE weft_steps(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM weft_steps WHERE i < {1} - 1),
          weft_ids(low, high) AS MATERIALIZED (SELECT (SELECT min(_rowid_) FROM {0}), (SELECT max(_rowid_) FROM {0}))
        SELECT (SELECT min(_rowid_) FROM {0} WHERE _rowid_ >= low + (i + i * 61803 % 100000 / 1e5) * (high - low) / {1})
        FROM weft_steps, weft_ids))",
                                           sql_name(), kSampleRows);
    const bool is_spread =
        has_rowid && rows_ > kSampleRows && std::ranges::count(columns(), "_rowid_", &TableColumn::name) == 0;
    database.for_each_row(fmt::format("SELECT {} FROM {} {} LIMIT {}", join(selected, ", "), sql_name(),
                                      is_spread ? spread : "", kSampleRows),
                          [&](sqlite3_stmt* row) {
                            for (int i = 0; Column & column : sample) {
                              const size_t at = column.add_row();
                              if (!store_value(sqlite3_column_value(row, i++), column, at)) column.set_null(at);
                            }
                          });
    for (Column& column : sample) sample_.push_back(share(std::move(column)));
  }

  std::optional<double> rows_;
  std::vector<ColumnPtr> sample_;
  std::map<size_t, double> distinct_;
};

size_t size_of(sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  return type == SQLITE_INTEGER || type == SQLITE_FLOAT ? sizeof(int64_t)
                                                        : static_cast<size_t>(sqlite3_value_bytes(value));
}

void read_rows(const Database& database, const SqlRequest& request, const ReadContext& context,
               const ThreadedSource::Deliver& deliver) {
  std::vector<Type> types;
  for (const size_t index : request.columns) types.push_back(request.table->columns()[index].type);
  std::vector<Column> columns = empty_columns(types);
  size_t rows = 0;
  const auto flush = [&] {
    deliver(
        [batch = Batch::of(std::exchange(columns, empty_columns(types)), std::exchange(rows, 0))] { return batch; });
  };
  database.for_each_row(request.text, [&](sqlite3_stmt* row) {
    for (size_t i = 0; i < columns.size(); ++i) {
      sqlite3_value* value = sqlite3_column_value(row, static_cast<int>(i));
      if (context.on_bytes) context.on_bytes(size_of(value));
      if (store_value(value, columns[i], columns[i].add_row())) continue;
      throw error(ErrorKind::BadData, "column \"{}\" of {}.{} is {}, but holds {}",
                  printable(request.table->columns()[request.columns[i]].name), request.source->name(),
                  printable(request.table->name()), types[i].name(), describe(value))
          .hint("correct the value, or read the column through a view that casts it to TEXT");
    }
    if (++rows == context.batch_rows) flush();
  });
  if (rows > 0) flush();
}

class SqliteSource final : public Source {
 public:
  SqliteSource(std::string name, std::string path) : Source(std::move(name)), path_(std::move(path)) {}

  std::shared_ptr<const Table> find_table(std::span<const Identifier> path, CancelToken& cancel) override {
    if (path.size() > 2 || (path.size() == 2 && path[0].text != "main")) return nullptr;
    const Database database(name(), path_, cancel);
    const std::vector<TextRow> tables = database.query(kTables);
    const TextRow* entry = path.back().find(tables, [](const TextRow& row) -> const std::string& { return row[0]; });
    return entry ? std::make_shared<SqliteTable>(*this, database, *entry) : nullptr;
  }

  std::vector<std::string> table_names(CancelToken& cancel) override {
    std::vector<std::string> names;
    for (const TextRow& row : Database(name(), path_, cancel).query(kTables)) names.push_back(row[0]);
    return names;
  }

  Translation translate(const Plan& fragment, const ColumnSet& needed, Arena& arena) override {
    return translate_to_sql(fragment, needed, kDialect, arena);
  }

  std::unique_ptr<RowSource> open(const Request& request, const ReadContext& context) override {
    return std::make_unique<ThreadedSource>(context, [this, &request, context](const ThreadedSource::Deliver& deliver) {
      read_rows(Database(name(), path_, context.stop), static_cast<const SqlRequest&>(request), context, deliver);
    });
  }

 private:
  std::string path_;
};

}  // namespace

std::unique_ptr<Source> make_source(std::string name, std::string url) {
  url.erase(0, url.starts_with("sqlite://") ? std::string_view("sqlite://").size() : url.find(':') + 1);
  if (url.empty()) throw error(ErrorKind::Usage, "source \"{}\" needs a path after sqlite:", name);
  return std::make_unique<SqliteSource>(std::move(name), std::move(url));
}

}  // namespace weft::sqlite
