#include "sources/mysql/mysql_source.hpp"

#include "sources/mysql/dialect.hpp"
#include "sources/mysql/rows.hpp"
#include "sources/mysql/tables.hpp"

namespace weft::mysql {
namespace {

constexpr SourceProfile kProfile{
    .request_cost = 50'000, .scan_cost = 20, .row_cost = 40, .most_keys = 50'000, .joins = true};

class MysqlSource final : public Server {
 public:
  MysqlSource(std::string name, Address address) : Server(std::move(name), kProfile, std::move(address)) {}

  std::unique_ptr<Source> twin() override { return std::make_unique<MysqlSource>(*this); }

  std::string product(CancelToken& cancel) override {
    bool is_mariadb = false;
    with_session({cancel}, [&](Session& session) { is_mariadb = session.abilities().is_mariadb; });
    return is_mariadb ? "mariadb" : "mysql";
  }

 private:
  std::shared_ptr<Dialect> dialect_of(const Session& session) const override {
    return std::make_shared<MysqlDialect>(session.abilities());
  }

  std::vector<TablePtr> tables_at(std::span<const TablePath> paths, Session& session, CancelToken& cancel) override {
    return load_tables(*this, session, paths, *samples_, cancel);
  }

  std::vector<std::string> all_names(Session& session, CancelToken& cancel) override {
    return list_tables(session, cancel);
  }

  TablePtr result_of(const std::string& query, Session& session, CancelToken& cancel) override {
    return describe_query(*this, session, query, cancel);
  }

  void run(const SqlRequest& request, const ReadContext& context, const ThreadedSource::Deliver& deliver) override {
    BatchBuilder batches(request, context, deliver);
    with_session({context.stop, context.is_awaited, [&] { return batches.has_delivered(); }}, [&](Session& session) {
      if (request.is_native()) {
        session.retire();
        session.query(kNativeSettings, context.stop);
      }
      batches.start();
      RowDecoder decoder(request, context, batches);
      session.stream(request.text_with(context.keys), context.stop, decoder);
    });
    batches.flush();
  }

  std::shared_ptr<Samples> samples_ = std::make_shared<Samples>();
};

}  // namespace

std::unique_ptr<Source> make_source(std::string name, std::string url) {
  Address address = Address::parse(name, url);
  return std::make_unique<MysqlSource>(std::move(name), std::move(address));
}

}  // namespace weft::mysql
