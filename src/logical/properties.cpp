#include "logical/properties.hpp"

namespace weft {
namespace {

ColumnSet proven_not_null(const ExprList& conjuncts) {
  ColumnSet proven;
  for (const Expr* conjunct : conjuncts) {
    constexpr size_t kFewColumns = 8;
    if (conjunct->columns.size() > kFewColumns) continue;
    for (const ColumnId id : conjunct->columns) {
      if (rejects_nulls(*conjunct, {id})) proven.insert(id);
    }
  }
  return proven;
}

/// Each overload leaves `outer` and `depth` to `derive_properties`.
struct Derive {
  Properties operator()(const Scan& scan) const {
    Properties props{ColumnSet::of(scan.columns, &Scan::Item::id)};
    for (const Scan::Item& item : scan.columns) {
      if (item.not_null) props.not_null.insert(item.id);
    }
    return props;
  }

  Properties operator()(const Fetch& fetch) const {
    Properties props = fetch.replaced->props;
    props.outputs = fetch.columns;
    return props;
  }

  Properties operator()(const Values& values) const {
    Properties props{.outputs = values.columns,
                     .at_least_one_row = !values.rows.empty(),
                     .at_most_one_row = values.rows.size() <= 1};
    for (size_t i = 0; const ColumnId id : values.columns) {
      if (std::ranges::all_of(values.rows, [&](const ExprList& row) { return is_never_null(*row[i], {}); }))
        props.not_null.insert(id);
      ++i;
    }
    return props;
  }

  Properties operator()(const Filter& filter) const {
    Properties props = filter.input()->props;
    props.not_null |= proven_not_null(filter.conjuncts);
    props.at_least_one_row = false;
    return props;
  }

  Properties operator()(const Project& project) const {
    Properties props = project.input()->props;
    props.outputs = ColumnSet::of(project.items, &Assignment::id);
    for (const Assignment& item : project.items) {
      if (is_never_null(*item.value, props.not_null)) props.not_null.insert(item.id);
    }
    return props;
  }

  Properties operator()(const Join& join) const {
    const Properties& right = join.right()->props;
    Properties props = join.left()->props;
    if (join.outputs_right()) {
      props.outputs |= right.outputs;
      props.at_most_one_row &= right.at_most_one_row && join.type != JoinType::Full;
    }
    switch (join.type) {
      case JoinType::Inner:
        props.not_null |= right.not_null | proven_not_null(join.on);
        props.at_least_one_row &= right.at_least_one_row && join.on.empty();
        break;
      case JoinType::Left: break;
      case JoinType::Full: props.not_null = {}; break;
      case JoinType::Semi:
      case JoinType::Anti: props.at_least_one_row = false; break;
      case JoinType::Mark:
        props.outputs.insert(join.mark);
        if (join.test.empty()) props.not_null.insert(join.mark);
    }
    return props;
  }

  Properties operator()(const Aggregate& aggregate) const {
    Properties props = aggregate.input()->props;
    props.outputs = aggregate.keys | ColumnSet::of(aggregate.calls, &AggregateCall::id);
    for (const AggregateCall& call : aggregate.calls) {
      if (call.function->counts) props.not_null.insert(call.id);
    }
    if (aggregate.keys.empty()) props.at_least_one_row = props.at_most_one_row = true;
    return props;
  }

  Properties operator()(const Sort& sort) const { return sort.input()->props; }

  static Properties limited(Properties props, RowRange range, bool partitioned) {
    props.at_least_one_row &= range.offset == 0 && range.count > 0;
    props.at_most_one_row |= range.count <= 1 && !partitioned;
    return props;
  }
  Properties operator()(const Limit& limit) const { return limited(limit.input()->props, limit.range, false); }
  Properties operator()(const TopN& top) const {
    return limited(top.input()->props, top.range, !top.partition.empty());
  }

  Properties operator()(const Union& all) const {
    Properties props{ColumnSet::of(all.columns, &Union::Item::id)};
    for (const Union::Item& item : all.columns) {
      const auto not_null = [](const Plan* input, ColumnId source) { return input->props.not_null.contains(source); };
      if (std::ranges::equal(all.inputs, item.sources, not_null)) props.not_null.insert(item.id);
    }
    return props;
  }

  Properties operator()(const Unnest& unnest) const {
    const Properties& input = unnest.input()->props;
    return {.outputs = input.outputs | ColumnSet{unnest.value, unnest.ordinal}, .not_null = input.not_null};
  }

  Properties operator()(const With& with) const { return with.body()->props; }

  Properties operator()(const Reuse& reuse) const { return {ColumnSet::of(reuse.columns, &Reuse::Item::id)}; }
};

ExprList expressions_of(const Plan& plan) {
  if (const Filter* filter = plan.as<Filter>()) return filter->conjuncts;
  if (const Join* join = plan.as<Join>()) return join->on + join->test;
  ExprList values;
  if (const Project* project = plan.as<Project>()) {
    for (const Assignment& item : project->items) values.push_back(item.value);
  }
  return values;
}

ColumnSet columns_read(const Aggregate& aggregate) {
  std::vector<ColumnId> ids(aggregate.keys.begin(), aggregate.keys.end());
  for (const AggregateCall& call : aggregate.calls) {
    ids.insert(ids.end(), call.args.begin(), call.args.end());
    for (const SortKey& key : call.order) ids.push_back(key.column);
    if (call.filter) ids.push_back(*call.filter);
  }
  return ColumnSet(std::move(ids));
}

}  // namespace

bool can_fail(const Plan& plan) {
  return std::ranges::any_of(expressions_of(plan), &Expr::can_fail) ||
         std::ranges::any_of(plan.inputs, [](const Plan* input) { return can_fail(*input); });
}

ColumnSet columns_read(const Plan& plan) {
  switch (plan.kind) {
    case PlanKind::Aggregate: return columns_read(plan.to<Aggregate>());
    case PlanKind::Sort: return ColumnSet::of(plan.to<Sort>().keys, &SortKey::column);
    case PlanKind::TopN: return plan.to<TopN>().partition | ColumnSet::of(plan.to<TopN>().order, &SortKey::column);
    case PlanKind::Unnest: return ColumnSet(plan.to<Unnest>().args);
    default: return columns_of(expressions_of(plan));
  }
}

ColumnSet columns_needed(const Plan& plan, size_t input, const ColumnSet& needed) {
  const ColumnSet& available = plan.inputs[input]->props.outputs;
  if (const Union* all = plan.as<Union>())
    return ColumnSet::of(all->columns, [&](const Union::Item& item) { return item.sources[input]; });
  if (plan.kind == PlanKind::With && input == 0) return available;
  ColumnSet wanted = needed | columns_read(plan);
  if (const Join* join = plan.as<Join>()) wanted |= join->right()->props.outer;
  return wanted & available;
}

Properties derive_properties(const Plan& plan) {
  Properties props = visit(plan, Derive());
  props.not_null = props.not_null & props.outputs;
  props.outer = columns_read(plan);
  props.depth = 1;
  for (const Plan* input : plan.inputs) {
    props.outer |= input->props.outer;
    props.depth = std::max(props.depth, input->props.depth + 1);
  }
  for (const Plan* input : plan.inputs) props.outer = std::move(props.outer) - input->props.outputs;
  return props;
}

}  // namespace weft
