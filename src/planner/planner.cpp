#include "planner/planner.hpp"

#include "logical/properties.hpp"

namespace weft {
namespace {

/// A key is computed for every row of its side. One that can fail is NULL instead where an earlier conjunct on that
/// side is not true, since such a row has no partner anyway.
const Expr* guarded_key(const Expr* key, const ExprList& earlier, const ColumnSet& side, ExprFactory& make) {
  for (auto guard = earlier.rbegin(); key->can_fail && guard != earlier.rend(); ++guard) {
    if ((*guard)->is_volatile || !(*guard)->columns.subset_of(side)) continue;
    key = make.form(ExprKind::Case, {*guard, key, make.null(key->type)});
  }
  return key;
}

/// An equality that can fail is a key only if there is no other.
void split_keys(const Join& join, const ExprList& conjuncts, std::vector<Equality>& keys, ExprList& residual,
                ExprFactory& make) {
  const ColumnSet& left = join.left()->props.outputs;
  const ColumnSet& right = join.right()->props.outputs;
  for (const Expr* conjunct : conjuncts) {
    const std::optional<Equality> key = as_equality(*conjunct, left, right);
    if (key && (!conjunct->can_fail || keys.empty())) {
      // In a mark's test, a conjunct that is NULL still counts, and so guards nothing.
      const ExprList guards = &conjuncts == &join.on ? residual : ExprList();
      keys.push_back(
          {guarded_key(key->left, guards, left, make), guarded_key(key->right, guards, right, make), key->nulls_match});
    } else {
      residual.push_back(conjunct);
    }
  }
}

class Planner {
 public:
  explicit Planner(Rewriter rewriter) : make_(rewriter.make), rules_(rewriter.rules), estimator_(rewriter.estimator) {}

  /// `order_shows` says whether the order of the rows can reach the result.
  PhysicalNode plan(const Plan& logical, const ColumnSet& needed, bool order_shows) {
    if (const Project* project = logical.as<Project>(); project && project->computes_nothing()) {
      return plan(*logical.input(), needed, order_shows);
    }
    if (const With* with = logical.as<With>()) estimator_.define(with->id, *with->definition());
    PhysicalNode node{&logical, needed};
    if (const Join* join = logical.as<Join>()) node.join = choose_method(*join, order_shows);
    for (size_t i = 0; i < logical.inputs.size(); ++i) {
      node.children.push_back(
          plan(*logical.inputs[i], columns_needed(logical, i, needed), input_order_shows(logical, i, order_shows)));
    }
    node.ordering = delivered_ordering(node);
    return node;
  }

 private:
  static bool input_order_shows(const Plan& plan, size_t input, bool order_shows) {
    if (const Aggregate* aggregate = plan.as<Aggregate>()) {
      return std::ranges::any_of(aggregate->calls,
                                 [](const AggregateCall& call) { return call.function->depends_on_order; });
    }
    if (const Join* join = plan.as<Join>()) return order_shows && input == 0 && join->type != JoinType::Inner;
    if (plan.kind == PlanKind::Sort || plan.kind == PlanKind::TopN) return false;
    return order_shows || plan.kind == PlanKind::Limit || (plan.kind == PlanKind::With && input == 0);
  }

  static std::vector<SortKey> delivered_ordering(const PhysicalNode& node) {
    std::vector<SortKey> keys;
    const Plan& plan = *node.plan;
    if (const Sort* sort = plan.as<Sort>()) keys = sort->keys;
    if (const TopN* top = plan.as<TopN>(); top && top->partition.empty()) keys = top->order;
    if (plan.kind == PlanKind::Filter || plan.kind == PlanKind::Project || plan.kind == PlanKind::Limit ||
        plan.kind == PlanKind::With) {
      keys = node.children.back().ordering;
    }
    keys.erase(std::ranges::find_if(keys, [&](const SortKey& key) { return !node.columns.contains(key.column); }),
               keys.end());
    return keys;
  }

  JoinMethod choose_method(const Join& join, bool order_shows) {
    JoinMethod method;
    split_keys(join, join.on, method.keys, method.residual, make_);
    split_keys(join, join.test, method.test_keys, method.test_residual, make_);
    if (join.type == JoinType::Inner || join.type == JoinType::Full) {
      if (estimator_.rows_or_guess(*join.left()) < estimator_.rows_or_guess(*join.right())) method.build = Side::Left;
      return method;
    }
    // Built, the preserved side of a left join would lose its order.
    if (join.type == JoinType::Mark || method.keys.empty() || (join.type == JoinType::Left && order_shows))
      return method;
    constexpr double kClearly = 3;
    constexpr double kWorthAChange = 1000;
    const std::optional<double> left = estimator_.rows(*join.left());
    const std::optional<double> right = estimator_.rows(*join.right());
    if (left && right && *right > std::max(kClearly * *left, kWorthAChange) && rules_.fire(Rule::PlanCost)) {
      method.build = Side::Left;
      method.overruled = true;
    }
    return method;
  }

  ExprFactory& make_;
  Rules& rules_;
  Estimator& estimator_;
};

}  // namespace

PhysicalNode plan_query(const Query& query, Rewriter rewriter) {
  return Planner(rewriter).plan(*query.plan, query.outputs(), true);
}

}  // namespace weft
