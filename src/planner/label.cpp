#include "planner/label.hpp"

#include <array>

#include "algorithms/algorithm.hpp"
#include "algorithms/solver.hpp"
#include "catalog/sharded_table.hpp"
#include "logical/describe.hpp"

namespace weft {
namespace {

class Labeller {
 public:
  Labeller(const PhysicalNode& node, const ExprFactory& names) : node_(node), names_(names) {}

  Label operator()(const Scan&) const { unreachable("scan that is no request"); }

  Label operator()(const Fetch& fetch) const {
    const Request& request = *fetch.request;
    if (!request.is_remote) return {"Scan", request.text};
    Label label{"Request", fmt::format("{}: {}", request.source->name(), request_text(node_))};
    for (const auto& [conjunct, reason] : fetch.refusals)
      label.not_pushed.push_back(conjunct ? fmt::format("{}: {}", describe(*conjunct, names_), reason) : reason);
    for (const Expr* key : node_.missed_keys)
      label.not_pushed.push_back(fmt::format(
          "the join's keys for {}: it is computed, and a source takes keys only for a column", describe(*key, names_)));
    return label;
  }

  Label operator()(const Values& values) const { return {"Values", columns(values.columns)}; }
  Label operator()(const Filter& filter) const { return {"Filter", describe(filter.conjuncts, names_)}; }

  Label operator()(const Project& project) const {
    std::vector<std::string> items;
    for (const auto& [id, value] : project.items) {
      if (!node_.columns.contains(id)) continue;
      const std::string text = describe(*value, names_);
      items.push_back(text == names_.name_of(id) ? text : fmt::format("{} := {}", names_.name_of(id), text));
    }
    return {"Project", join(items, ", ")};
  }

  Label operator()(const Join& join) const {
    constexpr std::array<std::string_view, 7> kTypes = {"inner", "left", "full", "semi", "anti", "mark", "as-of"};
    constexpr std::array<std::string_view, 5> kAlgorithms = {"HashJoin", "MergeJoin", "NestedLoopJoin", "SweepJoin",
                                                             "SimilarityJoin"};
    const JoinMethod& method = node_.join;
    std::string detail(join.type == JoinType::Inner && join.on.empty() ? "cross"
                                                                       : kTypes[static_cast<size_t>(join.type)]);
    if (!join.on.empty()) detail += " on " + describe(join.on, names_);
    if (!join.test.empty()) detail += " if any " + describe(join.test, names_);
    if (method.sweep.along.value) detail += ", along " + describe(*method.sweep.along.value, names_);
    if (method.algorithm != JoinAlgorithm::Merge) detail += fmt::format(", build {}", name_of(method.build));
    if (method.driver) detail += fmt::format(", keys from the {}", name_of(*method.driver));
    if (method.overruled) detail += " (PLAN-COST)";
    return {method.driver ? "BindJoin" : kAlgorithms[static_cast<size_t>(method.algorithm)], detail};
  }

  Label operator()(const Aggregate& aggregate) const {
    if (aggregate.calls.empty() && !aggregate.keys.empty()) return {"Distinct", columns(aggregate.keys)};
    const std::string calls =
        join(aggregate.calls, ", ", [&](const AggregateCall& each) { return call(each.function->name, each); });
    return {"Aggregate", calls + after(" by ", columns(aggregate.keys))};
  }

  Label operator()(const Window& window) const {
    const std::string calls = join(window.calls, ", ", [&](const WindowCall& each) {
      return call(each.function ? each.function->name : kWindowFunctions[static_cast<size_t>(each.kind)], each);
    });
    return {"Window", calls + after(" by ", order(window.order)) + after(" per ", columns(window.partition))};
  }

  Label operator()(const Sort& sort) const { return {"Sort", order(sort.keys)}; }
  Label operator()(const Limit& limit) const { return {"Limit", range(limit.range)}; }

  Label operator()(const TopN& top) const {
    return {"TopN", range(top.range) + after(" by ", order(top.order)) + after(" per ", columns(top.partition))};
  }

  Label operator()(const Union&) const { return {"UnionAll", columns(node_.columns)}; }
  Label operator()(const Recursion& each) const {
    const std::string steps = each.most_steps < RowRange::kAll ? std::to_string(each.most_steps) : "";
    if (each.replaces)
      return {"Iteration", fmt::format("{}, {}{} rounds", each.name, each.until ? "at most " : "", steps)};
    return {"Recursion", each.name + (each.distinct ? ", distinct" : "") + after(", steps at most ", steps)};
  }
  Label operator()(const Procedure& procedure) const {
    const Algorithm& algorithm = *procedure.algorithm;
    return {algorithm.traits().name, columns(procedure.args) + after(" per ", columns(procedure.partition)) +
                                         after(": ", algorithm.settings()) +
                                         after(", with ", node_.solver ? node_.solver->name() : "")};
  }
  Label operator()(const Paths&) const { unreachable("search that was not planned"); }
  Label operator()(const Unnest& unnest) const {
    return {unnest.is_series() ? "Series" : "Unnest", columns(unnest.args)};
  }
  Label operator()(const With& with) const { return {"With", with.name}; }
  Label operator()(const Reuse& reuse) const { return {"Reuse", reuse.name}; }
  Label operator()(const Shortcut& shortcut) const {
    return {"Shortcut", fmt::format("if the first input gives {} rows", shortcut.rows)};
  }

  Label operator()(const Shards& shards) const {
    return {"Shards", fmt::format("{}, {} of {}{}{}", shards.table->name(), shards.inputs.size(),
                                  shards.table->shards().size(), node_.routes.empty() ? "" : ", picked by passed keys",
                                  after(", merged by ", order(shards.order)))};
  }

  std::string key(const SortKey& key) const {
    const auto [descending, nulls_first] = key.order;
    const std::string_view nulls = nulls_first ? " NULLS FIRST" : " NULLS LAST";
    return fmt::format("{}{}{}", names_.name_of(key.column), descending ? " DESC" : "",
                       nulls_first == descending ? "" : nulls);
  }

 private:
  static std::string after(std::string_view word, const std::string& text) {
    return text.empty() ? "" : std::string(word) + text;
  }

  template <class Ids>
  std::string columns(const Ids& ids) const {
    return join(ids, ", ", [&](ColumnId id) { return names_.name_of(id); });
  }

  std::string order(const Ordering& keys) const {
    return join(keys, ", ", [&](const SortKey& each) { return key(each); });
  }

  std::string call(std::string_view name, const AggregateCall& call) const {
    return fmt::format("{}({}{}{}){}", name, call.distinct ? "DISTINCT " : "",
                       call.function && call.args.empty() ? "*" : columns(call.args),
                       after(" ORDER BY ", order(call.order)),
                       call.filter ? " where " + names_.name_of(*call.filter) : "");
  }

  static std::string range(RowRange range) {
    return (range.count == RowRange::kAll ? "all" : std::to_string(range.count)) +
           (range.offset == 0 ? "" : fmt::format(" offset {}", range.offset));
  }

  const PhysicalNode& node_;
  const ExprFactory& names_;
};

}  // namespace

std::string request_text(const PhysicalNode& node) {
  std::vector<KeyFilter> placeholders;
  for (const KeyRoute& route : node.routes) placeholders.push_back(route.filter);
  const Request& request = *node.plan->to<Fetch>().request;
  return request.source->describe(request, placeholders);
}

Label label_of(const PhysicalNode& node, const ExprFactory& names) {
  const Labeller labeller(node, names);
  const std::string distribution = node.distribution.describe([&](ColumnId id) { return names.name_of(id); });
  Label label = node.is_exchange ? Label{"Exchange", distribution} : visit(*node.plan, labeller);
  label.distribution = distribution;
  for (const SortKey& key : node.ordering) {
    const std::optional<ColumnId> column = visible_as(key.column, node.columns, node.plan->props);
    label.ordering.push_back(labeller.key({column.value_or(key.column), key.order}));
  }
  return label;
}

}  // namespace weft
