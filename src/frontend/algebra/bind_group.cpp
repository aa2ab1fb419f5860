// γ, ∀ and DOWNSAMPLE.

#include <algorithm>

#include "frontend/algebra/binder.hpp"
#include "vector/any_values.hpp"

namespace weft::algebra {
namespace {

std::string default_name(const AggregateItem& call) {
  const bool is_of_column = !call.args.empty() && call.args[0]->kind == Operand::Kind::Name;
  return fmt::format("{}_{}", call.function.text, is_of_column ? call.args[0]->path.back().text : "expr");
}

bool is_grouping(const AggregateItem& call) {
  return call.function.text == "grouping" || call.function.text == "grouping_id";
}

/// For projections over a grouping.
const Plan* marked_as_buckets(const Plan* plan, PlanFactory& make) {
  if (plan->kind != PlanKind::Aggregate) return make.with_inputs(plan, {marked_as_buckets(plan->input(), make)});
  Aggregate buckets = plan->to<Aggregate>();
  buckets.makes_buckets = true;
  return make.add(std::move(buckets));
}

}  // namespace

Relation Binder::group(const Expression& node) {
  const Relation input = relation(*node.inputs[0]);
  const Place place = place_in(input);
  QueryBlock block(make_, nullptr, {});
  Relation result{input.plan};
  Grouping grouping;
  std::vector<NamedExpr> outputs;

  // What a key is grouped by may differ from what it shows.
  const auto grouped_by = [&](const Operand& key) {
    const Expr* value = collated(key, place);
    return key.kind == Operand::Kind::Collate ? value
                                              : operations_.distinct_key(make_.cast(value, settle(value->type)));
  };
  std::vector<size_t> positions;
  for (const Item& item : node.items) {
    const Expr* key = grouped_by(*item.value);
    const bool is_new = positions.emplace_back(grouping.position_of(*key)) == grouping.keys.size();
    const Attribute attribute = attribute_for(item, place, "group");
    if (is_new) grouping.keys.push_back({attribute.name, key});
    if (!is_new && (!item.alias || result.find(*item.alias))) continue;
    add_output(result, attribute, item.alias);
    const Expr* shown = operand(item.value->kind == Operand::Kind::Collate ? *item.value->args[0] : *item.value, place);
    outputs.push_back({attribute.name, shown_for(grouping.keys[positions.back()].value, shown, block)});
  }
  for (const GroupingElement& element : node.grouping) {
    Grouping::Sets sets;
    for (const std::vector<size_t>& items : element) {
      Grouping::Set& set = sets.emplace_back();
      for (const size_t item : items) set.insert(positions[item]);
    }
    grouping.sets = Grouping::product(std::move(grouping.sets), sets, node.span);
  }

  for (const AggregateItem& call : node.aggregates) {
    const std::string name = call.alias ? call.alias->text : default_name(call);
    add_output(result, {.name = name, .own_name = name}, call.alias);
    if (!is_grouping(call)) {
      outputs.push_back({name, aggregate(call, place, block)});
      continue;
    }
    constexpr size_t kMostBits = 31;
    if (call.args.empty() || call.args.size() > kMostBits)
      throw error(ErrorKind::InvalidQuery, "GROUPING takes from 1 to {} keys", kMostBits).at(call.function.span);
    ExprList keys;
    for (const Operand* arg : call.args) {
      const auto is_alias = [&](const Item& item) {
        return item.alias && arg->path.size() == 1 && arg->kind == Operand::Kind::Name &&
               equal_ignoring_case(item.alias->text, arg->path[0].text);
      };
      const auto named = std::ranges::find_if(node.items, is_alias);
      keys.push_back(grouped_by(named == node.items.end() ? *arg : *named->value));
    }
    outputs.push_back({name, block.add_grouping_call(std::move(keys), call.function.span)});
  }
  compute_groups(result, grouping, std::move(outputs), block);
  return result;
}

const Expr* Binder::shown_for(const Expr* key, const Expr* value, QueryBlock& block) {
  if (key->is_constant() || key->is_volatile || same(*value, *key)) return key;
  const Expr* least =
      block.add_aggregate({make_.aggregate_call("min", {make_.new_column("key", value->type)}), {value}});
  return make_.form(ExprKind::Case, {make_.is_null(key), make_.null(least->type), least});
}

void Binder::compute_groups(Relation& result, const Grouping& grouping, std::vector<NamedExpr> outputs,
                            QueryBlock& block) {
  std::vector<const Expr**> above;
  std::vector<bool> are_plain;
  for (NamedExpr& output : outputs) {
    above.push_back(&output.value);
    are_plain.push_back(operations_.is_plain_text(*output.value));
  }
  result.plan = block.group(result.plan, grouping, std::move(above));
  const std::vector<ColumnId> ids = compute(result.plan, outputs, &block);
  for (size_t i = 0; i < ids.size(); ++i) {
    result.attributes[i].id = ids[i];
    if (are_plain[i]) operations_.add_plain_text({ids[i]});
  }
}

Relation Binder::group_per(const Relation& input, std::span<const Identifier> per, std::vector<NamedExpr> keys,
                           std::vector<NamedExpr> outputs, QueryBlock& block) {
  Relation result{input.plan};
  Grouping grouping;
  std::vector<NamedExpr> shown;
  for (const Identifier& name : per) {
    const Operand written{.kind = Operand::Kind::Name, .span = name.span, .path = {name}};
    add_output(result, attribute_for({&written}, place_in(input), ""), name);
    const Expr* value = column(name, input);
    grouping.keys.push_back({name.text, operations_.distinct_key(value)});
    shown.push_back({name.text, shown_for(grouping.keys.back().value, value, block)});
  }
  grouping.keys.insert(grouping.keys.end(), keys.begin(), keys.end());
  for (size_t key = 0; key < grouping.keys.size(); ++key) grouping.sets[0].insert(key);
  outputs.insert(outputs.begin(), keys.begin(), keys.end());
  for (const NamedExpr& output : outputs)
    add_output(result, {.name = output.name, .own_name = output.name}, Identifier{output.name});
  outputs.insert(outputs.begin(), shown.begin(), shown.end());
  compute_groups(result, grouping, std::move(outputs), block);
  return result;
}

Relation Binder::for_all(const Expression& node) {
  const Relation input = relation(*node.inputs[0]);
  QueryBlock block(make_, nullptr, {});
  const Expr* holds = condition(*node.condition, place_in(input));
  const Expr* failure = make_.form(ExprKind::Case, {holds, make_.null(TypeId::BigInt), make_.integer(1)});
  const Expr* failures = operations_.aggregate({.name = "count", .args = {failure}, .span = node.span}, block);
  Relation result = group_per(input, node.per, {}, {{"rows that fail", failures}}, block);
  result.plan =
      make_.filter(result.plan, {make_.call("=", {make_.column(result.attributes.back().id), make_.integer(0)})});
  result.attributes.pop_back();
  return result;
}

Relation Binder::downsample(const Expression& node) {
  const auto& [micros, function] = node.as<clause::Buckets>();
  const Identifier& name = node.columns[0];
  Relation input = relation(*node.inputs[0]);
  if (function != "count") require_closed(input, "DOWNSAMPLE USING " + upper_case(function), node.span);
  const Expr* time = forms_.plain(column(name, input));
  if (time->type != TypeId::Any && kind_of(time->type) != AnyKind::Timestamp)
    throw wrong_type(*time, "the time of DOWNSAMPLE", "TIMESTAMP").hint("convert it with to_timestamp, in a π");
  input.plan = make_.filter(input.plan, {make_.is_not_null(time)});
  if (time->type != TypeId::TimestampTz) time = operations_.cast(time, TypeId::Timestamp, name.span);
  const Expr* bucket = make_.call("date_bin",
                                  {make_.constant(single_value(TypeId::Interval, Interval{.micros = micros})), time,
                                   make_.constant(single_value(time->type, kUnixEpochDay * kMicrosPerDay))},
                                  name.span);

  QueryBlock block(make_, nullptr, {});
  std::vector<NamedExpr> outputs;
  const auto add = [&](std::string output, ExprList args) {
    outputs.push_back({std::move(output),
                       operations_.aggregate({.name = function, .args = std::move(args), .span = node.span}, block)});
  };
  if (function == "count") add(function, {});
  for (const ResultColumn& each : function == "count" ? std::vector<ResultColumn>() : input.heading().columns) {
    const Type& type = make_.type_of(each.id);
    const bool is_key =
        equal_ignoring_case(each.name, name.text) || Identifier{each.name}.find(node.per, &Identifier::text);
    if (!is_key && type == TypeId::Any && !function.starts_with('m'))
      warn(node.span, fmt::format("DOWNSAMPLE leaves out \"{}\", which is of type ANY: cast it to NUMBER first",
                                  printable(each.name)));
    if (!is_key && (function.starts_with('m') ? !type.is_nested() : type.is_number()))
      add(fmt::format("{}_{}", function, each.name), {make_.column(each.id, node.span)});
  }
  Relation result = group_per(input, node.per, {{"bucket", bucket}}, std::move(outputs), block);
  result.plan = marked_as_buckets(result.plan, make_);
  if (node.range.count == RowRange::kAll) return result;

  // The keys decide among the rows of one bucket, so that the choice is the same on every run.
  result.order = {{result.attributes[node.per.size()].id, {true}}};
  for (size_t key = 0; key < node.per.size(); ++key) result.order.push_back({result.attributes[key].id});
  result.plan = make_.add(Limit{make_.add(Sort{result.plan, result.order}), node.range});
  return result;
}

const Expr* Binder::aggregate(const AggregateItem& call, const Place& place, QueryBlock& block) {
  Aggregation bound{call.function.text, operands(call.args, place), call.distinct};
  if (call.filter) bound.filter = condition(*call.filter, place);
  for (const OrderItem& item : call.order) bound.order.emplace_back(collated(*item.key, place), item.order);
  bound.within_group = call.within_group;
  bound.span = call.function.span;
  return operations_.aggregate(std::move(bound), block);
}

}  // namespace weft::algebra
