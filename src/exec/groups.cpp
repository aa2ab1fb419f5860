#include "exec/groups.hpp"

#include "base/memory_meter.hpp"
#include "exec/deferred_aggregate.hpp"
#include "vector/selection.hpp"

namespace weft {
namespace {

std::vector<Type> types_at(const GroupLayout& grouping, std::span<const size_t> positions) {
  std::vector<Type> types;
  for (const size_t position : positions) types.push_back(grouping.types[position]);
  return types;
}

}  // namespace

GroupLayout::GroupLayout(const PhysicalNode& node, const OperatorContext& context)
    : aggregate(node.plan->to<Aggregate>()),
      outputs(node.columns),
      context(context),
      types(context.types_of(node.children[0].columns)) {
  const ColumnSet& layout = node.children[0].columns;
  for (const ColumnId id : aggregate.keys) keys.push_back(layout.position_of(id));
  for (const AggregateCall& call : aggregate.calls) {
    if (!outputs.contains(call.id)) continue;
    Feed& feed =
        feeds.emplace_back(Feed{.call = &call, .distinct = call.distinct && !call.function->ignores_duplicates});
    for (const ColumnId id : call.args) feed.inputs.push_back(layout.position_of(id));
    if (call.filter) feed.filter = layout.position_of(*call.filter);
    if (!call.function->depends_on_order) continue;
    const auto sort_by = [&](size_t position, SortOrder order) {
      feed.inputs.push_back(position);
      feed.order.push_back(order);
    };
    for (const SortKey& key : call.order) sort_by(layout.position_of(key.column), key.order);
    for (size_t i = 0; feed.distinct && i < call.args.size(); ++i) sort_by(feed.inputs[i], {});
    if (!feed.distinct) sort_by(layout.size(), {});
    has_morsels |= !feed.distinct;
  }
  if (has_morsels) types.emplace_back(TypeId::BigInt);
}

Groups::Groups(const GroupLayout& grouping) : grouping_(grouping), keys_(types_at(grouping, grouping.keys)) {
  for (const GroupLayout::Feed& feed : grouping.feeds) {
    const AggregateSignature& signature = feed.call->signature;
    accumulators_.push_back(feed.is_deferred() ? defer_aggregate(signature, types_at(grouping, feed.inputs),
                                                                 feed.distinct, feed.order, grouping.context)
                                               : signature.create(signature));
    accumulators_.back()->resize(size());
  }
}

std::span<const uint64_t> Groups::hashes() const {
  static constexpr std::array<uint64_t, 1> kOfNoKeys{};
  return grouping_.keys.empty() ? std::span<const uint64_t>(kOfNoKeys) : keys_.hashes();
}

void Groups::reserve(size_t groups) {
  const MemoryMeter meter(bytes_);
  keys_.reserve(groups);
}

void Groups::add(const Batch& rows) {
  const MemoryMeter meter(bytes_);
  Batch keys{.size = rows.size};
  keys.columns.reserve(grouping_.keys.size());
  for (const size_t position : grouping_.keys) keys.columns.push_back(rows.columns[position]);
  const Selection numbers = keys.columns.empty() ? Selection(rows.size, 0) : cache_.number(keys, keys_);
  Batch decoded = rows;
  for (size_t i = 0; i < accumulators_.size(); ++i) {
    accumulators_[i]->resize(size());
    update(grouping_.feeds[i], *accumulators_[i], numbers, decoded);
  }
}

void Groups::update(const GroupLayout::Feed& feed, Accumulator& accumulator, const Selection& numbers,
                    Batch& rows) const {
  const auto read = [&](size_t position) {
    ColumnPtr column = rows.columns[position].flat();
    rows.columns[position] = column;
    return column;
  };
  std::vector<ColumnPtr> inputs(feed.inputs.size());
  std::ranges::transform(feed.inputs, inputs.begin(), read);
  if (!feed.filter) return accumulator.update(numbers, inputs);

  Selection wanted = rows_where({read(*feed.filter)->values<bool>(), rows.size});
  for (ColumnPtr& input : inputs) input = share(Column::gather(input, wanted));
  for (Row& row : wanted) row = numbers[row];
  accumulator.update(wanted, inputs);
}

void Groups::merge(const Groups& other, Rows groups) {
  const MemoryMeter meter(bytes_);
  Selection here(grouping_.keys.empty() ? groups.size() : 0, 0);
  while (here.size() < groups.size()) {
    grouping_.context.cancel.check();
    here.append(
        keys_.insert(other.keys_, groups.subspan(here.size(), std::min(kBatchRows, groups.size() - here.size()))));
  }
  for (size_t i = 0; i < accumulators_.size() && !groups.empty(); ++i) {
    accumulators_[i]->resize(size());
    accumulators_[i]->merge(*other.accumulators_[i], groups, here);
  }
}

void Groups::spill_rows() {
  const MemoryMeter meter(bytes_);
  for (size_t i = 0; i < accumulators_.size(); ++i) {
    if (grouping_.feeds[i].is_deferred()) spill_deferred(*accumulators_[i]);
  }
}

Batch Groups::finish() {
  const ColumnSet& outputs = grouping_.outputs;
  const ColumnSet& key_ids = grouping_.aggregate.keys;
  Batch batch{std::vector<Vector>(outputs.size()), size()};
  const std::vector<ColumnPtr> keys = keys_.take_keys();
  for (const ColumnId id : key_ids& outputs) batch.columns[outputs.position_of(id)] = keys[key_ids.position_of(id)];
  for (size_t i = 0; i < accumulators_.size(); ++i) {
    const AggregateCall& call = *grouping_.feeds[i].call;
    try {
      batch.columns[outputs.position_of(call.id)] = std::exchange(accumulators_[i], nullptr)->finish();
    } catch (const Error& failure) {
      throw failure.at(call.span);
    }
  }
  return batch;
}

}  // namespace weft
