#include "sources/sqlite/sqlite_source.hpp"

#include "sources/sql/batch_builder.hpp"
#include "sources/sql/translate.hpp"
#include "sources/sqlite/encoding.hpp"
#include "sources/sqlite/tables.hpp"

namespace weft::sqlite {
namespace {

constexpr SourceProfile kProfile{
    .request_cost = 20'000, .scan_cost = 5, .row_cost = 15, .most_keys = 50'000, .joins = true, .is_embedded = true};

size_t size_of(sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  return type == SQLITE_INTEGER || type == SQLITE_FLOAT ? sizeof(int64_t)
                                                        : static_cast<size_t>(sqlite3_value_bytes(value));
}

class SqliteSource final : public SqlSource {
 public:
  SqliteSource(std::string name, std::string path) : SqlSource(std::move(name), kProfile), path_(std::move(path)) {}

  std::unique_ptr<Source> twin() override { return std::make_unique<SqliteSource>(name(), path_); }

  std::vector<TablePtr> find_tables(std::span<const TablePath> paths, CancelToken& cancel) override {
    const Database database(name(), path_, cancel);
    stores_utf8_ = database.stores_utf8();
    std::vector<TablePtr> tables;
    for (const TablePath path : paths) tables.push_back(load_table(*this, database, path, known_));
    return tables;
  }

  std::vector<std::string> table_names(CancelToken& cancel) override {
    return list_tables(Database(name(), path_, cancel));
  }

  TablePtr native_query(const std::string& text, CancelToken& cancel) override {
    return describe_query(*this, Database(name(), path_, cancel), text);
  }

  Translation translate(const Plan& fragment, const ColumnSet& needed, ExprFactory& make) override {
    return translate_to_sql(fragment, needed, std::make_shared<SqliteDialect>(make, stores_utf8_), make);
  }

  /// Weft's own evaluator runs on this thread, and needs a deep stack.
  std::unique_ptr<RowSource> open(const Request& request, const ReadContext& context) override {
    const auto produce = [this, &request, context](const ThreadedSource::Deliver& deliver) {
      read_rows(static_cast<const SqlRequest&>(request), context, deliver);
    };
    return std::make_unique<ThreadedSource>(context, produce, Stack::ForData);
  }

 private:
  void read_rows(const SqlRequest& request, const ReadContext& context, const ThreadedSource::Deliver& deliver) const {
    Database database(name(), path_, context.stop);
    add_callbacks(database, known_, static_cast<const SqliteDialect&>(*request.dialect));
    BatchBuilder batches(request, context, deliver);
    database.for_each_row(request.text_with(context.keys), [&](sqlite3_stmt* row) {
      size_t bytes = 0;
      for (auto column = batches.columns().begin(); const SqlRequest::Output& output : request.outputs) {
        sqlite3_value* value = sqlite3_column_value(row, static_cast<int>(output.field));
        output.term.table ? read_stored(value, *column, batches.row(), [&] { return request.describe(output); })
                          : take(value, *column, batches.row());
        bytes += size_of(value);
        ++column;
      }
      batches.end_row(bytes);
    });
    batches.flush();
  }

  std::string path_;
  KnownColumns known_;
  bool stores_utf8_ = true;
};

}  // namespace

std::unique_ptr<Source> make_source(std::string name, std::string url) {
  url.erase(0, url.starts_with("sqlite://") ? std::string_view("sqlite://").size() : url.find(':') + 1);
  if (url.empty()) throw error(ErrorKind::Usage, "source \"{}\" needs a path after sqlite:", name);
  return std::make_unique<SqliteSource>(std::move(name), std::move(url));
}

}  // namespace weft::sqlite
