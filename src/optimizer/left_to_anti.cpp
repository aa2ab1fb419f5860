// `LEFT JOIN r … WHERE r.x IS NULL` asks for the rows without a partner, if no partner can have a NULL there.

#include <algorithm>

#include "optimizer/optimizer.hpp"

namespace weft {

const Plan* left_join_as_anti(const Filter& filter, const ColumnSet& needed, Rewriter rewriter) {
  const Join* join = filter.input()->as<Join>();
  if (!join || join->type != JoinType::Left || join->is_dependent()) return nullptr;
  const Properties& right = join->right()->props;
  const auto picks_padded = [&](const Expr* test) {
    if (!test->calls("$is_null") || !test->args[0]->is_column() || !test->columns.subset_of(right.outputs))
      return false;
    return test->columns.subset_of(right.not_null) ||
           std::ranges::any_of(join->on, [&](const Expr* conjunct) { return rejects_nulls(*conjunct, test->columns); });
  };
  ExprList others = filter.conjuncts;
  if (std::erase_if(others, picks_padded) == 0 || (needed | columns_of(others)).intersects(right.outputs) ||
      !rewriter.rules.fire(Rule::LeftToAnti))
    return nullptr;
  return rewriter.make.filter(rewriter.make.join(JoinType::Anti, join->left(), join->right(), join->on), others);
}

}  // namespace weft
