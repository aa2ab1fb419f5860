#include "frontend/algebra/row_order.hpp"

#include <algorithm>

#include "catalog/file_table.hpp"
#include "catalog/local_table.hpp"

namespace weft::algebra {
namespace {

bool keeps_order(const Plan& plan) {
  return plan.kind == PlanKind::Filter || plan.kind == PlanKind::Project || plan.kind == PlanKind::Limit ||
         plan.kind == PlanKind::Unnest || plan.kind == PlanKind::Union || plan.kind == PlanKind::Sort ||
         (plan.kind == PlanKind::Window && plan.to<Window>().only_numbers_rows());
}

/// Null if some input has no order of its own.
const Plan* with_numbered_inputs(const Plan* plan, std::vector<SortKey>& numbers, PlanFactory& make) {
  if (has_own_order(*plan)) {
    numbers.push_back({number_rows(plan, make)});
    return plan;
  }
  const Join* join = plan->as<Join>();
  if (join ? join->type != JoinType::Inner || join->is_dependent()
           : plan->kind != PlanKind::Filter && plan->kind != PlanKind::Project)
    return nullptr;
  const size_t before = numbers.size();
  std::vector<const Plan*> inputs;
  for (const Plan* input : plan->inputs) {
    if (!inputs.emplace_back(with_numbered_inputs(input, numbers, make))) return nullptr;
  }
  const Project* project = plan->as<Project>();
  if (!project) return make.with_inputs(plan, std::move(inputs));
  return make.project(inputs[0], ColumnSet::of(std::span(numbers).subspan(before), &SortKey::column), project->items);
}

}  // namespace

bool has_own_order(const Plan& plan) {
  if (const Scan* scan = plan.as<Scan>())
    return dynamic_cast<const FileTable*>(scan->table) || dynamic_cast<const LocalTable*>(scan->table);
  return plan.kind == PlanKind::Values || (keeps_order(plan) && std::ranges::all_of(plan.inputs, [](const Plan* input) {
                                             return has_own_order(*input);
                                           }));
}

ColumnId number_rows(const Plan*& plan, PlanFactory& make, ColumnSet partition, std::vector<SortKey> order) {
  const WindowCall call = make.ranking_call(WindowKind::RowNumber);
  plan = make.add(Window{plan, std::move(partition), std::move(order), {call}});
  return call.id;
}

const Plan* in_written_order(const Plan* plan, PlanFactory& make) {
  std::vector<SortKey> numbers;
  const Plan* numbered = has_own_order(*plan) ? nullptr : with_numbered_inputs(plan, numbers, make);
  return numbered ? make.add(Sort{numbered, std::move(numbers)}) : plan;
}

}  // namespace weft::algebra
