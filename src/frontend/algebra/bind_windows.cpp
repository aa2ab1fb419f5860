// ROLLING, WINDOW, TOP and SESSIONIZE, which are all windows and top-Ns, and so can run at a source.

#include <algorithm>

#include "frontend/algebra/binder.hpp"
#include "functions/algebra.hpp"
#include "logical/evaluate.hpp"
#include "vector/any_values.hpp"
#include "vector/compare.hpp"

namespace weft::algebra {
namespace {

using WindowUse = QueryBlock::WindowUse;

constexpr auto kRollingAggregates = std::to_array<std::string_view>(
    {"sum", "avg", "count", "min", "max", "stddev", "stddev_samp", "stddev_pop", "variance", "var_samp", "var_pop"});

Error unknown_function(const Identifier& name, std::string_view operation, std::span<const std::string_view> known) {
  return error(ErrorKind::UnknownFunction, "{} has no function {}", operation, upper_case(printable(name.text)))
      .at(name.span)
      .hint("it has " + join(known, ", ", upper_case));
}

/// The rows of a window come partition by partition, each in its order. Saying so costs nothing, and keeps later ties
/// the same where the window's own column goes unused.
void state_order_of_window(Relation& relation, PlanFactory& make) {
  const auto& window = relation.plan->to<Window>();
  std::vector<SortKey> order;
  for (const ColumnId id : window.partition) order.push_back({id});
  order.insert(order.end(), window.order.begin(), window.order.end());
  relation.order.clear();
  if (!order.empty()) relation.plan = make.add(Sort{relation.plan, std::move(order)});
}

/// Whether it can tell rows apart that tie.
bool counts_rows(const clause::Window& call) {
  const std::string& name = call.function.text;
  return call.frame.unit == WindowFrame::Unit::Rows || name == "row_number" || name == "ntile" || name == "lag" ||
         name == "lead";
}

}  // namespace

ExprList Binder::keys_of(std::span<const Identifier> per, const Relation& relation) {
  ExprList keys;
  for (const Identifier& name : per) keys.push_back(operations_.distinct_key(column(name, relation)));
  return keys;
}

const Expr* Binder::distance(const Operand& node, bool is_time, std::string_view what) {
  const Expr* given = operand(node, {});
  const Expr* value = forms_.folded(is_time ? forms_.expect(given, TypeId::Interval, what) : forms_.exact(given, what));
  // A parameter has no value yet when a script is checked.
  if (context_.reach != Reach::Everything && (value->is_null() || !value->columns.empty())) return value;
  if (!value->columns.empty() || value->is_volatile)
    throw error(ErrorKind::InvalidQuery, "{} must be a constant", what).at(node.span);
  const ColumnPtr length = evaluate_constant(*value);
  if (length->is_null(0) || (is_time ? length->at<Interval>(0) < Interval() : length->number(0) < Numeric()))
    throw error(ErrorKind::InvalidQuery, "{} cannot be NULL or negative", what).at(node.span);
  if (is_time && length->at<Interval>(0).months != 0)
    throw error(ErrorKind::InvalidQuery, "{} cannot have months, whose length varies", what).at(node.span);
  return value;
}

Relation Binder::window(const Expression& node) {
  const auto& call = node.as<clause::Window>();
  Relation result = relation(*node.inputs[0]);
  WindowUse use{.call = {{}, WindowKind::Aggregate, call.frame}, .partition = keys_of(node.per, result)};
  for (const OrderItem& item : node.order) {
    use.order.push_back(sort_value(item, result));
    use.directions.push_back(item.order);
  }
  bind_distances(call, node, result, use);
  // Ties keep the order that they had, also where a source computes the window.
  for (const SortKey& key : counts_rows(call) ? result.order : std::vector<SortKey>()) {
    use.order.push_back(make_.column(key.column));
    use.directions.push_back(key.order);
  }

  QueryBlock block(make_, nullptr, {});
  const Expr* value = nullptr;
  if (node.kind == Expression::Kind::Window) {
    value = window_function(call, std::move(use), result, block);
  } else if (std::ranges::count(kRollingAggregates, call.function.text) == 0) {
    throw unknown_function(call.function, "ROLLING", kRollingAggregates);
  } else {
    const ExprList args = operands(call.args, place_in(result));
    Operations::check_argument_count(call.function.text, args.size(), 1, 1, call.function.span);
    value = operations_.aggregate({.name = call.function.text, .args = args, .span = call.function.span, .over = &use},
                                  block);
  }
  result.plan = block.compute_windows(result.plan);
  state_order_of_window(result, make_);
  add_column(result, node.name[0], value);
  return result;
}

/// For each bound by value: the sort key, and how far that may go.
void Binder::bind_distances(const clause::Window& call, const Expression& node, const Relation& input, WindowUse& use) {
  ExprList signed_distances;
  for (const size_t end : {0U, 1U}) {
    const Operand* written = call.distances[end];
    if (!written) continue;
    if (node.order.size() != 1)
      throw Error(ErrorKind::InvalidQuery, "RANGE with a distance needs exactly one sort key").at(written->span);
    const Expr* key = forms_.plain(operand(*node.order[0].key, place_in(input)));
    const bool is_time =
        is_temporal(key->type) || (!key->type.is_number() && operand(*written, {})->type == TypeId::Interval);
    if (key->type == TypeId::Time) key = make_.call("-", {key, make_.constant(single_value(TypeId::Time, int64_t{0}))});
    if (!is_time) {
      key = forms_.decimal(key, "the sort key of a RANGE");
    } else if (key->type != TypeId::Interval) {
      key = operations_.cast(key, TypeId::Timestamp, key->span);
    }
    FrameBound& bound = end == 0 ? use.call.frame.start : use.call.frame.end;
    const Expr* length = distance(*written, is_time, "the distance of a RANGE");
    const bool precedes = std::exchange(bound.offset, 0) < 0;
    signed_distances.push_back(precedes ? operations_.negative(length, written->span) : length);
    const Expr* limit =
        operations_.arithmetic(precedes == node.order[0].order.descending ? "+" : "-", key, length, written->span);
    use.inputs = use.inputs + ExprList{make_.cast(key, limit->type, key->span), limit};
    bound.reach.emplace();
  }
  if (signed_distances.size() == 2 && forms_.folded(make_.call(">", signed_distances))->is(true))
    throw Error(ErrorKind::InvalidQuery, "the frame ends before it starts").at(call.distances[1]->span);
}

const Expr* Binder::window_function(const clause::Window& call, WindowUse use, const Relation& input,
                                    QueryBlock& block) {
  const Span span = call.function.span;
  const auto* found = std::ranges::find(kWindowFunctions, call.function.text);
  if (found == kWindowFunctions.end()) throw unknown_function(call.function, "WINDOW", kWindowFunctions);
  const auto kind = static_cast<WindowKind>(found - kWindowFunctions.begin());
  ExprList args = operands(call.args, place_in(input));
  const size_t fewest = kind < WindowKind::Ntile ? 0 : (kind == WindowKind::NthValue ? 2 : 1);
  const bool looks_aside = kind == WindowKind::Lag || kind == WindowKind::Lead;
  Operations::check_argument_count(*found, args.size(), fewest, looks_aside ? 3 : fewest, span);

  if (const size_t count = kind == WindowKind::Ntile ? 0 : 1; count < args.size()) {
    const std::string what = fmt::format("the count of {}", upper_case(*found));
    const Expr* given = forms_.exact(args[count], what);
    args[count] = forms_.folded(make_.cast(forms_.whole(given, what), TypeId::BigInt, span));
    const Expr* is_valid =
        make_.all_of({make_.call("=", {given, args[count]}), make_.call(">", {given, make_.integer(0)})});
    if (forms_.folded(is_valid)->is(false) || given->columns.intersects(input.plan->props.outputs))
      throw error(ErrorKind::InvalidQuery, "{} must be a positive whole number", what).at(call.args[count]->span);
  }
  Type type = kind == WindowKind::Ntile ? TypeId::Integer : TypeId::BigInt;
  if (kind >= WindowKind::Lag) {
    const ExprList values = operations_.unified(args.size() == 3 ? ExprList{args[0], args[2]} : ExprList{args[0]});
    args[0] = values[0];
    if (args.size() == 3) args[2] = values[1];
    type = args[0]->type;
  }
  const bool is_share = kind == WindowKind::PercentRank || kind == WindowKind::CumeDist;
  if (is_share) type = TypeId::Double;
  const ColumnId id = make_.new_column(call.function.text, type);
  if (kind >= WindowKind::Lag && operations_.is_plain_text(*args[0])) operations_.add_plain_text({id});
  use.call = {{.id = id, .signature = {.result = type}, .args = std::vector<ColumnId>(args.size()), .span = span},
              kind,
              use.call.frame};
  use.inputs = args + use.inputs;
  const Expr* value = block.add_window(std::move(use));
  return is_share ? operations_.call("round", {value, make_.integer(kAlgebraPlaces)}, span) : value;
}

Relation Binder::top(const Expression& node) {
  Relation result = sorted(relation(*node.inputs[0]), node.order);
  std::vector<NamedExpr> keys;
  for (const Expr* key : keys_of(node.per, result)) keys.push_back({"key", key});
  const Plan* rows = result.plan->input();
  const ColumnSet partition(compute(rows, keys));
  const RowRange range = node.range;
  if (node.with_ties && range.count > 0) {
    const auto at_most = [&](const WindowCall& call, uint64_t place) {
      return make_.call("<=",
                        {make_.column(call.id), make_.integer(static_cast<int64_t>(std::min(place, RowRange::kAll)))});
    };
    const WindowCall rank = make_.ranking_call(WindowKind::Rank);
    const auto own_keys = std::span(result.order).first(node.order.size());
    rows = make_.add(Window{rows, partition, {own_keys.begin(), own_keys.end()}, {rank}});
    rows = make_.filter(rows, {at_most(rank, range.end())});
    if (range.offset > 0) rows = make_.add(TopN{rows, partition, result.order, {range.offset}});
    result.plan = node.per.empty() ? make_.add(Sort{rows, result.order}) : rows;
  } else {
    result.plan =
        node.per.empty() ? make_.add(Limit{result.plan, range}) : make_.add(TopN{rows, partition, result.order, range});
  }
  if (!node.per.empty()) result.order.clear();
  return result;
}

/// Counts the steps that are too long. Rows that tie are one frame, so their order cannot matter.
Relation Binder::sessionize(const Expression& node) {
  Relation result = relation(*node.inputs[0]);
  const Expr* time = forms_.plain(column(node.columns[0], result));
  const bool is_time =
      is_temporal(time->type) || (!time->type.is_number() && operand(*node.gap, {})->type == TypeId::Interval);
  const Expr* gap = distance(*node.gap, is_time, "the GAP");
  if (!is_time) {
    time = forms_.exact(time, "with a NUMBER as its GAP, the column of SESSIONIZE");
  } else if (time->type != TypeId::Time && time->type != TypeId::Interval && time->type != TypeId::TimestampTz) {
    time = operations_.cast(time, TypeId::Timestamp, time->span);
  }
  std::vector<NamedExpr> values = {{node.columns[0].text, time}};
  for (const Expr* key : keys_of(node.per, result)) values.push_back({"key", key});
  const std::vector<ColumnId> ids = compute(result.plan, values);
  const auto add_window = [&](WindowCall call) {
    const ColumnId id = call.id;
    result.plan = make_.add(
        Window{result.plan, ColumnSet(std::vector(ids.begin() + 1, ids.end())), {{ids[0]}}, {std::move(call)}, true});
    return make_.column(id, node.span);
  };

  const Expr* before =
      add_window({{.id = make_.new_column("before", time->type), .signature = {.result = time->type}, .args = {ids[0]}},
                  WindowKind::Lag});
  const Expr* step = operations_.arithmetic("-", make_.column(ids[0], node.span), before, node.span);
  const Expr* is_long = make_.form(ExprKind::Case, {operations_.compare(">", step, gap, node.span), make_.boolean(true),
                                                    make_.null(TypeId::Boolean)});
  const ColumnId breaks = compute(result.plan, std::array{NamedExpr{"break", is_long}})[0];
  const Expr* count = add_window({make_.aggregate_call("count", {breaks}), WindowKind::Aggregate});
  state_order_of_window(result, make_);
  add_column(result, node.name[0], make_.call("+", {count, make_.integer(1)}, node.span));
  return result;
}

}  // namespace weft::algebra
