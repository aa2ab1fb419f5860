// The lightest routes from each start. The heaviest are those under negated weights.
//
// Without a negative weight, this is Dijkstra's algorithm. Otherwise a route that repeats no node still passes through
// each strong component once, so those are taken in their order. Within one, routes are relaxed as Bellman and Ford do,
// unless a cycle there has a negative total. The problem is then NP-hard, and every route through it is tried.
#include <algorithm>

#include "algorithms/graph.hpp"
#include "algorithms/graphs.hpp"
#include "algorithms/numbering.hpp"

namespace weft {
namespace {

constexpr Row kNone = ~Row{0};

/// A priority queue within the memory budget, whose least entry comes first.
template <class Key>
class Queue {
 public:
  struct Entry {
    Key key;
    Row step;

    auto operator<=>(const Entry&) const = default;
  };

  bool empty() const { return entries_.empty(); }
  const Entry& top() const { return entries_[0]; }
  void push(Key key, Row step) {
    entries_.push_back({key, step});
    std::ranges::push_heap(entries_, std::greater());
  }
  Row pop() {
    std::ranges::pop_heap(entries_, std::greater());
    entries_.resize(entries_.size() - 1);
    return entries_.end()->step;
  }

 private:
  Array<Entry> entries_;
};

class Router {
 public:
  /// The last node of a route, and the route before that.
  struct Step {
    Int128 total;
    Row node;
    Row before;
  };

  Router(const Task& task, const Graph& graph, Array<Int128> weights, const Array<bool>& is_end)
      : task_(task),
        graph_(graph),
        leaving_(graph),
        weights_(std::move(weights)),
        is_end_(is_end),
        ends_(static_cast<size_t>(std::ranges::count(is_end, true))),
        best_(graph.size(), kNone) {
    if (std::ranges::min(weights_) >= 0) return;
    components_ = strong_components(graph, leaving_);
    is_on_route_.resize(graph.size(), false);
  }

  /// The nodes to which it has found a route, the start among them. That is the best one if the node is an end.
  Rows search_from(Row start) {
    for (const Row node : reached_) best_[node] = kNone;
    reached_.clear();
    steps_.clear();
    improve({0, start, kNone});
    components_.empty() ? by_distance(start) : by_component(start);
    return reached_;
  }

  const Step& best_to(Row node) const { return steps_[best_[node]]; }
  const Step* before(const Step& step) const { return step.before == kNone ? nullptr : &steps_[step.before]; }

 private:
  Row add(const Step& step) {
    Column::check_size(steps_.size() + 1);
    steps_.push_back(step);
    return static_cast<Row>(steps_.size() - 1);
  }

  bool is_better(const Step& step) const { return best_[step.node] == kNone || step.total < best_to(step.node).total; }
  bool is_best(Row step) const { return best_[steps_[step].node] == step; }

  Row improve(const Step& step) {
    if (best_[step.node] == kNone) reached_.push_back(step.node);
    return best_[step.node] = add(step);
  }

  Step extended(Int128 total, Row step, Row edge) const {
    if (__builtin_add_overflow(total, weights_[edge], &total) || !has_at_most_digits(total, Type::kMaxPrecision))
      throw error(ErrorKind::Overflow, "the total of a route has more than {} digits", Type::kMaxPrecision);
    return {total, graph_.heads[edge], step};
  }

  void by_distance(Row start) {
    Queue<Int128> open;
    open.push(0, best_[start]);
    for (size_t ends_left = ends_; !open.empty();) {
      task_.cancel.check();
      const Row step = open.pop();
      if (!is_best(step)) continue;
      const Step last = steps_[step];
      if (is_end_[last.node] && --ends_left == 0) return;
      for (const Row edge : leaving_[last.node]) {
        if (const Step next = extended(last.total, step, edge); is_better(next)) open.push(next.total, improve(next));
      }
    }
  }

  void by_component(Row start) {
    Queue<Row> open;
    open.push(~components_[start], best_[start]);
    while (!open.empty()) {
      Selection entries;
      for (const Row key = open.top().key; !open.empty() && open.top().key == key;) {
        if (const Row step = open.pop(); is_best(step)) entries.push_back(step);
      }
      const auto first_within = static_cast<Row>(steps_.size());
      if (!relax(entries)) {
        for (const Row entry : entries) try_all_from(entry);
      }
      entries.append(consecutive_rows(first_within, steps_.size() - first_within));
      for (const Row step : entries) {
        for (const Row edge : is_best(step) ? leaving_[steps_[step].node] : Rows()) {
          const Step next = extended(steps_[step].total, step, edge);
          if (!stays_within(edge) && is_better(next)) open.push(~components_[next.node], improve(next));
        }
      }
    }
  }

  bool stays_within(Row edge) const { return components_[graph_.tails[edge]] == components_[graph_.heads[edge]]; }

  bool passes_through(Row step, Row node) const {
    for (; step != kNone && components_[steps_[step].node] == components_[node]; step = steps_[step].before) {
      if (steps_[step].node == node) return true;
    }
    return false;
  }

  /// False if it meets a negative cycle. The routes that it has found by then are real ones.
  bool relax(Rows entries) {
    Selection open;
    open.append(entries);
    for (size_t i = 0; i < open.size(); ++i) {
      task_.cancel.check();
      const Row step = open[i];
      for (const Row edge : is_best(step) ? leaving_[steps_[step].node] : Rows()) {
        const Step next = extended(steps_[step].total, step, edge);
        if (!stays_within(edge) || next.node == steps_[step].node || !is_better(next)) continue;
        if (best_[next.node] != kNone && passes_through(step, next.node)) return false;
        open.push_back(improve(next));
      }
    }
    return true;
  }

  /// A node of the route that is being tried.
  struct Visit {
    Int128 total;
    Row node;
    Row step;  // it gets one only once a best route has passed through it
    Row edges_done = 0;
  };

  void try_all_from(Row entry) {
    Array<Visit> route;
    const auto enter = [&](Int128 total, Row node, Row step) {
      route.push_back({total, node, step});
      is_on_route_[node] = true;
    };
    enter(steps_[entry].total, steps_[entry].node, entry);
    while (!route.empty()) {
      Visit& last = route[route.size() - 1];
      if (last.edges_done == leaving_[last.node].size()) {
        is_on_route_[last.node] = false;
        route.resize(route.size() - 1);
        continue;
      }
      count_try();
      const Row edge = leaving_[last.node][last.edges_done++];
      if (!stays_within(edge) || is_on_route_[graph_.heads[edge]]) continue;
      Step next = extended(last.total, kNone, edge);
      const bool improves = is_better(next);
      if (improves) next.before = stored(route);
      enter(next.total, next.node, improves ? improve(next) : kNone);
    }
  }

  /// The step of its last node.
  Row stored(std::span<Visit> route) {
    size_t known = route.size();
    while (route[known - 1].step == kNone) --known;
    for (size_t i = known; i < route.size(); ++i)
      route[i].step = add({route[i].total, route[i].node, route[i - 1].step});
    return route.back().step;
  }

  void count_try() {
    constexpr uint64_t kMostTries = 200'000'000;
    task_.cancel.check();
    if (++tries_ <= kMostTries) return;
    throw error(ErrorKind::LimitExceeded,
                "the search for the best routes has tried {} edges, and cannot tell that it has them", kMostTries)
        .hint(
            "where going round a cycle improves the total, every route has to be tried: name a start, or leave out "
            "edges");
  }

  const Task& task_;
  const Graph& graph_;
  Adjacency leaving_;
  Array<Int128> weights_;
  const Array<bool>& is_end_;
  size_t ends_;
  Selection components_;  // empty if no weight is negative
  Array<bool> is_on_route_;
  uint64_t tries_ = 0;

  Array<Step> steps_;
  Selection best_;  // the step for each node
  Selection reached_;
};

class Routes final : public Algorithm {
 public:
  Routes(bool maximizes, bool is_reversed)
      : Algorithm({"Trace"},
                  fmt::format("{}{}", maximizes ? "maximize" : "minimize", is_reversed ? ", backwards" : "")),
        sign_(maximizes ? -1 : 1),
        is_reversed_(is_reversed) {}

  void run(const Task& task, Yield& yield) const override {
    const Graph graph(task);
    Scaled weights(*task.args[2], consecutive_rows(0, task.size));
    for (Int128& weight : weights.values) weight *= sign_;
    const Array<bool> is_start = flagged(graph.tails, *task.args[3], graph);
    const Array<bool> is_end = flagged(graph.heads, *task.args[4], graph);
    Router router(task, graph, std::move(weights.values), is_end);
    Selection route;
    for (Row start = 0; start < graph.size(); ++start) {
      for (const Row end : is_start[start] ? router.search_from(start).subspan(1) : Rows()) {
        if (!is_end[end]) continue;
        task.check();
        route.clear();
        for (const Router::Step* step = &router.best_to(end); step; step = router.before(*step))
          route.push_back(step->node);
        if (!is_reversed_) std::ranges::reverse(route);
        yield.rows.push_back(0);
        yield.results[0].append(*graph.nodes, start);
        yield.results[1].append(*graph.nodes, end);
        yield.results[2].push(Numeric{sign_ * router.best_to(end).total, weights.scale});
        Column& routes = yield.results[3];
        routes.push(ListRef{static_cast<Row>(routes.child().size()), static_cast<Row>(route.size())});
        routes.child().append(*graph.nodes, route);
      }
    }
  }

 private:
  static Array<bool> flagged(Rows ends, const Column& flags, const Graph& graph) {
    Array<bool> nodes(graph.size(), false);
    for (size_t edge = 0; edge < ends.size(); ++edge) nodes[ends[edge]] |= !flags.is_null(edge) && flags.at<bool>(edge);
    return nodes;
  }

  int sign_;
  bool is_reversed_;
};

}  // namespace

AlgorithmPtr best_routes(bool maximizes, bool is_reversed) { return std::make_unique<Routes>(maximizes, is_reversed); }

}  // namespace weft
