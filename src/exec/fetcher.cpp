#include "exec/fetcher.hpp"

#include <utility>

#include "catalog/sharded_table.hpp"

namespace weft {
namespace {

/// Those that are all but sure to be made, and in about their order.
void find_requests(const PhysicalNode& node, std::vector<const PhysicalNode*>& found) {
  const Fetch* fetch = node.is_exchange ? nullptr : node.plan->as<Fetch>();
  if (fetch && fetch->request->is_remote) found.push_back(&node);
  if (node.plan->kind == PlanKind::Recursion || (node.plan->kind == PlanKind::Shards && !node.routes.empty())) return;
  const Side first = node.plan->kind == PlanKind::Join ? node.join.driver.value_or(node.join.build) : Side::Left;
  for (size_t i = 0; i < node.children.size(); ++i) {
    find_requests(node.children[first == Side::Right && !node.is_exchange ? 1 - i : i], found);
    if (node.plan->kind == PlanKind::Shortcut) return;
  }
}

Source& source_of(const PhysicalNode& request) { return *request.plan->to<Fetch>().request->source; }

/// Any other failure may be in rows that turn out not to be wanted.
bool is_lost_connection(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    return error.kind() == ErrorKind::Connection;
  } catch (...) {
    return false;
  }
}

}  // namespace

/// A request that is made before a pipeline is there to read it.
class Fetcher::EarlyRequest {
 public:
  EarlyRequest(const Fetcher& fetcher, const PhysicalNode& node)
      : rows_(fetcher.start(node, {.stop = stop_,
                                   .wake = [this] { wake(); },
                                   .batch_rows = fetcher.context_.batch_rows,
                                   .keys = fetcher.filters_for(node),
                                   .is_awaited = [this] { return is_awaited_.load(); },
                                   .on_failure =
                                       [&statement = fetcher.context_.cancel](const std::exception_ptr& failure) {
                                         if (is_lost_connection(failure)) statement.cancel(failure);
                                       }})) {}
  EarlyRequest(const EarlyRequest&) = delete;
  EarlyRequest& operator=(const EarlyRequest&) = delete;
  ~EarlyRequest() { abandon(); }

  void abandon() { stop_.cancel(std::make_exception_ptr(error(ErrorKind::Cancelled, "no more rows are wanted"))); }

  static std::unique_ptr<RowSource> adopt(std::shared_ptr<EarlyRequest> request, const ReadContext& reader) {
    return std::make_unique<Adopted>(std::move(request), reader);
  }

 private:
  class Adopted final : public RowSource {
   public:
    Adopted(std::shared_ptr<EarlyRequest> request, const ReadContext& reader)
        : request_(std::move(request)),
          on_stop_(reader.stop, [this, &stop = reader.stop] { request_->stop_.cancel(stop.reason()); }) {
      const std::lock_guard lock(request_->mutex_);
      request_->wake_ = reader.wake;
      request_->is_awaited_ = true;
    }

    size_t parallelism() const override { return request_->rows_->parallelism(); }
    std::unique_ptr<Reader> reader() override { return request_->rows_->reader(); }

   private:
    std::shared_ptr<EarlyRequest> request_;  // which it alone owns, so that no wake comes after its end
    CancelToken::Subscription on_stop_;
  };

  void wake() {
    const std::lock_guard lock(mutex_);
    if (wake_) wake_();
  }

  CancelToken stop_;
  std::mutex mutex_;
  std::function<void()> wake_;
  std::atomic<bool> is_awaited_ = false;
  std::unique_ptr<RowSource> rows_;
};

/// All are told first, as each may take a while to end.
Fetcher::~Fetcher() {
  for (const auto& [node, request] : early_) request->abandon();
}

void Fetcher::start_early(const PhysicalNode& root) {
  constexpr size_t kMostAtOnce = 16;
  std::vector<const PhysicalNode*> requests;
  find_requests(root, requests);
  // The first is about to be made anyway.
  for (size_t i = 1; i < requests.size(); ++i) {
    if (source_of(*requests[i]).profile().counts_requests) {
      waiting_.push_back(requests[i]);
    } else if (requests[i]->routes.empty() && early_.size() < kMostAtOnce) {
      early_.emplace(requests[i], std::make_shared<EarlyRequest>(*this, *requests[i]));
    }
  }
  start_ready();
}

/// A federation has many members that each take long to say little, so all are asked as soon as they can be.
void Fetcher::start_ready() {
  constexpr size_t kMostAtOnce = 256;
  waiting_.remove_if([&](const PhysicalNode* node) {
    return early_.size() < kMostAtOnce && has_keys_for(*node) &&
           early_.emplace(node, std::make_shared<EarlyRequest>(*this, *node)).second;
  });
}

bool Fetcher::has_keys_for(const PhysicalNode& request) const {
  return std::ranges::all_of(request.routes, [&](const KeyRoute& route) { return keys_.contains(route.join); });
}

std::vector<const PhysicalNode*> Fetcher::start_shards(const PhysicalNode& node) {
  const auto& shards = node.plan->to<Shards>();
  ShardSet wanted = ShardSet::all(shards.table->shards().size());
  for (const KeyFilter& filter : filters_for(node)) {
    if (filter.keeps_nulls) continue;
    const Placement& placement = *shards.table->placement();
    const Column* keys = filter.values[0].get();
    wanted &= filter.is_range ? placement.shards_where(">=", {{{keys, 0}}}) : placement.shards_of(*keys);
    if (filter.is_range) wanted &= placement.shards_where("<=", {{{keys, 1}}});
  }
  std::vector<const PhysicalNode*> inputs;
  std::vector<const PhysicalNode*> requests;
  for (size_t i = 0; i < node.children.size(); ++i) {
    if (wanted.contains(shards.numbers[i])) find_requests(*inputs.emplace_back(&node.children[i]), requests);
  }
  for (const PhysicalNode* request : requests) {
    if (!early_.contains(request) && has_keys_for(*request))
      early_.emplace(request, std::make_shared<EarlyRequest>(*this, *request));
  }
  return inputs;
}

void Fetcher::pass_sieve(const Plan& join, size_t key, std::shared_ptr<const Sieve> sieve) {
  sieves_.insert_or_assign({&join, key}, std::move(sieve));
}

void Fetcher::pass_keys(const Plan& join, std::optional<PassedKeys> keys) {
  keys_.insert_or_assign(&join, std::move(keys));
  start_ready();
}

/// Of two filters on the same columns, the later one has usually been through the earlier.
std::vector<KeyFilter> Fetcher::filters_for(const PhysicalNode& node) const {
  std::vector<KeyFilter> filters;
  const auto size = [](const KeyFilter& filter) { return filter.is_range ? SIZE_MAX : filter.values[0]->size(); };
  for (const KeyRoute& route : node.routes) {
    const std::optional<PassedKeys>& keys = keys_.at(route.join);
    std::optional<KeyFilter> filter = keys ? filter_for(route, *keys, columns_) : std::nullopt;
    if (!filter) continue;
    const auto alike = std::ranges::find(filters, filter->columns, &KeyFilter::columns);
    if (alike == filters.end()) {
      filters.push_back(std::move(*filter));
    } else if (size(*filter) <= size(*alike)) {
      *alike = std::move(*filter);
    }
  }
  return filters;
}

std::unique_ptr<RowSource> Fetcher::start(const PhysicalNode& node, ReadContext context) const {
  if (Measure* measure = profile_ ? &profile_->of(node) : nullptr) {
    if (!source_of(node).profile().counts_requests) ++measure->requests;
    context.on_request = [measure] { ++measure->requests; };
    context.on_cached = [measure] { ++measure->cached; };
    for (const KeyFilter& filter : context.keys) measure->keys += filter.is_range ? 0 : filter.values[0]->size();
    context.on_bytes = [measure](size_t bytes) { measure->bytes += bytes; };
    if (measure->started == 0) measure->started = Measure::now();
    // The rows of a request that started early may be read long after they have come.
    if (node.plan->to<Fetch>().request->is_remote) {
      context.wake = [measure, wake = std::move(context.wake)] {
        measure->answered = Measure::now();
        wake();
      };
    }
  }
  context.warn = warn_;
  context.expected_rows = node.expected_rows;
  context.threads = context_.scheduler.threads();
  const Request& request = *node.plan->to<Fetch>().request;
  return request.source->open(request, context);
}

Stream Fetcher::open_filtered(const PhysicalNode& node) {
  RowFilters sieves;
  for (const SieveRoute& route : node.sieves) {
    if (const auto& sieve = sieves_.at({route.join, route.key})) sieves.push_back(Sieve::filter(sieve, route.column));
  }
  RowFilters all = filters_of(node.early_tests);
  all.insert(all.end(), sieves.begin(), sieves.end());
  const std::shared_ptr<bool> applied = applied_[&node] = std::make_shared<bool>();
  Stream rows = Stream::from([this, &node, all, applied](ReadContext context) {
    context.filters = all;
    std::unique_ptr<RowSource> source = start(node, std::move(context));
    *applied = source->applies_filters();
    if (*applied && profile_) profile_->of(node).is_filtered = true;
    return source;
  });
  if (sieves.empty()) return rows;
  return std::move(rows).map([sieves, applied, &layout = node.plan->to<Fetch>().columns](Batch batch) {
    return *applied ? batch : apply_filters(sieves, std::move(batch), layout);
  });
}

Stream Fetcher::open(const PhysicalNode& node) {
  if (!node.early_tests.empty() || !node.sieves.empty())
    return open_filtered(node).narrow(node.plan->to<Fetch>().columns, node.columns);
  waiting_.remove(&node);
  SourceFactory factory;
  if (auto early = early_.extract(&node)) {
    // A stream's source is opened once.
    factory = [request = std::make_shared<std::shared_ptr<EarlyRequest>>(std::move(early.mapped()))](
                  const ReadContext& context) { return EarlyRequest::adopt(std::move(*request), context); };
  } else {
    factory = [this, &node, filters = filters_for(node)](ReadContext context) {
      context.keys = filters;
      return start(node, std::move(context));
    };
  }
  return Stream::from(std::move(factory)).narrow(node.plan->to<Fetch>().columns, node.columns);
}

}  // namespace weft
