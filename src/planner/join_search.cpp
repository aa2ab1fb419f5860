#include "planner/join_search.hpp"

#include "functions/casts.hpp"

namespace weft {
namespace {

struct Sides {
  Sides(const Join& join, Side build)
      : built(join.inputs[build == Side::Left ? 0 : 1]->props.outputs),
        probing(join.inputs[build == Side::Left ? 1 : 0]->props.outputs) {}

  /// The argument that reads only the built side, if the other reads only the probing one.
  std::optional<size_t> built_argument(const Expr& call) const {
    const auto reads = [](const Expr* value, const ColumnSet& side) {
      return !value->columns.empty() && value->columns.subset_of(side);
    };
    for (const size_t i : {0U, 1U}) {
      if (!call.is_volatile && reads(call.args[i], built) && reads(call.args[1 - i], probing)) return i;
    }
    return std::nullopt;
  }

  const ColumnSet& built;
  const ColumnSet& probing;
};

/// A conjunct that compares a value of the built side with a bound from the other.
struct Inequality {
  const Expr* conjunct;
  const Expr* value;
  SweepAxis::Bound bound;
  bool is_upper;
};

std::vector<Inequality> inequalities_of(const JoinMethod& method, const Sides& sides, ExprFactory& make) {
  std::vector<Inequality> found;
  for (size_t i = 0; i < method.residual.size(); ++i) {
    const Expr& test = *method.residual[i];
    if (!test.is_comparison() || test.calls("=") || test.calls("<>")) continue;
    const std::optional<size_t> own = sides.built_argument(test);
    if (!own || test.args[0]->type != test.args[1]->type) continue;
    // It would be computed for rows that no key asks for.
    if (test.args[*own]->can_fail && !method.keys.empty()) continue;
    const std::span<const Expr* const> earlier = std::span(method.residual).first(i);
    const std::string_view comparison = *own == 0 ? test.function->name : mirrored(test.function->name);
    found.push_back({&test,
                     guarded_key(test.args[*own], earlier, sides.built, make),
                     {guarded_key(test.args[1 - *own], earlier, sides.probing, make), !comparison.ends_with('=')},
                     comparison.starts_with('<')});
  }
  return found;
}

/// A value that is bounded from both sides leaves the fewest rows to look at.
SweepAxis axis_for(std::span<const Inequality> tests) {
  const auto has_opposite = [&](const Inequality& test) {
    return std::ranges::any_of(tests, [&](const Inequality& other) {
      return other.is_upper != test.is_upper && same(*other.value, *test.value);
    });
  };
  const auto banded = std::ranges::find_if(tests, has_opposite);
  const Inequality& first = banded == tests.end() ? tests[0] : *banded;
  return {first.value, !first.is_upper};
}

SweepAxis axis_for(const Nearest& nearest, std::span<const Inequality> tests, ExprFactory& make) {
  const auto bounded =
      std::ranges::find(tests, nearest.column, [](const Inequality& test) { return as_bare_column(*test.value); });
  return {bounded == tests.end() ? make.column(nearest.column) : bounded->value, !nearest.is_greatest};
}

/// Null if the comparison is no threshold on a measure of likeness.
const Expr* measure_in(const Expr& test, Likeness& likeness) {
  if (!test.is_comparison() || test.calls("<>")) return nullptr;
  const size_t limit = test.args[0]->is_constant() ? 0 : 1;
  const Expr* measure = test.args[1 - limit];
  while (measure->calls("$cast") && (measure->args[0]->type.is_integer() || measure->type.is_float()))
    measure = measure->args[0];
  const std::optional<Likeness::Measure> kind =
      measure->function ? Likeness::named(measure->function->name) : std::nullopt;
  const ColumnPtr threshold =
      kind && test.args[limit]->is_constant() ? try_cast(test.args[limit]->value, TypeId::Double) : nullptr;
  if (!threshold || threshold->is_null(0)) return nullptr;
  const std::string_view comparison = limit == 1 ? test.function->name : mirrored(test.function->name);
  likeness = {*kind, threshold->at<double>(0)};
  return comparison.starts_with(*kind == Likeness::Measure::Distance ? '>' : '<') ? nullptr : measure;
}

}  // namespace

const Expr* guarded_key(const Expr* key, std::span<const Expr* const> earlier, const ColumnSet& side,
                        ExprFactory& make) {
  for (auto guard = earlier.rbegin(); key->can_fail && guard != earlier.rend(); ++guard) {
    if ((*guard)->is_volatile || !(*guard)->columns.subset_of(side)) continue;
    key = make.form(ExprKind::Case, {*guard, key, make.null(key->type)});
  }
  return key;
}

bool choose_sweep(const Join& join, JoinMethod& method, ExprFactory& make) {
  const Sides sides(join, method.build);
  const std::vector<Inequality> tests = inequalities_of(method, sides, make);
  if (tests.empty() && join.type != JoinType::AsOf) return false;
  auto& [along, across] = method.sweep;
  along = join.type == JoinType::AsOf ? axis_for(join.nearest, tests, make) : axis_for(tests);
  for (const Inequality& test : tests) {
    const bool is_along = same(*test.value, *along.value);
    if (!is_along && !across.value) across = {test.value, test.is_upper};
    SweepAxis::Bound& bound = is_along ? (test.is_upper == along.is_reversed ? along.least : along.most) : across.least;
    if (bound.value) continue;
    bound = test.bound;
    std::erase(method.residual, test.conjunct);
  }
  // A row that fails a test of its own need not sweep at all.
  for (const Expr* test : method.residual) {
    if (along.most.value && test->movable() && test->columns.subset_of(sides.probing))
      along.most.value = make.form(ExprKind::Case, {test, along.most.value, make.null(along.most.value->type)});
  }
  method.algorithm = JoinAlgorithm::Sweep;
  return true;
}

bool choose_similarity(const Join& join, JoinMethod& method) {
  if (!method.keys.empty()) return false;
  for (const Expr* test : method.residual) {
    Likeness likeness;
    const Expr* measure = measure_in(*test, likeness);
    const std::optional<size_t> own = measure ? Sides(join, method.build).built_argument(*measure) : std::nullopt;
    if (!own) continue;
    method.similarity = {measure->args[*own], measure->args[1 - *own], likeness};
    method.algorithm = JoinAlgorithm::Similarity;
    return true;
  }
  return false;
}

}  // namespace weft
