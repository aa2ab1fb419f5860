#include "sources/http/api_source.hpp"

#include "base/scoped.hpp"
#include "base/text.hpp"
#include "catalog/threaded_source.hpp"
#include "sources/http/api_table.hpp"

namespace weft::http {
namespace {

/// It is offered nothing but scans. It takes any number of keys, since it has no other way to find their rows.
constexpr SourceProfile kProfile{.most_keys = size_t{1} << 40U, .counts_requests = true};

struct ApiRequest : Request {
  const Scan* scan;
};

class ApiSource final : public NearbySource {
 public:
  ApiSource(std::string name, Api api, const Placeholders& placeholders)
      : NearbySource(name, kProfile), site_{std::move(name), std::move(api), placeholders} {
    if (site_.api.gap) site_.rate.emplace(*site_.api.gap);
  }

  void set_limits(const SourceLimits& limits) override { site_.limits = limits; }
  bool is_busy() const override { return scans_ > 0; }
  std::vector<std::string> table_names(CancelToken& /*cancel*/) override { return {name()}; }

  Translation translate(const Plan& fragment, const ColumnSet& /*needed*/, ExprFactory& make) override {
    const Scan* scan = fragment.as<Scan>();
    if (!scan) return {.obstacle = &fragment};
    ApiRequest request{{this, table_of(*scan).describe(scan->columns)}, scan};
    request.key_columns = table_of(*scan).passed_columns(scan->columns);
    request.needs_keys = !request.key_columns.empty();
    return {make.arena().own(std::move(request)), scan->props.outputs};
  }

  std::unique_ptr<RowSource> open(const Request& request, const ReadContext& context) override {
    const Scan& scan = *static_cast<const ApiRequest&>(request).scan;
    const auto produce = [this, &scan, context](const ThreadedSource::Deliver& deliver) {
      ++scans_;
      const AtEnd at_end([&] { --scans_; });
      table_of(scan).scan(scan.columns, context, deliver);
    };
    // A page that is fetched in vain costs the user more than the wait for one.
    constexpr size_t kBatchesAhead = 1;
    return std::make_unique<ThreadedSource>(context, produce, Stack::ForWaiting, kBatchesAhead);
  }

 private:
  static const ApiTable& table_of(const Scan& scan) { return static_cast<const ApiTable&>(*scan.table); }

  TablePtr look_up(TablePath path, CancelToken& cancel) override {
    return path.size() == 1 && !path[0].matches(table_names(cancel), std::identity()).empty() ? table_ : nullptr;
  }

  Site site_;
  TablePtr table_ = std::make_shared<ApiTable>(*this, site_);
  std::atomic<size_t> scans_ = 0;
};

}  // namespace

std::unique_ptr<Source> make_source(std::string name, const Declared& fields,
                                    const std::optional<std::vector<DeclaredColumn>>& columns,
                                    const Placeholders& placeholders) {
  try {
    return std::make_unique<ApiSource>(name, Api::of(fields, columns), placeholders);
  } catch (const Error& fault) {
    throw fault.reworded([&](std::string_view text) {
      return text == fault.message() ? fmt::format("source \"{}\": {}", printable(name), text) : std::string(text);
    });
  }
}

}  // namespace weft::http
