#include "optimizer/shard_picker.hpp"

#include "functions/casts.hpp"
#include "vector/compare.hpp"

namespace weft {
namespace {

/// The values in another type, or null if that would change any.
ColumnPtr exactly_as(const ColumnPtr& values, const Type& type) {
  if (values->type() == type) return values;
  const auto cast = [](const ColumnPtr& from, const Type& to) {
    Column out(to);
    return from && find_cast(from->type(), to).kernel && cast_column(from, out) == Fault::None ? share(std::move(out))
                                                                                               : nullptr;
  };
  const ColumnPtr there = cast(values, type);
  const ColumnPtr back = cast(there, values->type());
  for (size_t row = 0; back && row < values->size(); ++row) {
    if (compare_rows(*values, row, *back, row) != 0) return nullptr;
  }
  return back ? there : nullptr;
}

/// Reads conditions on the rows of one plan as conditions on its shard keys.
class KeyTests {
 public:
  KeyTests(const Spread& spread, const Plan& plan) : table_(*spread.table), placement_(*table_.placement()) {
    for (size_t key = 0; key < placement_.width(); ++key)
      keys_.push_back(plan.props.dependencies.equal_to(spread.keys[key]));
  }

  /// A later key narrows the shards only where equalities fix those before it.
  ShardSet of(const ExprList& conjuncts) const {
    ShardSet shards = ShardSet::all(table_.shards().size());
    for (const Expr* conjunct : conjuncts) shards &= of_compound(*conjunct);
    std::vector<ColumnPtr> fixed;
    for (size_t key = 0; key < keys_.size() && key == fixed.size(); ++key) {
      ColumnPtr equal;
      for (const Expr* conjunct : conjuncts) {
        const bool is_equality = conjunct->calls("=") || conjunct->calls("$not_distinct");
        const bool compares = (is_equality || conjunct->is_comparison()) && conjunct->args[1]->is_constant();
        const ColumnPtr value = compares ? as_key(key, *conjunct->args[0], conjunct->args[1]->value) : nullptr;
        if (!value || value->is_null(0)) continue;
        std::vector<Placement::Value> values;
        for (const ColumnPtr& earlier : fixed) values.push_back({earlier.get(), 0});
        values.push_back({value.get(), 0});
        shards &= placement_.shards_where(is_equality ? "=" : conjunct->function->name, values);
        if (is_equality) equal = value;
      }
      if (equal) fixed.push_back(equal);
    }
    return shards;
  }

  /// For rows in which an operand has one of these values.
  ShardSet among(const Expr& operand, const ColumnPtr& values) const {
    const ColumnPtr keys = as_key(0, operand, values);
    return keys ? placement_.shards_of(*keys) : ShardSet::all(table_.shards().size());
  }

 private:
  ShardSet of_compound(const Expr& test) const {
    if (test.calls("$in") && test.args[1]->is_constant() && !test.args[1]->is_null()) {
      const ListRef list = test.args[1]->value->at<ListRef>(0);
      return among(*test.args[0],
                   share(Column::gather(test.args[1]->value->shared_child(), consecutive_rows(list.first, list.size))));
    }
    if (test.kind != ExprKind::Or) return ShardSet::all(table_.shards().size());
    ShardSet shards = ShardSet::none(table_.shards().size());
    for (const Expr* branch : test.args) shards |= of(conjuncts_of(branch));
    return shards;
  }

  /// Null unless the operand is that key.
  ColumnPtr as_key(size_t key, const Expr& operand, const ColumnPtr& values) const {
    const std::optional<ColumnId> column = as_bare_column(operand);
    return column && keys_[key].contains(*column) ? exactly_as(values, table_.columns()[table_.shard_keys()[key]].type)
                                                  : nullptr;
  }

  const ShardedTable& table_;
  const Placement& placement_;
  std::vector<ColumnSet> keys_;  // the columns that hold each
};

ColumnPtr column_of(const Values& values, ColumnId id) {
  const size_t position = values.columns.position_of(id);
  Column column(values.rows[0][position]->type);
  for (const ExprList& row : values.rows) column.append(*row[position]->value, 0);
  return share(std::move(column));
}

/// The shards on which the other side of a join can have partners for rows that travel.
ShardSet partners_of(const Values& values, const Plan& other, const ExprList& on, const KeyTests& tests,
                     ShardSet shards) {
  for (const Expr* conjunct : on) {
    const std::optional<Equality> key = as_equality(*conjunct, other.props.outputs, values.columns);
    const std::optional<ColumnId> column = key && !key->nulls_match ? as_bare_column(*key->right) : std::nullopt;
    if (column && !values.rows.empty()) shards &= tests.among(*key->left, column_of(values, *column));
  }
  return shards;
}

}  // namespace

const ShardSet& ShardPicker::shards_of(const Plan& plan) {
  if (const auto known = known_.find(&plan); known != known_.end()) return known->second;
  ShardSet shards = derive(plan);
  return known_.emplace(&plan, std::move(shards)).first->second;
}

ShardSet ShardPicker::of_input(const Plan& plan, size_t input) {
  const ShardedTable& table = *estimator_.spread(plan).table;
  const Spread& own = estimator_.spread(*plan.inputs[input]);
  if (!own.is_split()) return ShardSet::all(table.shards().size());
  const ShardSet& theirs = shards_of(*plan.inputs[input]);
  ShardSet shards = ShardSet::none(table.shards().size());
  for (size_t shard = 0; const size_t partner : table.partners_in(*own.table)) {
    if (theirs.contains(partner)) shards.insert(shard);
    ++shard;
  }
  return shards;
}

ShardSet ShardPicker::derive(const Plan& plan) {
  const Spread& spread = estimator_.spread(plan);
  if (plan.inputs.empty()) return ShardSet::all(spread.table->shards().size());
  ShardSet shards = of_input(plan, 0);
  const Join* join = plan.as<Join>();
  if (join && join->type == JoinType::Full) return shards |= of_input(plan, 1);
  const bool needs_partner = join && (join->type == JoinType::Inner || join->type == JoinType::Semi);
  if (needs_partner) shards &= of_input(plan, 1);
  if (spread.keys.empty() || !spread.table->placement()) return shards;

  const KeyTests tests(spread, plan);
  if (const Filter* filter = plan.as<Filter>()) shards &= tests.of(filter->conjuncts);
  for (size_t i = 0; needs_partner && i < 2; ++i) {
    if (const Values* values = plan.inputs[i]->as<Values>())
      shards = partners_of(*values, *plan.inputs[1 - i], join->on, tests, std::move(shards));
  }
  return shards;
}

}  // namespace weft
