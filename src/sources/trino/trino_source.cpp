#include "sources/trino/trino_source.hpp"

#include "sources/trino/coordinator.hpp"
#include "sources/trino/tables.hpp"

namespace weft::trino {
namespace {

class TrinoSource final : public SqlSource {
 public:
  TrinoSource(const std::string& name, Address address)
      : SqlSource(name, kProfile), coordinator_(name, std::move(address)) {}

  std::unique_ptr<Source> twin() override {
    return std::make_unique<TrinoSource>(name(), coordinator_.client().address());
  }
  void set_limits(const SourceLimits& limits) override { coordinator_.begin_statement(limits); }
  bool is_busy() const override { return coordinator_.client().is_busy(); }

  std::vector<TablePtr> find_tables(std::span<const TablePath> paths, CancelToken& cancel) override {
    return load_tables(*this, coordinator_.client(), paths, cancel);
  }

  std::vector<std::string> table_names(CancelToken& cancel) override {
    return list_tables(coordinator_.client(), cancel);
  }

  TablePtr native_query(const std::string& text, CancelToken& cancel) override {
    return describe_query(*this, coordinator_.client(), text, cancel);
  }

  Translation translate(const Plan& fragment, const ColumnSet& needed, ExprFactory& make) override {
    return coordinator_.translate(fragment, needed, make);
  }

  /// A native query is sent as a subquery, whose ORDER BY Trino would drop.
  std::unique_ptr<RowSource> open(const Request& request, const ReadContext& context) override {
    const auto& sql = static_cast<const SqlRequest&>(request);
    std::vector<std::string> session;
    if (sql.is_native()) session.emplace_back("skip_redundant_sort=false");
    return coordinator_.open(sql, context, std::move(session));
  }

 private:
  Coordinator coordinator_;
};

}  // namespace

std::unique_ptr<Source> make_source(std::string name, std::string url) {
  return std::make_unique<TrinoSource>(name, Address::parse(name, url));
}

}  // namespace weft::trino
