#include "planner/key_passing.hpp"

#include "catalog/sharded_table.hpp"
#include "logical/properties.hpp"
#include "optimizer/inputs.hpp"
#include "optimizer/key_trace.hpp"
#include "optimizer/offers.hpp"

namespace weft {
namespace {

/// For each key of a join, the column that holds it here, if any does.
using Trace = std::vector<std::optional<ColumnId>>;

/// Empty if no key gets there.
Trace follow(const Plan& plan, size_t input, Trace trace) {
  for (std::optional<ColumnId>& id : trace) id = id ? key_below(plan, input, *id) : id;
  return std::ranges::any_of(trace, &std::optional<ColumnId>::has_value) ? trace : Trace();
}

bool passes_keys(const Rules& rules) {
  return rules.enabled(Rule::MergeRequests) && rules.enabled(Rule::PlanCost) && rules.enabled(Rule::PassKeys);
}

bool is_picked_by_keys(const Plan& plan, const Rules& rules) {
  const Shards* shards = plan.as<Shards>();
  return shards && shards->table->placement() && !shards->keys.empty() && passes_keys(rules) &&
         rules.enabled(Rule::PickShards);
}

/// The keys of one join, on their way to requests.
class Router {
 public:
  Router(const PhysicalNode& join, Side driver, Rewriter rewriter)
      : join_(join), rewriter_(rewriter), keys_(join.join.all_keys()), is_built_(driver == join.join.build) {
    for (Equality& key : keys_) {
      if (driver == Side::Right) std::swap(key.left, key.right);
    }
  }

  /// Whether any request takes them.
  bool route(PhysicalNode& driven) {
    Trace trace;
    for (const Equality& key : keys_) {
      const std::optional<ColumnId> bare = as_bare_column(*key.right);
      trace.push_back(is_built_ || is_passable(*key.left) ? (bare ? bare : field_behind(*key.right, *driven.plan))
                                                          : std::nullopt);
    }
    driven_ = &driven.plan->props;
    return route(driven, trace);
  }

 private:
  /// Of a table within a request. The source would not carry a filter from another table to one that is apart.
  enum class Position : uint8_t { Top, Joined, Apart };

  /// The keys that reach one table.
  struct Target {
    const Scan* scan;
    KeyRoute route;
    bool is_indexed = false;
    bool is_apart = false;
  };

  bool route(PhysicalNode& node, const Trace& trace) {
    if (trace.empty()) return false;
    bool is_taken = false;
    if (const Fetch* fetch = node.is_exchange ? nullptr : node.plan->as<Fetch>())
      is_taken = route_into(node, *fetch, trace);
    if (!node.is_exchange && is_picked_by_keys(*node.plan, rewriter_.rules))
      is_taken = route_into(node, node.plan->to<Shards>(), trace);
    for (size_t i = 0; i < node.children.size(); ++i)
      is_taken |= route(node.children[i], node.is_exchange ? trace : follow(*node.plan, i, trace));
    node.is_narrowed |= is_taken;
    // Within a recursion, each round has keys of its own.
    if (is_taken) node.is_kept = node.join.keeps_table = false;
    return is_taken;
  }

  /// Of tables that the source joins itself, one is enough for each key.
  bool route_into(PhysicalNode& node, const Fetch& fetch, const Trace& trace) {
    std::vector<Target> targets;
    find_targets(*fetch.replaced, trace, *fetch.request, Position::Top, targets);
    std::ranges::stable_sort(targets, std::greater(),
                             [](const Target& each) { return std::pair(each.route.keys.size(), each.is_indexed); });
    std::vector<bool> is_sent(keys_.size(), false);
    for (Target& target : targets) {
      if (!target.is_apart && std::ranges::all_of(target.route.keys, [&](size_t key) { return is_sent[key]; }))
        continue;
      for (const size_t key : target.route.keys) is_sent[key] = is_sent[key] || !target.is_apart;
      target.route.most_keys = most_keys(target, fetch);
      node.routes.push_back(std::move(target.route));
    }
    return !targets.empty();
  }

  bool route_into(PhysicalNode& node, const Shards& shards, const Trace& trace) {
    const ColumnId column = shards.keys[0];
    const ColumnSet equal = shards.props.dependencies.equal_to(column);
    for (size_t key = 0; key < trace.size(); ++key) {
      if (!trace[key] || !equal.contains(*trace[key]) || !converts(*keys_[key].left, column)) continue;
      // The key's own type is the one that the layout's bounds have.
      if (rewriter_.make.type_of(column) != shards.table->columns()[shards.table->shard_keys()[0]].type) continue;
      constexpr size_t kMostKeys = 200'000;
      add_key(node.routes.emplace_back(KeyRoute{.join = join_.plan, .most_keys = kMostKeys}), key, column);
      return rewriter_.rules.fire(Rule::PickShards);
    }
    return false;
  }

  void add_key(KeyRoute& route, size_t key, ColumnId column) const {
    route.keys.push_back(key);
    route.filter.columns.push_back(column);
    // A NULL among the values of an IN makes its mark NULL.
    const std::optional<ColumnId> bare = as_bare_column(*keys_[key].right);
    route.filter.keeps_nulls |= key >= join_.join.keys.size() && !(bare && driven_->not_null.contains(*bare));
  }

  /// Whether the item is the key by which a function has placed the rows of a shard.
  bool is_placing_key(const Scan& scan, const Scan::Item& item) const {
    const ShardedTable* whole = scan.part_of;
    if (!whole || !whole->placement() || !rewriter_.rules.enabled(Rule::PickShards)) return false;
    const size_t key = whole->shard_keys()[0];
    const Type& type = rewriter_.make.type_of(item.id);
    return whole->shards()[scan.shard].columns[key] == item.index &&
           (type == whole->columns()[key].type || (type.is_integer() && whole->columns()[key].type.is_integer()));
  }

  static Position position_below(const Plan& plan, Position position) {
    if (plan.kind == PlanKind::Filter || plan.kind == PlanKind::Project || position == Position::Apart) return position;
    if (plan.kind == PlanKind::Join) return Position::Joined;
    return position == Position::Joined || plan.kind == PlanKind::Union ? Position::Apart : position;
  }

  void find_targets(const Plan& plan, const Trace& trace, const Request& request, Position position,
                    std::vector<Target>& targets) {
    if (trace.empty()) return;
    if (const Fetch* relayed = plan.as<Fetch>())
      return find_targets(*relayed->replaced, trace, request, position, targets);
    for (size_t i = 0; i < plan.inputs.size(); ++i)
      find_targets(*plan.inputs[i], follow(plan, i, trace), request, position_below(plan, position), targets);

    // A small table is better asked for at once, and whole.
    constexpr double kFewRows = 200;
    const Scan* scan = plan.as<Scan>();
    if (!scan) return;
    const Table& whole = scan->part_of ? *scan->part_of : *scan->table;
    if (!request.needs_keys && whole.row_count().value_or(kFewRows + 1) <= kFewRows) return;
    if (!request.needs_keys && !passes_keys(rewriter_.rules)) return;
    Target target{scan, {join_.plan}, false, position == Position::Apart};
    for (size_t key = 0; key < trace.size(); ++key) {
      const KeyFilter& filter = target.route.filter;
      if (!trace[key] || !request.key_columns.contains(*trace[key]) || !converts(*keys_[key].left, *trace[key]) ||
          std::ranges::count(filter.columns, *trace[key]) > 0)
        continue;
      if (input_table_of(*scan) && !is_input_key(*keys_[key].left)) continue;
      const Scan::Item& item = item_of(*scan, *trace[key]);
      if (is_placing_key(*scan, item))
        std::tie(target.route.shard, target.route.shard_key) = std::pair(scan, filter.columns.size());
      add_key(target.route, key, item.id);
      target.is_indexed |= item.path.empty() && scan->table->columns()[item.index].is_indexed;
    }
    if (!target.route.keys.empty()) targets.push_back(std::move(target));
  }

  /// Whether a key that equals a value of the column is that value when it is cast.
  bool converts(const Expr& value, ColumnId column) const {
    if (is_input_key(value)) return true;
    const Type& key = value.type;
    const Type& type = rewriter_.make.type_of(column);
    if (type == TypeId::Term || type == TypeId::Any) return key == type || key == TypeId::Text || key.is_exact();
    if (key == TypeId::Any && (type.is_exact() || type == TypeId::Text)) return true;
    return key == type || (type.is_exact() && key.is_exact()) || (type.is_number() && key == TypeId::Double) ||
           (type.is_instant() && key.is_instant());
  }

  static const Scan::Item& item_of(const Scan& scan, ColumnId id) {
    return *std::ranges::find(scan.columns, id, &Scan::Item::id);
  }

  /// More would leave out too few rows to be worth sending.
  size_t most_keys(const Target& target, const Fetch& fetch) const {
    constexpr double kAlwaysWorthIt = 1000;
    constexpr double kMostShare = 0.6;
    const Table& table = *target.scan->table;
    const auto limit = static_cast<double>(fetch.request->source->profile().most_keys);
    // One that sends as many requests as it likes chooses between the keys and the whole table by itself.
    if (target.route.shard || !table.row_count() || fetch.request->source->profile().counts_requests)
      return static_cast<size_t>(limit);
    double values = 1;
    for (const ColumnId id : target.route.filter.columns) {
      const Scan::Item& item = item_of(*target.scan, id);
      values *= (item.path.empty() ? table.statistics(item.index).distinct : std::nullopt).value_or(*table.row_count());
    }
    const double useful =
        std::min(kMostShare * std::min(values, *table.row_count()), 2 * rewriter_.estimator.rows_or_guess(fetch));
    return static_cast<size_t>(std::min(limit, std::max(kAlwaysWorthIt, useful)));
  }

  const PhysicalNode& join_;
  Rewriter rewriter_;
  std::vector<Equality> keys_;  // with the driver's on the left
  bool is_built_;               // the driver, whose keys are then computed anyway
  const Properties* driven_ = nullptr;
};

/// The side that is built runs first anyway. The other has to be held in memory for its keys.
/// `narrowed_to` is the size of the side whose keys already narrow some of this join's requests.
std::optional<Side> driver_of(PhysicalNode& node, double narrowed_to, Estimator& estimator) {
  constexpr double kMostHeld = 1e6;
  const auto& join = node.plan->to<Join>();
  if (join.type == JoinType::Full) return std::nullopt;
  if (const std::optional<size_t> supplier = supplying_side(join)) return static_cast<Side>(*supplier);

  // In a federation each pattern may be a request of its own, and keys must be handed on from one to the next.
  const auto rows_of = [&](const PhysicalNode& side) {
    const double rows = estimator.rows_or_guess(*side.plan);
    const bool is_small = side.is_narrowed && has_request(*side.plan, [](const Request& request) {
                            return request.source->profile().counts_requests;
                          });
    return is_small ? std::min(rows, narrowed_to) : rows;
  };
  const double left = rows_of(node.children[0]);
  const double right = rows_of(node.children[1]);
  const bool may_turn =
      join.type == JoinType::Inner && node.join.algorithm == JoinAlgorithm::Hash && node.ordering.empty();
  if (may_turn && right < left && right < estimator.rows_or_guess(*join.right())) node.join.build = Side::Right;
  if (node.join.build == Side::Left) return Side::Left;
  if (left < right &&
      (left <= kMostHeld || has_request(*join.right(), [](const Request& request) { return request.needs_keys; })))
    return Side::Left;
  return needs_partner(join.type) ? std::optional(Side::Right) : std::nullopt;
}

bool takes_keys(const Plan& plan, const Rules& rules) {
  return any_node(plan, [&](const Plan& node) { return is_picked_by_keys(node, rules); }) ||
         has_request(plan, [&](const Request& request) {
           return !request.key_columns.empty() && (request.needs_keys || passes_keys(rules));
         });
}

/// A join in a recursion that holds the rows of a database can ask for them by each round's keys instead. That pays if
/// the recursion starts from few rows.
void route_frontier(PhysicalNode& node, const Recursion& recursion, Rewriter rewriter) {
  constexpr double kFarMore = 10;
  JoinMethod& method = node.join;
  PhysicalNode& built = node.children[method.build == Side::Left ? 0 : 1];
  const double rows = rewriter.estimator.rows_or_guess(*built.plan);
  // The blank nodes of a member's reply mean nothing in its next request.
  const auto is_member = [](const Request& request) { return request.source->profile().counts_requests; };
  if (recursion.replaces || has_request(*built.plan, is_member) ||
      rows < kFarMore * rewriter.estimator.rows_or_guess(*recursion.seed()))
    return;
  const Side driver = method.build == Side::Left ? Side::Right : Side::Left;
  if (!Router(node, driver, rewriter).route(built)) return;
  rewriter.rules.fire(Rule::PassKeys);
  method.driver = driver;
  method.whole_rows = rows;
}

/// Notes the key at each request that gives the columns for it.
void note_at_requests(PhysicalNode& node, const Expr& key) {
  if (!key.columns.subset_of(node.columns)) return;
  const Fetch* fetch = node.is_exchange ? nullptr : node.plan->as<Fetch>();
  if (fetch && fetch->request->is_remote) node.missed_keys.push_back(&key);
  for (PhysicalNode& child : node.children) note_at_requests(child, key);
}

/// That a large table is read whole for a small one is the commonest cause of a slow query, so the plan says so.
void note_computed_keys(PhysicalNode& join, size_t driving, Rewriter rewriter) {
  constexpr double kFarMore = 100;
  const auto rows = [&](size_t side) { return rewriter.estimator.rows_or_guess(*join.children[side].plan); };
  if (!passes_keys(rewriter.rules) || rows(1 - driving) < kFarMore * std::max(rows(driving), 10.0)) return;
  for (const Equality& key : join.join.all_keys()) {
    const Expr& driven = driving == 0 ? *key.right : *key.left;
    if (!driven.columns.empty() && !as_bare_column(driven)) note_at_requests(join.children[1 - driving], driven);
  }
}

/// `recursion` is the innermost one whose step has the node. Other requests than those for its frontier are made once
/// for all its rounds, unless they need inputs.
void route_within(PhysicalNode& node, double narrowed_to, const Recursion* recursion, Rewriter rewriter) {
  const Join* join = node.is_exchange ? nullptr : node.plan->as<Join>();
  const bool has_keys = join && !node.join.all_keys().empty();
  if (has_keys && recursion && !supplying_side(*join)) {
    if (node.join.keeps_table) route_frontier(node, *recursion, rewriter);
  } else if (const std::optional<Side> driver =
                 has_keys ? driver_of(node, narrowed_to, rewriter.estimator) : std::nullopt) {
    const size_t driving = *driver == Side::Left ? 0 : 1;
    if (Router(node, *driver, rewriter).route(node.children[1 - driving])) {
      rewriter.rules.fire(Rule::PassKeys);
      node.join.driver = driver;
      node.join.keeps_table &= driver == node.join.build;
      narrowed_to = std::min(narrowed_to, rewriter.estimator.rows_or_guess(*node.children[driving].plan));
    } else {
      note_computed_keys(node, driving, rewriter);
    }
  }
  for (size_t i = 0; i < node.children.size(); ++i) {
    const Recursion* inner = i == 1 ? node.plan->as<Recursion>() : nullptr;
    route_within(node.children[i], narrowed_to, inner ? inner : recursion, rewriter);
  }
}

}  // namespace

bool is_passable(const Expr& key) { return key.movable() || is_input_key(key); }

void route_keys(PhysicalNode& root, Rewriter rewriter) {
  if (takes_keys(*root.plan, rewriter.rules))
    route_within(root, std::numeric_limits<double>::infinity(), nullptr, rewriter);
}

}  // namespace weft
