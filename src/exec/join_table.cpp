#include "exec/join_table.hpp"

#include "logical/evaluate.hpp"
#include "vector/compare.hpp"

namespace weft {
namespace {

SelectionPtr copy_of(const Selection& rows) {
  Selection copy;
  copy.append(rows);
  return share(std::move(copy));
}

}  // namespace

JoinTable::JoinTable(const PhysicalNode& node, const OperatorContext& context)
    : node_(node),
      context_(context),
      layout_(node.children[builds_left() ? 0 : 1].columns),
      keys_(method().all_keys()) {
  // A key that is not a plain column is stored as one more.
  std::vector<Type> types = context.types_of(layout_);
  ExprList computed;
  std::vector<size_t> positions;
  for (const Equality& key : keys_) {
    const Expr& value = operand(key, true);
    positions.push_back(value.is_column() ? layout_.position_of(value.column) : types.size());
    if (!value.is_column()) types.push_back(computed.emplace_back(&value)->type);
  }
  Stream input = context.open(node.children[builds_left() ? 0 : 1]).map([&](Batch batch) {
    for (const Expr* value : computed) batch.columns.push_back(evaluate(*value, batch, layout_));
    return batch;
  });
  rows_ = collect(std::move(input), types, context, keeps_lone_probe_rows() ? Padding::NullRow : Padding::None);

  std::vector<ColumnPtr> values;
  values.reserve(positions.size());
  for (const size_t position : positions) values.push_back(rows_.columns[position]);
  build_indexes(values);
  if (keeps_lone_build_rows() || !join().outputs_right()) matched_.resize(rows_.size, false);
}

void JoinTable::build_indexes(const std::vector<ColumnPtr>& values) {
  Scheduler& scheduler = context_.scheduler;
  if (method().algorithm == JoinAlgorithm::Merge) {
    index_.emplace(values, rows_.size, rows_with_null(keys_, values));
  } else {
    index_.emplace(values, rows_.size, rows_with_null(keys_, values), scheduler);
  }
  if (join().test.empty()) return;

  const size_t count = method().keys.size();
  const std::vector<ColumnPtr> condition(values.begin(), values.begin() + static_cast<ptrdiff_t>(count));
  Array<bool> skip = rows_with_null(method().keys, condition);
  all_candidates_.emplace(condition, rows_.size, skip, scheduler);
  const Array<bool> tests_null = rows_with_null(method().test_keys, std::span(values).subspan(count));
  skip.resize(rows_.size, false);
  for (size_t row = 0; row < rows_.size; ++row) skip[row] |= tests_null.empty() || !tests_null[row];
  null_candidates_.emplace(condition, rows_.size, skip, scheduler);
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

std::vector<ColumnPtr> JoinTable::probe_keys(Batch& probe) const {
  std::vector<ColumnPtr> values;
  values.reserve(keys_.size());
  for (const Equality& key : keys_) values.push_back(evaluate(operand(key, false), probe, probe_side().columns).flat());
  return values;
}

void JoinTable::match_keys(const JoinIndex& index, std::span<const ColumnPtr> probe_keys, Pairs& pairs) {
  Array<bool> equal(pairs.size(), true);
  for (size_t k = 0; k < index.keys().size(); ++k)
    match_rows(*probe_keys[k], pairs.probe, *index.keys()[k], pairs.build, equal.data());
  Selection positions(pairs.size());
  size_t count = 0;
  for (size_t i = 0; i < pairs.size(); ++i) {
    positions[count] = static_cast<Row>(i);
    count += equal[i] ? 1 : 0;
  }
  if (count < pairs.size()) pairs.keep(Rows(positions).first(count));
}

Batch JoinTable::combine(const Batch& probe, const Pairs& pairs, const ColumnSet& wanted) const {
  const ColumnSet& probe_layout = probe_side().columns;
  const Batch probed = pick_columns(probe, probe_layout, wanted & probe_layout).select(copy_of(pairs.probe));
  const SelectionPtr built = copy_of(pairs.build);
  Batch batch{.size = pairs.size()};
  batch.columns.reserve(wanted.size());
  for (auto next_probed = probed.columns.begin(); const ColumnId id : wanted) {
    batch.columns.push_back(probe_layout.contains(id) ? *next_probed++
                                                      : Vector(rows_.columns[layout_.position_of(id)], built));
  }
  return batch;
}

void JoinTable::filter(const Batch& probe, const ExprList& conjuncts, Pairs& pairs) const {
  if (conjuncts.empty() || pairs.size() == 0) return;
  const ColumnSet layout = columns_of(conjuncts);
  Batch batch = combine(probe, pairs, layout);
  if (const SelectionPtr passing = passing_rows(conjuncts, batch, layout)) pairs.keep(*passing);
}

Batch JoinTable::build_rows(bool matched) const {
  Selection rows;
  for (Row row = 0; row < size(); ++row) {
    if (matched_[row] == matched) rows.push_back(row);
  }
  Batch batch{.size = rows.size()};
  const SelectionPtr shared = share(std::move(rows));
  for (const ColumnId id : outputs()) {
    batch.columns.push_back(layout_.contains(id)
                                ? Vector(rows_.columns[layout_.position_of(id)], shared)
                                : Vector::constant(single_null(context_.columns.type_of(id)), batch.size));
  }
  return batch;
}

}  // namespace weft
