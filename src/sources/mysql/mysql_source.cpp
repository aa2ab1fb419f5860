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

  std::vector<TablePtr> find_tables(std::span<const TablePath> paths, CancelToken& cancel) override {
    std::vector<TablePtr> tables;
    inquire(cancel, [&](Session& session) { tables = load_tables(*this, session, paths, samples_, cancel); });
    return tables;
  }

  std::vector<std::string> table_names(CancelToken& cancel) override {
    std::vector<std::string> names;
    inquire(cancel, [&](Session& session) { names = list_tables(session, cancel); });
    return names;
  }

  TablePtr native_query(const std::string& text, CancelToken& cancel) override {
    TablePtr table;
    inquire(cancel, [&](Session& session) { table = describe_query(*this, session, text, cancel); });
    return table;
  }

  Translation translate(const Plan& fragment, const ColumnSet& needed, ExprFactory& make) override {
    return translate_to_sql(fragment, needed, dialect_, make);
  }

  std::unique_ptr<RowSource> open(const Request& request, const ReadContext& context) override {
    return std::make_unique<ThreadedSource>(context, [this, &request, context](const ThreadedSource::Deliver& deliver) {
      read_rows(static_cast<const SqlRequest&>(request), context, deliver);
    });
  }

 private:
  /// Each table comes from such a question, so the dialect is known before anything is translated.
  void inquire(CancelToken& cancel, FunctionRef<void(Session&)> ask) {
    with_session({cancel}, [&](Session& session) {
      dialect_ = std::make_shared<MysqlDialect>(session.abilities());
      ask(session);
    });
  }

  void read_rows(const SqlRequest& request, const ReadContext& context, const ThreadedSource::Deliver& deliver) {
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

  Samples samples_;
  std::shared_ptr<Dialect> dialect_;
};

}  // namespace

std::unique_ptr<Source> make_source(std::string name, std::string url) {
  Address address = Address::parse(name, url);
  return std::make_unique<MysqlSource>(std::move(name), std::move(address));
}

}  // namespace weft::mysql
