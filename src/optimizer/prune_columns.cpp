#include <unordered_map>

#include "logical/properties.hpp"
#include "optimizer/optimizer.hpp"
#include "optimizer/select_project.hpp"

namespace weft {
namespace {

/// Stops reading and computing the columns that nothing above uses.
class Pruner {
 public:
  explicit Pruner(Rewriter rewriter) : rewriter_(rewriter), make_(rewriter.make), rules_(rewriter.rules) {}

  const Plan* prune(const Plan* plan, const ColumnSet& needed) {
    if (const With* with = plan->as<With>()) {
      const Plan* body = prune(with->body(), needed);
      const ColumnSet shared = std::exchange(reused_[with->id], {});
      return make_.with_inputs(plan, {make_.project(prune(with->definition(), shared), shared, {}), body});
    }
    // With no column of its right side needed, a left join that finds at most one partner changes nothing.
    const Join* join = plan->as<Join>();
    if (join && (join->type == JoinType::Left || join->type == JoinType::AsOf) &&
        !needed.intersects(join->right()->props.outputs) && !join->is_dependent() && matches_at_most_once(*join) &&
        rules_.fire(Rule::DropJoin)) {
      return prune(join->left(), needed);
    }
    if (const Unnest* unnest = plan->as<Unnest>()) {
      if (const Plan* rows = cancel_unnest(*unnest, needed, rewriter_)) return prune(rows, needed);
    }
    if (const Filter* filter = plan->as<Filter>()) {
      if (const Plan* rows = left_join_as_anti(*filter, needed, rewriter_)) return prune(rows, needed);
    }
    if (const Plan* narrower = narrow(*plan, needed)) {
      rules_.fire(Rule::PruneColumns);
      plan = narrower;
    }
    if (const Reuse* reuse = plan->as<Reuse>())
      reused_[reuse->with] |= ColumnSet::of(reuse->columns, &Reuse::Item::source);

    std::vector<const Plan*> inputs;
    for (size_t i = 0; i < plan->inputs.size(); ++i)
      inputs.push_back(prune(plan->inputs[i], columns_needed(*plan, i, needed)));
    if (const Window* window = plan->as<Window>(); window && window->calls.empty()) return inputs[0];
    const Project* project = plan->as<Project>();
    return project ? fuse(*project, inputs[0]) : make_.with_inputs(plan, std::move(inputs));
  }

 private:
  /// The node without the items that make no needed column, or null if it has none such.
  template <class Node, class Items>
  const Plan* without_unneeded(const Plan& plan, Items Node::* items, const ColumnSet& needed) {
    Node copy = plan.to<Node>();
    if (std::erase_if(copy.*items, [&](const auto& item) { return !needed.contains(item.id); }) == 0) return nullptr;
    return make_.add(std::move(copy));
  }

  const Plan* narrow(const Plan& plan, const ColumnSet& needed) {
    switch (plan.kind) {
      case PlanKind::Scan: return without_unneeded(plan, &Scan::columns, needed);
      case PlanKind::Project: return without_unneeded(plan, &Project::items, needed);
      case PlanKind::Aggregate: return without_unneeded(plan, &Aggregate::calls, needed);
      case PlanKind::Window: return without_unneeded(plan, &Window::calls, needed);
      case PlanKind::Union: return without_unneeded(plan, &Union::columns, needed);
      case PlanKind::Reuse: return without_unneeded(plan, &Reuse::columns, needed);
      default: return nullptr;
    }
  }

  /// A projection over another becomes one, unless that would compute something twice.
  const Plan* fuse(const Project& project, const Plan* input) {
    std::vector<Assignment> items = project.items;
    const Project* lower = input->as<Project>();
    if (!lower || !only_renames(*lower) || !rules_.fire(Rule::FuseProjects))
      return make_.project(input, std::move(items));
    const Substitution definitions = definitions_of(*lower);
    for (Assignment& item : items) item.value = make_.substitute(item.value, definitions);
    return make_.project(lower->input(), std::move(items));
  }

  static bool only_renames(const Project& project) {
    return std::ranges::all_of(
        project.items, [](const Assignment& item) { return item.value->is_column() || item.value->is_constant(); });
  }

  Rewriter rewriter_;
  PlanFactory& make_;
  Rules& rules_;
  std::unordered_map<uint32_t, ColumnSet> reused_;
};

}  // namespace

const Plan* prune_columns(const Plan* plan, const ColumnSet& needed, Rewriter rewriter) {
  return rewriter.rules.enabled(Rule::PruneColumns) ? Pruner(rewriter).prune(plan, needed) : plan;
}

}  // namespace weft
