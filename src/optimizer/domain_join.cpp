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
    if (const With* with = plan->as<With>()) return widen_with(*with);
    if (const Recursion* recursion = plan->as<Recursion>()) return widen_recursion(*recursion);
    if (plan->kind == PlanKind::Limit || plan->kind == PlanKind::TopN) {
      const TopN top = as_top_n(*plan);
      const Widened input = widen(top.input());
      return {make_.add(TopN{input.plan, top.partition | input.domain_set(), top.order, top.range}), input.domain};
    }
    const Widened input = widen(plan->input());
    if (const Aggregate* aggregate = plan->as<Aggregate>()) return widen_aggregate(*aggregate, input);
    if (const Window* window = plan->as<Window>()) {
      return {make_.add(Window{input.plan, window->partition | input.domain_set(), window->order, window->calls}),
              input.domain};
    }
    if (plan->kind == PlanKind::Procedure) {
      Procedure each = plan->to<Procedure>();
      each.inputs = {input.plan};
      each.partition |= input.domain_set();
      return {make_.add(std::move(each)), input.domain};
    }
    if (const Project* project = plan->as<Project>()) {
      return {localize(make_.project(input.plan, input.domain_set(), project->items), input), input.domain};
    }
    return {localize(make_.with_inputs(plan, {input.plan}), input), input.domain};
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
    return make_.bind_outer(plan, local);
  }

  Widened widen_aggregate(const Aggregate& aggregate, const Widened& input) {
    Aggregate groups{input.plan, aggregate.keys | input.domain_set(), aggregate.calls};
    if (!aggregate.keys.empty()) return {make_.add(std::move(groups)), input.domain};
    const Widened all = new_domain();
    return {join_groups(all.plan, std::move(groups), make_.agree(all.domain, input.domain), make_), all.domain};
  }

  /// For a union or a recursion. `prepare` makes each input ready, given those before it.
  template <class Node>
  Widened widen_inputs(Node node, FunctionRef<const Plan*(const Plan*, const std::vector<ColumnId>&)> prepare) {
    const std::vector<ColumnId> domain = new_columns();
    const size_t width = node.columns.size();
    for (const ColumnId id : domain) node.columns.push_back({id});
    std::vector<ColumnId> previous;
    for (const Plan*& input : node.inputs) {
      const Widened branch = widen(prepare(input, previous));
      input = branch.plan;
      previous = branch.domain;
      for (size_t i = 0; i < domain.size(); ++i) node.columns[width + i].sources.push_back(branch.domain[i]);
    }
    return {make_.add(std::move(node)), domain};
  }

  Widened widen_union(const Union& all) {
    return widen_inputs(all, [](const Plan* input, const auto&) { return input; });
  }

  /// The rounds for all values of the domain run together, and each value reads only its own rows of the last one.
  Widened widen_recursion(const Recursion& recursion) {
    if (recursion.until && !recursion.until->keys.empty()) {
      throw Error(ErrorKind::Unsupported, "an iteration that ends within a tolerance cannot read an outer row")
          .at(recursion.span)
          .hint("give it a number of ROUNDS");
    }
    return widen_inputs(recursion, [&](const Plan* input, const std::vector<ColumnId>& seed_domain) {
      return seed_domain.empty() ? input : with_own_rows(input, recursion.id, seed_domain);
    });
  }

  /// Likewise for a definition that is correlated.
  Widened widen_with(const With& with) {
    const Widened definition = is_correlated(with.definition()) ? widen(with.definition()) : Widened{with.definition()};
    const Widened body =
        widen(definition.domain.empty() ? with.body() : with_own_rows(with.body(), with.id, definition.domain));
    return {make_.with_inputs(&with, {definition.plan, body.plan}), body.domain};
  }

  const Plan* with_own_rows(const Plan* plan, uint32_t id, const std::vector<ColumnId>& shared_domain) {
    const Reuse* reuse = plan->as<Reuse>();
    if (!reuse || reuse->with != id)
      return make_.map_inputs(plan, [&](const Plan* input) { return with_own_rows(input, id, shared_domain); });
    Reuse wider = *reuse;
    const std::vector<ColumnId> domain = new_columns();
    for (size_t i = 0; i < domain.size(); ++i) wider.columns.push_back({domain[i], shared_domain[i]});
    return make_.filter(make_.add(std::move(wider)), make_.agree(domain, {outer_.begin(), outer_.end()}));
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
        make_.join(JoinType::Full, left.plan, right.plan, make_.agree(left.domain, right.domain) + join.on);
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
  Join by_domain = join;
  by_domain.inputs = {make.add(std::move(left)), right.plan};
  by_domain.on = make.agree({outer.begin(), outer.end()}, right.domain) + join.on;
  shared.inputs = {join.left(), make.add(std::move(by_domain))};
  return make.add(std::move(shared));
}

}  // namespace weft
