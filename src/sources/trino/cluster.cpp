// Each request to a database becomes a pass-through query, in the catalog that stands for that database.

#include "sources/trino/cluster.hpp"

#include <charconv>
#include <map>
#include <set>

#include "sources/trino/connectors.hpp"
#include "sources/trino/coordinator.hpp"
#include "sources/trino/dialect.hpp"

namespace weft::trino {
namespace {

constexpr std::string_view kName = "cluster";

/// Trino has no statistics of a pass-through query. So it keeps Weft's order of joins, and shares out every one.
constexpr auto kSession =
    std::to_array<std::string_view>({"join_reordering_strategy=NONE", "join_distribution_type=PARTITIONED"});
/// From this version on Trino always has large dynamic filters, and refuses the property that asks for them.
constexpr int64_t kAlwaysHasLargeFilters = 480;
/// Weft has already given each database all that it computes exactly. It gets only a join's keys besides.
constexpr auto kCatalogSession = std::to_array<std::string_view>(
    {"join_pushdown_enabled=false", "aggregation_pushdown_enabled=false", "topn_pushdown_enabled=false",
     "complex_expression_pushdown=false", "domain_compaction_threshold=10000"});

/// Whether it says that Weft's request asks more than Trino can do, and not that a source, a node or a value is at
/// fault.
bool is_beyond_trino(const Failure& failure) {
  constexpr auto kLimits = std::to_array<std::string_view>(
      {"NOT_SUPPORTED", "QUERY_HAS_TOO_MANY_STAGES", "QUERY_TEXT_TOO_LARGE", "COMPILER_ERROR"});
  return std::ranges::count(kLimits, failure.name) > 0 || is_of_missing_value(failure.message);
}

const SqlRequest& request_of(const Fetch& fetch) { return static_cast<const SqlRequest&>(*fetch.request); }

class TrinoCluster final : public Cluster {
 public:
  explicit TrinoCluster(Address address)
      : Cluster(std::string(kName), kProfile), coordinator_(std::string(kName), std::move(address)) {}

  void set_limits(const SourceLimits& limits) override {
    coordinator_.begin_statement(limits);
    catalogs_used_.clear();
    has_failed_ = false;
  }
  bool is_busy() const override { return coordinator_.client().is_busy(); }

  std::optional<std::string> obstacle_to(const Fetch& fetch, CancelToken& cancel) override {
    if (has_failed_) return "it has failed at this statement";
    const Source& source = *fetch.request->source;
    const std::optional<Connector> connector = connector_for(source);
    if (!connector) return is_own(fetch) ? std::nullopt : std::optional("it is not asked to read this source");
    const std::string catalog = catalog_for(source);
    if (!has_catalog(catalog, *connector, cancel))
      return fmt::format("it has no catalog \"{}\" for such a database", printable(catalog));
    if (std::optional<std::string> reason = needs_own_session(*connector, fetch)) return reason;
    const SqlRequest& request = request_of(fetch);
    for (const ColumnId id : fetch.columns | ColumnSet::of(request.order, &SortKey::column)) {
      const SqlTerm& term = request.terms.at(id);
      if (!passage_of(*connector, *request.dialect, term)) return "it would not carry " + request.describe({term});
    }
    catalogs_used_.insert(catalog);
    return std::nullopt;
  }

  Translation translate(const Plan& fragment, const ColumnSet& needed, ExprFactory& make) override {
    return coordinator_.translate(fragment, needed, make, [&](const Fetch& fetch, const ColumnSet& columns) -> auto& {
      return *make.arena().own(table_for(fetch, columns, make));
    });
  }

  std::string describe(const Request& request, std::span<const KeyFilter> keys) const override {
    return static_cast<const SqlRequest&>(request).text_with(keys);
  }

  std::unique_ptr<RowSource> open(const Request& request, const ReadContext& context) override {
    std::vector<std::string> session(kSession.begin(), kSession.end());
    if (version_ < kAlwaysHasLargeFilters) session.emplace_back("enable_large_dynamic_filters=true");
    for (const std::string& catalog : catalogs_used_) {
      for (const std::string_view property : kCatalogSession)
        session.push_back(fmt::format("{}.{}", catalog, property));
    }
    return coordinator_.open(
        static_cast<const SqlRequest&>(request), context, std::move(session),
        [this](const Failure& failure) { return is_beyond_trino(failure) && (has_failed_ = true); });
  }

 private:
  bool has_catalog(const std::string& name, Connector connector, CancelToken& cancel) {
    if (catalogs_.empty()) {
      const std::string sql = "SELECT catalog_name, connector_name, version() FROM system.metadata.catalogs";
      for (const TextRow& row : coordinator_.client().query(sql, {cancel})) {
        catalogs_[row.at(0)] = row.at(1);
        std::from_chars(row.at(2).data(), row[2].data() + row[2].size(), version_);
      }
    }
    const auto found = catalogs_.find(name);
    return found != catalogs_.end() && is_named(connector, found->second);
  }

  /// Whether the request is to this very cluster, as a source, and can as well be a subquery.
  bool is_own(const Fetch& fetch) const {
    const Source& source = *fetch.request->source;
    if (!source.attachment().address.starts_with("trino://")) return false;
    const Address theirs = Address::parse(source.name(), source.attachment().address);
    const Address& ours = coordinator_.client().address();
    const SqlRequest& request = request_of(fetch);
    return theirs.credentials.origin == ours.credentials.origin && theirs.user == ours.user &&
           theirs.credentials.token == ours.credentials.token && theirs.session.empty() && !request.is_native() &&
           !static_cast<const TrinoDialect&>(*request.dialect).has_computed_numerics();
  }

  RemoteTable table_for(const Fetch& fetch, const ColumnSet& columns, const ExprFactory& names) {
    const SqlRequest& request = request_of(fetch);
    const std::optional<Connector> connector = connector_for(*request.source);
    std::vector<std::string> items;
    std::vector<RemoteColumn> remotes;
    for (const ColumnId id : columns) {
      const SqlTerm& term = request.terms.at(id);
      const Passage passage = connector ? passage_of(*connector, *request.dialect, term).value() : Passage{term.sql};
      RemoteColumn& remote =
          remotes.emplace_back(!connector && term.stored() ? *term.stored() : column_of(term.type, passage.value));
      remote.name = fmt::format("c{}", remotes.size());
      items.push_back(passage.selected + " AS " + remote.name);
    }
    const std::string query = request.text_selecting(items);
    RemoteTable table(*this, request.source->name(),
                      connector ? fmt::format("TABLE({}.system.query(query => {}))",
                                              quote(catalog_for(*request.source), '"'), quote(query, '\''))
                                : '(' + query + ')');
    for (size_t i = 0; const ColumnId id : columns)
      table.add_remote_column({names.name_of(id), names.type_of(id)}, std::move(remotes[i++]));
    return table;
  }

  static RemoteColumn column_of(const Type& type, const std::string& value) {
    const TrinoDialect dialect(false);
    return {.selected = value.empty() ? "{}" : dialect.selected(value, type),
            .value = value,
            .exact = dialect.agreement(type)};
  }

  Coordinator coordinator_;
  std::map<std::string, std::string> catalogs_;  // with their connectors
  std::set<std::string> catalogs_used_;          // by this statement
  int64_t version_ = kAlwaysHasLargeFilters;
  std::atomic<bool> has_failed_ = false;
};

}  // namespace

std::unique_ptr<Cluster> make_cluster(std::string_view url) {
  return std::make_unique<TrinoCluster>(Address::parse(std::string(kName), url));
}

}  // namespace weft::trino
