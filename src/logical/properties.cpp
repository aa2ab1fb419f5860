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

/// Notes that a column equals a value. Outer columns are constant for as long as `rows` are read.
void learn_value(ColumnId id, const Expr& value, const ColumnSet& rows, Dependencies& dependencies) {
  if (const std::optional<ColumnId> other = as_bare_column(value); other && rows.contains(*other)) {
    dependencies.add_equality(id, *other);
  } else if (!value.is_volatile && !sees_spelling(value)) {
    dependencies.add(value.columns & rows, {id});
  }
}

void learn(const ExprList& conjuncts, const ColumnSet& rows, Dependencies& dependencies) {
  for (const Expr* conjunct : conjuncts) {
    if (!conjunct->calls("=") && !conjunct->calls("$not_distinct")) continue;
    for (const size_t side : {0U, 1U}) {
      const std::optional<ColumnId> id = as_bare_column(*conjunct->args[side]);
      if (!id || !rows.contains(*id)) continue;
      learn_value(*id, *conjunct->args[1 - side], rows, dependencies);
      break;
    }
  }
}

std::optional<ColumnSet> both(const std::optional<ColumnSet>& a, const std::optional<ColumnSet>& b) {
  return a && b ? std::optional(*a | *b) : std::nullopt;
}

Dependencies join_dependencies(const Join& join, const ColumnSet& outputs) {
  if (join.type == JoinType::Full) return {};
  const Properties& right = join.right()->props;
  Dependencies dependencies = join.left()->props.dependencies;
  const std::optional<ColumnSet> left_key = dependencies.key();
  if (join.type == JoinType::Mark || join.type == JoinType::AsOf ||
      (join.type == JoinType::Left && left_key && matches_at_most_once(join))) {
    if (left_key) dependencies.add(*left_key, outputs);
  } else if (join.outputs_right()) {
    dependencies.replace_key(both(left_key, right.dependencies.key()));
  }
  // What holds of a dependent side holds only among the partners of one left row.
  if (!join.is_dependent() && join.type == JoinType::Inner) dependencies.add_all(right.dependencies);
  if (!join.is_dependent() && join.type == JoinType::Left) dependencies.add_padded(right.dependencies, right.not_null);
  if (join.type == JoinType::Inner) learn(join.on, outputs, dependencies);
  return dependencies;
}

/// Each overload leaves `outer` and `depth` to `derive_properties`.
struct Derive {
  Properties operator()(const Scan& scan) const {
    Properties props{ColumnSet::of(scan.columns, &Scan::Item::id)};
    for (const Scan::Item& item : scan.columns) {
      if (item.not_null) props.not_null.insert(item.id);
    }
    for (const ColumnSet& key : scan.keys) props.dependencies.set_key(key, props.outputs | scan.keys.back());
    props.at_most_one_row = std::ranges::any_of(scan.keys, &ColumnSet::empty);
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
    learn(filter.conjuncts, props.outputs, props.dependencies);
    return props;
  }

  Properties operator()(const Project& project) const {
    const Properties& input = project.input()->props;
    Properties props = input;
    props.outputs = ColumnSet::of(project.items, &Assignment::id);
    for (const Assignment& item : project.items) {
      if (item.passes_through()) continue;
      if (is_never_null(*item.value, input.not_null)) props.not_null.insert(item.id);
      learn_value(item.id, *item.value, input.outputs, props.dependencies);
    }
    return props;
  }

  Properties operator()(const Join& join) const {
    const Properties& left = join.left()->props;
    const Properties& right = join.right()->props;
    Properties props{left.outputs, {}, left.not_null, left.at_least_one_row, left.at_most_one_row};
    if (join.outputs_right()) {
      props.outputs |= right.outputs;
      props.at_most_one_row &= join.type == JoinType::AsOf || (right.at_most_one_row && join.type != JoinType::Full);
    }
    switch (join.type) {
      case JoinType::Inner:
        props.not_null |= right.not_null | proven_not_null(join.on);
        props.at_least_one_row &= right.at_least_one_row && join.on.empty();
        break;
      case JoinType::Left:
      case JoinType::AsOf: break;
      case JoinType::Full: props.not_null = {}; break;
      case JoinType::Semi: props.not_null |= proven_not_null(join.on); [[fallthrough]];
      case JoinType::Anti: props.at_least_one_row = false; break;
      case JoinType::Mark:
        props.outputs.insert(join.mark);
        if (join.test.empty()) props.not_null.insert(join.mark);
    }
    props.dependencies = join_dependencies(join, props.outputs);
    return props;
  }

  /// The input's dependencies still hold, of one row from each group.
  Properties operator()(const Aggregate& aggregate) const {
    Properties props = aggregate.input()->props;
    props.outputs = aggregate.keys | ColumnSet::of(aggregate.calls, &AggregateCall::id);
    for (const AggregateCall& call : aggregate.calls) {
      if (call.function->counts) props.not_null.insert(call.id);
    }
    props.dependencies.set_key(aggregate.keys, props.outputs);
    if (aggregate.keys.empty()) props.at_least_one_row = props.at_most_one_row = true;
    return props;
  }

  Properties operator()(const Window& window) const {
    Properties props = window.input()->props;
    const ColumnSet added = ColumnSet::of(window.calls, &WindowCall::id);
    props.outputs |= added;
    if (props.dependencies.key()) props.dependencies.add(*props.dependencies.key(), added);
    for (const WindowCall& call : window.calls) {
      if (call.kind <= WindowKind::CumeDist) props.not_null.insert(call.id);
      if (call.kind == WindowKind::RowNumber && !props.dependencies.key())
        props.dependencies.set_key(window.partition | ColumnSet{call.id}, props.outputs);
    }
    return props;
  }

  Properties operator()(const Sort& sort) const { return sort.input()->props; }

  static Properties limited(Properties props, RowRange range, const ColumnSet& partition) {
    props.at_least_one_row &= range.offset == 0 && range.count > 0;
    props.at_most_one_row |= range.count <= 1 && partition.empty();
    if (range.count <= 1) props.dependencies.set_key(partition, props.outputs);
    return props;
  }
  Properties operator()(const Limit& limit) const { return limited(limit.input()->props, limit.range, {}); }
  Properties operator()(const TopN& top) const { return limited(top.input()->props, top.range, top.partition); }

  Properties operator()(const Union& all) const {
    Properties props{ColumnSet::of(all.columns, &Union::Item::id)};
    for (const Union::Item& item : all.columns) {
      const auto not_null = [](const Plan* input, ColumnId source) { return input->props.not_null.contains(source); };
      if (std::ranges::equal(all.inputs, item.sources, not_null)) props.not_null.insert(item.id);
    }
    return props;
  }

  Properties operator()(const Recursion& recursion) const {
    Properties props{ColumnSet::of(recursion.columns, &Union::Item::id)};
    const ColumnSet key = props.outputs;
    if (recursion.round) props.outputs.insert(*recursion.round);
    if (recursion.distinct) props.dependencies.set_key(key, props.outputs - key);
    return props;
  }

  Properties operator()(const Procedure& procedure) const {
    const Properties& input = procedure.input()->props;
    return {.outputs = input.outputs | ColumnSet(procedure.results), .not_null = input.not_null};
  }

  Properties operator()(const Paths& paths) const {
    return {.outputs = ColumnSet(paths.results), .not_null = ColumnSet(paths.results)};
  }

  Properties operator()(const Unnest& unnest) const {
    const Properties& input = unnest.input()->props;
    const ColumnSet added{unnest.value, unnest.ordinal};
    Properties props{.outputs = input.outputs | added, .not_null = input.not_null, .dependencies = input.dependencies};
    props.not_null |= unnest.is_series() ? added : ColumnSet{unnest.ordinal};
    props.dependencies.replace_key(both(input.dependencies.key(), ColumnSet{unnest.ordinal}));
    if (const std::optional<ColumnSet>& key = input.dependencies.key()) {
      props.dependencies.add(*props.dependencies.key(), added);
      if (unnest.is_series()) props.dependencies.add(*key | ColumnSet{unnest.value}, added);
    }
    return props;
  }

  Properties operator()(const With& with) const { return with.body()->props; }
  Properties operator()(const Shortcut& shortcut) const {
    Properties props = shortcut.whole()->props;
    props.outputs = props.outputs & shortcut.quick()->props.outputs;
    return props;
  }
  Properties operator()(const Shards& shards) const {
    const Properties& each = shards.each->props;
    Properties props = shards.is_whole ? each : Properties{.outputs = each.outputs, .not_null = each.not_null};
    for (const Plan* input : shards.inputs) props.outputs = props.outputs & input->props.outputs;
    return props;
  }
  Properties operator()(const Reuse& reuse) const { return {ColumnSet::of(reuse.columns, &Reuse::Item::id)}; }
};

void add_columns_read(const AggregateCall& call, std::vector<ColumnId>& ids) {
  ids.insert(ids.end(), call.args.begin(), call.args.end());
  for (const SortKey& key : call.order) ids.push_back(key.column);
  if (call.filter) ids.push_back(*call.filter);
}

ColumnSet columns_read(const Aggregate& aggregate) {
  std::vector<ColumnId> ids(aggregate.keys.begin(), aggregate.keys.end());
  for (const AggregateCall& call : aggregate.calls) add_columns_read(call, ids);
  return ColumnSet(std::move(ids));
}

ColumnSet columns_read(const Window& window) {
  std::vector<ColumnId> ids(window.partition.begin(), window.partition.end());
  for (const SortKey& key : window.order) ids.push_back(key.column);
  for (const WindowCall& call : window.calls) {
    add_columns_read(call, ids);
    for (const FrameBound* bound : {&call.frame.start, &call.frame.end}) {
      if (bound->reach) ids.insert(ids.end(), {bound->reach->key, bound->reach->limit});
    }
  }
  return ColumnSet(std::move(ids));
}

}  // namespace

ExprList expressions_of(const Plan& plan) {
  if (const Filter* filter = plan.as<Filter>()) return filter->conjuncts;
  if (const Join* join = plan.as<Join>()) return join->on + join->test;
  ExprList values;
  if (const Project* project = plan.as<Project>()) {
    for (const Assignment& item : project->items) values.push_back(item.value);
  } else if (const Values* table = plan.as<Values>()) {
    for (const ExprList& row : table->rows) values.insert(values.end(), row.begin(), row.end());
  }
  return values;
}

bool any_node(const Plan& plan, FunctionRef<bool(const Plan&)> test) {
  return test(plan) || std::ranges::any_of(plan.inputs, [&](const Plan* input) { return any_node(*input, test); });
}

bool has_node(const Plan& plan, PlanKind kind) {
  return any_node(plan, [&](const Plan& node) { return node.kind == kind; });
}

bool is_unit(const Plan& plan) {
  return plan.kind == PlanKind::Values && plan.props.outputs.empty() && plan.to<Values>().rows.size() == 1;
}

bool is_filtered_table(const Plan& plan) {
  return plan.kind == PlanKind::Scan ||
         ((plan.kind == PlanKind::Filter || plan.kind == PlanKind::Project) && is_filtered_table(*plan.input()));
}

bool has_endless_series(const Plan& plan) {
  return any_node(plan, [](const Plan& node) { return node.kind == PlanKind::Unnest && node.to<Unnest>().is_endless; });
}

const Unnest* endless_series(const Plan& plan) {
  if (const Unnest* unnest = plan.as<Unnest>(); unnest && unnest->is_endless) return unnest;
  if (const Limit* limit = plan.as<Limit>(); limit && limit->range.count < RowRange::kAll) return nullptr;
  for (const Plan* input : plan.inputs) {
    if (const Unnest* series = endless_series(*input)) return series;
  }
  return nullptr;
}

bool can_fail(const Plan& plan) {
  return any_node(plan, [](const Plan& node) {
    return node.kind == PlanKind::Procedure || std::ranges::any_of(expressions_of(node), &Expr::can_fail);
  });
}

bool is_volatile(const Plan& plan) {
  return any_node(plan, [](const Plan& node) { return std::ranges::any_of(expressions_of(node), &Expr::is_volatile); });
}

bool reuses(const Plan& plan, uint32_t id) {
  return any_node(plan, [&](const Plan& node) { return node.kind == PlanKind::Reuse && node.to<Reuse>().with == id; });
}

bool matches_at_most_once(const Join& join) {
  const Properties& right = join.right()->props;
  if (join.type == JoinType::AsOf) return true;
  if (!right.dependencies.key()) return false;
  ColumnSet fixed;
  for (const Expr* conjunct : join.on) {
    const std::optional<Equality> equality = as_equality(*conjunct, join.left()->props.outputs, right.outputs);
    if (const std::optional<ColumnId> id = equality ? as_bare_column(*equality->right) : std::nullopt)
      fixed.insert(*id);
  }
  return right.dependencies.is_key(fixed);
}

ColumnSet columns_read(const Plan& plan) {
  switch (plan.kind) {
    case PlanKind::Aggregate: return columns_read(plan.to<Aggregate>());
    case PlanKind::Window: return columns_read(plan.to<Window>());
    case PlanKind::Sort: return ColumnSet::of(plan.to<Sort>().keys, &SortKey::column);
    case PlanKind::Shards: return ColumnSet::of(plan.to<Shards>().order, &SortKey::column);
    case PlanKind::TopN: return plan.to<TopN>().partition | ColumnSet::of(plan.to<TopN>().order, &SortKey::column);
    case PlanKind::Unnest: return ColumnSet(plan.to<Unnest>().args);
    case PlanKind::Procedure: return plan.to<Procedure>().partition | ColumnSet(plan.to<Procedure>().args);
    case PlanKind::Paths: return ColumnSet(plan.to<Paths>().edges[0]) | ColumnSet(plan.to<Paths>().edges[1]);
    default: break;
  }
  ColumnSet read = columns_of(expressions_of(plan));
  if (const Join* join = plan.as<Join>(); join && join->type == JoinType::AsOf) read.insert(join->nearest.column);
  return read;
}

ColumnSet columns_needed(const Plan& plan, size_t input, const ColumnSet& needed) {
  const ColumnSet& available = plan.inputs[input]->props.outputs;
  const auto source = [&](const Union::Item& item) { return item.sources[input]; };
  if (const Union* all = plan.as<Union>()) return ColumnSet::of(all->columns, source);
  if (const Recursion* recursion = plan.as<Recursion>()) return ColumnSet::of(recursion->columns, source);
  if (plan.kind == PlanKind::With && input == 0) return available;
  ColumnSet wanted = needed | columns_read(plan);
  if (const Join* join = plan.as<Join>()) wanted |= join->right()->props.outer;
  return wanted & available;
}

Properties derive_properties(const Plan& plan) {
  Properties props = visit(plan, Derive());
  if (props.at_most_one_row && props.dependencies.key() != ColumnSet()) props.dependencies.set_key({}, props.outputs);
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
