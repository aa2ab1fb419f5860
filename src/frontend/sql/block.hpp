#pragma once

#include <unordered_map>

#include "frontend/scope/scope.hpp"
#include "logical/plan_factory.hpp"

namespace weft::sql {

/// An expression that is due to become a column.
struct NamedExpr {
  std::string name;
  const Expr* value;
};

/// One level of a query, while its expressions are bound.
///
/// A subquery or an aggregate in an expression becomes a column at once, and is noted here. The operator that makes
/// that column is added to the plan later, just below the first operator that reads it.
class Block {
 public:
  /// The right side of a join whose left side is not known yet.
  struct Subquery {
    JoinType type;
    const Plan* plan;
    ExprList test;
    ColumnId mark{};
  };

  struct AggregateUse {
    AggregateCall call;  // its arguments, order and filter have no columns yet
    ExprList inputs;     // the values for those, in that order
  };

  Block(PlanFactory& make, Block* outer, Names names);

  const Scope& scope() const { return scope_; }
  Block* outer() const { return outer_; }

  /// The clause being bound, if it allows no aggregates.
  std::string_view forbids_aggregates;
  /// Whether a function that gives several rows may come next.
  bool allows_series = false;

  void add_subquery(Subquery subquery);
  /// Notes the aggregate in the innermost level whose columns it reads, and returns its column.
  const Expr* add_aggregate(AggregateUse use);
  bool has_aggregates() const { return !aggregates_.empty(); }
  /// Refuses an expression that reads one of this level's aggregates, directly or through a subquery.
  void refuse_aggregates(const Expr& expr, std::string_view place) const;

  bool has_subqueries(const Expr& expr) const;
  /// The columns that the expression's subqueries read from outside.
  ColumnSet subquery_inputs(const Expr& expr) const;
  /// Joins in the expression's subqueries.
  const Plan* join_subqueries(const Plan* plan, const Expr& expr) { return join_subqueries(plan, expr, nullptr); }

  const Plan* filter(const Plan* plan, const ExprList& conjuncts);
  /// Extends the plan to have a column for each value.
  std::vector<ColumnId> compute(const Plan*& plan, std::span<const NamedExpr> values);

  /// Groups the plan by the keys, and computes every aggregate that has been noted. Each expression `above`
  /// is changed from one over the rows to one over their groups.
  const Plan* group(const Plan* plan, std::vector<NamedExpr> keys, std::span<const Expr** const> above);

 private:
  /// `reached` is true for the rows that compute the expression, or null if all do.
  const Plan* join_subqueries(const Plan* plan, const Expr& expr, const Expr* reached);
  const Plan* join_subquery(const Plan* plan, const Subquery& subquery, const Expr* reached);
  void add_dependent_keys(std::vector<NamedExpr>& keys, const ColumnSet& wanted) const;
  const Expr* over_groups(const Expr* expr);
  bool owns_any(const ColumnSet& columns) const;
  Error not_grouped(ColumnId id, Span span) const;

  PlanFactory& make_;
  Block* outer_;
  Scope scope_;
  std::vector<Subquery> subqueries_;
  std::unordered_map<ColumnId, size_t> subquery_of_;
  std::vector<AggregateUse> aggregates_;
  std::vector<Assignment> keys_;
  ColumnSet ungrouped_;
};

}  // namespace weft::sql
