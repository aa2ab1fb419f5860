// A search starts at the end of its paths that the query says more about, and follows the edges backwards if that is
// their last.

#include "algorithms/graphs.hpp"
#include "catalog/sharded_table.hpp"
#include "logical/properties.hpp"
#include "optimizer/recursions.hpp"

namespace weft {
namespace {

class Search {
 public:
  Search(Paths paths, ExprList& conjuncts, Rewriter rewriter)
      : paths_(std::move(paths)), conjuncts_(conjuncts), rewriter_(rewriter), make_(rewriter.make) {}

  const Plan* plan() {
    if (!rewriter_.rules.enabled(rule())) return finds_routes() ? routes({}, {}) : pairs({});
    const bool is_reversed = weight_of_tests_on(paths_.results[1]) > weight_of_tests_on(paths_.results[0]);
    if (is_reversed) reverse();
    const ExprList starts = tests_on(paths_.results[0]);
    if (!starts.empty()) rewriter_.rules.fire(rule());
    if (finds_routes()) return routes(starts, tests_on(paths_.results[1]), is_reversed);
    std::erase_if(conjuncts_, [&](const Expr* test) { return contains(starts, *test); });
    return pairs(starts);
  }

 private:
  bool finds_routes() const { return paths_.finds >= Paths::Finds::LightestRoute; }

  Rule rule() const {
    if (finds_routes()) return Rule::SeedRoutes;
    return paths_.finds == Paths::Finds::Hops ? Rule::SeedHops : Rule::SeedClosure;
  }

  void reverse() {
    std::swap(paths_.results[0], paths_.results[1]);
    for (std::vector<ColumnId>& edge : paths_.edges) std::swap(edge[0], edge[1]);
  }

  ExprList tests_on(ColumnId node) const {
    ExprList tests;
    for (const Expr* test : conjuncts_) {
      if (test->movable() && test->columns == ColumnSet{node} && !sees_spelling(*test)) tests.push_back(test);
    }
    return tests;
  }

  /// An equality with a value of an outer row counts too, as a join can pass that to the seed later.
  int weight_of_tests_on(ColumnId node) const {
    int weight = 0;
    for (const Expr* test : conjuncts_) {
      if ((test->columns & paths_.props.outputs) == ColumnSet{node})
        weight = std::max(weight, test->calls("=") || test->calls("$in") ? 2 : 1);
    }
    return weight;
  }

  /// Tests of one of the results, as tests of the same end of an edge.
  ExprList on_edge(const ExprList& tests, size_t end, std::span<const ColumnId> edge) {
    return make_.substitute(tests, {{paths_.results[end], make_.column(edge[end])}});
  }

  /// The edges at the starts, and then each edge that leaves the head of one before. With `keeps_start`, its tail gives
  /// way to the start from which it was reached.
  Recursion following(const ExprList& starts, std::span<const ColumnId> results, bool keeps_start) {
    Recursion recursion{{}, make_.new_with_id(), "paths"};
    recursion.distinct = true;
    recursion.span = paths_.span;
    Reuse last{{}, recursion.id, recursion.name};
    std::vector<Assignment> seeds;
    for (size_t i = 0; i < results.size(); ++i) {
      seeds.push_back({make_.new_column_like(results[i]), make_.column(paths_.edges[0][i])});
      last.columns.push_back({make_.new_column_like(results[i]), seeds[i].id});
      recursion.columns.push_back(
          {results[i], {seeds[i].id, i == 0 && keeps_start ? last.columns[0].id : paths_.edges[1][i]}});
    }
    std::ranges::sort(recursion.columns, {}, &Union::Item::id);
    const Expr* leaves = make_.call("=", {make_.column(last.columns[1].id), make_.column(paths_.edges[1][0])});
    recursion.inputs = {
        make_.project(make_.filter(paths_.inputs[0], on_edge(starts, 0, paths_.edges[0])), std::move(seeds)),
        make_.join(JoinType::Inner, make_.add(std::move(last)), paths_.inputs[1], {leaves})};
    return recursion;
  }

  const Plan* pairs(const ExprList& starts) {
    Recursion recursion = following(starts, std::span(paths_.results).first(2), true);
    if (paths_.finds == Paths::Finds::Hops) {
      recursion.round = paths_.results[2];
      recursion.most_steps = paths_.most_hops - 1;
    }
    return make_.add(std::move(recursion));
  }

  /// A server is asked only for the edges that can be reached.
  const Plan* routes(const ExprList& starts, const ExprList& ends, bool is_reversed = false) {
    const Plan* edges = paths_.inputs[0];
    std::vector<ColumnId> args = paths_.edges[0];
    if (!starts.empty() && reads_database(*paths_.inputs[1]) && rewriter_.rules.enabled(Rule::MergeRequests)) {
      for (ColumnId& id : args) id = make_.new_column_like(id);
      edges = make_.add(following(starts, args, false));
    }
    const auto flag = [&](const char* name, const ExprList& tests, size_t end) {
      return Assignment{make_.new_column(name, TypeId::Boolean), make_.all_of(on_edge(tests, end, args))};
    };
    const std::vector<Assignment> flags = {flag("starts", starts, 0), flag("ends", ends, 1)};
    for (const Assignment& each : flags) args.push_back(each.id);
    const Algorithm* algorithm =
        make_.arena().own(best_routes(paths_.finds == Paths::Finds::HeaviestRoute, is_reversed))->get();
    const Plan* found =
        make_.add(Procedure{make_.extend(edges, flags), algorithm, args, paths_.results, {}, paths_.span});
    return make_.project(found, paths_.props.outputs, {});
  }

  Paths paths_;
  ExprList& conjuncts_;
  Rewriter rewriter_;
  PlanFactory& make_;
};

}  // namespace

const Plan* search_for(const Paths& paths, ExprList& conjuncts, Rewriter rewriter) {
  return Search(paths, conjuncts, rewriter).plan();
}

}  // namespace weft
