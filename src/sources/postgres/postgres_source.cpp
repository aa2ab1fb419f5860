#include "sources/postgres/postgres_source.hpp"

#include "sources/postgres/dialect.hpp"
#include "sources/postgres/scan.hpp"
#include "sources/postgres/tables.hpp"
#include "sources/sql/url.hpp"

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

  std::unique_ptr<Source> twin() override { return std::make_unique<PostgresSource>(*this); }

  std::vector<TablePtr> find_tables_briefly(std::span<const TablePath> paths, CancelToken& cancel) override {
    return inquire(cancel,
                   [&](Session& session) { return load_tables(*this, session, paths, nullptr, *irregular_, cancel); });
  }

 private:
  std::shared_ptr<Dialect> dialect_of(const Session& session) const override {
    return std::make_shared<PostgresDialect>(session.stores_utf8(), session.version());
  }

  std::vector<TablePtr> tables_at(std::span<const TablePath> paths, Session& session, CancelToken& cancel) override {
    return load_tables(*this, session, paths, known_.get(), *irregular_, cancel);
  }

  std::vector<std::string> all_names(Session& session, CancelToken& cancel) override {
    return list_tables(session, cancel);
  }

  TablePtr result_of(const std::string& query, Session& session, CancelToken& cancel) override {
    return describe_query(*this, session, query, *irregular_, cancel);
  }

  void run(const SqlRequest& request, const ReadContext& context, const ThreadedSource::Deliver& deliver) override {
    read_rows(*this, request, *irregular_, context, deliver);
  }

  std::shared_ptr<KnownTables> known_ = no_known_tables();
  std::shared_ptr<IrregularArrays> irregular_ = std::make_shared<IrregularArrays>();
};

}  // namespace

std::unique_ptr<Source> make_source(std::string name, std::string url) {
  check_url(name, url);
  return std::make_unique<PostgresSource>(std::move(name), std::move(url));
}

}  // namespace weft::postgres
