// Until here a sharded table is a table like any other. Now the largest subtree that each shard can run by itself is
// copied for each, and the operator above it is done in part there too. The copies then become requests as any plan
// does.

#include <set>

#include "logical/properties.hpp"
#include "optimizer/shard_picker.hpp"
#include "optimizer/shipping.hpp"
#include "optimizer/two_phases.hpp"

namespace weft {
namespace {

class ShardPlanner {
 public:
  explicit ShardPlanner(Rewriter rewriter) : rewriter_(rewriter) {}

  /// `near` is the source in which a broadcast table is best read.
  const Plan* rewrite(const Plan* plan, const Source* near) {
    estimator_.define(*plan);
    if (runs_on_shards(*plan)) return on_each_shard(*plan, *plan);
    if (const ShardedTable* table = sharded_table_of(*plan))
      return table->scan_shard(plan->to<Scan>(), copy_of(*table, near), make_);
    if (const Join* join = plan->as<Join>()) return rewrite_sides(*join, near);
    if (const Plan* begun = plan->inputs.size() == 1 ? begin_on_shards(*plan) : nullptr) return begun;
    return make_.map_inputs(plan, [&](const Plan* input) { return rewrite(input, near); });
  }

 private:
  /// Without pushdown, nothing relies on the layout.
  bool may(Rule rule) const { return rules_.enabled(Rule::MergeRequests) && rules_.enabled(rule); }

  bool runs_on_shards(const Plan& plan) {
    if (!estimator_.spread(plan).is_split()) return false;
    if (is_filtered_table(plan)) return true;
    if (!may(Rule::RunOnShards)) return false;
    const auto [known, is_new] = accepted_.try_emplace(&plan, true);
    if (is_new && any_node(plan, [&](const Plan& node) { return estimator_.spread(node).is_everywhere(); }))
      known->second = is_taken_whole(plan);
    return known->second;
  }

  /// If most shards did not take a join with a broadcast table, Weft would read that table once for each.
  bool is_taken_whole(const Plan& plan) {
    const ShardedTable& table = *estimator_.spread(plan).table;
    const auto has_all = [&](const Shard& shard) {
      return shard.is_in_database() && !any_node(plan, [&](const Plan& node) {
               return sharded_table_of(node) && !sharded_table_of(node)->shard_in(shard.source());
             });
    };
    if (2 * std::ranges::count_if(table.shards(), has_all) < std::ssize(table.shards())) return false;
    const auto first = std::ranges::find_if(table.shards(), has_all);
    const Plan* copy = copy_for(plan, static_cast<size_t>(first - table.shards().begin()), first->source());
    return estimator_.site(*copy) && first->source().translate(*copy, copy->props.outputs, make_).request;
  }

  std::vector<size_t> shards_to_ask(const Plan& split) {
    const size_t count = estimator_.spread(split).table->shards().size();
    return (may(Rule::PickShards) ? picker_.shards_of(split) : ShardSet::all(count)).numbers();
  }

  /// Tables that are read in one source can be joined there, so later ones follow the first.
  size_t copy_of(const ShardedTable& broadcast, const Source* near) {
    for (const Source* source : {near, last_copy_}) {
      if (const std::optional<size_t> copy = source ? broadcast.shard_in(*source) : std::nullopt) return *copy;
    }
    last_copy_ = &broadcast.shards()[broadcast.foremost_shard()].source();
    return broadcast.foremost_shard();
  }

  /// A split plan as one shard runs it, or one that is everywhere as it is run in that shard's source.
  const Plan* copy_for(const Plan& plan, size_t shard, const Source& source) {
    if (const ShardedTable* table = sharded_table_of(plan))
      return table->scan_shard(plan.to<Scan>(), table->is_broadcast() ? copy_of(*table, &source) : shard, make_);
    const Spread& spread = estimator_.spread(plan);
    const Plan* narrowed = may(Rule::PickShards) ? picker_.with_own_keys(plan, shard, make_) : &plan;
    const Plan* copy = make_.map_inputs(narrowed, [&](const Plan* input) {
      const Spread& own = estimator_.spread(*input);
      const bool is_paired = spread.is_split() && own.is_split() && own.table != spread.table;
      return copy_for(*input, is_paired ? spread.table->partners_in(*own.table)[shard] : shard, source);
    });
    // Below the casts to the whole table's types, a test can use an index.
    if (plan.kind == PlanKind::Filter && plan.input()->kind == PlanKind::Scan && copy->input()->kind != PlanKind::Scan)
      copy = simplify_expressions(push_filters(copy, rewriter_), rewriter_);
    if (spread.is_split() && copy != &plan) estimator_.share_out(plan, *copy, shards_to_ask(plan).size());
    return copy;
  }

  /// `each` is the split plan, or an operator over it that gives only partial results.
  const Plan* on_each_shard(const Plan& each, const Plan& split, std::vector<SortKey> order = {}) {
    const Spread& spread = estimator_.spread(split);
    const bool is_whole = &each == &split || each.kind == PlanKind::Sort;
    Shards shards{{}, &each, is_whole, spread.table, shards_to_ask(split), spread.keys, std::move(order)};
    if (shards.numbers.size() < spread.table->shards().size()) rules_.fire(Rule::PickShards);
    if (!is_filtered_table(split)) rules_.fire(Rule::RunOnShards);
    for (const size_t shard : shards.numbers)
      shards.inputs.push_back(copy_for(each, shard, spread.table->shards()[shard].source()));
    if (shards.inputs.empty()) return make_.no_rows(each.props.outputs);
    return shards.inputs.size() == 1 ? shards.input() : make_.add(std::move(shards));
  }

  const Plan* rewrite_sides(const Join& join, const Source* near) {
    std::vector<const Plan*> inputs = join.inputs;
    if (may(Rule::GroupInTwoPhases) && runs_on_shards(*inputs[1]) && estimator_.spread(*inputs[1]).database()) {
      const ColumnSet compared = columns_read(join) & inputs[1]->props.outputs;
      if (const Plan* distinct = right_without_duplicates(join, compared, rewriter_)) inputs[1] = distinct;
    }
    const size_t first = estimator_.spread(*inputs[0]).is_everywhere() ? 1 : 0;
    inputs[first] = rewrite(inputs[first], near);
    const Source* site = estimator_.site(*inputs[first]);
    inputs[1 - first] = rewrite(inputs[1 - first], site ? site : near);
    return make_.with_inputs(&join, std::move(inputs));
  }

  /// For an operator that needs the rows of all shards. Null if they can do no part of it.
  const Plan* begin_on_shards(const Plan& plan) {
    if (!runs_on_shards(*plan.input()) || shards_to_ask(*plan.input()).size() < 2) return nullptr;
    const bool has_database = estimator_.spread(*plan.input()).database() != nullptr;
    if (const Aggregate* aggregate = plan.as<Aggregate>())
      return has_database && may(Rule::GroupInTwoPhases) ? in_two_phases(*aggregate) : nullptr;
    if (!may(Rule::MergeShards)) return nullptr;
    if (const TopN* top = plan.as<TopN>()) return cut_on_shards(*top);
    if (const Limit* limit = plan.as<Limit>()) return cut_on_shards({limit->input(), {}, {}, limit->range});
    const Sort* sort = plan.as<Sort>();
    return sort && has_database && can_merge(*plan.input()) && rules_.fire(Rule::MergeShards)
               ? on_each_shard(plan, *plan.input(), sort->keys)
               : nullptr;
  }

  /// A merge reads from all shards in step. Those of one database might wait for each other's connections.
  bool can_merge(const Plan& split) {
    const std::vector<Shard>& shards = estimator_.spread(split).table->shards();
    std::set<const Source*> sources;
    return std::ranges::all_of(shards_to_ask(split), [&](size_t number) {
      return !shards[number].is_in_database() || sources.insert(&shards[number].source()).second;
    });
  }

  const Plan* cut_on_shards(const TopN& top) {
    if (top.range.end() >= RowRange::kAll || !rules_.fire(Rule::MergeShards)) return nullptr;
    const Plan& split = *top.input();
    const RowRange first{0, top.range.end()};
    const bool is_plain = top.partition.empty() && top.order.empty();
    const Plan& cut =
        *(is_plain ? make_.add(Limit{&split, first}) : make_.add(TopN{&split, top.partition, top.order, first}));
    if (is_plain || (top.partition.empty() && can_merge(split)))
      return make_.add(Limit{on_each_shard(cut, split, top.order), top.range});
    return make_.add(TopN{on_each_shard(cut, split), top.partition, top.order, top.range});
  }

  /// Distinct values can be counted on each shard only if none is on two. Otherwise they are sent, once for each group.
  const Plan* in_two_phases(const Aggregate& aggregate) {
    const Plan& split = *aggregate.input();
    const bool sends_values = std::ranges::any_of(aggregate.calls, [&](const AggregateCall& call) {
      const bool lie_apart = estimator_.spread(split).keeps_together(aggregate.keys | ColumnSet(call.args), split);
      return call.distinct && !(has_two_phases(call, true) && (lie_apart || call.function->ignores_duplicates));
    });
    Aggregate first{&split, aggregate.keys};
    Aggregate second{{}, aggregate.keys};
    std::vector<Assignment> results;
    for (const AggregateCall& call : aggregate.calls) {
      if (call.distinct && sends_values) {
        first.keys |= columns_read(Aggregate{{}, {}, {call}});
        results.push_back({call.id, make_.column(second.calls.emplace_back(call).id)});
        continue;
      }
      if (!has_two_phases(call, true)) return nullptr;
      const auto add = [&](std::string_view first_name, std::string_view second_name) {
        second.calls.push_back(make_.aggregate_call(second_name, {partial_call(first, first_name, call)}));
        second.calls.back().span = call.span;
        return make_.column(second.calls.back().id);
      };
      results.push_back({call.id, from_two_phases(call, add, make_)});
    }
    if (!first.keys.empty() && split.props.dependencies.is_key(first.keys)) return nullptr;
    rules_.fire(Rule::GroupInTwoPhases);
    second.inputs = {on_each_shard(*make_.add(std::move(first)), split)};
    return make_.project(make_.add(std::move(second)), aggregate.keys, std::move(results));
  }

  /// A sum and a mean of one column need its sum only once.
  ColumnId partial_call(Aggregate& phase, std::string_view name, const AggregateCall& whole) {
    for (const AggregateCall& call : phase.calls) {
      if (call.function->name == name && call.args == whole.args && call.distinct == whole.distinct &&
          call.filter == whole.filter)
        return call.id;
    }
    return phase.calls.emplace_back(part_of(whole, name, make_)).id;
  }

  Rewriter rewriter_;
  PlanFactory& make_ = rewriter_.make;
  Rules& rules_ = rewriter_.rules;
  Estimator& estimator_ = rewriter_.estimator;
  ShardPicker picker_{estimator_};
  std::unordered_map<const Plan*, bool> accepted_;
  const Source* last_copy_ = nullptr;
};

}  // namespace

bool reads_shards(const Plan& plan) {
  return any_node(plan, [](const Plan& node) { return sharded_table_of(node) != nullptr; });
}

const Plan* plan_shards(const Plan* plan, Rewriter rewriter) {
  return reads_shards(*plan) ? ShardPlanner(rewriter).rewrite(plan, nullptr) : plan;
}

}  // namespace weft
