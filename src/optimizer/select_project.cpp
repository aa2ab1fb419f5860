#include "optimizer/select_project.hpp"

#include <algorithm>

#include "optimizer/optimizer.hpp"

namespace weft {
namespace {

bool inline_all(ExprList& list, const Substitution& definitions, PlanFactory& make) {
  return std::ranges::all_of(list, [&](const Expr*& expr) {
    expr = inline_definitions(expr, definitions, make);
    return expr != nullptr;
  });
}

}  // namespace

SelectProject unfolded(SelectProject rows, PlanFactory& make) {
  for (;;) {
    if (const Filter* filter = rows.base->as<Filter>()) {
      if (std::ranges::any_of(filter->conjuncts, &Expr::is_volatile)) return rows;
      rows = {filter->input(), std::move(rows.values), filter->conjuncts + rows.conjuncts};
    } else if (const Project* project = rows.base->as<Project>()) {
      const Substitution definitions = definitions_of(*project);
      SelectProject below{project->input(), rows.values, rows.conjuncts};
      if (!inline_all(below.values, definitions, make) || !inline_all(below.conjuncts, definitions, make)) return rows;
      rows = std::move(below);
    } else {
      return rows;
    }
  }
}

const Plan* plan_of(const SelectProject& rows, const ColumnSet& columns, PlanFactory& make) {
  std::vector<Assignment> items;
  for (const ColumnId id : columns) items.push_back({id, rows.values[items.size()]});
  return make.project(make.filter(rows.base, rows.conjuncts), std::move(items));
}

Substitution definitions_of(const Project& project) {
  Substitution definitions;
  for (const Assignment& item : project.items) {
    if (!item.passes_through()) definitions.emplace(item.id, item.value);
  }
  return definitions;
}

const Expr* inline_definitions(const Expr* expr, const Substitution& definitions, PlanFactory& make) {
  // Each level of projections can double an expression, so its growth needs a bound.
  constexpr size_t kMostNodesAdded = 200;
  const Expr* inlined = make.substitute(expr, definitions);
  if (inlined == expr) return expr;
  return !inlined->is_volatile && inlined->size <= std::max(expr->size, kMostNodesAdded) ? inlined : nullptr;
}

}  // namespace weft
