// Joins, products and division.

#include <algorithm>

#include "frontend/algebra/binder.hpp"

namespace weft::algebra {
namespace {

using Kind = Expression::Kind;

constexpr size_t kMaxJoined = 256;

std::string label_or(const Relation& relation, const char* side) {
  return relation.label().empty() ? fmt::format("the {} input", side) : relation.label();
}

const Attribute& key_of(const Relation& side, const Identifier& name, const char* which) {
  if (const Attribute* found = side.find(name)) return *found;
  throw error(ErrorKind::UnknownColumn, "{} has no column \"{}\"", label_or(side, which), printable(name.text))
      .at(name.span)
      .hint(suggest(name.text, side.heading().columns, &ResultColumn::name));
}

}  // namespace

void Binder::require_closed(const Relation& relation, std::string_view operation, Span span) {
  if (!relation.is_open()) return;
  throw error(ErrorKind::InvalidQuery, "{} needs a known heading, but {} is open", operation,
              relation.label().empty() ? "its input" : relation.label())
      .at(span)
      .hint("close it with π, or declare a schema");
}

const Plan* Binder::join_plans(Kind kind, const Plan* left, const Plan* right, ExprList on) {
  switch (kind) {
    case Kind::LeftJoin: return make_.join(JoinType::Left, left, right, std::move(on));
    case Kind::RightJoin: return join_plans(Kind::LeftJoin, right, left, std::move(on));
    case Kind::FullJoin: return make_.join(JoinType::Full, left, right, std::move(on));
    // Each partner is one way in which the row comes about.
    case Kind::SemiJoin:
      return make_.join(traces_lineage_ ? JoinType::Inner : JoinType::Semi, left, right, std::move(on));
    case Kind::AntiJoin: return make_.join(JoinType::Anti, left, right, std::move(on));
    case Kind::UniversalJoin:
      return make_.join(JoinType::Anti, left, right,
                        {make_.negation(make_.call("$not_distinct", {make_.all_of(on), make_.boolean(true)}))});
    default: return make_.join(JoinType::Inner, left, right, std::move(on));
  }
}

Relation Binder::join(const Expression& node) {
  const Relation left = relation(*node.inputs[0]);
  const Relation right = relation(*node.inputs[1]);
  if (left.joined + right.joined > kMaxJoined)
    throw error(ErrorKind::LimitExceeded, "this joins more than {} relations", kMaxJoined);
  Relation result;
  if (node.kind == Kind::AsOfJoin) {
    result = as_of_join(node, left, right);
  } else if (node.kind == Kind::IntervalJoin) {
    result = interval_join(node, left, right);
  } else {
    result = node.condition || node.kind == Kind::Product ? conditional_join(node, left, right)
                                                          : join_on_names(node, left, right);
  }
  result.joined = left.joined + right.joined;
  result.lineage = left.lineage;
  result.lineage.insert(result.lineage.end(), right.lineage.begin(), right.lineage.end());
  return result;
}

Relation Binder::side_by_side(const Plan* plan, const Relation& left, const Relation& right) {
  Relation result{plan, left.attributes};
  for (Attribute each : right.attributes) {
    each.is_on_right = true;
    result.append(std::move(each));
  }
  return result;
}

Relation Binder::conditional_join(const Expression& node, const Relation& left, const Relation& right) {
  if (node.kind == Kind::RightJoin || node.kind == Kind::FullJoin) {
    for (const Relation* side : {&left, &right})
      require_closed(*side, node.kind == Kind::RightJoin ? "⟖" : "⟗", node.span);
  }
  ExprList on;
  if (node.condition) {
    on = conjuncts_of(condition(*node.condition, {{{&left, &right}, environment_->outer_row}}));
    const ColumnSet read = columns_of(on);
    const bool reads_left = read.intersects(left.plan->props.outputs);
    if (!reads_left || !read.intersects(right.plan->props.outputs)) {
      warn(node.condition->span, fmt::format("the condition does not relate the two inputs: it reads no column of {}",
                                             reads_left ? label_or(right, "right") : label_or(left, "left")));
    }
  }
  Relation result{join_plans(node.kind, left.plan, right.plan, on), left.attributes};
  if (node.kind >= Kind::SemiJoin) {
    // A join may lose an order, and these must keep it.
    result.order = left.order;
    if (!result.order.empty()) result.plan = make_.add(Sort{result.plan, result.order});
    return result;
  }
  if (node.condition) warn_of_clashes(node, left, right, on);
  return side_by_side(result.plan, left, right);
}

/// Two columns that the condition equates hold the same, unless a right row can be without a partner.
void Binder::warn_of_clashes(const Expression& node, const Relation& left, const Relation& right,
                             const ExprList& on) const {
  for (const ResultColumn& column : right.heading().columns) {
    const Attribute* other = left.find({column.name});
    if (!other) continue;
    const auto equates = [&](const Expr* test) {
      return test->calls("=") && test->columns == ColumnSet{other->id, column.id};
    };
    if (node.kind <= Kind::LeftJoin && std::ranges::any_of(on, equates)) continue;
    warn(node.span, fmt::format("both inputs have \"{0}\", so that of {1} is called {0}_r", printable(column.name),
                                label_or(right, "right")));
  }
}

/// ⋈, USING and ∘.
Relation Binder::join_on_names(const Expression& node, const Relation& left, const Relation& right) {
  const bool uses = !node.columns.empty();
  const char* operation = uses ? "USING" : (node.kind == Kind::Compose ? "∘" : "⋈");
  for (const Relation* side : {&left, &right}) require_closed(*side, operation, node.span);
  std::vector<Identifier> names = node.columns;
  for (const ResultColumn& column : uses ? std::vector<ResultColumn>() : left.heading().columns) {
    if (right.find({column.name})) names.push_back({column.name, false, node.span});
  }
  if (names.empty()) {
    throw error(ErrorKind::InvalidQuery, "{} needs a shared column name, but {} and {} have none in common", operation,
                label_or(left, "left"), label_or(right, "right"))
        .hint("write a condition with ⨝, or × for the product");
  }

  ExprList on;
  std::vector<NamedExpr> keys;
  std::set<const Attribute*> shared;
  for (const Identifier& name : names) {
    const Attribute& a = key_of(left, name, "left");
    const Attribute& b = key_of(right, name, "right");
    if (!shared.insert(&a).second)
      throw error(ErrorKind::InvalidQuery, "USING names \"{}\" twice", printable(name.text)).at(name.span);
    shared.insert(&b);
    const ExprList values = {make_.column(a.id, name.span), make_.column(b.id, name.span)};
    if (uses && !Operations::compatible(values[0]->type, values[1]->type)) {
      throw error(ErrorKind::TypeMismatch, "\"{}\" is {} on the left and {} on the right", printable(name.text),
                  type_name(values[0]->type), type_name(values[1]->type))
          .at(name.span);
    }
    on.push_back(operations_.compare("=", values[0], values[1], name.span));
    keys.push_back({a.name, node.kind == Kind::FullJoin ? make_.form(ExprKind::Coalesce, operations_.unified(values))
                                                        : values[node.kind == Kind::RightJoin ? 1 : 0]});
  }

  Relation result{join_plans(node.kind, left.plan, right.plan, std::move(on))};
  for (const ColumnId id : uses ? compute(result.plan, keys) : std::vector<ColumnId>()) {
    const std::string& name = keys[result.attributes.size()].name;
    result.attributes.push_back({name, id, {}, name});
  }
  for (const Relation* side : {&left, &right}) {
    for (const Attribute& each : side->attributes) {
      const bool is_shared = shared.contains(&each);
      if (is_shared && node.kind == Kind::Compose) continue;
      result.append(is_shared && (uses || side == &right) ? each.as_copy() : each);
    }
  }
  if (result.heading().columns.empty())
    throw Error(ErrorKind::InvalidQuery, "∘ leaves no column, since its inputs share them all");
  return result;
}

/// Counts, for each value of the other columns, the rows of the divisor that occur with it.
Relation Binder::divide(const Expression& node) {
  const auto distinct_input = [&](size_t i) {
    Relation input = relation(*node.inputs[i]);
    require_closed(input, "÷", node.span);
    return distinct(std::move(input));
  };
  Relation result = distinct_input(0);
  const Relation divisor = distinct_input(1);
  ExprList on;
  for (const Attribute& each : divisor.attributes) {
    const Attribute& own = key_of(result, {each.name, false, node.span}, "left");
    on.push_back(operations_.compare("$not_distinct", make_.column(own.id, node.span), make_.column(each.id, node.span),
                                     node.span));
    result.attributes.erase(result.attributes.begin() + (&own - result.attributes.data()));
  }
  const ColumnId occurs = make_.new_column("occurs", TypeId::Boolean);
  const Plan* marked = make_.add(Join{{{result.plan, divisor.plan}}, JoinType::Mark, std::move(on), {}, occurs});
  AggregateCall found = make_.aggregate_call("count", {});
  found.filter = occurs;
  const AggregateCall rows = make_.aggregate_call("count", {});
  const AggregateCall wanted = make_.aggregate_call("count", {});
  const Plan* groups = make_.add(Aggregate{marked, result.heading().outputs(), {found, rows}});
  result.plan = make_.join(JoinType::Inner, groups, make_.add(Aggregate{distinct_input(1).plan, {}, {wanted}}),
                           {make_.call(">=", {make_.column(found.id), make_.column(wanted.id)}),
                            make_.call(">", {make_.column(rows.id), make_.integer(0)})});
  return result;
}

}  // namespace weft::algebra
