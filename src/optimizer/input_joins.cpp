// Finds the joins that supply inputs, from the tables upward. Inner joins are put in an order in which they can.

#include <algorithm>
#include <list>

#include "logical/properties.hpp"
#include "optimizer/inputs.hpp"
#include "optimizer/join_graph.hpp"
#include "optimizer/key_trace.hpp"

namespace weft {
namespace {

/// An input that has no values yet.
struct Want {
  ColumnId input;
  bool is_required;
  ColumnSet carriers;       // the columns here, on which a filter could go down to it
  bool is_put_off = false;  // its region does not wait for it
};

struct Part {
  const Plan* plan;
  std::vector<Want> wants;

  const ColumnSet& outputs() const { return plan->props.outputs; }
};

/// If the conjunct equates a carrier with a value from `known` columns, those two, with the value on the left.
std::optional<Equality> offer_to(const Want& want, const Expr& conjunct, const ColumnSet& known) {
  const Expr& test = conjunct.kind == ExprKind::Recheck ? *conjunct.args[0] : conjunct;
  const std::optional<Equality> equality = as_equality(test, known, want.carriers);
  return equality && !equality->nulls_match && compared_column(*equality->right) ? equality : std::nullopt;
}

bool is_offered(const Want& want, const ExprList& conjuncts, const ColumnSet& known) {
  return std::ranges::any_of(conjuncts, [&](const Expr* each) { return offer_to(want, *each, known).has_value(); });
}

class Supplier {
 public:
  Supplier(ColumnSet& passed, PlanFactory& make) : passed_(passed), make_(make) {}

  Part rewrite(const Plan* plan);
  /// The join, over these sides in place of its own.
  Part join_sides(Join join, Part left, Part right);

 private:
  Part scanned(const Plan* plan, const ExprList& conjuncts) const;
  /// The node over these inputs, with those of their wants that can be met from above it.
  Part above(const Plan* plan, std::vector<Part> inputs) const;
  void supply(ExprList& conjuncts, const Part& driver, Part& driven);

  ColumnSet& passed_;
  PlanFactory& make_;
};

/// Inner joins, and the semi and anti joins that filter their relations. A part that wants inputs is joined as late as
/// it can be, so that the other joins have left it the fewest keys.
class Region {
 public:
  Region(const Plan* root, Supplier& supplier, PlanFactory& make) : supplier_(supplier), make_(make) { collect(root); }

  static bool includes(const Plan& plan) {
    if (plan.kind != PlanKind::Join) return JoinGraph::includes(plan) && includes(*plan.input());
    return JoinGraph::includes(plan) && plan.to<Join>().type != JoinType::Left;
  }

  Part arrange() && {
    while (apply_test() || join_linked() || join_wanting(true) || join_wanting(false) || join_any()) {
    }
    Part whole = std::move(parts_.front());
    whole.plan = make_.filter(whole.plan, conjuncts_);
    for (Want& want : whole.wants) want.is_put_off = false;
    return whole;
  }

 private:
  using Handle = std::list<Part>::iterator;

  /// A semi or anti join.
  struct Test {
    const Join* join;
    Part right;
  };

  void collect(const Plan* plan) {
    if (!includes(*plan)) return parts_.push_back(supplier_.rewrite(plan));
    collect(plan->input());
    if (const Filter* filter = plan->as<Filter>()) conjuncts_ = conjuncts_ + filter->conjuncts;
    const Join* join = plan->as<Join>();
    if (!join) return;
    if (join->type != JoinType::Inner) return tests_.push_back({join, supplier_.rewrite(join->right())});
    collect(join->right());
    conjuncts_ = conjuncts_ + join->on;
  }

  ColumnSet columns_of_others(const Part& part, bool only_ready) const {
    ColumnSet columns;
    for (const Part& other : parts_) {
      if (&other != &part && (!only_ready || is_ready(other))) columns |= other.outputs();
    }
    return columns;
  }

  /// Whether it wants nothing that this region could give it.
  bool is_ready(const Part& part) const {
    return std::ranges::none_of(part.wants, [&](const Want& want) {
      return !want.is_put_off && is_offered(want, conjuncts_, columns_of_others(part, false));
    });
  }

  /// A conjunct that can fail waits for the end, where it sees no more rows than it did as written, unless it gives an
  /// input its values.
  void merge(Handle driver, Handle driven) {
    const ColumnSet both = driver->outputs() | driven->outputs();
    ExprList on;
    std::erase_if(conjuncts_, [&](const Expr* conjunct) {
      const auto is_met = [&](const Want& want) { return offer_to(want, *conjunct, driver->outputs()).has_value(); };
      if (!conjunct->columns.subset_of(both) || (conjunct->can_fail && std::ranges::none_of(driven->wants, is_met)))
        return false;
      on.push_back(conjunct);
      return true;
    });
    *driver = supplier_.join_sides(Join{{}, JoinType::Inner, std::move(on)}, *driver, *driven);
    parts_.erase(driven);
  }

  bool apply_test() {
    for (auto test = tests_.begin(); test != tests_.end(); ++test) {
      const ColumnSet read = columns_of(test->join->on) - test->right.outputs();
      for (Part& part : parts_) {
        // One that gives an input its values need not wait.
        const auto is_met = [&](const Want& want) { return is_offered(want, test->join->on, test->right.outputs()); };
        const bool supplies = test->join->type == JoinType::Semi && std::ranges::any_of(part.wants, is_met);
        if (!read.subset_of(part.outputs()) || (!supplies && !is_ready(part))) continue;
        part = supplier_.join_sides(*test->join, part, test->right);
        tests_.erase(test);
        return true;
      }
    }
    return false;
  }

  /// Two parts that are ready, and have a key.
  bool join_linked() {
    for (auto a = parts_.begin(); a != parts_.end(); ++a) {
      for (auto b = std::next(a); b != parts_.end(); ++b) {
        const auto links = [&](const Expr* each) {
          return !each->can_fail && as_equality(*each, a->outputs(), b->outputs());
        };
        if (std::ranges::none_of(conjuncts_, links) || !is_ready(*a) || !is_ready(*b)) continue;
        merge(a, b);
        return true;
      }
    }
    return false;
  }

  /// The first part to which those that are ready give all that it can get, or else anything.
  bool join_wanting(bool needs_all) {
    for (auto driven = parts_.begin(); driven != parts_.end(); ++driven) {
      const ColumnSet known = columns_of_others(*driven, true);
      ColumnSet read;
      bool has_all = true;
      for (const Want& want : driven->wants) {
        const auto offer = std::ranges::find_if(
            conjuncts_, [&](const Expr* each) { return offer_to(want, *each, known).has_value(); });
        if (offer != conjuncts_.end()) {
          read |= (*offer)->columns & known;
        } else {
          has_all &= !is_offered(want, conjuncts_, columns_of_others(*driven, false));
        }
      }
      if (read.empty() || (needs_all && !has_all)) continue;
      merge(gather(read), driven);
      return true;
    }
    return false;
  }

  /// Makes one part of those that have any of these columns.
  Handle gather(const ColumnSet& columns) {
    const auto has_any = [&](const Part& part) { return part.outputs().intersects(columns); };
    const auto first = std::ranges::find_if(parts_, has_any);
    for (Handle other; (other = std::find_if(std::next(first), parts_.end(), has_any)) != parts_.end();)
      merge(first, other);
    return first;
  }

  /// What is left has no keys, or else waits in a circle, which a part that can do without its inputs breaks best.
  bool join_any() {
    if (parts_.size() == 1) return false;
    const auto first = std::ranges::min_element(parts_, {}, [&](const Part& part) {
      return std::pair(is_ready(part), std::ranges::any_of(part.wants, &Want::is_required));
    });
    if (is_ready(*first)) {
      merge(parts_.begin(), std::next(parts_.begin()));
    } else {
      for (Want& want : first->wants) want.is_put_off = true;
    }
    return true;
  }

  Supplier& supplier_;
  PlanFactory& make_;
  std::list<Part> parts_;
  std::list<Test> tests_;
  ExprList conjuncts_;  // in the order in which the query tests them
};

Part Supplier::rewrite(const Plan* plan) {
  if (!any_node(*plan, [](const Plan& node) { return input_table_of(node) != nullptr; })) return {plan};
  if (plan->kind == PlanKind::Scan) return scanned(plan, {});
  if (const Filter* filter = plan->as<Filter>(); filter && plan->input()->kind == PlanKind::Scan)
    return above(plan, {scanned(plan->input(), filter->conjuncts)});
  if (plan->kind != PlanKind::Project && Region::includes(*plan)) return Region(plan, *this, make_).arrange();
  if (const Join* join = plan->as<Join>()) {
    Part left = rewrite(join->left());
    return join_sides(*join, std::move(left), rewrite(join->right()));
  }
  std::vector<Part> inputs;
  for (const Plan* input : plan->inputs) inputs.push_back(rewrite(input));
  return above(plan, std::move(inputs));
}

Part Supplier::scanned(const Plan* plan, const ExprList& conjuncts) const {
  const std::vector<Scan::Item>& items = plan->to<Scan>().columns;
  Part part{plan};
  for (const auto [column, is_required] : input_table_of(*plan)->inputs()) {
    const auto item = std::ranges::find(items, column, &Scan::Item::index);
    if (item != items.end() && !pinned_values(conjuncts, item->id, make_))
      part.wants.push_back({item->id, is_required, {item->id}});
  }
  return part;
}

Part Supplier::above(const Plan* plan, std::vector<Part> inputs) const {
  std::vector<const Plan*> plans;
  plans.reserve(inputs.size());
  for (const Part& input : inputs) plans.push_back(input.plan);
  Part part{make_.with_inputs(plan, std::move(plans))};
  for (size_t i = 0; i < inputs.size(); ++i) {
    for (Want& want : inputs[i].wants) {
      ColumnSet carriers;
      for (const ColumnId id : part.outputs()) {
        // A way over the equalities of a join might not outlast a change of the joins' order.
        const std::optional<ColumnId> source = key_below(*part.plan, i, id);
        if (source && want.carriers.contains(*source) && (plan->kind != PlanKind::Join || source == id))
          carriers.insert(id);
      }
      want.carriers = std::move(carriers);
      if (!want.carriers.empty()) part.wants.push_back(std::move(want));
    }
  }
  return part;
}

/// The conjunct that offers a value stays, since the conversion may make unequal values equal.
void Supplier::supply(ExprList& conjuncts, const Part& driver, Part& driven) {
  ExprList keys;
  std::erase_if(driven.wants, [&](const Want& want) {
    for (const Expr* conjunct : conjuncts) {
      const std::optional<Equality> offer = offer_to(want, *conjunct, driver.outputs());
      if (!offer) continue;
      const Expr* carrier = make_.column(compared_column(*offer->right).value());
      const Expr* value = offer->left->calls("$comparable") ? offer->left->args[0] : offer->left;
      keys.push_back(
          make_.call("=", {make_.call_as(carrier->type, "$input", {make_.cast(value, TypeId::Any)}), carrier}));
      passed_.insert(want.input);
      return true;
    }
    return false;
  });
  conjuncts = keys + conjuncts;
}

Part Supplier::join_sides(Join join, Part left, Part right) {
  const auto gets = [&](const Part& driven, const Part& driver, bool only_required) {
    return std::ranges::any_of(driven.wants, [&](const Want& want) {
      return (want.is_required || !only_required) && is_offered(want, join.on, driver.outputs());
    });
  };
  // Only a side whose rows count for nothing without a partner can be asked for less than all.
  const bool may_turn = needs_partner(join.type);
  const bool right_comes_first = gets(right, left, true) || (gets(right, left, false) && !gets(left, right, true));
  if (may_turn && !right_comes_first) {
    supply(join.on, right, left);
  } else if (join.type != JoinType::Full) {
    supply(join.on, left, right);
    supply(join.test, left, right);
  }
  join.inputs = {left.plan, right.plan};
  return above(make_.add(std::move(join)), {std::move(left), std::move(right)});
}

}  // namespace

const Plan* join_to_inputs(const Plan* plan, ColumnSet& passed, PlanFactory& make) {
  return Supplier(passed, make).rewrite(plan).plan;
}

}  // namespace weft
