#pragma once

#include "exec/fetcher.hpp"
#include "logical/expr_factory.hpp"
#include "planner/physical_plan.hpp"

// Each function gives the stream of one operator. One that needs all its input runs it before returning.
namespace weft {

class JoinTable;

/// What an operator works with.
struct OperatorContext : ExecContext {
  const ExprFactory& columns;
  /// The stream of a child. An operator asks for it as late as it can, as it may turn out not to need it.
  std::function<Stream(const PhysicalNode&)> open;
  Fetcher& fetcher;
  /// Those that last from one round of a recursion to the next.
  mutable std::unordered_map<const PhysicalNode*, std::shared_ptr<const JoinTable>> kept_tables;
  /// What it has cost a join so far to ask for its rows round by round, counted in rows.
  mutable std::unordered_map<const PhysicalNode*, double> spent_on_rounds;

  template <class Ids>
  std::vector<Type> types_of(const Ids& ids) const {
    std::vector<Type> types;
    types.reserve(ids.size());
    for (const ColumnId id : ids) types.push_back(columns.type_of(id));
    return types;
  }
};

Stream run_join(const PhysicalNode& node, const OperatorContext& context);
Stream run_aggregate(const PhysicalNode& node, const OperatorContext& context);
Stream run_window(const PhysicalNode& node, const OperatorContext& context);
Stream run_sort(const PhysicalNode& node, const OperatorContext& context);
Stream run_top_n(const PhysicalNode& node, const OperatorContext& context);
Stream run_limit(const PhysicalNode& node, const OperatorContext& context);
/// For a window that only numbers its rows.
Stream run_numbering(const PhysicalNode& node, const OperatorContext& context);
Stream run_procedure(const PhysicalNode& node, const OperatorContext& context);
Stream run_shards(const PhysicalNode& node, const OperatorContext& context);
Stream run_unnest(const PhysicalNode& node, const OperatorContext& context);

}  // namespace weft
