// FIX and ITERATE.

#include <algorithm>

#include "frontend/algebra/binder.hpp"
#include "frontend/scope/queries.hpp"
#include "logical/properties.hpp"

namespace weft::algebra {
namespace {

using Kind = Expression::Kind;

bool is_union(Kind kind) { return kind >= Kind::Union && kind <= Kind::OuterUnion; }

/// Widens the types to hold the columns of a step too, and says whether any has changed. One that has changed before
/// would mostly do so in every round, and goes all the way.
bool widen(std::vector<Type>& types, const Query& step, bool has_changed_before, const ExprFactory& make) {
  if (step.columns.size() != types.size())
    throw error(ErrorKind::InvalidQuery, "the base has {} columns, but the step has {}", types.size(),
                step.columns.size());
  bool has_changed = false;
  for (size_t i = 0; i < types.size(); ++i) {
    const Type& own = make.type_of(step.columns[i].id);
    const std::optional<Type> common = Operations::compatible(types[i], own);
    if (!common) {
      throw error(ErrorKind::TypeMismatch, "column {} is {} in the base, but {} ({}) in the step", i + 1,
                  type_name(types[i]), type_name(own), printable(step.columns[i].name));
    }
    if (*common == types[i]) continue;
    const bool is_list =
        common->id() == TypeId::List && common->element().is_number() && common->element() != TypeId::Numeric;
    const Type widest = common->is_number() ? TypeId::Numeric : (is_list ? Type::list(TypeId::Numeric) : TypeId::Any);
    types[i] = has_changed_before ? widest : *common;
    has_changed = true;
  }
  return has_changed;
}

}  // namespace

Relation Binder::step_of_recursion(const Expression& node, FunctionRef<Relation()> rows, bool& is_in_union) {
  const Identifier& name = node.name[0];
  size_t uses = 0;
  const auto checked_rows = [&] {
    if (node.kind == Kind::Iterate) return rows();
    const Span use = ancestry_->node.span;
    if (++uses > 1)
      throw error(ErrorKind::InvalidQuery, "the step of FIX must name {} exactly once", name.text)
          .at(use)
          .hint("ITERATE has no such rule");
    for (const Ancestry* each = ancestry_; each->parent && &each->parent->node != &node; each = each->parent) {
      const Expression& parent = each->parent->node;
      is_in_union |= is_union(parent.kind);
      const bool is_subquery =
          (parent.kind == Kind::Select || parent.kind == Kind::Project) && &each->node != parent.inputs[0];
      if (is_positive(parent.kind) ? !is_subquery : parent.kind == Kind::Distinct) continue;
      throw error(ErrorKind::InvalidQuery, "the step of FIX must be monotone, but {} is {}", name.text,
                  is_subquery ? "in a subquery" : fmt::format("under {}", name_of(parent.kind).sign))
          .at(use)
          .hint("it may stand under σ π ρ δ μ ⋈ ⨝ × ⋉ ∪ ⊎ ∩; ITERATE takes any operator");
    }
    return rows();
  };
  const Parameter parameter{name, {}, Heading()};
  Environment inner = *environment_;
  std::erase_if(inner.arguments, [&](const Environment::Argument& each) {
    return equal_ignoring_case(each.parameter->name.text, name.text);
  });
  inner.arguments.push_back({&parameter, nullptr, checked_rows});
  const Scoped environment(environment_, static_cast<const Environment*>(&inner));
  return relation(*node.inputs[1]);
}

Convergence Binder::convergence(const Expression& node, const Relation& base) {
  Convergence until{.tolerance = node.as<clause::Rounds>().tolerance};
  if (node.per.empty()) return until;
  require_closed(base, "UNTIL … WITHIN", node.span);
  const Query heading = base.heading();
  const auto position_of = [&](const Identifier& name) {
    const ResultColumn* found = name.find(heading.columns, &ResultColumn::name);
    if (!found)
      throw error(ErrorKind::UnknownColumn, "the base has no column \"{}\"", printable(name.text)).at(name.span);
    return static_cast<size_t>(found - heading.columns.data());
  };
  std::ranges::transform(node.per, std::back_inserter(until.keys), position_of);
  std::ranges::transform(node.columns, std::back_inserter(until.watched), position_of);
  return until;
}

Relation Binder::recursion(const Expression& node) {
  const std::string& name = node.name[0].text;
  const Relation base = relation(*node.inputs[0]);
  const auto rows_of = [&](const Relation& side) {
    if (!base.is_open()) require_closed(side, "a step from a closed base", node.span);
    return base.is_open() ? as_documents({&side, 1})[0] : side.heading();
  };
  const auto as_relation = [&](const Query& rows, const Query& like) {
    for (size_t i = 0; i < rows.columns.size(); ++i) {
      if (operations_.is_plain_text(*make_.column(like.columns[i].id)))
        operations_.add_plain_text({rows.columns[i].id});
    }
    Relation result = Relation::of(base.is_open() ? Query{rows.plan} : rows, {name});
    if (base.is_open()) result.add_document(rows.columns[0].id, {name}, make_);
    return result;
  };

  Recursion recursion{{}, make_.new_with_id(), name};
  recursion.distinct = true;
  recursion.span = make_.view_span.value_or(node.span);
  if (node.kind == Kind::Iterate) {
    recursion.replaces = true;
    recursion.most_steps = node.as<clause::Rounds>().count;
    if (node.as<clause::Rounds>().converges) recursion.until = convergence(node, base);
  }
  const Query first = rows_of(base);
  std::vector<Type> types;
  for (const ResultColumn& column : first.columns) types.push_back(make_.type_of(column.id));
  const std::vector<size_t> watched = recursion.until ? recursion.until->watched : std::vector<size_t>();
  for (size_t i = 0; i < watched.size(); ++i) {
    forms_.exact(make_.column(first.columns[watched[i]].id, node.columns[i].span), "a column of UNTIL");
    types[watched[i]] = TypeId::Numeric;
  }

  // The step is bound until its types are those that it reads.
  std::vector<ColumnId> working;
  bool is_in_union = false;
  const auto step_over = [&](bool has_rows) {
    const auto last_round = [&] {
      Query rows = first;
      Reuse reuse{{}, recursion.id, name};
      for (size_t i = 0; i < types.size(); ++i)
        reuse.columns.push_back({rows.columns[i].id = make_.new_column_like(working[i]), working[i]});
      rows.plan = has_rows ? make_.add(std::move(reuse)) : make_.no_rows(rows.outputs());
      return as_relation(rows, first);
    };
    Query rows = rows_of(step_of_recursion(node, last_round, is_in_union));
    for (const size_t i : rows.columns.size() == types.size() ? watched : std::vector<size_t>()) {
      const Expr* number = forms_.exact(make_.column(rows.columns[i].id, node.span), "a column of UNTIL");
      rows.columns[i].id = compute(rows.plan, std::array{NamedExpr{rows.columns[i].name, number}})[0];
    }
    return rows;
  };
  Query step;
  for (size_t tries = 0; tries == 0 || widen(types, step, tries > 1, make_); ++tries) {
    working.clear();
    for (const ResultColumn& column : first.columns)
      working.push_back(make_.new_column(name + '.' + column.name, types[working.size()]));
    step = step_over(true);
  }
  if (!reuses(*step.plan, recursion.id))
    throw error(ErrorKind::InvalidQuery, "the step must name {}", name).at(node.inputs[1]->span);
  if (recursion.replaces && is_volatile(*step.plan))
    throw Error(ErrorKind::InvalidQuery, "the step of ITERATE must be deterministic")
        .at(node.inputs[1]->span)
        .hint("give a sample a SEED");

  Query seed = with_types(first, types);
  // What the step gives by itself belongs to the least fixpoint, even if the base is empty.
  if (is_in_union) seed = union_all({seed, with_types(step_over(false), types)}, make_);
  step = with_types(std::move(step), types);
  std::vector<Assignment> seeds;
  Query result = first;
  for (size_t i = 0; i < types.size(); ++i) {
    seeds.push_back({working[i], make_.column(seed.columns[i].id)});
    result.columns[i].id = make_.new_column(first.columns[i].name, types[i]);
    recursion.columns.push_back({result.columns[i].id, {working[i], step.columns[i].id}});
  }
  recursion.inputs = {make_.project(seed.plan, std::move(seeds)), step.plan};
  result.plan = make_.add(std::move(recursion));
  return as_relation(result, first);
}

}  // namespace weft::algebra
