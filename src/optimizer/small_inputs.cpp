#include "optimizer/small_inputs.hpp"

#include "logical/properties.hpp"

namespace weft {
namespace {

/// Whether the node is one that asks no server and handles few rows.
bool is_at_hand(const Plan& node, Rewriter rewriter) {
  constexpr double kMostRows = 200'000;
  if (node.kind == PlanKind::Fetch || sharded_table_of(node)) return false;
  const Scan* scan = node.as<Scan>();
  if (scan && scan->table->source().translate(node, node.props.outputs, rewriter.make).request->is_remote) return false;
  return rewriter.estimator.rows(node).value_or(kMostRows) < kMostRows;
}

}  // namespace

const Plan* as_values(const Plan& plan, size_t most_rows, Rewriter rewriter) {
  PlanFactory& make = rewriter.make;
  if (!rewriter.evaluate || is_volatile(plan) || has_node(plan, PlanKind::Reuse) ||
      any_node(plan, [&](const Plan& node) { return !is_at_hand(node, rewriter); }) ||
      rewriter.estimator.rows_or_guess(plan) > static_cast<double>(most_rows))
    return nullptr;
  Query query{make.add(Limit{&plan, {.count = most_rows + 1}})};
  for (const ColumnId id : plan.props.outputs) query.columns.push_back({make.name_of(id), id});
  Batch rows;
  try {
    rows = (*rewriter.evaluate)(query, make);
  } catch (const Error& failure) {
    // The query may never come to the value that is at fault.
    if (!is_fault(failure.kind())) throw;
    return nullptr;
  }
  if (rows.size > most_rows) return nullptr;

  Values values{{}, plan.props.outputs, std::vector<ExprList>(rows.size), true};
  for (const Vector& column : rows.columns) {
    for (size_t row = 0; row < rows.size; ++row) {
      Column value(column.type());
      value.append(column.column(), column.row(row));
      values.rows[row].push_back(make.constant(share(std::move(value))));
    }
  }
  return make.add(std::move(values));
}

}  // namespace weft
