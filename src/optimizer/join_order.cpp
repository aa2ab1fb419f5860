#include <map>
#include <tuple>

#include "optimizer/optimizer.hpp"

namespace weft {
namespace {

/// Orders one region of inner, semi and anti joins greedily: it keeps joining the two connected pieces whose result
/// is expected to be smallest. The trees may be bushy, and a product is made only where nothing connects the pieces.
class JoinRegion {
 public:
  explicit JoinRegion(Rewriter rewriter) : rewriter_(rewriter), make_(rewriter.make), estimator_(rewriter.estimator) {}

  static bool includes(const Plan& plan) {
    if (const Project* project = plan.as<Project>()) return project->computes_nothing() && includes(*plan.input());
    if (const Filter* filter = plan.as<Filter>()) return none_volatile(filter->conjuncts) && includes(*plan.input());
    const Join* join = plan.as<Join>();
    if (!join || !none_volatile(join->on)) return false;
    if (join->type == JoinType::Inner) return true;
    return (join->type == JoinType::Semi || join->type == JoinType::Anti) &&
           std::ranges::all_of(join->on, &Expr::movable);
  }

  const Plan* reorder(const Plan* plan) {
    collect(plan);
    if (pieces_.size() > 2 || (pieces_.size() > 1 && !tests_.empty())) rewriter_.rules.fire(Rule::OrderJoins);
    for (const Plan*& piece : pieces_) piece = apply_existence_tests(piece, false);
    while (pieces_.size() > 1) join_best_pair();
    return make_.filter(apply_existence_tests(pieces_[0], true), conjuncts_);
  }

 private:
  /// A semi or anti join is a filter on the piece that has the columns it `needs`.
  struct ExistenceTest {
    const Join* join;
    const Plan* right;
    ColumnSet needs;
  };

  using Pair = std::pair<size_t, size_t>;

  static bool none_volatile(const ExprList& list) { return std::ranges::none_of(list, &Expr::is_volatile); }

  void collect(const Plan* plan) {
    if (!includes(*plan)) {
      pieces_.push_back(order_joins(plan, rewriter_));
      estimator_.rows_or_guess(*pieces_.back());
      return;
    }
    collect(plan->input());
    if (const Filter* filter = plan->as<Filter>()) conjuncts_ = std::move(conjuncts_) + filter->conjuncts;
    const Join* join = plan->as<Join>();
    if (join && join->type == JoinType::Inner) {
      collect(join->right());
      conjuncts_ = std::move(conjuncts_) + join->on;
    } else if (join) {
      tests_.push_back(
          {join, order_joins(join->right(), rewriter_), columns_of(join->on) - join->right()->props.outputs});
    }
  }

  /// A test against something not clearly smaller than the piece waits until the end, when there are fewest rows to
  /// look up.
  const Plan* apply_existence_tests(const Plan* piece, bool all) {
    std::erase_if(tests_, [&](const ExistenceTest& test) {
      if (!test.needs.subset_of(piece->props.outputs)) return false;
      if (!all && (pieces_.size() == 1 || 2 * estimator_.rows_or_guess(*test.right) > estimator_.rows_or_guess(*piece)))
        return false;
      piece = make_.with_inputs(test.join, {piece, test.right});
      return true;
    });
    return piece;
  }

  /// The conjuncts between each two pieces. One that can fail would rather wait for the end, where it sees no more rows
  /// than it did as written. It is used only where the pieces have no other key, as the choice is then a product.
  std::map<Pair, ExprList> connections() const {
    std::unordered_map<ColumnId, size_t> owners;
    const ColumnSet tested = columns_of(conjuncts_);
    for (size_t i = 0; i < pieces_.size(); ++i) {
      for (const ColumnId id : pieces_[i]->props.outputs& tested) owners[id] = i;
    }
    std::map<Pair, ExprList> safe;
    std::map<Pair, ExprList> all;
    for (const Expr* conjunct : conjuncts_) {
      std::vector<size_t> read;
      for (const ColumnId id : conjunct->columns) {
        if (std::ranges::count(read, owners.at(id)) == 0) read.push_back(owners.at(id));
      }
      if (read.size() != 2) continue;
      const Pair pair = std::minmax(read[0], read[1]);
      all[pair].push_back(conjunct);
      if (!conjunct->can_fail) safe[pair].push_back(conjunct);
    }
    const bool has_safe_key =
        std::ranges::any_of(safe, [&](const auto& entry) { return has_key(entry.first, entry.second); });
    return has_safe_key ? safe : all;
  }

  bool has_key(Pair pair, const ExprList& on) const {
    return std::ranges::any_of(on, [&](const Expr* conjunct) {
      return as_equality(*conjunct, pieces_[pair.first]->props.outputs, pieces_[pair.second]->props.outputs)
          .has_value();
    });
  }

  Pair smallest_two() const {
    std::vector<std::pair<double, size_t>> sizes;
    for (size_t i = 0; i < pieces_.size(); ++i) sizes.emplace_back(estimator_.rows_or_guess(*pieces_[i]), i);
    std::ranges::sort(sizes);
    return std::minmax(sizes[0].second, sizes[1].second);
  }

  void join_best_pair() {
    Pair best = smallest_two();
    ExprList on;
    double least = 0;
    for (const auto& [pair, conjuncts] : connections()) {
      const double pairs =
          estimator_.rows_or_guess(*pieces_[pair.first]) * estimator_.rows_or_guess(*pieces_[pair.second]);
      // Without a key, every pair is looked at.
      const double cost = has_key(pair, conjuncts) ? pairs * estimator_.selectivity(conjuncts) : pairs;
      if (on.empty() || cost < least) std::tie(best, on, least) = std::tie(pair, conjuncts, cost);
    }
    std::erase_if(conjuncts_, [&](const Expr* conjunct) { return std::ranges::count(on, conjunct) > 0; });
    const Plan* joined = make_.join(JoinType::Inner, pieces_[best.first], pieces_[best.second], on);
    pieces_.erase(pieces_.begin() + static_cast<ptrdiff_t>(best.second));
    pieces_[best.first] = apply_existence_tests(joined, false);
  }

  Rewriter rewriter_;
  PlanFactory& make_;
  Estimator& estimator_;
  std::vector<const Plan*> pieces_;
  ExprList conjuncts_;
  std::vector<ExistenceTest> tests_;
};

}  // namespace

const Plan* order_joins(const Plan* plan, Rewriter rewriter) {
  if (!rewriter.rules.enabled(Rule::OrderJoins)) return plan;
  if (plan->kind != PlanKind::Project && JoinRegion::includes(*plan)) return JoinRegion(rewriter).reorder(plan);
  if (const With* with = plan->as<With>()) rewriter.estimator.define(with->id, *with->definition());
  return rewriter.make.map_inputs(plan, [&](const Plan* input) { return order_joins(input, rewriter); });
}

}  // namespace weft
