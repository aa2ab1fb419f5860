#include "exec/join_table.hpp"

#include "logical/evaluate.hpp"
#include "vector/selection.hpp"

namespace weft {

JoinShape::JoinShape(const PhysicalNode& node, const OperatorContext& context)
    : join(node.plan->to<Join>()),
      method(node.join),
      context(context),
      build_layout(node.children[builds_left() ? 0 : 1].columns),
      probe_layout(node.children[builds_left() ? 1 : 0].columns),
      outputs(node.columns),
      keys(method.all_keys()),
      build_types(context.types_of(build_layout)) {
  for (Equality& key : keys) {
    if (!builds_left()) std::swap(key.left, key.right);
    key_positions.push_back(key.left->is_column() ? build_layout.position_of(key.left->column) : build_types.size());
    if (!key.left->is_column()) build_types.push_back(key.left->type);
  }
}

std::vector<ColumnPtr> JoinShape::probe_keys(Batch& probe, size_t count) const {
  std::vector<ColumnPtr> values(count);
  for (size_t k = 0; k < count; ++k) values[k] = evaluate(*keys[k].right, probe, probe_layout).flat();
  return values;
}

Batch JoinShape::with_build_keys(Batch build) const {
  for (const Equality& key : keys) {
    if (!key.left->is_column()) build.columns.push_back(evaluate(*key.left, build, build_layout));
  }
  return build;
}

ColumnPtr JoinShape::built_values(const Expr& value, const Collected& rows) const {
  if (value.is_column()) return rows.columns[build_layout.position_of(value.column)];
  const Batch all = pick_columns(rows.batch(), build_layout, value.columns);
  Column values(value.type);
  for (size_t first = 0; first < rows.size; first += kBatchRows) {
    context.cancel.check();
    Batch some = all.slice(first, std::min(kBatchRows, rows.size - first));
    evaluate(value, some, value.columns).append_to(values);
  }
  return share(std::move(values));
}

JoinTable::JoinTable(JoinShapePtr shape, Spool rows, JoinAlgorithm algorithm, Findings findings)
    : shape_(std::move(shape)),
      findings_(std::move(findings)),
      rows_(std::move(rows).gather(shape_->context.scheduler,
                                   shape_->pads_probe_rows() ? Padding::NullRow : Padding::None)) {
  const std::vector<ColumnPtr> values = keys();
  if (algorithm == JoinAlgorithm::Sweep) {
    search_index_ = index_for_sweep(*shape_, rows_, rows_with_null(shape_->keys, values));
  } else if (algorithm == JoinAlgorithm::Similarity) {
    search_index_ = index_for_similarity(*shape_, rows_);
  } else if (algorithm == JoinAlgorithm::Merge) {
    index_.emplace(values, rows_.size, rows_with_null(shape_->keys, values));
  } else {
    index_.emplace(values, rows_.size, rows_with_null(shape_->keys, values), shape_->context.scheduler);
  }
  if (!shape_->join.test.empty()) index_candidates(values);
  if (shape_->pads_build_rows() || (shape_->builds_left() && !shape_->join.outputs_right()))
    matched_.resize(rows_.size, false);
}

std::vector<ColumnPtr> JoinTable::keys() const {
  std::vector<ColumnPtr> values;
  for (const size_t position : shape_->key_positions) values.push_back(rows_.columns[position]);
  return values;
}

void JoinTable::index_candidates(std::span<const ColumnPtr> values) {
  const JoinMethod& method = shape_->method;
  const size_t count = method.keys.size();
  const std::vector<ColumnPtr> condition(values.begin(), values.begin() + static_cast<ptrdiff_t>(count));
  Array<bool> skip = rows_with_null(method.keys, condition);
  all_candidates_.emplace(condition, rows_.size, skip, shape_->context.scheduler);
  const Array<bool> tests_null = rows_with_null(method.test_keys, values.subspan(count));
  skip.resize(rows_.size, false);
  for (size_t row = 0; row < rows_.size; ++row) skip[row] |= tests_null.empty() || !tests_null[row];
  null_candidates_.emplace(condition, rows_.size, skip, shape_->context.scheduler);
}

/// Empty if there are none.
Array<bool> JoinTable::rows_with_null(std::span<const Equality> keys, std::span<const ColumnPtr> values) const {
  Array<bool> flags;
  for (size_t k = 0; k < keys.size(); ++k) {
    const bool* nulls = values[k]->nulls();
    if (!nulls || keys[k].nulls_match) continue;
    flags.resize(rows_.size, false);
    for (size_t row = 0; row < rows_.size; ++row) flags[row] |= nulls[row];
  }
  return flags;
}

Batch JoinTable::combine(const Batch& probe, Pairs pairs, const ColumnSet& wanted) const {
  const ColumnSet& probe_layout = shape_->probe_layout;
  Batch batch{.size = pairs.size()};
  Batch probed = pick_columns(probe, probe_layout, wanted & probe_layout);
  // Where each row has one partner, as along a foreign key, the probing columns pass through as they are.
  const bool is_one_to_one =
      pairs.size() == probe.size && std::ranges::adjacent_find(pairs.probe, std::greater_equal()) == pairs.probe.end();
  if (!is_one_to_one) probed = probed.select(share(std::move(pairs.probe)));
  const SelectionPtr built = share(std::move(pairs.build));
  batch.columns.reserve(wanted.size());
  for (auto next_probed = probed.columns.begin(); const ColumnId id : wanted) {
    batch.columns.push_back(probe_layout.contains(id)
                                ? std::move(*next_probed++)
                                : Vector(rows_.columns[shape_->build_layout.position_of(id)], built));
  }
  return batch;
}

void JoinTable::filter(const Batch& probe, const ExprList& conjuncts, Pairs& pairs) const {
  if (conjuncts.empty() || pairs.size() == 0) return;
  const ColumnSet layout = columns_of(conjuncts);
  Batch batch = combine(probe, pairs.copy(), layout);
  if (const SelectionPtr passing = passing_rows(conjuncts, batch, layout)) pairs.keep(*passing);
}

Batch JoinTable::build_rows(bool matched) const {
  const SelectionPtr rows = share(rows_where(matched_, matched));
  const ColumnSet& layout = shape_->build_layout;
  Batch batch{.size = rows->size()};
  for (const ColumnId id : shape_->outputs) {
    batch.columns.push_back(layout.contains(id)
                                ? Vector(rows_.columns[layout.position_of(id)], rows)
                                : Vector::constant(single_null(shape_->context.columns.type_of(id)), batch.size));
  }
  return batch;
}

}  // namespace weft
