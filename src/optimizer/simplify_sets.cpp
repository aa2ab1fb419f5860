// Set operations whose two inputs have something in common, which is then read once.
// Each rule gives rows that may repeat, or null for no change. The DISTINCT that follows is part of the rewrite.

#include <algorithm>
#include <optional>

#include "logical/properties.hpp"
#include "optimizer/numbering.hpp"
#include "optimizer/optimizer.hpp"
#include "optimizer/select_project.hpp"
#include "optimizer/set_operation.hpp"

namespace weft {
namespace {

bool same_exprs(const ExprList& a, const ExprList& b) {
  return std::ranges::equal(a, b, [](const Expr* x, const Expr* y) { return same(*x, *y); });
}

ExprList without(ExprList list, const ExprList& others) {
  std::erase_if(list, [&](const Expr* expr) { return contains(others, *expr); });
  return list;
}

/// Whether rows with equal values pass or fail the tests alike.
bool values_decide(const ExprList& values, const ExprList& tests) {
  ColumnSet shown;
  for (const Expr* value : values) {
    if (const std::optional<ColumnId> id = as_bare_column(*value)) shown.insert(*id);
  }
  return std::ranges::all_of(tests,
                             [&](const Expr* test) { return test->columns.subset_of(shown) && !sees_spelling(*test); });
}

/// An OR of tests gives a join no key, and its inputs no filter.
bool takes_alternatives(const Plan& plan) { return !has_node(plan, PlanKind::Join); }

const Join* as_product(const SelectProject& rows) {
  const Join* join = rows.base->as<Join>();
  const bool is_product = join && join->type == JoinType::Inner && join->on.empty() && !join->is_dependent();
  return is_product && rows.conjuncts.empty() ? join : nullptr;
}

class SetSimplifier {
 public:
  explicit SetSimplifier(Rewriter rewriter) : make_(rewriter.make), rules_(rewriter.rules) {}

  const Plan* rewrite(const Plan* plan) {
    plan = make_.map_inputs(plan, [&](const Plan* input) { return rewrite(input); });
    const std::optional<SetOperation> operation = as_set_operation(*plan, make_);
    const Plan* rows = operation ? simplify(*operation) : nullptr;
    if (!rows) return plan;
    rows = make_.distinct(rows, operation->columns);
    return plan->kind == PlanKind::Project ? make_.with_inputs(plan, {rows}) : rows;
  }

 private:
  const Plan* simplify(const SetOperation& operation) {
    const SelectProject left = operand(operation, 0);
    const SelectProject right = operand(operation, 1);
    if (const Plan* rows = select_once(operation, left, right)) return rows;
    if (!operation.is_union()) return nullptr;
    if (const Plan* rows = factor_product(operation.columns, left, right)) return rows;
    return lift_projections(*operation.operands);
  }

  /// Only which rows it has counts, so a DISTINCT within it is passed over, unless that picks among spellings.
  SelectProject operand(const SetOperation& operation, size_t side) {
    SelectProject rows{operation.operands->inputs[side]};
    for (const Union::Item& item : operation.operands->columns) {
      if (operation.columns.contains(item.id)) rows.values.push_back(make_.column(item.sources[side]));
    }
    for (;; rows.base = rows.base->input()) {
      rows = unfolded(std::move(rows), make_);
      const Aggregate* distinct = rows.base->as<Aggregate>();
      if (!distinct || !distinct->calls.empty() || distinct->keys.empty() ||
          std::ranges::any_of(distinct->keys, [&](ColumnId id) { return has_spellings(make_.type_of(id)); }))
        return rows;
    }
  }

  /// If the two always give the same rows: for each column of the copy, that of the original.
  std::optional<Substitution> match(const Plan& original, const Plan& copy) {
    if (original.kind != copy.kind || original.props.outputs.size() != copy.props.outputs.size() ||
        original.props.outer != copy.props.outer || numbering_.of(original).number != numbering_.of(copy).number ||
        is_volatile(original))
      return std::nullopt;
    const std::vector<ColumnId> originals = numbering_.of(original).columns();
    Substitution columns;
    for (const auto& [id, place] : numbering_.of(copy).places) {
      if (make_.type_of(id) != make_.type_of(originals[place])) return std::nullopt;
      columns.emplace(id, make_.column(originals[place]));
    }
    return columns;
  }

  /// Where both inputs select from one relation, a row's own values tell which of them have it.
  const Plan* select_once(const SetOperation& operation, SelectProject left, const SelectProject& right) {
    const std::optional<Substitution> columns = match(*left.base, *right.base);
    if (!columns || !same_exprs(left.values, make_.substitute(right.values, *columns))) return nullptr;
    const ExprList right_conjuncts = make_.substitute(right.conjuncts, *columns);
    const ExprList left_tests = without(left.conjuncts, right_conjuncts);
    const ExprList right_tests = without(right_conjuncts, left.conjuncts);

    Rule rule = Rule::SetWithItself;
    if (!left_tests.empty() || !right_tests.empty()) {
      if (!std::ranges::all_of(left.conjuncts + right_tests, &Expr::movable)) return nullptr;
      if (!operation.is_union() && !values_decide(left.values, left_tests + right_tests)) return nullptr;
      rule = left_tests.empty() || right_tests.empty() ? Rule::SetWithSubset : Rule::MergeSelections;
    }
    const ExprList ways = ways_in(operation, left_tests, right_tests);
    if ((ways.size() > 1 && !takes_alternatives(*left.base)) || !rules_.fire(rule)) return nullptr;
    if (ways.empty()) return make_.no_rows(operation.columns);
    left.conjuncts = without(left.conjuncts, left_tests) + ExprList{make_.any_of(ways)};
    return plan_of(left, operation.columns, make_);
  }

  /// The result has a row if one of these holds. Each input has it if it passes that input's tests.
  ExprList ways_in(const SetOperation& operation, const ExprList& left, const ExprList& right) {
    if (operation.is_union()) {
      return left.empty() || right.empty() ? ExprList{make_.boolean(true)}
                                           : ExprList{make_.all_of(left), make_.all_of(right)};
    }
    // A filter also drops the rows for which it is NULL, and NOT alone would not bring those back.
    const auto fails = [&](const ExprList& tests) {
      return ExprList{make_.negation(make_.form(ExprKind::Coalesce, {make_.all_of(tests), make_.boolean(false)}))};
    };
    ExprList ways;
    if (operation.keeps_common) ways.push_back(make_.all_of(left + right));
    if (operation.keeps_left_only && !right.empty()) ways.push_back(make_.all_of(left + fails(right)));
    if (operation.keeps_right_only && !left.empty()) ways.push_back(make_.all_of(right + fails(left)));
    return ways;
  }

  /// `A × B ∪ A × C` is `A × (B ∪ C)`, if each column comes from the same factor in both.
  const Plan* factor_product(const ColumnSet& columns, const SelectProject& left, const SelectProject& right) {
    const Join* first = as_product(left);
    const Join* second = as_product(right);
    if (!first || !second) return nullptr;
    for (const size_t side : {0U, 1U}) {
      const Plan* common = first->inputs[side];
      const std::optional<Substitution> commons = match(*common, *second->inputs[side]);
      if (!commons) continue;
      Union others{{{first->inputs[1 - side], second->inputs[1 - side]}}};
      const auto is_other = [&](const Expr* value, size_t input) {
        return value->is_column() && others.inputs[input]->props.outputs.contains(value->column);
      };
      ExprList values;
      for (size_t i = 0; i < columns.size(); ++i) {
        const Expr* a = left.values[i];
        const Expr* b = right.values[i];
        if (is_other(a, 0) && is_other(b, 1)) {
          others.columns.push_back({make_.new_column_like(a->column), {a->column, b->column}});
          values.push_back(make_.column(others.columns.back().id));
        } else if (a->columns.subset_of(common->props.outputs) && same(*a, *make_.substitute(b, *commons))) {
          values.push_back(a);
        }
      }
      if (values.size() == columns.size() && rules_.fire(Rule::FactorProduct))
        return plan_of({make_.join(JoinType::Inner, common, make_.add(std::move(others))), values}, columns, make_);
    }
    return nullptr;
  }

  /// A union picks its columns from each input, so it can do the work of projections that only pick.
  const Plan* lift_projections(Union all) {
    const auto only_picks = [](const Plan* input) {
      const Project* project = input->as<Project>();
      return project && std::ranges::all_of(project->items, [&](const Assignment& item) {
               return item.value->is_column() && project->input()->props.outputs.contains(item.value->column);
             });
    };
    if (!std::ranges::all_of(all.inputs, only_picks) || !rules_.fire(Rule::LiftProjections)) return nullptr;
    for (size_t i = 0; i < all.inputs.size(); ++i) {
      const auto& project = all.inputs[i]->to<Project>();
      for (Union::Item& item : all.columns)
        item.sources[i] = project.items[project.props.outputs.position_of(item.sources[i])].value->column;
      all.inputs[i] = project.input();
    }
    return make_.add(std::move(all));
  }

  PlanFactory& make_;
  Rules& rules_;
  Numbering numbering_;
};

}  // namespace

const Plan* simplify_set_operations(const Plan* plan, Rewriter rewriter) {
  return SetSimplifier(rewriter).rewrite(plan);
}

}  // namespace weft
