#pragma once

#include <map>
#include <vector>

#include "optimizer/relation_set.hpp"
#include "optimizer/shipping.hpp"

namespace weft {

/// One way to join some of a graph's relations.
struct JoinTree {
  RelationSet relations;
  RelationSet neighbours;      // joined to one of `relations` by an edge between just two
  RelationSet key_neighbours;  // the same, by an equality
  RelationSet indexed_for;     // those with which one of `relations` is joined on a column that has an index
  RelationSet colocated_with;  // those with which one of `relations` can be joined shard by shard
  /// The right side of a left, semi or anti join that has not taken place yet. That join is all this tree is for.
  std::optional<size_t> awaits;
  double rows = 1;
  Price price{};
  const JoinTree* left = nullptr;
  const JoinTree* right = nullptr;
  bool takes_failing = false;  // its join takes conjuncts that can fail too
  // Only where earlier runs have left counts: a plan to look them up by, and how many relations those cover.
  const Plan* witness = nullptr;
  size_t observed = 0;
};

/// A region of inner, left, semi and anti joins as a hypergraph. It knows which orders keep the answer, and what
/// they cost. `join_order.cpp` searches among them.
///
/// To its left side, a left, semi or anti join is like a filter: it may take place once the relations that its
/// condition reads are there. Its right side is one relation, which nothing else may join first, except as
/// (A ⟕ B) ⟕ C = A ⟕ (B ⟕ C) allows.
class JoinGraph {
 public:
  /// Connects two sets, each of which must be whole on its side of a join.
  struct Edge {
    RelationSet a;
    RelationSet b;
    bool is_key;
  };

  /// Whether the node belongs to a region.
  static bool includes(const Plan& plan);
  /// `optimize` orders the joins within each relation.
  JoinGraph(const Plan* root, Rewriter rewriter, FunctionRef<const Plan*(const Plan*)> optimize);

  const std::vector<JoinTree>& leaves() const { return leaves_; }
  /// The edges that `JoinTree::neighbours` leaves out, in both directions.
  const std::vector<Edge>& hyperedges() const { return hyperedges_; }
  bool has_observations() const { return estimator_.has_observations(); }

  /// Whether `b` may be the right side of a join with `a`. Two trees that await nothing always may.
  bool can_join(const JoinTree& a, const JoinTree& b) const;
  bool has_edge(const JoinTree& a, const JoinTree& b) const;
  bool has_key(const JoinTree& a, const JoinTree& b) const;
  /// Whether a conjunct that is no edge reads both and nothing else, and if so, whether one is an equality.
  std::optional<bool> last_resort(const JoinTree& a, const JoinTree& b) const;
  Price price(const JoinTree& a, const JoinTree& b, double rows) const;
  JoinTree join(const JoinTree& a, const JoinTree& b, bool takes_failing = false);
  /// The plan for a tree of all the relations.
  const Plan* build(const JoinTree& tree);

 private:
  struct Relation {
    const Plan* plan;
    size_t written;              // its place in the query
    const Join* join = nullptr;  // whose right side it is, unless that is an inner one
    RelationSet needs;           // on the left of that join
    double selectivity = 1;      // of its condition
    bool has_key = false;
    bool rejects_padded = false;  // that join finds no partner for a row of NULLs
  };
  struct Conjunct {
    const Expr* expr;
    RelationSet reads;
    bool is_equality = false;
  };
  /// Columns that equalities chain together, each of another relation. Any two of them make an edge.
  struct EqualColumns {
    RelationSet relations;
    std::map<size_t, ColumnId> columns;
  };

  void collect(const Plan* plan, size_t room, FunctionRef<const Plan*(const Plan*)> optimize);
  RelationSet relations_of(const ColumnSet& columns) const;
  void add_operator_edge(size_t right);
  bool add_to_class(const Conjunct& conjunct);
  void add_edges();
  void note_colocations();
  void add_edge(const Edge& edge);
  void note_indexes(const ColumnSet& columns, const RelationSet& joined);
  ColumnId representative(const EqualColumns& equal, const RelationSet& side, const RelationSet& other);
  const Expr* equality(ColumnId a, ColumnId b);
  std::vector<size_t> classes_between(const RelationSet& a, const RelationSet& b) const;
  ExprList conjuncts_at(const JoinTree& tree);
  const Plan* assemble(const JoinTree& tree, const Plan* left, const Plan* right, ExprList conjuncts);
  const Plan* build(const JoinTree& tree, ExprList& applied);
  size_t first_written(const JoinTree& tree) const;

  PlanFactory& make_;
  Estimator& estimator_;
  std::vector<Relation> relations_;
  std::unordered_map<ColumnId, size_t> owners_;
  std::vector<Conjunct> conjuncts_;  // in the order in which the query tests them
  std::vector<EqualColumns> classes_;
  std::vector<std::vector<size_t>> classes_of_;  // for each relation
  std::map<std::pair<ColumnId, ColumnId>, const Expr*> equalities_;
  std::vector<JoinTree> leaves_;
  std::vector<Edge> hyperedges_;
};

}  // namespace weft
