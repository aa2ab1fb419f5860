// Hands an algorithm its rows, a group at a time, and puts what it finds beside them.
#include "algorithms/algorithm.hpp"
#include "algorithms/numbering.hpp"
#include "exec/collect.hpp"
#include "exec/operators.hpp"
#include "exec/row_limits.hpp"
#include "exec/scatter.hpp"

namespace weft {
namespace {

class Runner {
 public:
  Runner(const PhysicalNode& node, const OperatorContext& context)
      : node_(node),
        procedure_(node.plan->to<Procedure>()),
        layout_(node.children[0].columns),
        context_(context),
        types_(context.types_of(procedure_.results)) {}

  Batch all_at_once(const Batch& rows) const { return combined(rows, run(rows)); }

  /// The groups come in the order of their first rows.
  Batch group_by_group(const Batch& rows) const {
    std::vector<ColumnPtr> keys;
    for (const ColumnId id : procedure_.partition) keys.push_back(rows.columns[layout_.position_of(id)].flat());
    const auto [numbers, groups] = Numbered(keys, rows.size, context_.cancel);
    const RowsByPart members(numbers, groups.size());
    std::vector<Yield> found(groups.size());
    std::vector<std::exception_ptr> failures(groups.size());
    std::atomic<size_t> first_failed = SIZE_MAX;
    context_.scheduler.for_each(groups.size(), [&](size_t group) {
      if (group > first_failed) return;
      Selection own;
      own.append(members[group]);
      try {
        found[group] = run(rows.select(share(std::move(own))));
      } catch (...) {
        failures[group] = std::current_exception();
        first_failed = group;
      }
    });
    Yield all{{}, empty_columns(types_)};
    for (size_t group = 0; group < groups.size(); ++group) {
      // That of the earliest group, however many threads there are.
      if (failures[group]) std::rethrow_exception(failures[group]);
      for (const Row row : found[group].rows) all.rows.push_back(members[group][row]);
      for (size_t i = 0; i < types_.size(); ++i) all.results[i].absorb(std::move(found[group].results[i]));
      check_held(all.rows.size(), context_.limits);
    }
    if (!procedure_.algorithm->traits().keeps_order) return combined(rows, std::move(all));
    Selection order = consecutive_rows(0, all.rows.size());
    std::ranges::sort(order, {}, [&](Row place) { return all.rows[place]; });
    return combined(rows, std::move(all)).select(share(std::move(order)));
  }

 private:
  Yield run(const Batch& rows) const {
    Yield yield{{}, empty_columns(types_)};
    if (rows.size == 0) return yield;
    std::vector<ColumnPtr> args;
    for (const ColumnId id : procedure_.args) args.push_back(rows.columns[layout_.position_of(id)].flat());
    const auto check = [&] {
      context_.cancel.check();
      if (!procedure_.algorithm->traits().is_row_by_row) check_held(yield.rows.size(), context_.limits);
    };
    try {
      procedure_.algorithm->run({args, rows.size, context_.cancel, check, node_.solver}, yield);
      check();
    } catch (const Error& failure) {
      if (context_.cancel.cancelled()) throw;
      throw failure.at(procedure_.span);
    }
    return yield;
  }

  Batch combined(const Batch& input, Yield yield) const {
    Batch batch{.size = yield.rows.size()};
    const SelectionPtr rows = share(std::move(yield.rows));
    for (const ColumnId id : node_.columns) {
      const auto result = static_cast<size_t>(std::ranges::find(procedure_.results, id) - procedure_.results.begin());
      batch.columns.push_back(result < types_.size() ? Vector(std::move(yield.results[result]))
                                                     : input.columns[layout_.position_of(id)].select(rows));
    }
    return batch;
  }

  const PhysicalNode& node_;
  const Procedure& procedure_;
  const ColumnSet& layout_;
  const OperatorContext& context_;
  std::vector<Type> types_;
};

}  // namespace

Stream run_procedure(const PhysicalNode& node, const OperatorContext& context) {
  const auto& procedure = node.plan->to<Procedure>();
  const PhysicalNode& input = node.children[0];
  const Runner runner(node, context);
  if (procedure.algorithm->traits().is_row_by_row)
    return context.open(input).map([runner](const Batch& rows) { return runner.all_at_once(rows); });
  const Batch rows = collect(context.open(input), context.types_of(input.columns), context).batch();
  return Stream::of({procedure.partition.empty() ? runner.all_at_once(rows) : runner.group_by_group(rows)});
}

}  // namespace weft
