#pragma once

#include <vector>

#include "algorithms/likeness.hpp"
#include "catalog/row_source.hpp"
#include "logical/distribution.hpp"
#include "logical/plan.hpp"
#include "planner/ordering.hpp"

namespace weft {

enum class Side : uint8_t { Left, Right };
enum class JoinAlgorithm : uint8_t { Hash, Merge, NestedLoop, Sweep, Similarity };

class Solver;

/// A value of the built side, and how far the probing row lets it go. Reversed, the greater of two counts as less.
struct SweepAxis {
  struct Bound {
    const Expr* value = nullptr;  // null for none
    bool is_strict = false;
  };

  const Expr* value = nullptr;
  bool is_reversed = false;
  Bound most;
  Bound least;
};

/// The built rows of each key are sorted along one axis, and a probing row sweeps down it.
struct Sweep {
  SweepAxis along;
  SweepAxis across;  // it has only a `least`, if it has a value
};

/// A test that two texts are alike enough. It also stays among the conjuncts.
struct Similarity {
  const Expr* built = nullptr;
  const Expr* probing = nullptr;
  Likeness likeness;
};

/// How a join is run. One side is built into a table, and the other probes it.
struct JoinMethod {
  JoinAlgorithm algorithm = JoinAlgorithm::NestedLoop;
  Side build = Side::Right;
  bool overruled = false;    // this is not the default, but was clearly cheaper
  bool keeps_table = false;  // from one round of a recursion to the next
  std::vector<Equality> keys;
  ExprList residual;
  // The same two for the `test` of a mark join.
  std::vector<Equality> test_keys;
  ExprList test_residual;
  Sweep sweep;
  Similarity similarity;
  /// The side that runs first, if its keys go into requests on the other.
  std::optional<Side> driver;
  /// If each round of a recursion asks for the built rows by its keys: how many there are without any.
  std::optional<double> whole_rows;
  std::vector<size_t> sieves;  // those of `keys` that scans on the probing side are filtered by
  bool keeps_order = false;    // something relies on its rows coming in the order of the probing side

  std::vector<Equality> all_keys() const {
    std::vector<Equality> all = keys;
    all.insert(all.end(), test_keys.begin(), test_keys.end());
    return all;
  }
};

/// How some keys of a join reach a table within a request.
struct KeyRoute {
  const Plan* join;
  std::vector<size_t> keys;  // among `all_keys()`
  KeyFilter filter;          // without values
  size_t most_keys = 0;      // beyond which only their range is sent
  /// Set if that table is a shard, which then gets only its own values of the filter's column at `shard_key`.
  const Scan* shard = nullptr;
  size_t shard_key = 0;
};

/// How a key of a join reaches a column of a table that Weft scans itself.
struct SieveRoute {
  const Plan* join;
  size_t key;
  ColumnId column;
};

/// An operator with every choice made. Its batches have the `columns`, in that order.
struct PhysicalNode {
  const Plan* plan;  // of an exchange, that of its input
  ColumnSet columns;
  std::vector<PhysicalNode> children;
  Ordering ordering;
  Distribution distribution;
  bool is_sharded = false;  // its partitions are shards, and not threads
  /// Marks where the operator above partitions or gathers. The rows pass through as they are.
  bool is_exchange = false;
  /// Within a recursion, gives the same rows in each round, and so is run only once.
  bool is_kept = false;
  /// Keys from a join above leave out some of its rows.
  bool is_narrowed = false;
  JoinMethod join;
  const Solver* solver = nullptr;  // for a procedure that needs one
  // These are for a request. `Shards` have routes too, by which they leave out inputs.
  std::vector<KeyRoute> routes;
  ExprList missed_keys;  // of joins above it: as bare columns, they would have spared most of its rows
  double expected_rows = 0;
  // These are for a scan that Weft does itself.
  ExprList early_tests;  // conjuncts of the filter above it
  std::vector<SieveRoute> sieves;
};

}  // namespace weft
