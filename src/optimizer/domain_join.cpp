#include "optimizer/decorrelate.hpp"

// Unnesting of any subquery, after Neumann and Kemper (2015). The domain is the set of distinct outer values that the
// subquery reads. A join with the domain is pushed down the subquery until nothing below it is correlated, and each
// operator on the way is made to work per value of the domain. The result joins back to the outer rows by equality.
namespace weft {
namespace {

/// A subquery's rows for every value of the domain. `domain` lists the columns that say for which.
struct Widened {
  const Plan* plan;
  std::vector<ColumnId> domain;

  ColumnSet domain_set() const { return ColumnSet(domain); }
};

class DomainPusher {
 public:
  DomainPusher(const ColumnSet& outer, const With& shared, PlanFactory& make)
      : outer_(outer), shared_(shared), make_(make) {}

  Widened widen(const Plan* plan) {
    if (!is_correlated(plan)) {
      Widened domain = new_domain();
      return {make_.join(JoinType::Inner, domain.plan, plan), std::move(domain.domain)};
    }
    if (const Join* join = plan->as<Join>()) return widen_join(*join);
    if (const Union* all = plan->as<Union>()) return widen_union(*all);
    if (plan->kind == PlanKind::Limit || plan->kind == PlanKind::TopN) {
      const TopN top = as_top_n(*plan);
      const Widened input = widen(top.input());
      return {make_.add(TopN{input.plan, top.partition | input.domain_set(), top.order, top.range}), input.domain};
    }
    const Widened input = widen(plan->input());
    if (const Aggregate* aggregate = plan->as<Aggregate>()) return widen_aggregate(*aggregate, input);
    if (const Project* project = plan->as<Project>()) {
      return {localize(make_.project(input.plan, input.domain_set(), project->items), input), input.domain};
    }
    return {localize(make_.with_inputs(plan, {input.plan}), input), input.domain};
  }

  /// NULL is a value of the domain like any other.
  ExprList same_domain(const std::vector<ColumnId>& a, const std::vector<ColumnId>& b) {
    ExprList conjuncts;
    for (size_t i = 0; i < a.size(); ++i) {
      conjuncts.push_back(make_.call_as(TypeId::Boolean, "$not_distinct", {make_.column(a[i]), make_.column(b[i])}));
    }
    return conjuncts;
  }

 private:
  bool is_correlated(const Plan* plan) const { return plan->props.outer.intersects(outer_); }

  std::vector<ColumnId> new_columns() {
    std::vector<ColumnId> ids;
    for (const ColumnId id : outer_) ids.push_back(make_.new_column_like(id));
    return ids;
  }

  Widened new_domain() {
    std::vector<ColumnId> ids = new_columns();
    Reuse rows{{}, shared_.id, shared_.name};
    for (const ColumnId id : outer_) rows.columns.push_back({ids[rows.columns.size()], id});
    return {make_.distinct(make_.add(std::move(rows)), ColumnSet(ids)), ids};
  }

  /// Makes a subtree read the domain's columns in place of the outer ones.
  const Plan* localize(const Plan* plan, const Widened& from) {
    Substitution local;
    for (const ColumnId id : outer_) local.emplace(id, make_.column(from.domain[local.size()]));
    return substitute(plan, local);
  }

  const Plan* substitute(const Plan* plan, const Substitution& local) {
    if (!is_correlated(plan)) return plan;
    plan = make_.map_inputs(plan, [&](const Plan* input) { return substitute(input, local); });
    return make_.map_expressions(plan, [&](const Expr* expr) { return make_.substitute(expr, local); });
  }

  Widened widen_aggregate(const Aggregate& aggregate, const Widened& input) {
    Aggregate groups{input.plan, aggregate.keys | input.domain_set(), aggregate.calls};
    if (!aggregate.keys.empty()) return {make_.add(std::move(groups)), input.domain};
    const Widened all = new_domain();
    return {join_groups(all.plan, std::move(groups), same_domain(all.domain, input.domain), make_), all.domain};
  }

  Widened widen_union(const Union& all) {
    Union widened{{}, all.columns};
    const std::vector<ColumnId> domain = new_columns();
    for (const ColumnId id : domain) widened.columns.push_back({id});
    for (const Plan* input : all.inputs) {
      const Widened branch = widen(input);
      widened.inputs.push_back(branch.plan);
      for (size_t i = 0; i < domain.size(); ++i)
        widened.columns[all.columns.size() + i].sources.push_back(branch.domain[i]);
    }
    return {make_.add(std::move(widened)), domain};
  }

  /// A correlated right side comes to depend on the left's copy of the domain, which a later step removes in turn.
  Widened widen_join(const Join& join) {
    if (join.type == JoinType::Full) return widen_full_join(join);
    const bool right_only = join.type == JoinType::Inner && !is_correlated(join.left()) && !join.is_dependent();
    const Widened side = widen(right_only ? join.right() : join.left());
    const Plan* joined =
        make_.with_inputs(&join, {right_only ? join.left() : side.plan, right_only ? side.plan : join.right()});
    return {localize(joined, side), side.domain};
  }

  Widened widen_full_join(const Join& join) {
    const Widened left = widen(join.left());
    const Widened right = widen(join.right());
    const Plan* joined =
        make_.join(JoinType::Full, left.plan, right.plan, same_domain(left.domain, right.domain) + join.on);
    const std::vector<ColumnId> domain = new_columns();
    std::vector<Assignment> either;
    for (size_t i = 0; i < domain.size(); ++i) {
      either.push_back(
          {domain[i], make_.form(ExprKind::Coalesce, {make_.column(left.domain[i]), make_.column(right.domain[i])})});
    }
    return {make_.extend(localize(joined, left), std::move(either)), domain};
  }

  const ColumnSet& outer_;
  const With& shared_;
  PlanFactory& make_;
};

}  // namespace

const Plan* join_on_domain(const Join& join, PlanFactory& make) {
  const ColumnSet& outer = join.right()->props.outer;
  With shared{{}, make.new_with_id(), "outer rows"};
  DomainPusher pusher(outer, shared, make);
  const Widened right = pusher.widen(join.right());

  Reuse left{{}, shared.id, shared.name};
  for (const ColumnId id : join.left()->props.outputs) left.columns.push_back({id, id});
  const ExprList on = pusher.same_domain({outer.begin(), outer.end()}, right.domain) + join.on;
  shared.inputs = {join.left(),
                   make.add(Join{{{make.add(std::move(left)), right.plan}}, join.type, on, join.test, join.mark})};
  return make.add(std::move(shared));
}

}  // namespace weft
