#pragma once

#include "logical/expr_factory.hpp"
#include "logical/plan.hpp"

namespace weft {

/// Makes the plan nodes of one query, derives their properties, and owns them.
class PlanFactory : public ExprFactory {
 public:
  static constexpr uint32_t kMaxDepth = 20'000;

  template <class Node>
  const Plan* add(Node node) {
    complete(node);
    return arena().own(std::move(node));
  }

  /// One row without columns.
  const Plan* unit() { return add(Values{{}, {}, {{}}}); }
  const Plan* no_rows(ColumnSet columns) { return add(Values{{}, std::move(columns), {}}); }
  /// An empty filter vanishes.
  const Plan* filter(const Plan* input, ExprList conjuncts);
  /// So does a projection that changes nothing.
  const Plan* project(const Plan* input, std::vector<Assignment> items);
  /// The `kept` columns of the input, and the `added` ones.
  const Plan* project(const Plan* input, const ColumnSet& kept, std::vector<Assignment> added);
  const Plan* extend(const Plan* input, std::vector<Assignment> added) {
    return project(input, input->props.outputs, std::move(added));
  }
  const Plan* join(JoinType type, const Plan* left, const Plan* right, ExprList on = {});
  const Plan* as_of(const Plan* left, const Plan* right, ExprList on, Nearest nearest);
  /// One row for each combination of the columns.
  const Plan* distinct(const Plan* input, ColumnSet columns);
  /// A call of a built-in aggregate that is known to take these arguments.
  AggregateCall aggregate_call(std::string_view name, std::vector<ColumnId> args);
  /// A call of `row_number`, `rank` or `dense_rank`.
  WindowCall ranking_call(WindowKind kind);
  uint32_t new_with_id() { return with_count_++; }

  /// The same node over other inputs.
  const Plan* with_inputs(const Plan* plan, std::vector<const Plan*> inputs);
  const Plan* map_inputs(const Plan* plan, FunctionRef<const Plan*(const Plan*)> change);
  /// The plan with `fresh` in place of the node `old`.
  const Plan* replace(const Plan* plan, const Plan* old, const Plan* fresh);
  /// The same node with what `change` makes of each of its own expressions.
  const Plan* map_expressions(const Plan* plan, FunctionRef<const Expr*(const Expr*)> change);

  /// The plan with these values in place of outer columns.
  const Plan* bind_outer(const Plan* plan, const Substitution& values);
  /// `IS NOT DISTINCT FROM`, for each pair of columns.
  ExprList agree(const std::vector<ColumnId>& a, const std::vector<ColumnId>& b);

 private:
  static void complete(Plan& node);

  uint32_t with_count_ = 0;
};

}  // namespace weft
