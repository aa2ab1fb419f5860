#include "optimizer/optimizer.hpp"
#include "optimizer/recursions.hpp"
#include "optimizer/select_project.hpp"
#include "optimizer/set_operation.hpp"

// Moves each conjunct as far down as it may go, in one pass from the top.
//
// A conjunct that can fail must never see a row that it would not have seen. So it moves only through an operator
// that drops no rows, and only with every conjunct before it, as those may be its guards. A volatile one stays put.
namespace weft {
namespace {

class FilterPusher {
 public:
  explicit FilterPusher(Rewriter rewriter) : rewriter_(rewriter) {}

  /// The rows of `plan` that pass `conjuncts`.
  const Plan* push(const Plan* plan, ExprList conjuncts) {
    if (std::ranges::any_of(conjuncts, [](const Expr* c) { return c->is_null() || c->is(false); }) &&
        rules_.fire(Rule::FalseToEmpty)) {
      return make_.no_rows(plan->props.outputs);
    }
    switch (plan->kind) {
      case PlanKind::Filter: return through_filter(plan->to<Filter>(), std::move(conjuncts));
      case PlanKind::Project: return through_project(plan->to<Project>(), std::move(conjuncts));
      case PlanKind::Join: return through_join(plan->to<Join>(), std::move(conjuncts));
      case PlanKind::Union: return through_union(plan->to<Union>(), std::move(conjuncts));
      case PlanKind::Aggregate: {
        // A test on the keys keeps or drops whole groups. Without keys there is a row even if all input is dropped.
        const auto& groups = plan->to<Aggregate>();
        ExprList below = groups.keys.empty() ? ExprList() : take_on_keys(conjuncts, groups.keys, rule_for(groups));
        return descend(plan, std::move(below), std::move(conjuncts));
      }
      case PlanKind::Window: {
        const auto& window = plan->to<Window>();
        const Rule rule = window.makes_sessions ? Rule::FilterUnderSessions : Rule::FilterUnderWindow;
        ExprList below = take_on_keys(conjuncts, window.partition, rule);
        return descend(plan, std::move(below), std::move(conjuncts));
      }
      case PlanKind::Procedure: {
        ExprList below = take_on_keys(conjuncts, plan->to<Procedure>().partition, Rule::FilterUnderProcedure);
        return descend(plan, std::move(below), std::move(conjuncts));
      }
      case PlanKind::Paths: {
        const Plan* search = search_for(plan->to<Paths>(), conjuncts, rewriter_);
        return make_.filter(push(search, {}), std::move(conjuncts));
      }
      case PlanKind::Recursion: return into_seed(plan->to<Recursion>(), std::move(conjuncts));
      case PlanKind::TopN: {
        ExprList below = take_on_keys(conjuncts, plan->to<TopN>().partition, Rule::FilterUnderTopN);
        return descend(plan, std::move(below), std::move(conjuncts));
      }
      case PlanKind::Sort: {
        ExprList below = take(conjuncts, plan->props.outputs, Rows::Kept, Rule::FilterUnderSort);
        return descend(plan, std::move(below), std::move(conjuncts));
      }
      case PlanKind::Unnest: {
        ExprList below = take(conjuncts, plan->input()->props.outputs, Rows::Dropped, Rule::FilterUnderUnnest);
        return descend(plan, std::move(below), std::move(conjuncts));
      }
      case PlanKind::With:
        return make_.with_inputs(plan, {push(plan->inputs[0], {}), push(plan->inputs[1], std::move(conjuncts))});
      default:
        return make_.filter(make_.map_inputs(plan, [&](const Plan* input) { return push(input, {}); }),
                            std::move(conjuncts));
    }
  }

 private:
  /// Whether every row of an operator's input reaches its output.
  enum class Rows : uint8_t { Kept, Dropped };

  /// Set operations and DISTINCT are groupings too, but have codes of their own.
  static Rule rule_for(const Aggregate& aggregate) {
    if (aggregate.makes_buckets) return Rule::FilterUnderBuckets;
    if (matches_operands(aggregate)) return Rule::FilterIntoSetOperation;
    return aggregate.calls.empty() ? Rule::FilterUnderSort : Rule::FilterUnderAggregate;
  }

  const Plan* descend(const Plan* plan, ExprList below, ExprList above) {
    return make_.filter(make_.with_inputs(plan, {push(plan->input(), std::move(below))}), std::move(above));
  }

  /// Removes and returns what `lower` makes of the conjuncts that may move. It gives null for one that cannot.
  ExprList take(ExprList& conjuncts, FunctionRef<const Expr*(const Expr*)> lower, Rows rows, Rule rule) {
    ExprList below;
    ExprList above;
    for (const Expr* conjunct : conjuncts) {
      const Expr* lowered = conjunct->is_volatile || !rules_.enabled(rule) ? nullptr : lower(conjunct);
      if (lowered && (!lowered->can_fail || (rows == Rows::Kept && above.empty()))) {
        below.push_back(lowered);
      } else if (lowered && conjunct->kind != ExprKind::Recheck && rules_.fire(Rule::Prefilter)) {
        below.push_back(make_.form(ExprKind::Prefilter, {lowered}));
        above.push_back(make_.form(ExprKind::Recheck, {conjunct}));
      } else {
        above.push_back(conjunct);
      }
    }
    if (!below.empty()) rules_.fire(rule);
    conjuncts = std::move(above);
    return below;
  }

  /// Takes the conjuncts that read only `available` columns. Those of an outer query are not available:
  /// a correlation is removed more easily the higher it stands.
  ExprList take(ExprList& conjuncts, const ColumnSet& available, Rows rows, Rule rule) {
    return take(conjuncts, [&](const Expr* c) { return c->columns.subset_of(available) ? c : nullptr; }, rows, rule);
  }

  /// Takes the conjuncts that keep or drop whole groups.
  ExprList take_on_keys(ExprList& conjuncts, const ColumnSet& keys, Rule rule) {
    const auto lower = [&](const Expr* c) { return c->columns.subset_of(keys) && !sees_spelling(*c) ? c : nullptr; };
    // An offset can leave nothing of a group, and so can an algorithm.
    const bool drops = rule == Rule::FilterUnderTopN || rule == Rule::FilterUnderProcedure;
    return take(conjuncts, lower, drops ? Rows::Dropped : Rows::Kept, rule);
  }

  /// Where the step only copies a column, each row has the value of the seed's row that it comes from.
  const Plan* into_seed(const Recursion& recursion, ExprList conjuncts) {
    Substitution seeds;
    ColumnSet copied;
    for (const Union::Item& item : recursion.columns) {
      if (conjuncts.empty() || !is_only_copied(recursion, item)) continue;
      seeds.emplace(item.id, make_.column(item.sources[0]));
      copied.insert(item.id);
    }
    const ExprList below = copied.empty() ? ExprList() : take_on_keys(conjuncts, copied, Rule::FilterIntoSeed);
    const Plan* seed = push(recursion.seed(), make_.substitute(below, seeds));
    return make_.filter(make_.with_inputs(&recursion, {seed, push(recursion.step(), {})}), std::move(conjuncts));
  }

  const Plan* through_filter(const Filter& filter, ExprList conjuncts) {
    if (conjuncts.empty() || rules_.fire(Rule::MergeFilters)) return push(filter.input(), filter.conjuncts + conjuncts);
    return make_.filter(push(filter.input(), filter.conjuncts), std::move(conjuncts));
  }

  const Plan* through_project(const Project& project, ExprList conjuncts) {
    const Substitution definitions = conjuncts.empty() ? Substitution() : definitions_of(project);
    const auto lower = [&](const Expr* conjunct) { return inline_definitions(conjunct, definitions, make_); };
    ExprList below = take(conjuncts, lower, Rows::Kept, Rule::FilterUnderProject);
    return descend(&project, std::move(below), std::move(conjuncts));
  }

  const Plan* through_union(const Union& all, ExprList conjuncts) {
    const ExprList below = take(conjuncts, all.props.outputs, Rows::Kept, Rule::FilterIntoUnion);
    std::vector<const Plan*> inputs;
    for (size_t i = 0; i < all.inputs.size(); ++i) {
      Substitution sources;
      for (const Union::Item& item : all.columns) sources.emplace(item.id, make_.column(item.sources[i]));
      inputs.push_back(push(all.inputs[i], make_.substitute(below, sources)));
    }
    return make_.filter(make_.with_inputs(&all, std::move(inputs)), std::move(conjuncts));
  }

  const Plan* through_join(const Join& join, ExprList conjuncts) {
    if (const Plan* simpler =
            join.type == JoinType::Mark ? mark_to_semi(join, conjuncts) : outer_to_inner(join, conjuncts)) {
      return push(simpler, std::move(conjuncts));
    }
    if (join.type == JoinType::Inner) return through_inner_join(join, conjuncts);

    const ColumnSet& left = join.left()->props.outputs;
    ExprList on = join.on;
    ExprList to_left;
    ExprList to_right;
    if (join.type != JoinType::Full) {
      const bool keeps_left = join.type != JoinType::Semi && join.type != JoinType::Anti;
      to_left = take(conjuncts, left, keeps_left ? Rows::Kept : Rows::Dropped, Rule::FilterIntoJoinInput);
      // A right row that fails its part of the condition matches nothing, and only a full join would keep it.
      to_right = take(on, join.right()->props.outputs, Rows::Dropped, Rule::FilterIntoJoinInput);
    }
    if (join.type == JoinType::Semi) to_left = take(on, left, Rows::Dropped, Rule::FilterIntoJoinInput) + to_left;
    Join rewritten = join;
    rewritten.inputs = {push(join.left(), to_left), push(join.right(), to_right)};
    rewritten.on = std::move(on);
    return make_.filter(make_.add(std::move(rewritten)), std::move(conjuncts));
  }

  const Plan* through_inner_join(const Join& join, ExprList above) {
    const ColumnSet& left = join.left()->props.outputs;
    const ColumnSet& right = join.right()->props.outputs;
    const auto reads_both = [&](const Expr* c) { return c->columns.intersects(left) && c->columns.intersects(right); };
    if (std::ranges::any_of(above, reads_both)) rules_.fire(Rule::ProductToJoin);

    // The join's own conjuncts come first, and the rest may join them at the end: those guard these.
    ExprList all = join.on + above;
    ExprList to_left = take(all, left, Rows::Dropped, Rule::FilterIntoProductInput);
    ExprList to_right = take(all, right, Rows::Dropped, Rule::FilterIntoProductInput);
    ExprList on;
    above.clear();
    for (const Expr* conjunct : all) {
      const Expr* written = conjunct->kind == ExprKind::Recheck ? conjunct->args[0] : conjunct;
      const bool was_on = contains(join.on, *conjunct) || contains(join.on, *written);
      const bool joins = reads_both(conjunct) && rules_.enabled(Rule::ProductToJoin) && !conjunct->is_volatile;
      const bool guards_came_along = !conjunct->can_fail || above.empty();
      (was_on || (joins && guards_came_along) ? on : above).push_back(conjunct);
      if (const Expr* implied = implied_by_or(*conjunct, left)) to_left.push_back(implied);
      if (const Expr* implied = implied_by_or(*conjunct, right)) to_right.push_back(implied);
    }
    return make_.filter(make_.join(JoinType::Inner, push(join.left(), to_left), push(join.right(), to_right), on),
                        above);
  }

  /// If each branch of an OR tests one side, then one of those tests holds for every row of it that can match.
  const Expr* implied_by_or(const Expr& predicate, const ColumnSet& side) {
    if (predicate.kind != ExprKind::Or || predicate.columns.subset_of(side)) return nullptr;
    ExprList branches;
    for (const Expr* branch : predicate.args) {
      ExprList terms = conjuncts_of(branch);
      std::erase_if(terms, [&](const Expr* term) { return !term->movable() || !term->columns.subset_of(side); });
      if (terms.empty()) return nullptr;
      branches.push_back(make_.all_of(terms));
    }
    return rules_.fire(Rule::ImplyFromOr) ? make_.any_of(branches) : nullptr;
  }

  /// Rows padded with NULLs need not be made if the filter drops them all.
  const Plan* outer_to_inner(const Join& join, const ExprList& conjuncts) {
    if (join.type != JoinType::Left && join.type != JoinType::Full) return nullptr;
    const auto drops_padded = [&](const Plan* side) {
      return std::ranges::any_of(conjuncts, [&](const Expr* c) { return rejects_nulls(*c, side->props.outputs); });
    };
    const bool full = join.type == JoinType::Full;
    if (drops_padded(join.right()) && rules_.fire(Rule::OuterToInner)) {
      return full ? make_.join(JoinType::Left, join.right(), join.left(), join.on)
                  : make_.join(JoinType::Inner, join.left(), join.right(), join.on);
    }
    return full && drops_padded(join.left()) && rules_.fire(Rule::OuterToInner)
               ? make_.join(JoinType::Left, join.left(), join.right(), join.on)
               : nullptr;
  }

  /// Keeping the marked rows is a semi join. Keeping the others is an anti join only if the mark cannot be NULL.
  const Plan* mark_to_semi(const Join& join, ExprList& conjuncts) {
    const auto is_mark = [&](const Expr* expr) { return expr->is_column() && expr->column == join.mark; };
    const auto found =
        std::ranges::find_if(conjuncts, [&](const Expr* c) { return is_mark(c->calls("$not") ? c->args[0] : c); });
    if (found == conjuncts.end()) return nullptr;
    const bool wanted = is_mark(*found);
    const ColumnSet not_null = join.left()->props.not_null | join.right()->props.not_null;
    if (!wanted && !std::ranges::all_of(join.test, [&](const Expr* test) { return is_never_null(*test, not_null); }))
      return nullptr;
    const Rule for_exists = wanted ? Rule::ExistsToSemi : Rule::NotExistsToAnti;
    const Rule for_in = wanted ? Rule::InToSemi : Rule::NotInToAnti;
    if (!rules_.fire(join.test.empty() ? for_exists : for_in)) return nullptr;
    conjuncts.erase(found);
    const Plan* filtered =
        make_.join(wanted ? JoinType::Semi : JoinType::Anti, join.left(), join.right(), join.on + join.test);
    return make_.extend(filtered, {{join.mark, make_.boolean(wanted)}});
  }

  Rewriter rewriter_;
  PlanFactory& make_ = rewriter_.make;
  Rules& rules_ = rewriter_.rules;
};

}  // namespace

const Plan* push_filters(const Plan* plan, Rewriter rewriter) { return FilterPusher(rewriter).push(plan, {}); }

}  // namespace weft
