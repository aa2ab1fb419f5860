// ASOF, IJOIN and LATERAL.

#include <algorithm>

#include "frontend/algebra/binder.hpp"
#include "frontend/algebra/row_order.hpp"
#include "logical/properties.hpp"
#include "vector/any_values.hpp"

namespace weft::algebra {
namespace {

/// A relation between two intervals, as tests of their ends: `a` and `A` are the start and the end of the first.
struct Allen {
  std::string_view name;
  std::string_view converse;
  std::string_view tests;
};

constexpr auto kAllen = std::to_array<Allen>({
    {"INTERSECTS", "", "a<B b<A"},
    {"PRECEDES", "PRECEDED_BY", "A<b"},
    {"MEETS", "MET_BY", "A=b"},
    {"OVERLAPS", "OVERLAPPED_BY", "a<b b<A A<B"},
    {"STARTS", "STARTED_BY", "a=b A<B"},
    {"DURING", "CONTAINS", "b<a A<B"},
    {"FINISHES", "FINISHED_BY", "A=B b<a"},
    {"EQUALS", "", "a=b A=B"},
});

void add_conjuncts(const Operand& condition, std::vector<const Operand*>& conjuncts) {
  if (condition.kind != Operand::Kind::And) return conjuncts.push_back(&condition);
  for (const Operand* term : condition.args) add_conjuncts(*term, conjuncts);
}

Error misshapen(Span span) {
  return Error(ErrorKind::InvalidQuery,
               "ASOF takes equalities and exactly one inequality between its inputs, joined by ∧")
      .at(span);
}

}  // namespace

ExprList Binder::in_sort_order(const Operand& comparison, const Place& place, bool measures) {
  ExprList sides = compared(comparison.args, place);
  for (const Expr*& side : sides) {
    if (measures && side->type == TypeId::Date) side = operations_.converted(side, TypeId::Timestamp);
  }
  const Expr* test = operations_.compare(comparison.name, sides[0], sides[1], comparison.span);
  if (!test->is_comparison() || !test->args[0]->calls("$order")) return {test};
  // Values of different kinds have no order, but sort apart.
  const auto key = [&](const Expr* side) { return operations_.distinct_key(forms_.any(side)); };
  return {make_.call(comparison.name, {key(sides[0]), key(sides[1])}, comparison.span), test};
}

Relation Binder::as_of_join(const Expression& node, const Relation& left, Relation right) {
  const auto& as_of = node.as<clause::AsOf>();
  const Place place{{{&left, &right}, environment_->outer_row}};
  std::vector<const Operand*> conjuncts;
  add_conjuncts(*node.condition, conjuncts);
  ExprList on;
  const Expr* ordering = nullptr;
  for (const Operand* each : conjuncts) {
    if (each->kind != Operand::Kind::Compare || each->name == "<>") throw misshapen(each->span);
    if (each->name == "=" || each->name == "$not_distinct") {
      on.push_back(condition(*each, place));
      continue;
    }
    const ExprList tests = in_sort_order(*each, place, as_of.tolerance != nullptr);
    if (std::exchange(ordering, tests[0])) throw misshapen(each->span);
    on.insert(on.end(), tests.begin() + 1, tests.end());
  }
  if (!ordering || !ordering->is_comparison()) throw misshapen(node.condition->span);
  const auto reads_right = [&](size_t side) {
    return ordering->args[side]->columns.intersects(right.plan->props.outputs);
  };
  const size_t own = reads_right(0) ? 0 : 1;
  if (!reads_right(own) || reads_right(1 - own) || ordering->args[own]->columns.intersects(left.plan->props.outputs))
    throw misshapen(ordering->span);

  const std::string_view name = own == 0 ? ordering->function->name : mirrored(ordering->function->name);
  const bool looks_back = name.starts_with('<');
  const Expr* probe = ordering->args[1 - own];
  const ColumnId id = compute(right.plan, std::array{NamedExpr{"time", ordering->args[own]}})[0];
  const Expr* time = make_.column(id, ordering->span);
  on.push_back(make_.call(name, {time, probe}, ordering->span));
  if (as_of.tolerance) {
    if (kind_of(time->type) != AnyKind::Timestamp && time->type != TypeId::Interval) {
      throw Error(ErrorKind::TypeMismatch, "WITHIN measures between values of TIMESTAMP, DATE or DURATION")
          .at(ordering->span)
          .hint("convert the columns with to_timestamp, in a π");
    }
    const Span span = as_of.tolerance->span;
    const Expr* reach =
        operations_.arithmetic(looks_back ? "-" : "+", probe, distance(*as_of.tolerance, true, "WITHIN"), span);
    on.push_back(operations_.compare(looks_back ? ">=" : "<=", time, reach, span));
  }
  const Plan* plan = make_.as_of(left.plan, right.plan, std::move(on), {id, looks_back, as_of.takes_last_tie});
  if (as_of.is_inner) plan = make_.filter(plan, {make_.is_not_null(time)});
  return side_by_side(plan, left, right);
}

Relation Binder::interval_join(const Expression& node, const Relation& left, const Relation& right) {
  const auto& [name, operands] = node.as<clause::Intervals>();
  const std::string written = upper_case(name.text);
  const auto* allen =
      std::ranges::find_if(kAllen, [&](const Allen& each) { return each.name == written || each.converse == written; });
  if (allen == kAllen.end()) {
    std::vector<std::string> known;
    for (const Allen& each : kAllen) known.insert(known.end(), {std::string(each.name), std::string(each.converse)});
    std::erase(known, "");
    throw error(ErrorKind::Syntax, "there is no relation \"{}\" between intervals", printable(name.text))
        .at(name.span)
        .hint(suggest(written, known));
  }

  ExprList ends;
  ExprList on;
  for (const Operand* each : operands) {
    // A bare name that both inputs have is that of the interval's own.
    const bool is_bare = each->kind == Operand::Kind::Name && each->path.size() == 1;
    const Place both{{{&left, &right}, environment_->outer_row}};
    ends.push_back(operand(*each, is_bare ? place_in(ends.size() < 2 ? left : right) : both));
  }
  const std::string_view letters = allen->name == written ? "aAbB" : "bBaA";
  for (const std::string_view test : split(allen->tests, " "))
    on.push_back(
        operations_.compare(test.substr(1, 1), ends[letters.find(test[0])], ends[letters.find(test[2])], node.span));
  for (size_t i = 0; i < ends.size(); ++i) {
    if (allen->tests.find(letters[i]) == std::string_view::npos) on.push_back(make_.is_not_null(ends[i]));
  }
  return side_by_side(make_.join(JoinType::Inner, left.plan, right.plan, std::move(on)), left, right);
}

Relation Binder::for_each_row(const Expression& node, Relation& left) {
  if (node.kind == Expression::Kind::Call) {
    std::vector<const Operand*> args;
    for (const Item& item : node.items) args.push_back(item.value);
    return table_function(node.name, args, node.span, &left);
  }
  const Place place = place_in(left);
  Environment inner = *environment_;
  inner.outer_row = &place.inputs;
  const Scoped environment(environment_, static_cast<const Environment*>(&inner));
  return relation(node);
}

const Expr* Binder::drawn_anew(const Expr* value) {
  if (!value->is_volatile) return value;
  for (const ColumnId row : lateral_rows_)
    value = make_.form(ExprKind::Case,
                       {make_.call(">", {make_.column(row), make_.integer(0)}), value, make_.null(value->type)});
  return value;
}

Relation Binder::lateral_join(const Expression& node) {
  const Relation input = relation(*node.inputs[0]);
  Relation left = input;
  Relation right = for_each_row(*node.inputs[1], left);
  if (is_volatile(*right.plan)) {
    left = input;
    const Scoped rows(lateral_rows_, lateral_rows_ | ColumnSet{number_rows(left.plan, make_)});
    right = for_each_row(*node.inputs[1], left);
  }
  const JoinType type = node.kind == Expression::Kind::Lateral ? JoinType::Inner : JoinType::Left;
  Relation result = side_by_side(make_.join(type, left.plan, right.plan), left, right);
  result.joined = left.joined;
  result.lineage = left.lineage;
  result.lineage.insert(result.lineage.end(), right.lineage.begin(), right.lineage.end());
  return result;
}

}  // namespace weft::algebra
