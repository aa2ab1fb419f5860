// What is known of one side of an equality holds for the other too, in every pair that matches.

#include "optimizer/optimizer.hpp"

namespace weft {
namespace {

/// A plan, and tests of one column each that all its rows pass.
struct Tested {
  const Plan* plan;
  ExprList facts;
};

class Carrier {
 public:
  explicit Carrier(Rewriter rewriter) : make_(rewriter.make), rules_(rewriter.rules) {}

  Tested carry(const Plan* plan) {
    if (const Join* join = plan->as<Join>()) return carry_across(*join);
    ExprList facts;
    plan = make_.map_inputs(plan, [&](const Plan* input) {
      Tested below = carry(input);
      facts = std::move(below.facts);
      if (const With* with = plan->as<With>(); with && input == with->definition()) shared_[with->id] = facts;
      return below.plan;
    });
    if (const Filter* filter = plan->as<Filter>())
      std::ranges::copy_if(filter->conjuncts, std::back_inserter(facts), is_fact);
    if (const Project* project = plan->as<Project>()) facts = facts + renamed(facts, *project);
    if (const Reuse* reuse = plan->as<Reuse>()) {
      for (const Reuse::Item& item : reuse->columns) add_renamed(shared_[reuse->with], item.source, item.id, facts);
    }
    std::erase_if(facts, [&](const Expr* fact) { return !fact->columns.subset_of(plan->props.outputs); });
    constexpr size_t kMostFacts = 200;
    facts.resize(std::min(facts.size(), kMostFacts));
    return {plan, std::move(facts)};
  }

 private:
  /// A join drops NULL keys by itself.
  static bool is_fact(const Expr* test) {
    constexpr size_t kLargest = 100;
    return test->columns.size() == 1 && test->movable() && test->size <= kLargest &&
           test->kind != ExprKind::Prefilter && !sees_spelling(*test) &&
           !(test->calls("$not") && test->args[0]->calls("$is_null"));
  }

  void add_renamed(const ExprList& facts, ColumnId from, ColumnId to, ExprList& copies) {
    for (const Expr* fact : facts) {
      if (fact->columns.contains(from)) copies.push_back(restate(*fact, to));
    }
  }

  ExprList renamed(const ExprList& facts, const Project& project) {
    ExprList copies;
    for (const Assignment& item : project.items) {
      if (item.value->is_column() && !item.passes_through()) add_renamed(facts, item.value->column, item.id, copies);
    }
    return copies;
  }

  /// The same test of an equal column, or null. Exact numbers compare alike whatever their types.
  const Expr* restate(const Expr& fact, ColumnId to) {
    const ColumnId from = *fact.columns.begin();
    if (make_.type_of(from) == make_.type_of(to)) return make_.substitute(&fact, {{from, make_.column(to)}});
    const bool is_plain =
        (fact.is_comparison() || fact.calls("$in")) && as_bare_column(*fact.args[0]) && fact.args[1]->is_constant();
    if (!is_plain || !fact.args[0]->type.is_exact() || !make_.type_of(to).is_exact()) return nullptr;
    const Expr* test = make_.try_call(fact.function->name, {make_.column(to), fact.args[1]});
    return test && test->movable() ? test : nullptr;
  }

  void copy(const Tested& from, ColumnId source, Tested& to, ColumnId target) {
    ExprList added;
    for (const Expr* fact : from.facts) {
      if (!fact->columns.contains(source)) continue;
      for (const ColumnId id : to.plan->props.dependencies.equal_to(target) & to.plan->props.outputs) {
        const Expr* test = restate(*fact, id);
        if (test && !contains(to.facts, *test) && rules_.fire(Rule::CarryPredicate))
          added.push_back(to.facts.emplace_back(test));
      }
    }
    to.plan = make_.filter(to.plan, std::move(added));
  }

  /// Only a side whose rows count for nothing without a partner may be filtered.
  Tested carry_across(const Join& join) {
    Tested left = carry(join.left());
    Tested right = carry(join.right());
    for (const Expr* conjunct : join.type == JoinType::Full ? ExprList() : join.on) {
      const std::optional<Equality> equality =
          as_equality(*conjunct, left.plan->props.outputs, right.plan->props.outputs);
      const std::optional<ColumnId> a = equality ? as_bare_column(*equality->left) : std::nullopt;
      const std::optional<ColumnId> b = equality ? as_bare_column(*equality->right) : std::nullopt;
      if (!a || !b) continue;
      copy(left, *a, right, *b);
      if (needs_partner(join.type)) copy(right, *b, left, *a);
    }
    const Plan* joined = make_.with_inputs(&join, {left.plan, right.plan});
    if (join.type == JoinType::Full) return {joined, {}};
    return {joined, join.type == JoinType::Inner ? left.facts + right.facts : left.facts};
  }

  PlanFactory& make_;
  Rules& rules_;
  std::unordered_map<uint32_t, ExprList> shared_;  // the facts of each definition that is reused
};

}  // namespace

const Plan* carry_predicates(const Plan* plan, Rewriter rewriter) { return Carrier(rewriter).carry(plan).plan; }

}  // namespace weft
