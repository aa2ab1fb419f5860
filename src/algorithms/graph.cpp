#include "algorithms/graph.hpp"

#include <numeric>

#include "algorithms/numbering.hpp"

namespace weft {

Graph::Graph(const Task& task) {
  KeyTable numbers(std::array{task.args[0]->type()});
  tails = number_keys(numbers, task.args.subspan(0, 1), task.size, task.cancel);
  heads = number_keys(numbers, task.args.subspan(1, 1), task.size, task.cancel);
  nodes = numbers.take_keys()[0];
}

Adjacency::Adjacency(const Graph& graph) : edges_(graph.tails.size()), starts_(graph.size() + 2, 0) {
  for (const Row tail : graph.tails) ++starts_[tail + 2];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (Row edge = 0; edge < edges_.size(); ++edge) edges_[starts_[graph.tails[edge] + 1]++] = edge;
}

/// Tarjan's algorithm, with a stack of its own.
Selection strong_components(const Graph& graph, const Adjacency& leaving) {
  constexpr Row kNone = ~Row{0};
  struct Visit {
    Row node;
    Row edges_done;
    Row place;  // on `open`
  };
  Selection components(graph.size(), kNone);
  Selection lowest(graph.size(), kNone);  // the earliest place on `open` that a node is known to reach
  Selection open;
  Array<Visit> path;
  const auto enter = [&](Row node) {
    path.push_back({node, 0, lowest[node] = static_cast<Row>(open.size())});
    open.push_back(node);
  };
  for (Row root = 0, count = 0; root < graph.size(); ++root) {
    if (lowest[root] == kNone) enter(root);
    while (!path.empty()) {
      auto& [node, edges_done, place] = path[path.size() - 1];
      if (edges_done < leaving[node].size()) {
        const Row next = graph.heads[leaving[node][edges_done]];
        if (lowest[next] == kNone) {
          enter(next);
          continue;
        }
        if (components[next] == kNone) lowest[node] = std::min(lowest[node], lowest[next]);
        ++edges_done;
        continue;
      }
      if (lowest[node] == place) {
        for (const Row member : Rows(open).subspan(place)) components[member] = count;
        open.resize(place);
        ++count;
      }
      path.resize(path.size() - 1);
    }
  }
  return components;
}

}  // namespace weft
