#include "optimizer/shard_picker.hpp"

namespace weft {
namespace {

bool is_placed(const Spread& spread) { return spread.is_split() && !spread.keys.empty() && spread.table->placement(); }

/// The values of an IN, or null.
ColumnPtr listed_values(const Expr& test) {
  if (!test.calls("$in") || !test.args[1]->is_constant() || test.args[1]->is_null()) return nullptr;
  const ListRef list = test.args[1]->value->at<ListRef>(0);
  return share(Column::gather(test.args[1]->value->shared_child(), consecutive_rows(list.first, list.size)));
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

  /// The values that an operand is compared with, as first keys. Null unless it is that key.
  ColumnPtr as_first_keys(const Expr& operand, const ColumnPtr& values) const {
    return values ? as_key(0, operand, values) : nullptr;
  }

 private:
  ShardSet of_compound(const Expr& test) const {
    if (test.kind == ExprKind::Recheck || test.kind == ExprKind::Prefilter) return of({test.args[0]});
    if (const ColumnPtr keys = test.calls("$in") ? as_first_keys(*test.args[0], listed_values(test)) : nullptr)
      return placement_.shards_of(*keys);
    // A constant may lie between two values of the key's own type.
    const Expr* cast = test.is_comparison() && test.args[0]->calls("$cast") ? test.args[0] : nullptr;
    if (cast && cast->args[0]->is_column() && keys_[0].contains(cast->args[0]->column) && test.args[1]->is_constant() &&
        !test.args[1]->is_null() && test.args[1]->type == cast->type) {
      if (const std::optional<Placement> wide = placement_.widened(cast->type))
        return wide->shards_where(test.function->name, {{{test.args[1]->value.get(), 0}}});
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

/// The first shard key that each row of a join's input would match, if that input is rows that travel. Otherwise null.
ColumnPtr keys_of_values(const Join& join, size_t input, Estimator& estimator) {
  const Values* values = join.inputs[input]->as<Values>();
  const Plan& other = *join.inputs[1 - input];
  const Spread& spread = estimator.spread(other);
  if (!values || values->rows.empty() || !is_placed(spread)) return nullptr;
  for (const Expr* conjunct : join.on) {
    const std::optional<Equality> key = as_equality(*conjunct, other.props.outputs, values->columns);
    const std::optional<ColumnId> column = key && !key->nulls_match ? as_bare_column(*key->right) : std::nullopt;
    if (!column) continue;
    if (ColumnPtr keys = KeyTests(spread, other).as_first_keys(*key->left, column_of(*values, *column))) return keys;
  }
  return nullptr;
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
  const bool drops_unmatched = join && needs_partner(join->type);
  if (drops_unmatched) shards &= of_input(plan, 1);
  if (!is_placed(spread)) return shards;

  if (const Filter* filter = plan.as<Filter>()) shards &= KeyTests(spread, plan).of(filter->conjuncts);
  for (size_t i = 0; drops_unmatched && i < 2; ++i) {
    if (const ColumnPtr keys = keys_of_values(*join, i, estimator_))
      shards &= spread.table->placement()->shards_of(*keys);
  }
  return shards;
}

const Plan* ShardPicker::with_own_keys(const Plan& plan, size_t shard, PlanFactory& make) {
  const Spread& spread = estimator_.spread(plan);
  if (!is_placed(spread)) return &plan;
  const Placement& placement = *spread.table->placement();
  if (const Join* join = plan.as<Join>()) {
    return make.map_inputs(join, [&](const Plan* input) {
      const ColumnPtr keys = keys_of_values(*join, input == join->left() ? 0 : 1, estimator_);
      if (!keys) return input;
      Values own{{}, input->props.outputs, {}, true};
      for (const Row row : placement.keys_on(shard, *keys)) own.rows.push_back(input->to<Values>().rows[row]);
      return make.add(std::move(own));
    });
  }
  if (plan.kind != PlanKind::Filter) return &plan;
  const KeyTests tests(spread, plan);
  return make.map_expressions(&plan, [&](const Expr* test) {
    const ColumnPtr values = listed_values(*test);
    const ColumnPtr keys = values ? tests.as_first_keys(*test->args[0], values) : nullptr;
    const Selection own = keys ? placement.keys_on(shard, *keys) : Selection();
    if (own.empty()) return test;
    Column list(test->args[1]->type);
    list.child().append(*values, own);
    list.push(ListRef{0, static_cast<Row>(own.size())});
    return make.call("$in", {test->args[0], make.constant(share(std::move(list)))}, test->span);
  });
}

}  // namespace weft
