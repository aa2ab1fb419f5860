#include "exec/deferred_aggregate.hpp"

#include "vector/key_table.hpp"

namespace weft {
namespace {

/// Each kept row ends with its group's number.
class Deferred final : public Accumulator {
 public:
  Deferred(AggregateSignature signature, std::vector<Type> types, bool distinct, std::vector<SortOrder> order,
           const CancelToken& cancel)
      : signature_(std::move(signature)), order_(std::move(order)), cancel_(cancel) {
    types.emplace_back(TypeId::BigInt);
    if (distinct) {
      distinct_.emplace(types);
    } else {
      all_ = empty_columns(types);
    }
  }

  void resize(size_t groups) override { groups_ = groups; }

  void update(Rows groups, std::span<const ColumnPtr> args) override {
    Column numbers(TypeId::BigInt, groups.size());
    std::ranges::copy(groups, numbers.values<int64_t>());
    std::vector<ColumnPtr> row(args.begin(), args.end());
    row.push_back(share(std::move(numbers)));
    if (distinct_) distinct_->insert(row, groups.size());
    for (size_t i = 0; i < all_.size(); ++i) Vector(row[i]).append_to(all_[i]);
  }

  void merge(const Accumulator& other, Rows from, Rows to) override {
    const auto& theirs = static_cast<const Deferred&>(other);
    Selection renumbered(theirs.groups_, KeyTable::kAbsent);
    for (size_t i = 0; i < from.size(); ++i) renumbered[from[i]] = to[i];
    Selection rows;
    for (size_t row = 0; row < theirs.kept().back().size(); ++row) {
      if (renumbered[theirs.group_of(row)] != KeyTable::kAbsent) rows.push_back(static_cast<Row>(row));
    }
    theirs.replay(rows, kept().size() - 1, [&](Selection groups, std::span<const ColumnPtr> args) {
      for (Row& group : groups) group = renumbered[group];
      update(groups, args);
    });
  }

  Column finish() override {
    std::vector<SortColumn> keys;
    for (size_t i = 0; i < order_.size(); ++i) keys.push_back({&kept()[signature_.args.size() + i], order_[i]});
    const size_t size = kept().back().size();
    const std::unique_ptr<Accumulator> inner = signature_.create(signature_);
    inner->resize(groups_);
    replay(keys.empty() ? consecutive_rows(0, size) : sorted_rows(keys, size, cancel_), signature_.args.size(),
           [&](const Selection& groups, std::span<const ColumnPtr> args) { inner->update(groups, args); });
    return inner->finish();
  }

 private:
  std::span<const Column> kept() const { return distinct_ ? distinct_->keys() : all_; }
  Row group_of(size_t row) const { return static_cast<Row>(kept().back().at<int64_t>(row)); }

  /// Hands over the first `width` columns of these rows, a batch at a time.
  void replay(Rows rows, size_t width, FunctionRef<void(Selection, std::span<const ColumnPtr>)> take) const {
    for (size_t first = 0; first < rows.size(); first += kBatchRows) {
      cancel_.check();
      const Rows part = rows.subspan(first, std::min(kBatchRows, rows.size() - first));
      std::vector<ColumnPtr> args;
      for (const Column& column : kept().first(width)) {
        Column copy(column.type());
        copy.append(column, part);
        args.push_back(share(std::move(copy)));
      }
      Selection groups(part.size());
      std::ranges::transform(part, groups.begin(), [&](Row row) { return group_of(row); });
      take(std::move(groups), args);
    }
  }

  AggregateSignature signature_;
  std::vector<SortOrder> order_;
  const CancelToken& cancel_;
  size_t groups_ = 0;
  std::optional<KeyTable> distinct_;
  std::vector<Column> all_;
};

}  // namespace

std::unique_ptr<Accumulator> defer_aggregate(const AggregateSignature& signature, std::span<const Type> types,
                                             bool distinct, std::vector<SortOrder> order, const CancelToken& cancel) {
  return std::make_unique<Deferred>(signature, std::vector(types.begin(), types.end()), distinct, std::move(order),
                                    cancel);
}

}  // namespace weft
