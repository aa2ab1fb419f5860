#include "optimizer/join_graph.hpp"

#include "optimizer/inputs.hpp"

namespace weft {
namespace {

bool none_volatile(const ExprList& list) { return std::ranges::none_of(list, &Expr::is_volatile); }

bool rejects_padded(const Join& join) {
  return join.type == JoinType::Left && std::ranges::any_of(join.on, [&](const Expr* conjunct) {
           return rejects_nulls(*conjunct, join.left()->props.outputs);
         });
}

/// A ⟕ (B ⟕ C) as (A ⟕ B) ⟕ C, which is the form that the graph can turn into either.
const Plan* leaning_left(const Join& join, PlanFactory& make) {
  const Join* inner = join.right()->as<Join>();
  if (join.type != JoinType::Left || !inner || !JoinGraph::includes(*inner) || !rejects_padded(*inner) ||
      columns_of(join.on).intersects(inner->right()->props.outputs)) {
    return nullptr;
  }
  return make.with_inputs(inner, {make.with_inputs(&join, {join.left(), inner->left()}), inner->right()});
}

bool spans(const RelationSet& reads, const JoinTree& a, const JoinTree& b) {
  return reads.intersects(a.relations) && reads.intersects(b.relations) && reads.subset_of(a.relations | b.relations);
}

}  // namespace

bool JoinGraph::includes(const Plan& plan) {
  if (const Project* project = plan.as<Project>()) return project->computes_nothing() && includes(*plan.input());
  if (const Filter* filter = plan.as<Filter>()) return none_volatile(filter->conjuncts) && includes(*plan.input());
  const Join* join = plan.as<Join>();
  if (!join || join->type == JoinType::Full || join->type >= JoinType::Mark || supplying_side(*join)) return false;
  return join->type == JoinType::Inner ? none_volatile(join->on) : std::ranges::all_of(join->on, &Expr::movable);
}

JoinGraph::JoinGraph(const Plan* root, Rewriter rewriter, FunctionRef<const Plan*(const Plan*)> optimize)
    : make_(rewriter.make), estimator_(rewriter.estimator) {
  collect(root, RelationSet::kCapacity, optimize);
  // Numbered by what they are, so that neither a tie nor the greedy search depends on the order of FROM.
  std::ranges::stable_sort(relations_, {}, [&](const Relation& relation) {
    const ColumnSet& columns = relation.plan->props.outputs;
    return std::pair(estimator_.rows_or_guess(*relation.plan),
                     columns.empty() ? std::string_view() : make_.name_of(*columns.begin()));
  });
  for (const Relation& relation : relations_) {
    const size_t number = leaves_.size();
    for (const ColumnId id : relation.plan->props.outputs) owners_[id] = number;
    const Shipping shipping = shipping_of(*relation.plan, rewriter);
    leaves_.push_back({.relations = RelationSet::of(number),
                       .awaits = relation.join ? std::optional(number) : std::nullopt,
                       .rows = std::max(1.0, estimator_.rows_or_guess(*relation.plan)),
                       .price = {shipping.cost(), shipping},
                       .witness = relation.plan});
  }
  for (Conjunct& conjunct : conjuncts_) conjunct.reads = relations_of(conjunct.expr->columns);
  note_colocations();
  std::erase_if(conjuncts_, [&](const Conjunct& conjunct) { return add_to_class(conjunct); });
  add_edges();
}

/// Adds at most `room` relations. What does not fit becomes a region of its own.
void JoinGraph::collect(const Plan* plan, size_t room, FunctionRef<const Plan*(const Plan*)> optimize) {
  if (room == 1 || !includes(*plan)) return relations_.push_back({optimize(plan), relations_.size()});
  const Join* join = plan->as<Join>();
  if (const Plan* rotated = join ? leaning_left(*join, make_) : nullptr) return collect(rotated, room, optimize);

  const size_t before = relations_.size();
  collect(plan->input(), join ? room - 1 : room, optimize);
  if (join && join->type != JoinType::Inner)
    return relations_.push_back({optimize(join->right()), relations_.size(), join});
  if (join) collect(join->right(), room - (relations_.size() - before), optimize);
  if (plan->kind == PlanKind::Project) return;
  for (const Expr* conjunct : join ? join->on : plan->to<Filter>().conjuncts) conjuncts_.push_back({conjunct});
}

RelationSet JoinGraph::relations_of(const ColumnSet& columns) const {
  RelationSet relations;
  for (const ColumnId id : columns) relations |= RelationSet::of(owners_.at(id));
  return relations;
}

bool JoinGraph::add_to_class(const Conjunct& conjunct) {
  const Expr& expr = *conjunct.expr;
  if (!expr.calls("=") || !std::ranges::all_of(expr.args, &Expr::is_column) || conjunct.reads.size() != 2) return false;
  std::array<size_t, 2> found{};
  for (size_t side = 0; const ColumnId id : expr.columns) {
    const size_t owner = owners_.at(id);
    if (relations_[owner].join) return false;
    const auto has_column = [&](const EqualColumns& equal) {
      return equal.relations.contains(owner) && equal.columns.at(owner) == id;
    };
    found[side] = static_cast<size_t>(std::ranges::find_if(classes_, has_column) - classes_.begin());
    if (found[side++] == classes_.size()) classes_.push_back({RelationSet::of(owner), {{owner, id}}});
  }
  if (found[0] != found[1]) {
    EqualColumns& kept = classes_[found[0]];
    if (kept.relations.intersects(classes_[found[1]].relations)) return false;
    kept.relations |= classes_[found[1]].relations;
    kept.columns.merge(classes_[found[1]].columns);
    classes_.erase(classes_.begin() + static_cast<ptrdiff_t>(found[1]));
  }
  equalities_.emplace(std::minmax(expr.args[0]->column, expr.args[1]->column), &expr);
  return true;
}

void JoinGraph::add_edges() {
  for (size_t i = 0; i < relations_.size(); ++i) {
    if (relations_[i].join) add_operator_edge(i);
  }
  classes_of_.resize(relations_.size());
  for (const EqualColumns& equal : classes_) {
    for (const auto& [member, column] : equal.columns) {
      classes_of_[member].push_back(static_cast<size_t>(&equal - classes_.data()));
      leaves_[member].neighbours |= equal.relations;
      leaves_[member].key_neighbours |= equal.relations;
      note_indexes({column}, equal.relations);
    }
  }
  // A conjunct that can fail waits for the end, where it sees no more rows than it did as written. It joins two
  // trees only if no key does. A nested loop would forestall that, and so must wait too.
  const bool any_waits = std::ranges::any_of(
      conjuncts_, [](const Conjunct& each) { return each.expr->can_fail && each.reads.size() > 1; });
  for (Conjunct& conjunct : conjuncts_) {
    const Expr& expr = conjunct.expr->kind == ExprKind::Recheck ? *conjunct.expr->args[0] : *conjunct.expr;
    if (conjunct.reads.size() < 2) continue;
    Edge edge{RelationSet::of(conjunct.reads.first()), conjunct.reads - RelationSet::of(conjunct.reads.first())};
    if (expr.calls("=") || expr.calls("$not_distinct")) {
      const Edge sides{relations_of(expr.args[0]->columns), relations_of(expr.args[1]->columns), true};
      conjunct.is_equality = !sides.a.empty() && !sides.b.empty() && !sides.a.intersects(sides.b);
      if (conjunct.is_equality) edge = sides;
      if (conjunct.is_equality) note_indexes(expr.columns, conjunct.reads);
    }
    if (!expr.can_fail && (edge.is_key || !any_waits)) add_edge(edge);
  }
}

void JoinGraph::note_colocations() {
  std::vector<size_t> split;
  for (size_t i = 0; i < relations_.size(); ++i) {
    if (estimator_.spread(*relations_[i].plan).is_split()) split.push_back(i);
  }
  if (split.size() < 2) return;
  Dependencies equalities;
  const auto learn = [&](const Expr& test) {
    const bool is_plain = (test.calls("=") || test.calls("$not_distinct")) && test.columns.size() == 2 &&
                          as_bare_column(*test.args[0]) && as_bare_column(*test.args[1]);
    if (is_plain) equalities.add_equality(*test.columns.begin(), *std::next(test.columns.begin()));
  };
  for (const Conjunct& conjunct : conjuncts_) learn(*conjunct.expr);
  for (const Relation& relation : relations_) {
    for (const Expr* conjunct : relation.join ? relation.join->on : ExprList()) learn(*conjunct);
  }
  for (const size_t i : split) equalities.add_all(relations_[i].plan->props.dependencies);
  const auto are_joined = [&](ColumnId a, ColumnId b) { return equalities.equal_to(a).contains(b); };
  for (const size_t a : split) {
    for (const size_t b : split) {
      if (are_colocated(estimator_.spread(*relations_[a].plan), estimator_.spread(*relations_[b].plan), are_joined))
        leaves_[a].colocated_with |= RelationSet::of(b);
    }
  }
}

void JoinGraph::add_operator_edge(size_t right) {
  Relation& relation = relations_[right];
  const Join& join = *relation.join;
  const ColumnSet& own = join.right()->props.outputs;
  relation.needs = relations_of(columns_of(join.on) - own);
  // A condition that reads nothing on the left holds for the relation that was written first as for any.
  if (relation.needs.empty())
    relation.needs =
        RelationSet::of(static_cast<size_t>(std::ranges::find(relations_, 0, &Relation::written) - relations_.begin()));
  relation.has_key = std::ranges::any_of(
      join.on, [&](const Expr* each) { return as_equality(*each, join.left()->props.outputs, own).has_value(); });
  relation.rejects_padded = rejects_padded(join);
  relation.selectivity = estimator_.selectivity().of(join.on);
  add_edge({relation.needs, RelationSet::of(right), relation.has_key});
  note_indexes(columns_of(join.on), relation.needs | RelationSet::of(right));
}

void JoinGraph::note_indexes(const ColumnSet& columns, const RelationSet& joined) {
  for (const ColumnId id : columns) {
    if (estimator_.selectivity().is_indexed(id)) leaves_[owners_.at(id)].indexed_for |= joined;
  }
}

void JoinGraph::add_edge(const Edge& edge) {
  for (const Edge& directed : {edge, Edge{edge.b, edge.a, edge.is_key}}) {
    if ((edge.a | edge.b).size() > 2) {
      hyperedges_.push_back(directed);
      continue;
    }
    JoinTree& leaf = leaves_[directed.a.first()];
    leaf.neighbours |= directed.b;
    if (edge.is_key) leaf.key_neighbours |= directed.b;
  }
}

bool JoinGraph::can_join(const JoinTree& a, const JoinTree& b) const {
  if (!b.awaits) return !a.awaits;
  const Relation& right = relations_[*b.awaits];
  return right.needs.subset_of(a.relations) &&
         (!a.awaits || (right.rejects_padded && relations_[*a.awaits].join->type == JoinType::Left));
}

bool JoinGraph::has_edge(const JoinTree& a, const JoinTree& b) const {
  return a.neighbours.intersects(b.relations) || std::ranges::any_of(hyperedges_, [&](const Edge& edge) {
           return edge.a.subset_of(a.relations) && edge.b.subset_of(b.relations);
         });
}

bool JoinGraph::has_key(const JoinTree& a, const JoinTree& b) const {
  if (b.awaits) return relations_[*b.awaits].has_key;
  return a.key_neighbours.intersects(b.relations) || std::ranges::any_of(hyperedges_, [&](const Edge& edge) {
           return edge.is_key && edge.a.subset_of(a.relations) && edge.b.subset_of(b.relations);
         });
}

std::optional<bool> JoinGraph::last_resort(const JoinTree& a, const JoinTree& b) const {
  std::optional<bool> has_equality;
  for (const Conjunct& conjunct : conjuncts_) {
    if (spans(conjunct.reads, a, b)) has_equality = has_equality.value_or(false) || conjunct.is_equality;
  }
  return has_equality;
}

Price JoinGraph::price(const JoinTree& a, const JoinTree& b, double rows) const {
  if (!a.price.shipping.source && !b.price.shipping.source)
    return {a.price.cost + b.price.cost + join_cost(a.rows, b.rows, has_key(a, b))};
  const auto input = [](const JoinTree& tree, const JoinTree& other) {
    return JoinInput{tree.rows, tree.price.cost, tree.price.shipping, tree.indexed_for.intersects(other.relations)};
  };
  const Relation* awaited = b.awaits ? &relations_[*b.awaits] : nullptr;
  const JoinSides shape{awaited ? awaited->join->type : JoinType::Inner,
                        has_edge(a, b),
                        has_key(a, b),
                        awaited ? a.rows * b.rows * awaited->selectivity : rows,
                        rows,
                        a.colocated_with.intersects(b.relations)};
  return price_of(shape, input(a, b), input(b, a));
}

JoinTree JoinGraph::join(const JoinTree& a, const JoinTree& b, bool takes_failing) {
  JoinTree tree{.relations = a.relations | b.relations,
                .neighbours = a.neighbours | b.neighbours,
                .key_neighbours = a.key_neighbours | b.key_neighbours,
                .indexed_for = a.indexed_for | b.indexed_for,
                .colocated_with = a.colocated_with | b.colocated_with,
                .awaits = a.awaits,
                .left = &a,
                .right = &b,
                .takes_failing = takes_failing};
  const ExprList conjuncts = conjuncts_at(tree);
  if (has_observations()) {
    tree.witness = assemble(tree, a.witness, b.witness, conjuncts);
    tree.observed = estimator_.is_observed(*tree.witness) ? tree.relations.size() : a.observed + b.observed;
    tree.rows = estimator_.rows_or_guess(*tree.witness);
  } else if (const Join* join = b.awaits ? relations_[*b.awaits].join : nullptr) {
    tree.rows = estimator_.join_rows(join->type, a.rows, b.rows, join->on) * estimator_.selectivity().of(conjuncts);
  } else {
    tree.rows = estimator_.join_rows(JoinType::Inner, a.rows, b.rows, conjuncts);
  }
  tree.rows = std::max(1.0, tree.rows);
  tree.price = price(a, b, tree.rows);
  return tree;
}

/// Prefers the relation that has most keys in common with the other side, so that a composite key is seen as one,
/// and then the column with the fewest values, which are all that the equalities so far have left.
ColumnId JoinGraph::representative(const EqualColumns& equal, const RelationSet& side, const RelationSet& other) {
  RelationSet candidates = equal.relations & side;
  if (candidates.size() == 1) return equal.columns.at(candidates.first());
  std::vector<RelationSet> shared;
  for (const EqualColumns& each : classes_) {
    if (each.relations.intersects(other)) shared.push_back(each.relations);
  }
  std::optional<std::tuple<ptrdiff_t, double, size_t>> best;
  for (; !candidates.empty(); candidates = candidates - RelationSet::of(candidates.first())) {
    const size_t relation = candidates.first();
    const std::tuple rank(
        -std::ranges::count_if(shared, [&](const RelationSet& each) { return each.contains(relation); }),
        estimator_.selectivity().distinct_values(equal.columns.at(relation)), relation);
    best = std::min(best.value_or(rank), rank);
  }
  return equal.columns.at(std::get<size_t>(*best));
}

const Expr* JoinGraph::equality(ColumnId a, ColumnId b) {
  const Expr*& known = equalities_[std::minmax(a, b)];
  if (!known) known = make_.call("=", {make_.column(a), make_.column(b)});
  return known;
}

std::vector<size_t> JoinGraph::classes_between(const RelationSet& a, const RelationSet& b) const {
  if (a.size() > b.size()) return classes_between(b, a);
  std::vector<size_t> found;
  for (RelationSet rest = a; !rest.empty(); rest = rest - RelationSet::of(rest.first())) {
    std::ranges::copy_if(classes_of_[rest.first()], std::back_inserter(found),
                         [&](size_t each) { return classes_[each].relations.intersects(b); });
  }
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

/// Those that this join is the first to make possible. None reads a side that still awaits its own join.
ExprList JoinGraph::conjuncts_at(const JoinTree& tree) {
  ExprList found;
  if (tree.awaits) return found;
  const JoinTree& a = *tree.left;
  const JoinTree& b = *tree.right;
  for (const size_t each : classes_between(a.relations, b.relations)) {
    const EqualColumns& equal = classes_[each];
    found.push_back(
        equality(representative(equal, a.relations, b.relations), representative(equal, b.relations, a.relations)));
  }
  for (const auto& [expr, reads, is_equality] : conjuncts_) {
    const auto is_done_in = [&, &reads = reads](const JoinTree& side) {
      return side.left && !side.awaits && reads.subset_of(side.relations);
    };
    if (expr->can_fail ? tree.takes_failing && spans(reads, a, b)
                       : reads.subset_of(tree.relations) && !is_done_in(a) && !is_done_in(b)) {
      found.push_back(expr);
    }
  }
  return found;
}

size_t JoinGraph::first_written(const JoinTree& tree) const {
  return tree.left ? std::min(first_written(*tree.left), first_written(*tree.right))
                   : relations_[tree.relations.first()].written;
}

const Plan* JoinGraph::assemble(const JoinTree& tree, const Plan* left, const Plan* right, ExprList conjuncts) {
  if (const std::optional<size_t> awaited = tree.right->awaits) {
    return make_.filter(make_.with_inputs(relations_[*awaited].join, {left, right}), std::move(conjuncts));
  }
  if (first_written(*tree.right) < first_written(*tree.left)) std::swap(left, right);
  return make_.join(JoinType::Inner, left, right, std::move(conjuncts));
}

const Plan* JoinGraph::build(const JoinTree& tree, ExprList& applied) {
  if (!tree.left) return tree.witness;
  const Plan* left = build(*tree.left, applied);
  const Plan* right = build(*tree.right, applied);
  const ExprList conjuncts = conjuncts_at(tree);
  if (tree.takes_failing) applied = std::move(applied) + conjuncts;
  return assemble(tree, left, right, conjuncts);
}

const Plan* JoinGraph::build(const JoinTree& tree) {
  ExprList applied;
  const Plan* plan = build(tree, applied);
  ExprList rest;
  for (const Conjunct& conjunct : conjuncts_) {
    if (conjunct.expr->can_fail && std::ranges::count(applied, conjunct.expr) == 0) rest.push_back(conjunct.expr);
  }
  return make_.filter(plan, std::move(rest));
}

}  // namespace weft
