// The first rows of a join can come only from the first rows of the table that they are sorted by. So a few times as
// many of those as should be needed are tried first, and their keys shrink the other requests. If too few of them find
// partners, the whole join runs after all.

#include <cmath>

#include "logical/properties.hpp"
#include "optimizer/optimizer.hpp"

namespace weft {
namespace {

class ShortcutFinder {
 public:
  ShortcutFinder(const Plan& top, std::vector<SortKey> order, RowRange range, Rewriter rewriter)
      : top_(top), order_(std::move(order)), range_(range), rewriter_(rewriter) {}

  const Plan* find() {
    constexpr uint64_t kMostWanted = 10'000;
    constexpr double kMargin = 8;
    constexpr double kLeastTried = 100;
    constexpr double kMostShare = 0.1;
    if (range_.count == 0 || range_.end() > kMostWanted || is_volatile(top_)) return nullptr;
    search(*top_.input(), false);
    if (!table_) return nullptr;
    const std::optional<double> rows = estimator_.rows(*table_);
    const double joined = estimator_.rows_or_guess(*top_.input());
    if (!rows) return nullptr;
    const double tried =
        std::max(kLeastTried, kMargin * static_cast<double>(range_.end()) * std::max(1.0, *rows / joined));
    if (tried > kMostShare * std::min(*rows, joined)) return nullptr;

    PlanFactory& make = rewriter_.make;
    const RowRange first{0, static_cast<uint64_t>(std::ceil(tried))};
    const Plan* few = order_.empty() ? make.add(Limit{table_, first}) : make.add(TopN{table_, {}, order_, first});
    const Translation translation = estimator_.site(*few)->translate(*few, few->props.outputs, make);
    if (!translation.request || !rewriter_.rules.fire(Rule::TryFirstRows)) return nullptr;
    return make.add(Shortcut{{{order_joins(make.replace(&top_, table_, few), rewriter_), &top_}}, range_.count});
  }

 private:
  /// For the largest table that has the sort keys, and whose rows each give their own rows of the result.
  void search(const Plan& plan, bool is_joined) {
    if (!ColumnSet::of(order_, &SortKey::column).subset_of(plan.props.outputs)) return;
    const Join* join = plan.as<Join>();
    if (is_filtered_table(plan)) {
      if (is_joined && estimator_.site(plan) &&
          (!table_ || estimator_.rows_or_guess(plan) > estimator_.rows_or_guess(*table_)))
        table_ = &plan;
    } else if (join && join->type != JoinType::Full) {
      // A source that has the whole join stops early by itself.
      is_joined |= estimator_.site(plan) == nullptr;
      search(*join->left(), is_joined);
      if (join->type == JoinType::Inner) search(*join->right(), is_joined);
    } else if (plan.kind == PlanKind::Filter || plan.kind == PlanKind::Project) {
      search(*plan.input(), is_joined);
    }
  }

  const Plan& top_;
  std::vector<SortKey> order_;
  RowRange range_;
  Rewriter rewriter_;
  Estimator& estimator_ = rewriter_.estimator;
  const Plan* table_ = nullptr;
};

}  // namespace

const Plan* add_shortcuts(const Plan* plan, Rewriter rewriter) {
  if (!rewriter.rules.enabled(Rule::MergeRequests) || !rewriter.rules.enabled(Rule::TryFirstRows) ||
      plan->kind == PlanKind::Recursion)
    return plan;
  rewriter.estimator.define(*plan);
  const Plan* shortcut = nullptr;
  if (const TopN* top = plan->as<TopN>(); top && top->partition.empty())
    shortcut = ShortcutFinder(*plan, top->order, top->range, rewriter).find();
  if (const Limit* limit = plan->as<Limit>()) shortcut = ShortcutFinder(*plan, {}, limit->range, rewriter).find();
  return shortcut ? shortcut
                  : rewriter.make.map_inputs(plan, [&](const Plan* input) { return add_shortcuts(input, rewriter); });
}

}  // namespace weft
