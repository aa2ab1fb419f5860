#pragma once

#include <optional>
#include <string>
#include <vector>

#include "functions/aggregate.hpp"
#include "logical/dependencies.hpp"
#include "logical/expr.hpp"
#include "types/document_path.hpp"
#include "vector/sort.hpp"

// The one algebra that every query language binds to. Nodes are plain data, immutable once `PlanFactory` has them.
namespace weft {

class Algorithm;
class ShardedTable;
class Table;
struct Request;

// Stats files hold hashes of these numbers and of those of `JoinType`, so a new one goes last.
enum class PlanKind : uint8_t {
  Scan,
  Fetch,
  Values,
  Filter,
  Project,
  Join,
  Aggregate,
  Window,
  Sort,
  Limit,
  TopN,
  Union,
  Recursion,
  Unnest,
  With,
  Reuse,
  Shortcut,
  Shards,
  Procedure,
  Paths
};

struct Properties {
  ColumnSet outputs;
  ColumnSet outer;  // read here or below, but supplied by the left side of a join above: a correlation
  ColumnSet not_null;
  bool at_least_one_row = false;
  bool at_most_one_row = false;
  Dependencies dependencies;
  uint32_t depth = 1;
};

struct Plan {
  PlanKind kind;
  std::vector<const Plan*> inputs;
  Properties props;

  template <class Node>
  const Node* as() const {
    return kind == Node::kKind ? static_cast<const Node*>(this) : nullptr;
  }
  /// For a node known to be of this kind.
  template <class Node>
  const Node& to() const {
    return static_cast<const Node&>(*this);
  }
  const Plan* input() const { return inputs[0]; }
};

template <PlanKind Kind>
struct PlanOf : Plan {
  static constexpr PlanKind kKind = Kind;
  PlanOf() : Plan{Kind} {}
  PlanOf(std::vector<const Plan*> inputs) : Plan{Kind, std::move(inputs)} {}
  PlanOf(const Plan* input) : Plan{Kind, {input}} {}
};

struct Scan final : PlanOf<PlanKind::Scan> {
  struct Item {
    ColumnId id;
    size_t index;  // in the table
    bool not_null = false;
    DocumentPath path;  // within that column, for a table that `reads_paths`
  };
  const Table* table;
  std::vector<Item> columns;  // by ascending id
  std::vector<ColumnSet> keys;
  const ShardedTable* part_of = nullptr;  // if `table` is read as this `shard` of it
  size_t shard = 0;
};

/// Why a source does not do something: test a conjunct, or else run the operator above its request.
struct Refusal {
  const Expr* conjunct;
  std::string reason;
};

/// What a source agreed to compute, in place of the subtree `replaced`.
struct Fetch final : PlanOf<PlanKind::Fetch> {
  const Request* request;
  const Plan* replaced;
  ColumnSet columns;
  std::vector<Refusal> refusals;
};

struct Values final : PlanOf<PlanKind::Values> {
  ColumnSet columns;
  std::vector<ExprList> rows;  // of expressions that read no column
  bool travels = false;        // it may be written into the request that it is joined with
};

struct Filter final : PlanOf<PlanKind::Filter> {
  ExprList conjuncts;  // one that can fail comes after all that guard it
};

struct Assignment {
  ColumnId id;
  const Expr* value;

  bool passes_through() const { return value->is_column() && value->column == id; }
};

struct Project final : PlanOf<PlanKind::Project> {
  std::vector<Assignment> items;

  bool computes_nothing() const { return std::ranges::all_of(items, &Assignment::passes_through); }
  /// For one of its own columns.
  const Expr& value_of(ColumnId id) const { return *std::ranges::find(items, id, &Assignment::id)->value; }
};

enum class JoinType : uint8_t {
  Inner,
  Left,
  Full,
  Semi,  // the left rows that have a match
  Anti,  // those that have none
  Mark,  // every left row, with a column that tells
  AsOf,  // a left join that keeps only the nearest match of each row
};

/// Whether a row of either side counts only if it has a match.
constexpr bool needs_partner(JoinType type) { return type == JoinType::Inner || type == JoinType::Semi; }

/// Which match of an as-of join is the nearest. One with a NULL in the column never is.
struct Nearest {
  ColumnId column{};  // of the right side
  bool is_greatest = false;
  bool takes_last_tie = false;  // in the order of the right side
};

/// The right side may read columns of the left, until the optimizer has removed such correlations.
struct Join final : PlanOf<PlanKind::Join> {
  JoinType type;
  ExprList on;  // conjuncts; empty means that every pair matches
  // A mark is true if `test` is true for a matching pair, else NULL if it is NULL for one, else false: SQL's ANY.
  ExprList test;
  ColumnId mark{};
  Nearest nearest;

  const Plan* left() const { return inputs[0]; }
  const Plan* right() const { return inputs[1]; }
  bool outputs_right() const { return type <= JoinType::Full || type == JoinType::AsOf; }
  bool is_dependent() const { return right()->props.outer.intersects(left()->props.outputs); }
};

struct SortKey {
  ColumnId column;
  SortOrder order;

  bool operator==(const SortKey&) const = default;
};

struct AggregateCall {
  ColumnId id;
  const AggregateFunction* function;
  AggregateSignature signature;
  std::vector<ColumnId> args;
  bool distinct = false;
  std::vector<SortKey> order;
  std::optional<ColumnId> filter;
  Span span;
};

/// Without keys it gives one row, even for no input. Without calls it is DISTINCT.
struct Aggregate final : PlanOf<PlanKind::Aggregate> {
  ColumnSet keys;
  std::vector<AggregateCall> calls;
  bool makes_buckets = false;  // of time. Only the code of a rule depends on it

  bool depends_on_order() const {
    return std::ranges::any_of(calls, [](const AggregateCall& call) { return call.function->depends_on_order; });
  }
};

enum class WindowKind : uint8_t {
  RowNumber,
  Rank,
  DenseRank,
  PercentRank,
  CumeDist,
  Ntile,
  Lag,
  Lead,
  FirstValue,
  LastValue,
  NthValue,
  Aggregate
};

/// The functions' names, in the order of `WindowKind`.
inline constexpr std::array<std::string_view, 11> kWindowFunctions = {
    "row_number", "rank", "dense_rank",  "percent_rank", "cume_dist", "ntile",
    "lag",        "lead", "first_value", "last_value",   "nth_value"};

/// One end of the rows that a window function sees.
struct FrameBound {
  static constexpr int64_t kUnbounded = int64_t{1} << 40U;
  /// For a bound by value: the sort key, and in the same type how far it may go for the current row.
  struct Reach {
    ColumnId key;
    ColumnId limit;

    bool operator==(const Reach&) const = default;
  };
  int64_t offset = 0;  // in the frame's unit, and negative before the current row
  std::optional<Reach> reach;

  bool operator==(const FrameBound&) const = default;
};

struct WindowFrame {
  enum class Unit : uint8_t { Rows, Range, Groups };
  enum class Exclusion : uint8_t { None, CurrentRow, Group, Ties };
  Unit unit = Unit::Range;
  FrameBound start{-FrameBound::kUnbounded};
  FrameBound end;
  Exclusion exclusion = Exclusion::None;

  bool operator==(const WindowFrame&) const = default;
};

/// It has a `function` only if its kind is `Aggregate`.
struct WindowCall : AggregateCall {
  WindowKind kind;
  WindowFrame frame;
};

/// Every input row, with a column for each call.
struct Window final : PlanOf<PlanKind::Window> {
  ColumnSet partition;
  std::vector<SortKey> order;
  std::vector<WindowCall> calls;
  bool makes_sessions = false;  // only the code of a rule depends on it

  /// Such a one need not wait for the end of its input.
  bool only_numbers_rows() const {
    return partition.empty() && order.empty() &&
           std::ranges::all_of(calls, [](const WindowCall& call) { return call.kind == WindowKind::RowNumber; });
  }
};

struct Sort final : PlanOf<PlanKind::Sort> {
  std::vector<SortKey> keys;
};

struct RowRange {
  static constexpr uint64_t kAll = uint64_t{1} << 62U;
  uint64_t offset = 0;
  uint64_t count = kAll;

  uint64_t end() const { return offset + count; }
};

struct Limit final : PlanOf<PlanKind::Limit> {
  RowRange range;
};

/// A range of the rows in `order`, from each group that agrees on `partition`.
struct TopN final : PlanOf<PlanKind::TopN> {
  ColumnSet partition;
  std::vector<SortKey> order;
  RowRange range;
};

/// The rows of each input in turn, duplicates included.
struct Union final : PlanOf<PlanKind::Union> {
  struct Item {
    ColumnId id;
    std::vector<ColumnId> sources;  // one for each input
  };
  std::vector<Item> columns;  // by ascending id
};

/// Ends a recursion whose rounds replace each other before its last round, which it is then an error to reach.
struct Convergence {
  // Without keys, a round has to repeat the one before. Both count among the recursion's columns.
  std::vector<size_t> keys;
  std::vector<size_t> watched;
  Numeric tolerance;
};

/// The rows of `seed`, and then those of `step`, round after round until it gives none. Within `step`, the `Reuse`
/// nodes of this `id` read the rows that the last round added, by the names of the seed's columns.
struct Recursion final : PlanOf<PlanKind::Recursion> {
  uint32_t id;
  std::string name;
  std::vector<Union::Item> columns;  // by ascending id
  bool distinct = false;

  std::optional<ColumnId> round;  // in which the row came first, from 1 for the seed
  uint64_t most_steps = RowRange::kAll;
  /// Each round is a set that takes the place of the one before, even an empty one, and only the last is given.
  bool replaces = false;
  std::optional<Convergence> until;
  Span span;

  const Plan* seed() const { return inputs[0]; }
  const Plan* step() const { return inputs[1]; }
};

/// Repeats each row for each element of a list, or for each integer of a series (first, last, step).
struct Unnest final : PlanOf<PlanKind::Unnest> {
  std::vector<ColumnId> args;
  ColumnId value;
  ColumnId ordinal;
  Span span;

  bool is_endless = false;  // a series whose last value only stands for infinity
  /// The series is 1 to the same number for each row, and only rows with the same value need to keep their order.
  bool numbers_copies = false;

  bool is_series() const { return args.size() > 1; }
};

/// The rows of `body`. The `Reuse` nodes within it read `definition`, which is computed at most once.
struct With final : PlanOf<PlanKind::With> {
  uint32_t id;
  std::string name;

  const Plan* definition() const { return inputs[0]; }
  const Plan* body() const { return inputs[1]; }
};

struct Reuse final : PlanOf<PlanKind::Reuse> {
  struct Item {
    ColumnId id;
    ColumnId source;
  };
  uint32_t with;
  std::string name;
  std::vector<Item> columns;  // by ascending id
};

/// The rows of `whole`, of which there are at most `rows`. If `quick` gives that many, they are the same.
struct Shortcut final : PlanOf<PlanKind::Shortcut> {
  uint64_t rows;

  const Plan* quick() const { return inputs[0]; }
  const Plan* whole() const { return inputs[1]; }
};

/// The rows that several shards give for one subplan. Each input is a copy of it, with the same columns.
struct Shards final : PlanOf<PlanKind::Shards> {
  const Plan* each;  // the subplan, over whole tables
  /// If not, they give more rows than `each` would: a group, or a place in an order, comes once from every shard.
  bool is_whole;
  const ShardedTable* table;
  std::vector<size_t> numbers;  // of its shards, one for each input
  std::vector<ColumnId> keys;   // that stand for its shard keys, or none
  std::vector<SortKey> order;   // that each input has, and that the result keeps
};

/// What an algorithm makes of each group of rows that agree on `partition`. Each of its rows repeats one of the group,
/// and adds the `results`.
struct Procedure final : PlanOf<PlanKind::Procedure> {
  const Algorithm* algorithm;
  std::vector<ColumnId> args;
  std::vector<ColumnId> results;
  ColumnSet partition;
  Span span;
};

/// A row for each pair of nodes that edges lead between. Both inputs give the same edges, with no NULL in them.
/// How to find the pairs depends on which are wanted, so the first pass that moves filters replaces this node.
struct Paths final : PlanOf<PlanKind::Paths> {
  enum class Finds : uint8_t { Pairs, Hops, LightestRoute, HeaviestRoute };

  Finds finds;
  std::array<std::vector<ColumnId>, 2> edges;  // for each input: the tail, the head, and for a route the weight
  std::vector<ColumnId> results;               // the two nodes, and then the hops, or the total and the route
  uint64_t most_hops = RowRange::kAll;
  Span span;
};

/// Calls `visitor` with the node as its own type.
template <class Visitor>
decltype(auto) visit(const Plan& plan, Visitor&& visitor) {
  switch (plan.kind) {
    case PlanKind::Scan: return visitor(plan.to<Scan>());
    case PlanKind::Fetch: return visitor(plan.to<Fetch>());
    case PlanKind::Values: return visitor(plan.to<Values>());
    case PlanKind::Filter: return visitor(plan.to<Filter>());
    case PlanKind::Project: return visitor(plan.to<Project>());
    case PlanKind::Join: return visitor(plan.to<Join>());
    case PlanKind::Aggregate: return visitor(plan.to<Aggregate>());
    case PlanKind::Window: return visitor(plan.to<Window>());
    case PlanKind::Sort: return visitor(plan.to<Sort>());
    case PlanKind::Limit: return visitor(plan.to<Limit>());
    case PlanKind::TopN: return visitor(plan.to<TopN>());
    case PlanKind::Union: return visitor(plan.to<Union>());
    case PlanKind::Recursion: return visitor(plan.to<Recursion>());
    case PlanKind::Unnest: return visitor(plan.to<Unnest>());
    case PlanKind::With: return visitor(plan.to<With>());
    case PlanKind::Reuse: return visitor(plan.to<Reuse>());
    case PlanKind::Shortcut: return visitor(plan.to<Shortcut>());
    case PlanKind::Shards: return visitor(plan.to<Shards>());
    case PlanKind::Procedure: return visitor(plan.to<Procedure>());
    case PlanKind::Paths: return visitor(plan.to<Paths>());
  }
  unreachable("plan node");
}

struct ResultColumn {
  std::string name;
  ColumnId id;
};

/// A plan, with the names and the order of its result's columns.
struct Query {
  const Plan* plan;
  std::vector<ResultColumn> columns;

  ColumnSet outputs() const { return ColumnSet::of(columns, &ResultColumn::id); }
};

}  // namespace weft
