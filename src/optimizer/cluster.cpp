// Offers a cluster the largest subtrees whose requests it can make, and smaller ones until it accepts.

#include "catalog/cluster.hpp"

#include "logical/properties.hpp"
#include "optimizer/offers.hpp"
#include "optimizer/small_inputs.hpp"

namespace weft {
namespace {

bool is_request(const Plan& plan) { return plan.kind == PlanKind::Fetch && plan.to<Fetch>().request->is_remote; }

/// Whether it does more than pick from the rows of one request.
bool has_work(const Plan& plan) {
  return any_node(plan, [](const Plan& node) {
    return node.kind != PlanKind::Fetch && node.kind != PlanKind::Filter && node.kind != PlanKind::Project;
  });
}

class ClusterPlanner {
 public:
  explicit ClusterPlanner(Rewriter rewriter) : rewriter_(rewriter) {}

  const Plan* run(const Plan* plan, const ColumnSet& needed) {
    plan = prepare(plan, needed).plan;
    is_one_request_ = !has_work(*plan);
    return offer(plan, needed, {});
  }

 private:
  /// Where the rows that a plan reads can be had. A plan is as far off as the furthest of its inputs.
  enum class Reach : uint8_t { InWeft, OnCluster, Elsewhere };
  struct Prepared {
    const Plan* plan;
    Reach reach;
  };

  /// Gives what the cluster can reach the form in which it runs best there.
  Prepared prepare(const Plan* plan, const ColumnSet& needed) {
    rewriter_.estimator.define(*plan);
    if (is_request(*plan)) return prepare_request(plan->to<Fetch>());
    if (const Reuse* reuse = plan->as<Reuse>())
      return shared_on_cluster_.contains(reuse->with) ? on_cluster(plan) : Prepared{plan, Reach::Elsewhere};
    std::vector<Prepared> parts;
    Reach reach = Reach::InWeft;
    for (size_t i = 0; i < plan->inputs.size(); ++i) {
      parts.push_back(prepare(plan->inputs[i], columns_needed(*plan, i, needed)));
      reach = std::max(reach, parts.back().reach);
      if (plan->kind == PlanKind::With && i == 0 && reach == Reach::OnCluster)
        shared_on_cluster_.insert(plan->to<With>().id);
    }
    if (reach == Reach::InWeft) return {plan, reach};
    // A second query would cost more than the shortcut saves.
    if (reach == Reach::OnCluster && plan->kind == PlanKind::Shortcut) return parts.back();

    std::vector<const Plan*> inputs;
    for (const auto& [input, its_reach] : parts) {
      const bool must_travel = reach == Reach::OnCluster && its_reach == Reach::InWeft;
      const Plan* values = must_travel ? as_cargo(input, columns_needed(*plan, inputs.size(), needed)) : nullptr;
      if (must_travel && !values) reach = Reach::Elsewhere;
      inputs.push_back(values ? values : input);
    }
    if (reach == Reach::Elsewhere) return {make_.with_inputs(plan, std::move(inputs)), reach};
    // The cluster holds the right side in memory, and passes its keys to the left.
    if (const Join* join = plan->as<Join>(); join && join->type == JoinType::Inner && rows(inputs[0]) < rows(inputs[1]))
      std::swap(inputs[0], inputs[1]);
    plan = make_.with_inputs(plan, std::move(inputs));
    const Plan* split = with_averages_split(*plan, make_);
    if (split) on_cluster(split->input());
    return on_cluster(split ? split : plan);
  }

  Prepared prepare_request(const Fetch& fetch) {
    const std::optional<std::string> obstacle = cluster_.obstacle_to(fetch, *rewriter_.cancel);
    return obstacle ? Prepared{with_reasons(fetch, {{nullptr, *obstacle}}), Reach::Elsewhere} : on_cluster(&fetch);
  }

  Prepared on_cluster(const Plan* plan) {
    within_reach_.insert(plan);
    return {plan, Reach::OnCluster};
  }

  double rows(const Plan* plan) const { return rewriter_.estimator.rows_or_guess(*plan); }

  /// Null unless the rows are few.
  const Plan* as_cargo(const Plan* local, const ColumnSet& columns) {
    constexpr size_t kMostRows = 2000;
    return as_values(*make_.project(unfetched(local), columns, {}), kMostRows, rewriter_);
  }

  const Plan* unfetched(const Plan* plan) {
    if (const Fetch* fetch = plan->as<Fetch>()) return fetch->replaced;
    return make_.map_inputs(plan, [&](const Plan* input) { return unfetched(input); });
  }

  /// `refusals` are those of the nearest node above that had any.
  const Plan* offer(const Plan* plan, const ColumnSet& needed, std::vector<Refusal> refusals) {
    if (within_reach_.contains(plan) && !hopeless_.contains(plan) && is_worth_offering(*plan)) {
      const Translation translation = cluster_.translate(*plan, needed, make_);
      if (!translation.refusals.empty()) refusals = translation.refusals;
      if (translation.request) return as_fetch(plan, translation, std::move(refusals), make_);
      hopeless_.add_above(translation.obstacle, *plan);
    }
    if (is_request(*plan)) return with_reasons(plan->to<Fetch>(), refusals);
    std::vector<const Plan*> inputs;
    for (size_t i = 0; i < plan->inputs.size(); ++i)
      inputs.push_back(offer(plan->inputs[i], columns_needed(*plan, i, needed), refusals));
    return make_.with_inputs(plan, std::move(inputs));
  }

  /// A last projection spares no row. Where Weft has to work on a request's rows, it gets them sooner by itself.
  bool is_worth_offering(const Plan& plan) const {
    return plan.kind != PlanKind::Project && asks_a_server(plan) && (is_one_request_ || has_work(plan));
  }

  /// For a request that Weft makes itself.
  const Plan* with_reasons(Fetch fetch, const std::vector<Refusal>& refusals) {
    for (const Refusal& refusal : refusals)
      fetch.refusals.push_back({refusal.conjunct, "to the cluster: " + refusal.reason});
    return make_.add(std::move(fetch));
  }

  Rewriter rewriter_;
  Cluster& cluster_ = *rewriter_.cluster;
  PlanFactory& make_ = rewriter_.make;
  std::unordered_set<const Plan*> within_reach_;
  std::unordered_set<uint32_t> shared_on_cluster_;
  Hopeless hopeless_;
  bool is_one_request_ = false;
};

}  // namespace

const Plan* use_cluster(const Plan* plan, const ColumnSet& needed, Rewriter rewriter) {
  return rewriter.cluster ? ClusterPlanner(rewriter).run(plan, needed) : plan;
}

}  // namespace weft
