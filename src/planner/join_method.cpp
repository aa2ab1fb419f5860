#include "planner/join_method.hpp"

#include <algorithm>

#include "optimizer/inputs.hpp"
#include "planner/join_search.hpp"

namespace weft {
namespace {

/// An equality that can fail is a key only if there is no other.
void split_keys(const Join& join, const ExprList& conjuncts, std::vector<Equality>& keys, ExprList& residual,
                ExprFactory& make) {
  const ColumnSet& left = join.left()->props.outputs;
  const ColumnSet& right = join.right()->props.outputs;
  for (const Expr* conjunct : conjuncts) {
    const std::optional<Equality> key = as_equality(*conjunct, left, right);
    if (key && (!conjunct->can_fail || keys.empty() || is_input_key(*key->left) || is_input_key(*key->right))) {
      // In a mark's test, a conjunct that is NULL still counts, and so guards nothing.
      const ExprList guards = &conjuncts == &join.on ? residual : ExprList();
      keys.push_back(
          {guarded_key(key->left, guards, left, make), guarded_key(key->right, guards, right, make), key->nulls_match});
    } else {
      residual.push_back(conjunct);
    }
  }
}

std::optional<ColumnId> key_column(const Equality& key, Side side) {
  return as_bare_column(side == Side::Left ? *key.left : *key.right);
}

class Chooser {
 public:
  Chooser(const PhysicalNode& node, const JoinSetting& setting, Rewriter rewriter)
      : node_(node), join_(node.plan->to<Join>()), setting_(setting), rewriter_(rewriter) {}

  JoinMethod choose() {
    if (setting_.forced == JoinAlgorithm::NestedLoop && !supplying_side(join_)) {
      method_.residual = join_.on;
      method_.test_residual = join_.test;
    } else {
      split_keys(join_, join_.on, method_.keys, method_.residual, rewriter_.make);
      split_keys(join_, join_.test, method_.test_keys, method_.test_residual, rewriter_.make);
    }
    if (!setting_.endless && merges()) {
      method_.algorithm = JoinAlgorithm::Merge;
    } else {
      if (!method_.keys.empty() || !method_.test_keys.empty()) method_.algorithm = JoinAlgorithm::Hash;
      method_.build = build_side();
      if (join_.type == JoinType::AsOf || is_worth_searching()) choose_search();
    }
    method_.keeps_table = setting_.invariant == method_.build && only_probes(join_.type, method_.build);
    return method_;
  }

 private:
  const PhysicalNode& input(Side side) const { return node_.children[static_cast<size_t>(side)]; }
  std::optional<double> rows(Side side) const { return rewriter_.estimator.rows(*input(side).plan); }

  bool is_sorted(Side side) const {
    return satisfies(input(side).ordering, merge_order(method_.keys, side), input(side).plan->props);
  }

  /// Puts the keys in the order in which this input is sorted, and says whether that covers them all.
  bool follow(Side side) {
    auto rest = method_.keys.begin();
    for (const SortKey& sorted : input(side).ordering) {
      const ColumnSet equal = input(side).plan->props.dependencies.equal_to(sorted.column);
      rest = std::stable_partition(rest, method_.keys.end(),
                                   [&](const Equality& key) { return equal.contains(*key_column(key, side)); });
    }
    return rest != method_.keys.begin() && is_sorted(side);
  }

  bool merges() {
    const auto is_plain = [](const Equality& key) {
      return key_column(key, Side::Left) && key_column(key, Side::Right);
    };
    if (join_.type != JoinType::Inner && join_.type != JoinType::Semi && join_.type != JoinType::Anti) return false;
    if (method_.keys.empty() || !std::ranges::all_of(method_.keys, is_plain) || setting_.forced == JoinAlgorithm::Hash)
      return false;
    const bool has_order = follow(Side::Left) || follow(Side::Right);
    // A sort would undo an order that the left input was given for the result's sake.
    if (join_.type != JoinType::Inner && setting_.order_shows && !input(Side::Left).ordering.empty() &&
        !is_sorted(Side::Left))
      return false;
    if (setting_.forced == JoinAlgorithm::Merge) return true;
    method_.overruled = has_order && hashing_is_cheaper() && rewriter_.rules.fire(Rule::PlanCost);
    return has_order && !method_.overruled;
  }

  /// Than a large sort, or than holding a huge right input beside a small left one.
  bool hashing_is_cheaper() const {
    constexpr double kLargeSort = 20'000;
    constexpr double kHugeInput = 1'000'000;
    const std::optional<double> left = rows(Side::Left);
    const std::optional<double> right = rows(Side::Right);
    if (!left || !right) return false;
    return (*left > kLargeSort && !is_sorted(Side::Left)) || (*right > kLargeSort && !is_sorted(Side::Right)) ||
           *right > std::max(kClearly * *left, kHugeInput);
  }

  /// Whether each probing row would meet many built rows that only have its keys.
  bool is_worth_searching() const {
    constexpr double kManyPairs = 10'000;
    constexpr double kManyPerKey = 32;
    if (method_.residual.empty() || !join_.test.empty() || supplying_side(join_)) return false;
    if (setting_.forced) return setting_.forced == JoinAlgorithm::Sweep;
    if (!rewriter_.rules.enabled(Rule::PlanCost)) return false;
    if (method_.keys.empty())
      return !rows(Side::Left) || !rows(Side::Right) || setting_.invariant ||
             *rows(Side::Left) * *rows(Side::Right) > kManyPairs;
    // A computed key may have far fewer values than its columns. A needless sort costs less than a missing one.
    ColumnSet keys;
    for (const Equality& key : method_.keys) {
      const Expr* value = method_.build == Side::Left ? key.left : key.right;
      while (value->calls("$cast") || value->calls("$comparable")) value = value->args[0];
      if (value->is_column()) keys.insert(value->column);
    }
    const Plan& built = *input(method_.build).plan;
    return rewriter_.estimator.rows_or_guess(built) > kManyPerKey * rewriter_.estimator.group_count(built, keys);
  }

  void choose_search() {
    // Texts that are alike are far fewer than the rows on one side of a bound.
    const bool is_similarity = join_.type != JoinType::AsOf && choose_similarity(join_, method_);
    if (!is_similarity && !choose_sweep(join_, method_, rewriter_.make)) return;
    if (join_.type != JoinType::AsOf && !setting_.forced) method_.overruled = rewriter_.rules.fire(Rule::PlanCost);
  }

  Side build_side() {
    if (join_.type == JoinType::AsOf) return Side::Right;
    // That side runs first anyway. Then the other streams, and a limit can cut its requests short.
    const std::optional<size_t> supplier = supplying_side(join_);
    if (supplier && (join_.type == JoinType::Inner || supplier == 1)) return static_cast<Side>(*supplier);
    if (setting_.endless) return setting_.endless == Side::Left ? Side::Right : Side::Left;
    if (setting_.invariant && only_probes(join_.type, *setting_.invariant)) return *setting_.invariant;
    if (join_.type == JoinType::Inner || join_.type == JoinType::Full) {
      Estimator& estimator = rewriter_.estimator;
      return estimator.rows_or_guess(*join_.left()) < estimator.rows_or_guess(*join_.right()) ? Side::Left
                                                                                              : Side::Right;
    }
    // Built, the preserved side of a left join would lose its order.
    const bool needs_order = join_.type == JoinType::Left && setting_.order_shows;
    if (join_.type == JoinType::Mark || method_.keys.empty() || needs_order) return Side::Right;

    constexpr double kWorthAChange = 1000;
    const std::optional<double> left = rows(Side::Left);
    const std::optional<double> right = rows(Side::Right);
    if (!left || !right || *right <= std::max(kClearly * *left, kWorthAChange) || !rewriter_.rules.fire(Rule::PlanCost))
      return Side::Right;
    method_.overruled = true;
    return Side::Left;
  }

  static constexpr double kClearly = 3;

  const PhysicalNode& node_;
  const Join& join_;
  const JoinSetting& setting_;
  Rewriter rewriter_;
  JoinMethod method_;
};

}  // namespace

JoinMethod choose_join_method(const PhysicalNode& node, const JoinSetting& setting, Rewriter rewriter) {
  return Chooser(node, setting, rewriter).choose();
}

Ordering merge_order(const std::vector<Equality>& keys, Side side) {
  Ordering order;
  for (const Equality& key : keys) order.push_back({*key_column(key, side)});
  return order;
}

bool only_probes(JoinType type, Side build) {
  return type == JoinType::Inner || (type != JoinType::Full && build == Side::Right);
}

}  // namespace weft
