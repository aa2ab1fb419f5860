// A subplan that a query has several times is computed once.

#include <map>
#include <set>

#include "base/text.hpp"
#include "logical/properties.hpp"
#include "logical/spelling.hpp"
#include "optimizer/optimizer.hpp"

namespace weft {
namespace {

/// Gives equal subplans one number. Columns are spelled by their places, so equal subplans have equal columns at
/// equal places. The order in which inner joins are written does not count.
class Numbering {
 public:
  struct Shape {
    size_t number;
    std::unordered_map<ColumnId, size_t> places;
  };

  const Shape& of(const Plan& plan) {
    if (const auto known = shapes_.find(&plan); known != shapes_.end()) return known->second;
    std::vector<const Plan*> inputs = plan.inputs;
    ExprList conjuncts;
    if (is_plain_join(plan)) {
      inputs.clear();
      flatten(plan, inputs, conjuncts);
      std::ranges::stable_sort(inputs, {}, [&](const Plan* input) { return of(*input).number; });
    }

    std::vector<ColumnId> local;
    const auto name_of = [&](ColumnId id) { return place_of(id, plan, inputs, local); };
    std::set<std::string> conditions;
    for (const Expr* conjunct : conjuncts) conditions.insert(spell(*conjunct, name_of));
    std::string text = is_plain_join(plan) ? "join " + join(conditions, "&", std::identity()) : spell(plan, name_of);
    for (const Plan* input : inputs)
      text += fmt::format("({}:{})", of(*input).number, join(input->props.outer, ",", name_of));
    if (const Scan* scan = plan.as<Scan>()) text += fmt::format("{}", static_cast<const void*>(scan->table));

    std::map<std::string, ColumnId> outputs;
    for (const ColumnId id : plan.props.outputs) outputs.emplace(name_of(id), id);
    Shape shape{};
    for (const auto& [name, id] : outputs) {
      shape.places.emplace(id, shape.places.size());
      (text += ',') += name;
    }
    shape.number = spellings_.try_emplace(std::move(text), spellings_.size()).first->second;
    return shapes_[&plan] = std::move(shape);
  }

 private:
  static bool is_plain_join(const Plan& plan) {
    const Join* join = plan.as<Join>();
    return join && join->type == JoinType::Inner && !join->is_dependent() &&
           std::ranges::all_of(join->on, &Expr::movable);
  }

  static void flatten(const Plan& plan, std::vector<const Plan*>& inputs, ExprList& conjuncts) {
    if (!is_plain_join(plan)) return inputs.push_back(&plan);
    conjuncts = std::move(conjuncts) + plan.to<Join>().on;
    for (const Plan* input : plan.inputs) flatten(*input, inputs, conjuncts);
  }

  std::string place_of(ColumnId id, const Plan& plan, std::span<const Plan* const> inputs,
                       std::vector<ColumnId>& local) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i]->props.outputs.contains(id)) return fmt::format("{}.{}", i, of(*inputs[i]).places.at(id));
    }
    if (plan.props.outputs.contains(id)) return fmt::format("own {}", plan.props.outputs.position_of(id));
    if (plan.props.outer.contains(id)) return fmt::format("outer {}", plan.props.outer.position_of(id));
    if (std::ranges::count(local, id) == 0) local.push_back(id);
    return fmt::format("local {}", std::ranges::find(local, id) - local.begin());
  }

  std::unordered_map<const Plan*, Shape> shapes_;
  std::unordered_map<std::string, size_t> spellings_;
};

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
    const auto has = [&](PlanKind kind) { return any_node(plan, [&](const Plan& node) { return node.kind == kind; }); };
    if (!has(PlanKind::Scan) || has(PlanKind::Reuse) || is_volatile(plan)) return false;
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
      shared->columns.resize(plan->props.outputs.size());
      for (const auto& [id, place] : numbering_.of(*plan).places) shared->columns[place] = id;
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
