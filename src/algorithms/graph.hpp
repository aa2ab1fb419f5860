#pragma once

#include "algorithms/algorithm.hpp"

namespace weft {

/// The edges of a task, between nodes that are numbered from 0.
struct Graph {
  explicit Graph(const Task& task);

  size_t size() const { return nodes->size(); }

  ColumnPtr nodes;
  Selection tails;
  Selection heads;
};

/// The edges that leave each node.
class Adjacency {
 public:
  explicit Adjacency(const Graph& graph);

  Rows operator[](Row node) const { return Rows(edges_).subspan(starts_[node], starts_[node + 1] - starts_[node]); }

 private:
  Selection edges_;
  Selection starts_;
};

/// A number for each node, which it shares with those that it reaches and that reach it. No edge leads to a greater
/// one.
Selection strong_components(const Graph& graph, const Adjacency& leaving);

}  // namespace weft
