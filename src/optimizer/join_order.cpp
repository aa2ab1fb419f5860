// The search for a join order: exhaustive while that is cheap, and greedy for what it leaves.

#include <deque>

#include "optimizer/join_graph.hpp"

namespace weft {
namespace {

/// Dynamic programming over connected subgraphs: DPhyp, after Moerkotte and Neumann (2008). It meets each pair of
/// connected, adjacent sets once, and only after every pair within either.
class ExhaustiveSearch {
 public:
  explicit ExhaustiveSearch(JoinGraph& graph) : graph_(graph), trees_(graph.leaves().begin(), graph.leaves().end()) {
    for (JoinTree& leaf : trees_) best_[leaf.relations] = &leaf;
  }

  /// The best tree of each connected part. Past the budget, each relation is a part.
  std::vector<const JoinTree*> run() {
    const size_t count = graph_.leaves().size();
    for (size_t i = count; i-- > 0 && steps_ > 0;) {
      pair_with_others(trees_[i]);
      grow(RelationSet::of(i), RelationSet::up_to(i), [&](const JoinTree& tree) { pair_with_others(tree); });
    }
    std::vector<const JoinTree*> parts;
    for (size_t i = 0; i < (steps_ > 0 ? trees_.size() : count); ++i) parts.push_back(&trees_[i]);
    std::ranges::stable_sort(parts, std::greater(), [](const JoinTree* tree) { return tree->relations.size(); });
    RelationSet covered;
    std::erase_if(parts, [&](const JoinTree* tree) {
      if (tree->relations.intersects(covered)) return true;
      covered |= tree->relations;
      return false;
    });
    return parts;
  }

 private:
  /// Enough for a chain of 64 tables, a star of 13 or a clique of 10. A new set costs more than a pair.
  static constexpr int64_t kBudget = 250'000;
  static constexpr int64_t kStepsPerSet = 20;
  static constexpr int64_t kStepsPerObservedSet = 50;
  static constexpr size_t kMostNeighbours = 14;

  /// A hyperedge is represented by the first relation at its far end.
  RelationSet neighbourhood(const RelationSet& set, const RelationSet& excluded) {
    RelationSet found;
    if (const auto known = best_.find(set); known != best_.end()) {
      found = known->second->neighbours;
    } else {
      for (const JoinTree& leaf : graph_.leaves())
        found |= leaf.relations.subset_of(set) ? leaf.neighbours : RelationSet();
    }
    for (const JoinGraph::Edge& edge : graph_.hyperedges()) {
      if (edge.a.subset_of(set) && !edge.b.intersects(set | excluded)) found |= RelationSet::of(edge.b.first());
    }
    steps_ -= std::ssize(graph_.hyperedges()) / 8;
    found = found - set - excluded;
    if (found.size() > kMostNeighbours) steps_ = 0;
    return found;
  }

  /// Visits each connected superset that has nothing `excluded`.
  void grow(const RelationSet& set, const RelationSet& excluded, FunctionRef<void(const JoinTree&)> visit) {
    const RelationSet near = neighbourhood(set, excluded);
    for (RelationSet more; !(more = more.next_within(near)).empty() && --steps_ > 0;) {
      if (const auto found = best_.find(set | more); found != best_.end()) visit(*found->second);
    }
    for (RelationSet more; !(more = more.next_within(near)).empty() && steps_ > 0;)
      grow(set | more, excluded | near, visit);
  }

  void pair_with_others(const JoinTree& tree) {
    const RelationSet excluded = tree.relations | RelationSet::up_to(tree.relations.first());
    for (RelationSet near = neighbourhood(tree.relations, excluded); !near.empty() && --steps_ > 0;) {
      const JoinTree& start = trees_[near.last()];
      consider(tree, start);
      grow(start.relations, excluded | near, [&](const JoinTree& other) { consider(tree, other); });
      near = near - start.relations;
    }
  }

  void consider(const JoinTree& a, const JoinTree& b) {
    if (!graph_.has_edge(a, b)) return;
    if (graph_.can_join(a, b)) return keep_if_best(a, b);
    if (graph_.can_join(b, a)) keep_if_best(b, a);
  }

  /// A set's rows are estimated once, unless another way to join it rests on more observed counts.
  void keep_if_best(const JoinTree& a, const JoinTree& b) {
    JoinTree*& best = best_[a.relations | b.relations];
    if (!best || a.observed + b.observed > best->observed) {
      steps_ -= graph_.has_observations() ? kStepsPerObservedSet : kStepsPerSet;
      const JoinTree tree = graph_.join(a, b);
      if (!best) best = &trees_.emplace_back(tree);
      std::tie(best->rows, best->witness, best->observed) = std::tie(tree.rows, tree.witness, tree.observed);
    }
    if (const Price price = graph_.price(a, b, best->rows); price.cost < best->price.cost)
      std::tie(best->price, best->left, best->right) = std::tuple(price, &a, &b);
  }

  JoinGraph& graph_;
  std::deque<JoinTree> trees_;  // the leaves first
  std::unordered_map<RelationSet, JoinTree*, RelationSet::Hash> best_;
  int64_t steps_ = kBudget;
};

/// Keeps joining the two trees whose result is smallest. A product is made only where nothing connects any two.
class GreedySearch {
 public:
  GreedySearch(JoinGraph& graph, const std::vector<const JoinTree*>& parts) : graph_(graph) {
    for (const JoinTree* part : parts) add(*part);
  }

  const JoinTree& run() {
    while (parts_.size() > 1) {
      const JoinTree& best = *std::ranges::min_element(candidates_, {}, &Candidate::rank)->tree;
      std::erase_if(parts_, [&](const JoinTree* part) { return part->relations.intersects(best.relations); });
      std::erase_if(candidates_,
                    [&](const Candidate& each) { return each.tree->relations.intersects(best.relations); });
      add(best);
    }
    return *parts_[0];
  }

 private:
  enum class Link : uint8_t { Edge, LastResort, None };
  struct Candidate {
    std::pair<Link, double> rank;
    const JoinTree* tree;
  };

  void add(const JoinTree& part) {
    for (const JoinTree* other : parts_) {
      if (graph_.can_join(*other, part)) {
        propose(*other, part);
      } else if (graph_.can_join(part, *other)) {
        propose(part, *other);
      }
    }
    parts_.push_back(&part);
  }

  void propose(const JoinTree& a, const JoinTree& b) {
    const bool has_edge = graph_.has_edge(a, b);
    const std::optional<bool> resort = has_edge ? std::nullopt : graph_.last_resort(a, b);
    const JoinTree& tree = trees_.emplace_back(graph_.join(a, b, resort.has_value()));
    // Without a key, every pair is looked at.
    const double size = resort.value_or(graph_.has_key(a, b)) ? tree.rows : a.rows * b.rows;
    candidates_.push_back({{has_edge ? Link::Edge : (resort ? Link::LastResort : Link::None), size}, &tree});
  }

  JoinGraph& graph_;
  std::deque<JoinTree> trees_;
  std::vector<const JoinTree*> parts_;
  std::vector<Candidate> candidates_;
};

}  // namespace

const Plan* order_joins(const Plan* plan, Rewriter rewriter) {
  if (!rewriter.rules.enabled(Rule::OrderJoins)) return plan;
  const auto within = [&](const Plan* input) { return order_joins(input, rewriter); };
  if (plan->kind == PlanKind::Project || !JoinGraph::includes(*plan)) {
    rewriter.estimator.define(*plan);
    return rewriter.make.map_inputs(plan, within);
  }
  JoinGraph graph(plan, rewriter, within);
  if (graph.leaves().size() > 2) rewriter.rules.fire(Rule::OrderJoins);
  ExhaustiveSearch exhaustive(graph);
  return graph.build(GreedySearch(graph, exhaustive.run()).run());
}

}  // namespace weft
