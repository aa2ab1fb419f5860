// Eager aggregation, after Yan and Larson (1995). Rows of one side that agree on all that is read above it have the
// same partners and end in the same group, so they can be combined before the join. The same goes for grouping sets,
// and for keys and filters that a database cannot compute.

#include "logical/properties.hpp"
#include "optimizer/select_project.hpp"
#include "optimizer/shipping.hpp"
#include "optimizer/two_phases.hpp"

namespace weft {
namespace {

/// Where the partial aggregate would stand.
struct Site {
  const Plan* plan = nullptr;
  ColumnSet keys;
  bool is_padded = false;  // a left join above may put NULLs in its place
  double saving = 0;
};

class AggregatePusher {
 public:
  AggregatePusher(const Aggregate& aggregate, Rewriter rewriter)
      : aggregate_(aggregate),
        rewriter_(rewriter),
        make_(rewriter.make),
        rules_(rewriter.rules),
        estimator_(rewriter.estimator),
        joins_(aggregate.input()) {
    if (const Project* project = joins_->as<Project>()) {
      definitions_ = definitions_of(*project);
      joins_ = project->input();
    }
  }

  const Plan* push() {
    if (!can_split(true)) return nullptr;
    const ExprList keys = values_of(aggregate_.keys);
    inputs_ = values_of(arguments_);
    if (std::ranges::any_of(keys + inputs_, &Expr::is_volatile)) return nullptr;
    // A database that has all the tables makes its own plan for the joins.
    const Source* site = server_of(*aggregate_.input());
    // Below a join, the arguments are computed for rows that it drops too.
    if (!(site && site->profile().hashes_joins) && std::ranges::all_of(inputs_, &Expr::movable)) {
      if (is_spread(*joins_)) consider({joins_, columns_of(keys)}, true);
      search(*joins_, columns_of(keys), false);
    }
    if (const Unnest* sets = joins_->as<Unnest>()) {
      consider_below(*sets, columns_of(keys));
    } else if (!best_.plan) {
      consider_below_local_work(columns_of(keys));
    }
    return best_.plan && rules_.fire(Rule::PushAggregate) ? split() : nullptr;
  }

 private:
  bool can_split(bool in_database) const {
    return std::ranges::all_of(aggregate_.calls, [&](const AggregateCall& call) {
      return !call.distinct && has_two_phases(call, in_database);
    });
  }

  /// One that has all that the plan reads, or else one of the shards that would each run it.
  const Source* server_of(const Plan& plan) const {
    if (!rules_.enabled(Rule::MergeRequests)) return nullptr;
    const Source* site = estimator_.site(plan);
    return site ? site : estimator_.spread(plan).database();
  }

  ExprList values_of(const ColumnSet& columns) const {
    ExprList values;
    for (const ColumnId id : columns) values.push_back(make_.substitute(make_.column(id), definitions_));
    return values;
  }

  void search(const Plan& plan, ColumnSet read_above, bool is_padded) {
    const Join* join = plan.as<Join>();
    if ((!join && plan.kind != PlanKind::Filter) ||
        (join && (join->type == JoinType::Full || join->type >= JoinType::Mark)))
      return;
    if (std::ranges::any_of(expressions_of(plan), &Expr::is_volatile)) return;
    read_above |= columns_read(plan);
    for (const Plan* input : plan.inputs) {
      const bool is_right = input != plan.input();
      if ((is_right && !join->outputs_right()) || !columns_of(inputs_).subset_of(input->props.outputs)) continue;
      const bool pads = is_padded || (is_right && join->type == JoinType::Left);
      if (join)
        consider({input, read_above & input->props.outputs, pads}, is_request(*input, plan) || is_spread(*input));
      search(*input, read_above, pads);
    }
  }

  /// Grouping sets repeat each row, so in Weft one grouping before that adds little even if it leaves them all.
  void consider_below(const Unnest& sets, const ColumnSet& keys) {
    constexpr double kLeastRows = 1000;
    const ColumnSet& outputs = sets.input()->props.outputs;
    const Site site{sets.input(), (keys | columns_read(sets)) & outputs};
    if (!sets.numbers_copies || !columns_of(inputs_).subset_of(outputs)) return;
    if (server_of(*site.plan)) return consider(site, true);
    if (can_split(false) && !any_has_spellings(site.keys) && estimator_.rows(*site.plan) >= kLeastRows) best_ = site;
  }

  /// A database that cannot compute a key or a filter can still group by the columns that those read. Only its
  /// statistics tell a day from a moment, by which it would group in vain.
  void consider_below_local_work(ColumnSet columns) {
    constexpr double kLeastReductionBelowFilter = 100;  // since the database may have a looser form of that
    const auto is_sent = [&](const Plan* plan) { return shipping_of(*plan, rewriter_).is_whole; };
    Source* database = rules_.enabled(Rule::MergeRequests) ? estimator_.site(*joins_) : nullptr;
    if (!database || !database->profile().joins || database->profile().counts_requests ||
        has_node(*joins_, PlanKind::Reuse) || is_sent(aggregate_.input()))
      return;
    const Plan* sent = joins_;
    ExprList local;
    if (const Filter* filter = joins_->as<Filter>()) {
      const Translation translation = database->translate(*filter, filter->props.outputs, make_);
      local = translation.request ? translation.recheck : filter->conjuncts;
      ExprList others = filter->conjuncts;
      std::erase_if(others, [&](const Expr* conjunct) { return contains(local, *conjunct); });
      sent = make_.filter(filter->input(), std::move(others));
    }
    columns |= columns_of(local);
    const double rows = estimator_.rows_or_guess(*sent);
    const auto is_known = [&](ColumnId id) { return estimator_.selectivity().knows_distinct(id); };
    // The rows that the filter drops are aggregated too.
    const bool pays_below_filter = can_split(false) && std::ranges::all_of(inputs_, &Expr::movable) &&
                                   std::ranges::none_of(local, &Expr::is_volatile) &&
                                   kLeastReductionBelowFilter * estimator_.group_count(*sent, columns) <= rows;
    if (!std::ranges::all_of(columns, is_known) || !(local.empty() || pays_below_filter) ||
        !is_sent(make_.extend(sent, assignments_of(arguments_))) || !is_sent(make_.distinct(sent, columns)))
      return;
    joins_ = make_.filter(sent, std::move(local));
    consider({sent, std::move(columns)}, true);
  }

  bool any_has_spellings(const ColumnSet& keys) const {
    return std::ranges::any_of(keys, [&](ColumnId id) { return has_spellings(make_.type_of(id)); });
  }

  /// Whether a server would compute this input of a join, but not the join.
  bool is_request(const Plan& input, const Plan& join) const {
    const Source* site = server_of(input);
    return site && site->profile().joins && !server_of(join) &&
           (!site->profile().is_embedded || estimator_.rows_or_guess(input) <= kMostEmbeddedRows);
  }

  /// Whether it is a union of which servers would compute some inputs, but none the whole.
  bool is_spread(const Plan& plan) const {
    return plan.kind == PlanKind::Union &&
           std::ranges::any_of(plan.inputs, [&](const Plan* input) { return is_request(*input, plan); });
  }

  /// It pays if it leaves few rows, and the joins would not have dropped most of them anyway. In a request it pays
  /// sooner, since rows cost far more to send, and keys that a join passes get below it.
  void consider(Site site, bool is_request) {
    constexpr double kSentRowCost = 40;
    const double least_rows = is_request ? 50 : 1000;
    const double least_reduction = is_request ? 2 : 8;
    // The members of a federation are often not asked for counts, so there a guess must do.
    const bool trusts_guess =
        is_request && any_node(*site.plan, [](const Plan& node) {
          return node.kind == PlanKind::Scan && node.to<Scan>().table->source().profile().counts_requests;
        });
    const std::optional<double> rows =
        trusts_guess ? estimator_.rows_or_guess(*site.plan) : estimator_.rows(*site.plan);
    // Without keys it gives a row even for no input, which only an aggregate without keys may get.
    if (site.keys.empty() && (site.plan != joins_ || !aggregate_.keys.empty())) return;
    if (!rows || *rows < least_rows) return;
    if (!is_request && (2 * estimator_.rows_or_guess(*joins_) < *rows || !can_split(false))) return;
    if (any_has_spellings(site.keys)) return;
    if (site.is_padded && !std::ranges::all_of(inputs_, &Expr::is_column)) return;
    const double groups = estimator_.group_count(*site.plan, site.keys);
    site.saving = (*rows - groups) * (is_request ? kSentRowCost : 1);
    if (groups * least_reduction <= *rows && site.saving >= best_.saving) best_ = std::move(site);
  }

  const Plan* split() {
    Aggregate lower{{}, best_.keys};
    Aggregate upper{{}, aggregate_.keys};
    std::vector<Assignment> between = assignments_of(aggregate_.keys);
    std::vector<Assignment> results;
    for (const AggregateCall& call : aggregate_.calls) {
      const auto in_two_steps = [&](std::string_view first, std::string_view second) {
        AggregateCall& partial = lower.calls.emplace_back(make_.aggregate_call(first, call.args));
        partial.filter = call.filter;
        partial.span = call.span;
        const Expr* value = make_.column(partial.id);
        // A row of NULLs counts once.
        if (best_.is_padded && call.args.empty() && !call.filter)
          value = make_.form(ExprKind::Coalesce, {value, make_.integer(1)});
        const ColumnId id =
            between.emplace_back(Assignment{value->is_column() ? partial.id : make_.new_column_like(partial.id), value})
                .id;
        upper.calls.emplace_back(make_.aggregate_call(second, {id})).span = call.span;
        return make_.column(upper.calls.back().id);
      };
      results.push_back({call.id, from_two_phases(call, in_two_steps, make_)});
    }
    const std::vector<Assignment> arguments = assignments_of(arguments_);
    lower.inputs = {make_.extend(best_.plan, arguments)};
    const Plan* partial =
        is_spread(*best_.plan) ? in_each_input(best_.plan->to<Union>(), lower, arguments) : make_.add(std::move(lower));
    upper.inputs = {make_.project(make_.replace(joins_, best_.plan, partial), std::move(between))};
    return make_.project(make_.add(std::move(upper)), aggregate_.keys, std::move(results));
  }

  /// A union of partial aggregates that has the columns of `partial`, and may have a group once for each input.
  const Plan* in_each_input(const Union& all, const Aggregate& partial, std::vector<Assignment> read) {
    for (const ColumnId key : partial.keys) read.push_back({key, make_.column(key)});
    Union result;
    for (const ColumnId id : partial.keys | ColumnSet::of(partial.calls, &AggregateCall::id))
      result.columns.push_back({id});
    for (size_t i = 0; i < all.inputs.size(); ++i) {
      Substitution sources;
      for (const Union::Item& item : all.columns) sources[item.id] = make_.column(item.sources[i]);
      std::unordered_map<ColumnId, ColumnId> own;
      std::vector<Assignment> items;
      for (const auto& [id, value] : read) {
        const Expr* here = make_.substitute(value, sources);
        if (!own.contains(id))
          items.push_back({own[id] = here->is_column() ? here->column : make_.new_column_like(id), here});
      }
      Aggregate copy{make_.project(all.inputs[i], std::move(items)),
                     ColumnSet::of(partial.keys, [&](ColumnId key) { return own[key]; }), partial.calls};
      for (AggregateCall& call : copy.calls) {
        for (ColumnId& arg : call.args) arg = own[arg];
        if (call.filter) call.filter = own[*call.filter];
        const ColumnId id = make_.new_column_like(call.id);
        own[std::exchange(call.id, id)] = id;
      }
      for (Union::Item& item : result.columns) item.sources.push_back(own[item.id]);
      result.inputs.push_back(make_.add(std::move(copy)));
    }
    return make_.add(std::move(result));
  }

  std::vector<Assignment> assignments_of(const ColumnSet& columns) const {
    std::vector<Assignment> items;
    for (const Expr* value : values_of(columns)) items.push_back({columns.begin()[std::ssize(items)], value});
    return items;
  }

  const Aggregate& aggregate_;
  const ColumnSet arguments_ = columns_read(Aggregate{{}, {}, aggregate_.calls});
  Rewriter rewriter_;
  PlanFactory& make_;
  Rules& rules_;
  Estimator& estimator_;
  const Plan* joins_;
  Substitution definitions_;  // of the projection between the joins and the aggregate
  ExprList inputs_;           // of the calls
  Site best_;
};

}  // namespace

const Plan* push_aggregates(const Plan* plan, Rewriter rewriter) {
  rewriter.estimator.define(*plan);
  plan = rewriter.make.map_inputs(plan, [&](const Plan* input) { return push_aggregates(input, rewriter); });
  const Aggregate* aggregate = plan->as<Aggregate>();
  const Plan* pushed =
      aggregate && rewriter.rules.enabled(Rule::PushAggregate) ? AggregatePusher(*aggregate, rewriter).push() : nullptr;
  return pushed ? pushed : plan;
}

}  // namespace weft
