#include "planner/explain.hpp"

#include <cmath>

#include "catalog/source.hpp"
#include "logical/describe.hpp"
#include "types/json.hpp"

namespace weft {
namespace {

struct Label {
  std::string_view op;
  std::string detail;
};

std::string json_string(std::string_view text) {
  std::string json;
  format_json_string(text, json);
  return json;
}

std::string_view name_of(Side side) { return side == Side::Left ? "left" : "right"; }

class Labeller {
 public:
  Labeller(const PhysicalNode& node, const PlanFactory& names) : node_(node), names_(names) {}

  Label operator()(const Scan&) const { unreachable("scan that is no request"); }
  Label operator()(const Fetch& fetch) const {
    const Request& request = *fetch.request;
    return request.is_remote ? Label{"Request", fmt::format("{}: {}", request.source->name(), request.text)}
                             : Label{"Scan", request.text};
  }
  Label operator()(const Values& values) const { return {"Values", columns(values.columns)}; }
  Label operator()(const Filter& filter) const { return {"Filter", describe(filter.conjuncts, names_)}; }

  Label operator()(const Project& project) const {
    return {"Project", join(project.items, ", ", [&](const Assignment& item) {
              const std::string value = describe(*item.value, names_);
              return value == names_.name_of(item.id) ? value : fmt::format("{} := {}", names_.name_of(item.id), value);
            })};
  }

  Label operator()(const Join& join) const {
    constexpr std::array<std::string_view, 6> kTypes = {"inner", "left", "full", "semi", "anti", "mark"};
    const JoinMethod& method = node_.join;
    std::string detail(join.type == JoinType::Inner && join.on.empty() ? "cross"
                                                                       : kTypes[static_cast<size_t>(join.type)]);
    if (!join.on.empty()) detail += " on " + describe(join.on, names_);
    if (!join.test.empty()) detail += " if any " + describe(join.test, names_);
    detail += fmt::format(", build {}{}", name_of(method.build), method.overruled ? " (PLAN-COST)" : "");
    return {method.keys.empty() && method.test_keys.empty() ? "NestedLoopJoin" : "HashJoin", detail};
  }

  Label operator()(const Aggregate& aggregate) const {
    if (aggregate.calls.empty() && !aggregate.keys.empty()) return {"Distinct", columns(aggregate.keys)};
    const std::string calls = join(aggregate.calls, ", ", [&](const AggregateCall& call) {
      return fmt::format("{}({}{}{}){}", call.function->name, call.distinct ? "DISTINCT " : "",
                         call.args.empty() ? "*" : columns(call.args),
                         call.order.empty() ? "" : " ORDER BY " + order(call.order),
                         call.filter ? " where " + names_.name_of(*call.filter) : "");
    });
    return {"Aggregate", aggregate.keys.empty() ? calls : calls + " by " + columns(aggregate.keys)};
  }

  Label operator()(const Sort& sort) const { return {"Sort", order(sort.keys)}; }
  Label operator()(const Limit& limit) const { return {"Limit", range(limit.range)}; }
  Label operator()(const TopN& top) const {
    return {"TopN", range(top.range) + (top.order.empty() ? "" : " by " + order(top.order)) +
                        (top.partition.empty() ? "" : " per " + columns(top.partition))};
  }
  Label operator()(const Union&) const { return {"UnionAll", columns(node_.columns)}; }
  Label operator()(const Unnest& unnest) const {
    return {unnest.is_series() ? "Series" : "Unnest", columns(unnest.args)};
  }
  Label operator()(const With& with) const { return {"With", with.name}; }
  Label operator()(const Reuse& reuse) const { return {"Reuse", reuse.name}; }

  std::string key(const SortKey& key) const {
    const auto [descending, nulls_first] = key.order;
    const std::string_view nulls = nulls_first ? " NULLS FIRST" : " NULLS LAST";
    return fmt::format("{}{}{}", names_.name_of(key.column), descending ? " DESC" : "",
                       nulls_first == descending ? "" : nulls);
  }

 private:
  template <class Ids>
  std::string columns(const Ids& ids) const {
    return join(ids, ", ", [&](ColumnId id) { return names_.name_of(id); });
  }
  std::string order(const std::vector<SortKey>& keys) const {
    return join(keys, ", ", [&](const SortKey& each) { return key(each); });
  }
  static std::string range(RowRange range) {
    return (range.count == RowRange::kAll ? "all" : std::to_string(range.count)) +
           (range.offset == 0 ? "" : fmt::format(" offset {}", range.offset));
  }

  const PhysicalNode& node_;
  const PlanFactory& names_;
};

void write_tree(const PhysicalNode& node, const std::string& indent, Rewriter rewriter, std::string& out) {
  const Label label = visit(*node.plan, Labeller(node, rewriter.make));
  const std::optional<double> rows = rewriter.estimator.rows(*node.plan);
  out += fmt::format("{}{}{}  ({} rows)\n", label.op, label.detail.empty() ? "" : " ", printable(label.detail),
                     rows ? fmt::format("~{:.0f}", *rows) : "?");
  for (const PhysicalNode& child : node.children) {
    const bool is_last = &child == &node.children.back();
    out += indent + (is_last ? "└─ " : "├─ ");
    write_tree(child, indent + (is_last ? "   " : "│  "), rewriter, out);
  }
}

void write_json(const PhysicalNode& node, Rewriter rewriter, std::string& out) {
  const Labeller labeller(node, rewriter.make);
  const Label label = visit(*node.plan, labeller);
  const std::optional<double> rows = rewriter.estimator.rows(*node.plan);
  const bool in_one_place = node.plan->props.at_most_one_row || node.plan->kind == PlanKind::Limit;
  out += fmt::format(R"({{"op": "{}", "detail": {}, "estimate": {}, "ordering": [{}], "distribution": "{}")", label.op,
                     json_string(label.detail), rows ? fmt::format("{:.0f}", *rows) : "null",
                     join(node.ordering, ", ", [&](const SortKey& key) { return json_string(labeller.key(key)); }),
                     in_one_place ? "singleton" : "any");
  if (node.plan->kind == PlanKind::Join) out += fmt::format(R"(, "build": "{}")", name_of(node.join.build));
  if (const Fetch* fetch = node.plan->as<Fetch>(); fetch && fetch->request->is_remote) {
    out += fmt::format(R"(, "source": {}, "text": {})", json_string(fetch->request->source->name()),
                       json_string(fetch->request->text));
  }
  out += R"(, "children": [)";
  for (const PhysicalNode& child : node.children)
    write_json(child, rewriter, out += &child == node.children.data() ? "" : ", ");
  out += "]}";
}

}  // namespace

std::string explain_as_tree(const PhysicalNode& root, Rewriter rewriter) {
  std::string out;
  write_tree(root, "", rewriter, out);
  const std::string rules = join(rewriter.rules.fired(), ", ", std::identity());
  return out + fmt::format("rules: {}\n", rules.empty() ? "none" : rules);
}

std::string explain_as_json(const PhysicalNode& root, Rewriter rewriter) {
  std::string out = fmt::format(R"({{"rules": [{}], "plan": )", join(rewriter.rules.fired(), ", ", json_string));
  write_json(root, rewriter, out);
  return out + "}\n";
}

}  // namespace weft
