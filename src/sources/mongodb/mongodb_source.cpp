#include "sources/mongodb/mongodb_source.hpp"

#include <utility>

#include "catalog/threaded_source.hpp"
#include "sources/mongodb/collection.hpp"
#include "sources/mongodb/connection.hpp"
#include "sources/mongodb/results.hpp"
#include "sources/mongodb/translate.hpp"
#include "sources/sql/url.hpp"

namespace weft::mongodb {
namespace {

constexpr SourceProfile kProfile{.request_cost = 50'000, .scan_cost = 30, .row_cost = 100, .most_keys = 50'000};

class MongoSource final : public Source {
 public:
  MongoSource(std::string name, std::string url)
      : Source(std::move(name), kProfile), pool_([this, url = std::move(url)](CancelToken& cancel) {
          return std::make_unique<Session>(this->name(), url, cancel);
        }) {}

  std::unique_ptr<Source> twin() override { return std::make_unique<MongoSource>(*this); }
  void set_limits(const SourceLimits& limits) override { pool_.set_limits(limits); }
  bool is_busy() const override { return pool_.is_busy(); }

  std::vector<TablePtr> find_tables(std::span<const TablePath> paths, CancelToken& cancel) override {
    std::vector<TablePtr> tables(paths.size());
    with_session(pool_, {cancel}, [&](Session& session) {
      for (size_t i = 0; i < paths.size(); ++i) tables[i] = find_collection(*this, pool_, paths[i], session, cancel);
    });
    return tables;
  }

  std::vector<std::string> table_names(CancelToken& cancel) override {
    std::vector<std::string> names;
    with_session(pool_, {cancel}, [&](Session& session) { names = list_collections(session, cancel); });
    return names;
  }

  Translation translate(const Plan& fragment, const ColumnSet& needed, ExprFactory& make) override {
    return translate_to_pipeline(fragment, needed, make);
  }

  std::string describe(const Request& request, std::span<const KeyFilter> keys) const override {
    return static_cast<const PipelineRequest&>(request).pipeline(keys);
  }

  std::unique_ptr<RowSource> open(const Request& request, const ReadContext& context) override {
    return std::make_unique<ThreadedSource>(context, [this, &request, context](const ThreadedSource::Deliver& deliver) {
      read_rows(pool_, static_cast<const PipelineRequest&>(request), context, deliver);
    });
  }

 private:
  Pool pool_;
};

}  // namespace

std::unique_ptr<Source> make_source(std::string name, std::string url) {
  check_url(name, url);
  return std::make_unique<MongoSource>(std::move(name), std::move(url));
}

}  // namespace weft::mongodb
