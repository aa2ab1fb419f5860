#include "sources/postgres/postgres_source.hpp"

#include "sources/postgres/dialect.hpp"
#include "sources/postgres/scan.hpp"
#include "sources/postgres/tables.hpp"

namespace weft::postgres {
namespace {

constexpr SourceProfile kProfile{.request_cost = 50'000,
                                 .scan_cost = 8,
                                 .row_cost = 40,
                                 .most_keys = 200'000,
                                 .joins = true,
                                 .hashes_joins = true,
                                 .splits_scans = true};

class PostgresSource final : public Server {
 public:
  PostgresSource(std::string name, std::string url) : Server(std::move(name), kProfile, std::move(url)) {}

  std::vector<TablePtr> find_tables(std::span<const TablePath> paths, CancelToken& cancel) override {
    std::vector<TablePtr> tables;
    inquire(cancel, [&](Session& session) { tables = load_tables(*this, session, paths, irregular_, cancel); });
    return tables;
  }

  std::vector<std::string> table_names(CancelToken& cancel) override {
    std::vector<std::string> names;
    inquire(cancel, [&](Session& session) { names = list_tables(session, cancel); });
    return names;
  }

  TablePtr native_query(const std::string& text, CancelToken& cancel) override {
    TablePtr table;
    inquire(cancel, [&](Session& session) { table = describe_query(*this, session, text, irregular_, cancel); });
    return table;
  }

  Translation translate(const Plan& fragment, const ColumnSet& needed, ExprFactory& make) override {
    return translate_to_sql(fragment, needed, dialect_, make);
  }

  std::unique_ptr<RowSource> open(const Request& request, const ReadContext& context) override {
    return std::make_unique<ThreadedSource>(context, [this, &request, context](const ThreadedSource::Deliver& deliver) {
      read_rows(*this, static_cast<const SqlRequest&>(request), irregular_, context, deliver);
    });
  }

 private:
  /// Each table comes from such a question, so the dialect is known before anything is translated.
  void inquire(CancelToken& cancel, FunctionRef<void(Session&)> ask) {
    with_session({cancel}, [&](Session& session) {
      dialect_ = std::make_shared<PostgresDialect>(session.stores_utf8(), session.version());
      ask(session);
    });
  }

  IrregularArrays irregular_;
  std::shared_ptr<Dialect> dialect_;
};

}  // namespace

std::unique_ptr<Source> make_source(std::string name, std::string url) {
  check_url(name, url);
  return std::make_unique<PostgresSource>(std::move(name), std::move(url));
}

}  // namespace weft::postgres
