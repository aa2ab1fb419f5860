// A subplan that a query has several times is computed once.

#include <unordered_map>

#include "base/text.hpp"
#include "logical/properties.hpp"
#include "optimizer/numbering.hpp"
#include "optimizer/optimizer.hpp"

namespace weft {
namespace {

class Sharer {
 public:
  explicit Sharer(Rewriter rewriter) : make_(rewriter.make), rules_(rewriter.rules), estimator_(rewriter.estimator) {}

  const Plan* run(const Plan* plan) {
    count(*plan, PlanKind::Project);
    plan = rewrite(plan, PlanKind::Project);
    for (auto each = defined_.rbegin(); each != defined_.rend(); ++each)
      plan = make_.add(With{{{(*each)->definition, plan}}, (*each)->id, (*each)->name});
    return plan;
  }

 private:
  struct Shared {
    size_t uses = 0;
    std::optional<bool> pays;
    const Plan* definition = nullptr;
    std::vector<ColumnId> columns;  // of the definition, by place
    uint32_t id = 0;
    std::string name;
  };

  /// Part of a join is not shared, as that would fix part of its order. Nor is what a limit would cut short.
  static bool is_candidate(const Plan& plan, PlanKind reader) {
    if (!plan.props.outer.empty()) return false;
    if (plan.kind == PlanKind::Aggregate || plan.kind == PlanKind::Window) return true;
    const bool is_whole = reader != PlanKind::Join && reader != PlanKind::Filter && reader != PlanKind::Limit;
    return plan.kind == PlanKind::Limit || (is_whole && (plan.kind == PlanKind::Join || plan.kind == PlanKind::Filter));
  }

  static PlanKind as_reader(const Plan& plan, PlanKind above) {
    return plan.kind == PlanKind::Project && above == PlanKind::Limit ? above : plan.kind;
  }

  /// An aggregate holds its rows anyway. Other rows would stream, so they must be few.
  bool pays(const Plan& plan) {
    constexpr double kMostRows = 100'000;
    if (!has_node(plan, PlanKind::Scan) || has_node(plan, PlanKind::Reuse) || is_volatile(plan)) return false;
    return plan.kind == PlanKind::Aggregate || plan.kind == PlanKind::Window ||
           estimator_.rows(plan).value_or(kMostRows) < kMostRows;
  }

  /// What lies within a second copy is not counted, since that copy will go.
  void count(const Plan& plan, PlanKind reader) {
    if (is_candidate(plan, reader)) {
      Shared& shared = shared_[numbering_.of(plan).number];
      if (++shared.uses == 2) shared.pays = pays(plan);
      if (shared.pays == true) return;
    }
    for (const Plan* input : plan.inputs) count(*input, as_reader(plan, reader));
  }

  const Plan* rewrite(const Plan* plan, PlanKind reader) {
    const auto within = [&] {
      return make_.map_inputs(plan, [&](const Plan* input) { return rewrite(input, as_reader(*plan, reader)); });
    };
    Shared* shared = is_candidate(*plan, reader) ? &shared_[numbering_.of(*plan).number] : nullptr;
    if (!shared || shared->pays != true) return within();
    if (!shared->definition) {
      rules_.fire(Rule::ShareSubplan);
      shared->definition = within();
      shared->columns = numbering_.of(*plan).columns();
      shared->id = make_.new_with_id();
      defined_.push_back(shared);
      shared->name = fmt::format("shared {}", defined_.size());
    }
    Reuse reuse{{}, shared->id, shared->name};
    for (const ColumnId id : plan->props.outputs)
      reuse.columns.push_back({id, shared->columns[numbering_.of(*plan).places.at(id)]});
    return make_.add(std::move(reuse));
  }

  PlanFactory& make_;
  Rules& rules_;
  Estimator& estimator_;
  Numbering numbering_;
  std::unordered_map<size_t, Shared> shared_;
  std::vector<const Shared*> defined_;  // each after those that it reads
};

bool scans_a_table_twice(const Plan& plan) {
  std::unordered_map<const Table*, size_t> scans;
  return any_node(plan,
                  [&](const Plan& node) { return node.kind == PlanKind::Scan && ++scans[node.to<Scan>().table] > 1; });
}

}  // namespace

const Plan* share_subplans(const Plan* plan, Rewriter rewriter) {
  return rewriter.rules.enabled(Rule::ShareSubplan) && scans_a_table_twice(*plan) ? Sharer(rewriter).run(plan) : plan;
}

}  // namespace weft
