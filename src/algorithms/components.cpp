// Union-find, by size and with path halving.
#include "algorithms/graph.hpp"
#include "algorithms/graphs.hpp"
#include "vector/sort.hpp"

namespace weft {
namespace {

class DisjointSets {
 public:
  explicit DisjointSets(size_t size) : parents_(consecutive_rows(0, size)), sizes_(size, 1) {}

  Row find(Row member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void unite(Row a, Row b) {
    Row larger = find(a);
    Row smaller = find(b);
    if (larger == smaller) return;
    if (sizes_[larger] < sizes_[smaller]) std::swap(larger, smaller);
    parents_[smaller] = larger;
    sizes_[larger] += sizes_[smaller];
  }

 private:
  Selection parents_;
  Selection sizes_;
};

class Components final : public Algorithm {
 public:
  Components() : Algorithm({"Cluster"}) {}

  void run(const Task& task, Yield& yield) const override {
    const Graph graph(task);
    DisjointSets sets(graph.size());
    for (size_t edge = 0; edge < task.size; ++edge) sets.unite(graph.tails[edge], graph.heads[edge]);

    const Selection ascending = sorted_rows(std::array{SortColumn{graph.nodes.get()}}, graph.size(), task.cancel);
    yield.rows.resize(graph.size(), 0);
    yield.results[0].append(*graph.nodes, ascending);
    Selection labels(graph.size(), 0);
    for (Row count = 0; const Row node : ascending) {
      Row& label = labels[sets.find(node)];
      if (label == 0) label = ++count;
      yield.results[1].push<int64_t>(label);
    }
  }
};

}  // namespace

AlgorithmPtr components() { return std::make_unique<Components>(); }

}  // namespace weft
