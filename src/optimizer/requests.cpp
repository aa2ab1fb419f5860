// Offers each source the largest subtree that reads nothing else, and smaller ones until it accepts.

#include "logical/describe.hpp"
#include "logical/properties.hpp"
#include "optimizer/offers.hpp"
#include "optimizer/shipping.hpp"

namespace weft {
namespace {

class RequestMaker {
 public:
  explicit RequestMaker(Rewriter rewriter)
      : make_(rewriter.make), rules_(rewriter.rules), estimator_(rewriter.estimator) {}

  /// `refusals` are those of the nearest node above that had any.
  const Plan* rewrite(const Plan* plan, const ColumnSet& needed, std::vector<Refusal> refusals = {}) {
    estimator_.define(*plan);
    if (const Scan* scan = plan->as<Scan>())
      return as_fetch(plan, scan->table->source().translate(*plan, plan->props.outputs, make_), refusals, make_);
    if (const Plan* merged = rules_.enabled(Rule::MergeRequests) ? offer(plan, needed, refusals) : nullptr)
      return merged;
    if (const Union* all = plan->as<Union>(); all && rules_.enabled(Rule::MergeRequests))
      plan = grouped_by_source(*all);
    std::vector<const Plan*> inputs;
    for (size_t i = 0; i < plan->inputs.size(); ++i) {
      const ColumnSet columns = columns_needed(*plan, i, needed);
      const Plan* distinct =
          i == 1 && plan->kind == PlanKind::Join ? offer_distinct(plan->to<Join>(), columns) : nullptr;
      inputs.push_back(distinct ? distinct : rewrite(plan->inputs[i], columns, refusals));
    }
    return make_.with_inputs(plan, std::move(inputs));
  }

 private:
  /// What Weft itself has against merging a subtree.
  struct Objection {
    const Plan* node = nullptr;
    std::string_view reason;
    bool is_by_cost = false;
    double unless_at_most = 0;  // it falls away for a request that gives so few rows
  };

  const Plan* offer(const Plan* plan, const ColumnSet& needed, std::vector<Refusal>& refusals) {
    Source* source = estimator_.site(*plan);
    if (!source || hopeless_.contains(plan) || is_better_here(*plan, needed, source->profile())) return nullptr;
    const Objection objection = objection_within(*plan, source->profile());
    if (objection.node &&
        (objection.unless_at_most == 0 || estimator_.rows_or_guess(*plan) > objection.unless_at_most)) {
      if (objection.is_by_cost) rules_.fire(Rule::PlanCost);
      if (objection.node == plan)
        refusals = {{nullptr, fmt::format("{}: {}", subject_of(plan->kind), objection.reason)}};
      return nullptr;
    }

    Translation translation = source->translate(*plan, needed, make_);
    if (!translation.request && !translation.obstacle) translation.obstacle = plan;
    if (translation.request || translation.obstacle == plan) {
      if (!translation.refusals.empty()) refusals = translation.refusals;
    } else if (translation.obstacle->kind == PlanKind::Scan) {
      refusals = translation.refusals;
    }
    if (translation.request) {
      rules_.fire(Rule::MergeRequests);
      return as_fetch(plan, translation, refusals, make_);
    }
    if (const Plan* split = translation.obstacle == plan ? with_averages_split(*plan, make_) : nullptr)
      return rewrite(split, needed);
    hopeless_.add_above(translation.obstacle, *plan);
    return nullptr;
  }

  /// The inputs of each source become a union of their own, which can then be one request.
  const Plan* grouped_by_source(const Union& all) {
    std::vector<std::vector<size_t>> groups;
    std::unordered_map<const Source*, size_t> group_of;
    for (size_t i = 0; i < all.inputs.size(); ++i) {
      const Source* source = estimator_.site(*all.inputs[i]);
      const size_t group =
          source && source->profile().joins ? group_of.emplace(source, groups.size()).first->second : groups.size();
      groups.resize(std::max(groups.size(), group + 1));
      groups[group].push_back(i);
    }
    if (groups.size() == 1 || groups.size() == all.inputs.size()) return &all;
    Union outer;
    for (const Union::Item& item : all.columns) outer.columns.push_back({item.id});
    for (const std::vector<size_t>& group : groups) {
      Union inner;
      for (const size_t i : group) inner.inputs.push_back(all.inputs[i]);
      for (size_t column = 0; const Union::Item& item : all.columns) {
        Union::Item& own = inner.columns.emplace_back(
            Union::Item{group.size() == 1 ? item.sources[group[0]] : make_.new_column_like(item.id)});
        for (const size_t i : group) own.sources.push_back(item.sources[i]);
        outer.columns[column++].sources.push_back(own.id);
      }
      outer.inputs.push_back(group.size() == 1 ? inner.input() : make_.add(std::move(inner)));
    }
    return make_.add(std::move(outer));
  }

  const Plan* offer_distinct(const Join& join, const ColumnSet& columns) {
    const bool is_request = rules_.enabled(Rule::MergeRequests) && estimator_.site(*join.right());
    const Plan* distinct = is_request ? right_without_duplicates(join, columns, {make_, rules_, estimator_}) : nullptr;
    std::vector<Refusal> ignored;
    return distinct ? offer(distinct, columns, ignored) : nullptr;
  }

  /// A last projection is sent only if it makes the rows narrower.
  bool is_better_here(const Plan& plan, const ColumnSet& needed, const SourceProfile& source) const {
    const Project* project = plan.as<Project>();
    if (!project) return false;
    ExprList values;
    for (const Assignment& item : project->items) {
      if (needed.contains(item.id)) values.push_back(item.value);
    }
    return source.is_embedded || !std::ranges::all_of(values, &Expr::movable) ||
           width_of(needed) >= width_of(columns_of(values));
  }

  size_t width_of(const ColumnSet& columns) const {
    constexpr size_t kWordsOfText = 4;
    size_t words = 0;
    for (const ColumnId id : columns) words += make_.type_of(id).physical() == Physical::String ? kWordsOfText : 1;
    return words;
  }

  /// The lowest one. One that can fall away yields to one that cannot.
  Objection objection_within(const Plan& plan, const SourceProfile& source) {
    if (const auto known = objections_.find(&plan); known != objections_.end()) return known->second;
    estimator_.define(plan);
    Objection found;
    const auto consider = [&](const Objection& other) {
      if (other.node && (!found.node || other.unless_at_most < found.unless_at_most)) found = other;
    };
    for (const Plan* input : plan.inputs) consider(objection_within(*input, source));
    consider(plan.kind == PlanKind::Join ? objection_to(plan.to<Join>(), source) : objection_to_other(plan, source));
    return objections_[&plan] = found;
  }

  Objection objection_to(const Join& join, const SourceProfile& source) {
    const ColumnSet& left = join.left()->props.outputs;
    const ColumnSet& right = join.right()->props.outputs;
    const ExprList tests = join.on + join.test;
    const auto links = [&](const Expr* test) {
      return test->columns.intersects(left) && test->columns.intersects(right);
    };
    if (std::ranges::none_of(tests, links)) {
      const bool is_product =
          join.outputs_right() && !join.left()->props.at_most_one_row && !join.right()->props.at_most_one_row;
      return is_product ? Objection{&join, "the source would send every pair of rows"} : Objection();
    }
    if (!rules_.enabled(Rule::PlanCost)) return {};

    const double left_rows = estimator_.rows_or_guess(*join.left());
    const double right_rows = estimator_.rows_or_guess(*join.right());
    // For a mark, a database looks for each row's partners anew, unless it can hold all of them in memory.
    constexpr double kMostHashedForMark = 50'000;
    const bool is_hashable =
        join.type != JoinType::Mark || (right_rows <= kMostHashedForMark && (join.on.empty() || join.test.empty()));
    const auto is_key = [&](const Expr* test) { return test->calls("=") && as_equality(*test, left, right); };
    const bool has_index = std::ranges::any_of(tests, [&](const Expr* test) {
      const ColumnSet searched = join.type == JoinType::Inner ? test->columns : test->columns & right;
      return links(test) && test->movable() && (is_key(test) || (test->is_comparison() && !test->calls("<>"))) &&
             join.test.empty() &&
             std::ranges::any_of(searched, [&](ColumnId id) { return estimator_.selectivity().is_indexed(id); });
    });
    // A source that does not hash runs a subquery again for each row, with all the rows that its filters drop.
    const bool reruns = !join.outputs_right() && !source.hashes_joins && !has_index;
    const std::string_view reason = why_slower(source, left_rows, reruns ? rows_scanned(*join.right()) : right_rows,
                                               is_hashable && std::ranges::any_of(tests, is_key), has_index);
    if (!reason.empty()) return {&join, reason, true};
    if (!multiplies_rows(left_rows, right_rows, estimator_.rows_or_guess(join))) return {};
    return {&join, "it gives far more rows than it takes", true, left_rows + right_rows};
  }

  double rows_scanned(const Plan& plan) {
    double rows = plan.inputs.empty() ? estimator_.rows_or_guess(plan) : 0;
    for (const Plan* input : plan.inputs) rows += rows_scanned(*input);
    return rows;
  }

  Objection objection_to_other(const Plan& plan, const SourceProfile& source) {
    const Aggregate* aggregate = plan.as<Aggregate>();
    const bool only_counts = aggregate && aggregate->keys.empty() && columns_read(plan).empty();
    const bool is_heavy = (aggregate && !only_counts) || plan.kind == PlanKind::Window || plan.kind == PlanKind::Sort ||
                          (plan.kind == PlanKind::TopN && !plan.to<TopN>().partition.empty());
    if (!source.is_embedded || !is_heavy || !rules_.enabled(Rule::PlanCost) ||
        estimator_.rows_or_guess(*plan.input()) <= kMostEmbeddedRows)
      return {};
    return {&plan, kTooManyForEmbedded, true};
  }

  PlanFactory& make_;
  Rules& rules_;
  Estimator& estimator_;
  std::unordered_map<const Plan*, Objection> objections_;
  Hopeless hopeless_;
};

}  // namespace

const Plan* make_requests(const Plan* plan, const ColumnSet& needed, Rewriter rewriter) {
  return RequestMaker(rewriter).rewrite(plan, needed);
}

}  // namespace weft
