#pragma once

#include <optional>
#include <string>
#include <vector>

#include "functions/aggregate.hpp"
#include "logical/expr.hpp"
#include "vector/sort.hpp"

// The one algebra that every query language binds to. Nodes are plain data, immutable once `PlanFactory` has them.
namespace weft {

class Table;
struct Request;

enum class PlanKind : uint8_t {
  Scan,
  Fetch,
  Values,
  Filter,
  Project,
  Join,
  Aggregate,
  Sort,
  Limit,
  TopN,
  Union,
  Unnest,
  With,
  Reuse
};

struct Properties {
  ColumnSet outputs;
  ColumnSet outer;  // read here or below, but supplied by the left side of a join above: a correlation
  ColumnSet not_null;
  bool at_least_one_row = false;
  bool at_most_one_row = false;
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
  };
  const Table* table;
  std::vector<Item> columns;  // by ascending id
};

/// What a source agreed to compute, in place of the subtree `replaced`.
struct Fetch final : PlanOf<PlanKind::Fetch> {
  const Request* request;
  const Plan* replaced;
  ColumnSet columns;
};

struct Values final : PlanOf<PlanKind::Values> {
  ColumnSet columns;
  std::vector<ExprList> rows;  // of expressions that read no column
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
};

enum class JoinType : uint8_t {
  Inner,
  Left,
  Full,
  Semi,  // the left rows that have a match
  Anti,  // those that have none
  Mark,  // every left row, with a column that tells
};

/// The right side may read columns of the left, until the optimizer has removed such correlations.
struct Join final : PlanOf<PlanKind::Join> {
  JoinType type;
  ExprList on;  // conjuncts; empty means that every pair matches
  // A mark is true if `test` is true for a matching pair, else NULL if it is NULL for one, else false: SQL's ANY.
  ExprList test;
  ColumnId mark{};

  const Plan* left() const { return inputs[0]; }
  const Plan* right() const { return inputs[1]; }
  bool outputs_right() const { return type <= JoinType::Full; }
  bool is_dependent() const { return right()->props.outer.intersects(left()->props.outputs); }
};

struct SortKey {
  ColumnId column;
  SortOrder order;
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

/// Repeats each row for each element of a list, or for each integer of a series (first, last, step).
struct Unnest final : PlanOf<PlanKind::Unnest> {
  std::vector<ColumnId> args;
  ColumnId value;
  ColumnId ordinal;
  Span span;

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
    case PlanKind::Sort: return visitor(plan.to<Sort>());
    case PlanKind::Limit: return visitor(plan.to<Limit>());
    case PlanKind::TopN: return visitor(plan.to<TopN>());
    case PlanKind::Union: return visitor(plan.to<Union>());
    case PlanKind::Unnest: return visitor(plan.to<Unnest>());
    case PlanKind::With: return visitor(plan.to<With>());
    case PlanKind::Reuse: return visitor(plan.to<Reuse>());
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
