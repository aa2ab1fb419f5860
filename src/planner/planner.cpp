// Plans each operator after its inputs. It states the order and the distribution that it requires of them, gets a
// `Sort` or an `Exchange` where they deliver less, and derives what it delivers in turn.
#include "planner/planner.hpp"

#include <algorithm>
#include <utility>

#include "algorithms/algorithm.hpp"
#include "catalog/sharded_table.hpp"
#include "logical/properties.hpp"
#include "optimizer/endless.hpp"
#include "planner/join_method.hpp"
#include "planner/key_passing.hpp"
#include "planner/scan_filters.hpp"

namespace weft {
namespace {

using enum Distribution::Kind;

bool input_order_shows(const Plan& plan, size_t input, bool order_shows) {
  if (const Aggregate* aggregate = plan.as<Aggregate>()) return aggregate->depends_on_order();
  if (const Join* join = plan.as<Join>())
    return input == 0 ? order_shows && join->type != JoinType::Inner : join->type == JoinType::AsOf;
  if (plan.kind == PlanKind::Sort || plan.kind == PlanKind::TopN) return false;
  return order_shows || plan.kind == PlanKind::Limit || plan.kind == PlanKind::Window ||
         plan.kind == PlanKind::Procedure || (plan.kind == PlanKind::With && input == 0);
}

/// The input whose rows pass through the operator batch by batch, and so keep their order and their partitions.
const PhysicalNode* streamed_input(const PhysicalNode& node) {
  switch (node.plan->kind) {
    case PlanKind::Join:
      if (!only_probes(node.plan->to<Join>().type, node.join.build)) return nullptr;
      return &node.children[node.join.build == Side::Right ? 0 : 1];
    case PlanKind::Unnest: return node.plan->to<Unnest>().numbers_copies ? nullptr : &node.children.back();
    case PlanKind::Filter:
    case PlanKind::Project:
    case PlanKind::With: return &node.children.back();
    default: return nullptr;
  }
}

bool reads_only_broadcast_tables(const Plan& plan) {
  if (const Fetch* fetch = plan.as<Fetch>()) return reads_only_broadcast_tables(*fetch->replaced);
  if (const Scan* scan = plan.as<Scan>()) return scan->part_of && scan->part_of->is_broadcast();
  return !plan.inputs.empty() &&
         std::ranges::all_of(plan.inputs, [](const Plan* input) { return reads_only_broadcast_tables(*input); });
}

class Planner {
 public:
  Planner(const Plan& root, const PlannerOptions& options, Rewriter rewriter)
      : options_(options), rewriter_(rewriter), has_endless_series_(has_endless_series(root)) {}

  /// `order_shows` says whether the order of the rows can reach the result.
  PhysicalNode plan(const Plan& logical, const ColumnSet& needed, bool order_shows) {
    if (const Project* project = logical.as<Project>(); project && project->computes_nothing())
      return plan(*logical.input(), needed, order_shows);

    rewriter_.estimator.define(logical);
    if (const With* with = logical.as<With>(); with && varies(*with->definition())) varying_.push_back(with->id);
    PhysicalNode node{&logical, needed};
    for (size_t i = 0; i < logical.inputs.size(); ++i) node.children.push_back(plan_input(node, i, order_shows));

    if (const Fetch* fetch = logical.as<Fetch>(); fetch && fetch->request->source->profile().splits_scans)
      node.expected_rows = rewriter_.estimator.rows_or_guess(logical);
    if (is_needless_sort(node)) return without_sort(std::move(node));
    if (logical.kind == PlanKind::Join) choose_method(node, order_shows);
    if (const Window* window = logical.as<Window>()) {
      PhysicalNode& input = node.children[0];
      Ordering order = grouping_order(window->partition, input.ordering, input.plan->props);
      order.insert(order.end(), window->order.begin(), window->order.end());
      require_order(input, std::move(order));
    }
    if (const Procedure* procedure = logical.as<Procedure>()) node.solver = solver_for(*procedure);
    if (const Shards* shards = logical.as<Shards>()) {
      for (PhysicalNode& input : node.children) require_order(input, shards->order);
    }
    return completed(std::move(node));
  }

 private:
  PhysicalNode plan_input(const PhysicalNode& parent, size_t i, bool order_shows) {
    const Plan& logical = *parent.plan;
    const Recursion* recursion = i == 1 ? logical.as<Recursion>() : nullptr;
    const std::vector<uint32_t> outside = recursion ? std::exchange(varying_, {recursion->id}) : varying_;
    PhysicalNode input = plan(*logical.inputs[i], columns_needed(logical, i, parent.columns),
                              input_order_shows(logical, i, order_shows));
    if (recursion) varying_ = outside;
    return input;
  }

  const Solver* solver_for(const Procedure& procedure) const {
    const Algorithm::Traits& traits = procedure.algorithm->traits();
    try {
      return traits.needs_solver ? &options_.solvers.find(traits.name) : nullptr;
    } catch (const Error& failure) {
      throw failure.at(procedure.span);
    }
  }

  /// Whether the rows can differ from one round to the next, within the step of a recursion.
  bool varies(const Plan& logical) const {
    return !varying_.empty() &&
           (is_volatile(logical) || std::ranges::any_of(varying_, [&](uint32_t id) { return reuses(logical, id); }));
  }

  bool is_needless_sort(const PhysicalNode& node) const {
    const TopN* top = node.plan->as<TopN>();
    const Sort* sort = node.plan->as<Sort>();
    if (!sort && (!top || !top->partition.empty())) return false;
    const PhysicalNode& input = node.children[0];
    return satisfies(input.ordering, sort ? sort->keys : top->order, node.plan->input()->props) &&
           rewriter_.rules.fire(Rule::DropSort);
  }

  PhysicalNode without_sort(PhysicalNode node) {
    if (const TopN* top = node.plan->as<TopN>()) {
      node.plan = rewriter_.make.add(Limit{top->input(), top->range});
      return completed(std::move(node));
    }
    // Any operator can leave out columns of its own.
    node.children[0].columns = node.columns;
    return std::move(node.children[0]);
  }

  void choose_method(PhysicalNode& node, bool order_shows) {
    JoinSetting setting{options_.forced_join, order_shows};
    const bool left_varies = varies(*node.children[0].plan);
    if (left_varies != varies(*node.children[1].plan)) setting.invariant = left_varies ? Side::Right : Side::Left;
    if (has_endless_series_ && endless_series(*node.plan))
      setting.endless = endless_series(*node.children[0].plan) ? Side::Left : Side::Right;
    node.join = choose_join_method(node, setting, rewriter_);
    const JoinType type = node.plan->to<Join>().type;
    node.join.keeps_order = order_shows && type != JoinType::Inner && only_probes(type, node.join.build);
    if (node.join.algorithm != JoinAlgorithm::Merge) return;
    require_order(node.children[0], merge_order(node.join.keys, Side::Left));
    require_order(node.children[1], merge_order(node.join.keys, Side::Right));
  }

  void require_order(PhysicalNode& input, Ordering order) {
    if (satisfies(input.ordering, order, input.plan->props)) return;
    PhysicalNode sort{rewriter_.make.add(Sort{input.plan, std::move(order)}), input.columns};
    sort.children.push_back(std::move(input));
    input = completed(std::move(sort));
  }

  /// Requires rows that agree on the columns to be in one partition. Without columns, that is all rows.
  static void require_together(PhysicalNode& input, const ColumnSet& columns) {
    if (input.distribution.keeps_together(input.plan->props.dependencies.closure(columns))) return;
    add_exchange(input, {columns.empty() ? Singleton : Hash, {columns.begin(), columns.end()}});
  }

  /// Threads share what a join builds. Shards do not, so a join that is left to Weft must first bring rows together.
  static void require_partners(PhysicalNode& join) {
    const size_t build = join.join.build == Side::Left ? 0 : 1;
    PhysicalNode& built = join.children[build];
    if (join.children[1 - build].is_sharded && only_probes(join.plan->to<Join>().type, join.join.build)) {
      if (!built.distribution.satisfies(Broadcast)) add_exchange(built, Broadcast);
      return;
    }
    for (PhysicalNode& input : join.children) {
      if (input.is_sharded) add_exchange(input, Singleton);
    }
  }

  static void add_exchange(PhysicalNode& input, Distribution distribution) {
    PhysicalNode exchange{input.plan, input.columns, {}, distribution.keys().empty() ? input.ordering : Ordering()};
    exchange.distribution = std::move(distribution);
    exchange.is_exchange = true;
    exchange.children.push_back(std::move(input));
    input = std::move(exchange);
  }

  PhysicalNode completed(PhysicalNode node) {
    const PlanKind kind = node.plan->kind;
    if (const Aggregate* aggregate = node.plan->as<Aggregate>()) require_together(node.children[0], aggregate->keys);
    const bool gathers =
        kind == PlanKind::Sort || kind == PlanKind::TopN || kind == PlanKind::Limit || kind == PlanKind::Window;
    if (gathers) require_together(node.children[0], {});
    if (const Procedure* procedure = node.plan->as<Procedure>();
        procedure && !procedure->algorithm->traits().is_row_by_row)
      require_together(node.children[0], {});
    if (kind == PlanKind::Join) require_partners(node);
    if (kind != PlanKind::Recursion && varies(*node.plan)) {
      for (PhysicalNode& input : node.children) input.is_kept = !node.join.keeps_table && !varies(*input.plan);
    }
    node.ordering = delivered_ordering(node);
    node.join.keeps_order |= !node.ordering.empty();
    node.distribution = gathers || kind == PlanKind::Values ? Singleton : delivered_distribution(node);
    const PhysicalNode* input = partitioning_input(node);
    node.is_sharded = kind == PlanKind::Shards || (input && input->is_sharded);
    if (options_.threads == 1 && !node.is_sharded && node.distribution != Broadcast) node.distribution = Singleton;
    return node;
  }

  Ordering delivered_ordering(const PhysicalNode& node) const {
    const Plan& plan = *node.plan;
    if (const Sort* sort = plan.as<Sort>()) return sort->keys;
    if (const Fetch* fetch = plan.as<Fetch>()) return fetch->request->order;
    if (const Shards* shards = plan.as<Shards>()) return shards->order;
    if (plan.kind == PlanKind::Shortcut && plan.inputs[1]->kind == PlanKind::TopN)
      return plan.inputs[1]->to<TopN>().order;
    if (const TopN* top = plan.as<TopN>()) {
      Ordering order = grouping_order(top->partition, {}, plan.props);
      order.insert(order.end(), top->order.begin(), top->order.end());
      return order;
    }
    if (const Unnest* unnest = plan.as<Unnest>(); unnest && plan.input()->props.at_most_one_row) {
      rewriter_.estimator.rows(plan);  // which traces the constants
      const Column* step = unnest->is_series() ? rewriter_.estimator.selectivity().constant(unnest->args[2]) : nullptr;
      const bool descending = step && step->at<int64_t>(0) < 0;
      return {step ? SortKey{unnest->value, {descending, descending}} : SortKey{unnest->ordinal}};
    }
    if (plan.kind == PlanKind::Limit || plan.kind == PlanKind::Window) return node.children[0].ordering;
    const PhysicalNode* input = streamed_input(node);
    return input ? input->ordering : Ordering();
  }

  /// The input whose partitions the operator keeps.
  static const PhysicalNode* partitioning_input(const PhysicalNode& node) {
    const PhysicalNode* input = node.plan->kind == PlanKind::Aggregate ? node.children.data() : streamed_input(node);
    return input && !input->is_kept ? input : nullptr;
  }

  static Distribution delivered_distribution(const PhysicalNode& node) {
    const auto as_visible = [&](ColumnId key) { return visible_as(key, node.columns, node.plan->props); };
    if (const Shards* shards = node.plan->as<Shards>()) {
      const bool has_lost_keys = shards->keys.size() < shards->table->shard_keys().size();
      return has_lost_keys ? Any : Distribution(shards->table->kind(), shards->keys).mapped(as_visible);
    }
    const PhysicalNode* input = partitioning_input(node);
    if (input && input->distribution != Broadcast) return input->distribution.mapped(as_visible);
    if ((input || node.children.empty()) && reads_only_broadcast_tables(*node.plan)) return Broadcast;
    return node.plan->props.at_most_one_row ? Singleton : Random;
  }

  const PlannerOptions& options_;
  Rewriter rewriter_;
  bool has_endless_series_;
  std::vector<uint32_t> varying_;  // the ids that `Reuse` nodes name
};

}  // namespace

PhysicalNode plan_query(const Query& query, const PlannerOptions& options, Rewriter rewriter) {
  PhysicalNode root = Planner(*query.plan, options, rewriter).plan(*query.plan, query.outputs(), true);
  route_keys(root, rewriter);
  route_filters(root, options, rewriter);
  return root;
}

}  // namespace weft
