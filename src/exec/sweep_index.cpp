// The built rows are sorted by key, and then along one value. A probing row finds its upper bound there by bisection,
// and sweeps down to its lower one. If a second value has to reach a bound too, as the end of an interval must, a tree
// of maxima lets the sweep pass over all the rows in which it falls short.
#include <numeric>

#include "algorithms/numbering.hpp"
#include "exec/join_search.hpp"
#include "exec/join_table.hpp"
#include "exec/order_codes.hpp"
#include "logical/evaluate.hpp"
#include "vector/key_table.hpp"
#include "vector/sort.hpp"

namespace weft {
namespace {

/// Finds the last value before a place that reaches a bound.
class Maxima {
 public:
  explicit Maxima(Array<int64_t> values) {
    levels_.push_back(std::move(values));
    while (levels_.back().size() >= kFanOut) {
      Array<int64_t> above(levels_.back().size() / kFanOut);
      for (size_t i = 0; i < above.size(); ++i)
        above[i] = std::ranges::max(std::span(levels_.back()).subspan(i * kFanOut, kFanOut));
      levels_.push_back(std::move(above));
    }
  }

  /// There has to be one.
  Row last_before(size_t place, int64_t bound) const {
    size_t level = 0;
    while (levels_[level][--place] < bound) {
      if (place % kFanOut != 0) continue;
      place /= kFanOut;
      ++level;
    }
    while (level-- > 0) {
      place = (place * kFanOut) + kFanOut - 1;
      while (levels_[level][place] < bound) --place;
    }
    return static_cast<Row>(place);
  }

 private:
  static constexpr size_t kFanOut = 8;

  std::vector<Array<int64_t>> levels_;
};

class SweepIndex final : public SearchIndex {
 public:
  SweepIndex(const JoinShape& shape, const Collected& rows, const Array<bool>& skip)
      : shape_(shape), sweep_(shape.method.sweep) {
    const ColumnPtr along = shape.built_values(*sweep_.along.value, rows);
    const ColumnPtr across = sweep_.across.value ? shape.built_values(*sweep_.across.value, rows) : nullptr;
    Selection kept;
    for (Row row = 0; row < rows.size; ++row) {
      if ((skip.empty() || !skip[row]) && !along->is_null(row) && !(across && across->is_null(row)))
        kept.push_back(row);
    }
    if (shape.join.type == JoinType::AsOf && !shape.join.nearest.takes_last_tie) std::ranges::reverse(kept);
    sort(kept, group(rows), along_.emplace(along, rows.size, sweep_.along.is_reversed, shape.context).own());
    if (across) index_across(across_.emplace(across, rows.size, sweep_.across.is_reversed, shape.context).own());
  }

  std::unique_ptr<Search> search(Batch& probe, std::span<const ColumnPtr> keys) const override {
    return std::make_unique<Sweeping>(*this, probe, keys);
  }

 private:
  class Sweeping final : public Search {
   public:
    Sweeping(const SweepIndex& index, Batch& probe, std::span<const ColumnPtr> keys)
        : index_(index), first_(probe.size, 0), end_(probe.size, 0) {
      const Selection groups = index.keys_ ? index.keys_->find(keys, probe.size) : Selection(probe.size, 0);
      Selection found;
      for (Row row = 0; row < probe.size; ++row) {
        if (groups[row] == KeyTable::kAbsent) continue;
        first_[row] = index.starts_[groups[row]];
        end_[row] = index.starts_[groups[row] + 1];
        if (first_[row] < end_[row]) found.push_back(row);
      }
      // A bound that can fail is not computed for a row without a partner.
      const SelectionPtr rows = share(std::move(found));
      Batch partnered = rows->size() == probe.size ? probe : probe.select(rows);
      const auto& [along, across] = index.sweep_;
      if (along.least.value) least_ = bounds(along.least, 1, *index.along_, partnered, *rows);
      if (across.value) reach_ = bounds(across.least, 1, *index.across_, partnered, *rows);
      if (along.most.value) bisect(bounds(along.most, -1, *index.along_, partnered, *rows));
    }

    Row next(Row row) override {
      Row& end = end_[row];
      if (end == first_[row] || (!reach_.empty() && index_.furthest_[end - 1] < reach_[row])) return kEnd;
      end = reach_.empty() ? end - 1 : index_.maxima_->last_before(end, reach_[row]);
      return least_.empty() || index_.codes_[end] >= least_[row] ? index_.rows_[end] : kEnd;
    }

   private:
    /// The last code that each row's bound admits. `inward` is the step from a strict bound to that.
    Array<int64_t> bounds(const SweepAxis::Bound& bound, int64_t inward, const OrderCodes& codes, Batch& batch,
                          Rows rows) {
      Array<int64_t> all(end_.size(), 0);
      if (rows.empty()) return all;
      const ColumnPtr values = evaluate(*bound.value, batch, index_.shape_.probe_layout).flat();
      const Array<int64_t> own = codes.of(*values, rows.size());
      for (size_t i = 0; i < rows.size(); ++i) {
        if (values->is_null(i) || __builtin_add_overflow(own[i], bound.is_strict ? inward : 0, &all[rows[i]]))
          end_[rows[i]] = first_[rows[i]];
      }
      return all;
    }

    /// Several rows take each step together, so that their waits for memory overlap.
    void bisect(const Array<int64_t>& most) {
      constexpr size_t kAtOnce = 64;
      const int64_t* codes = index_.codes_.data();
      for (size_t start = 0; start < most.size(); start += kAtOnce) {
        const size_t size = std::min(kAtOnce, most.size() - start);
        std::array<Row, kAtOnce> places{};
        std::array<Row, kAtOnce> counts{};
        for (size_t i = 0; i < size; ++i) {
          places[i] = first_[start + i];
          counts[i] = end_[start + i] - places[i];
        }
        for (Row longest = std::ranges::max(counts); longest > 1; longest -= longest / 2) {
          for (size_t i = 0; i < size; ++i) {
            const Row half = counts[i] / 2;
            places[i] += half * static_cast<Row>(codes[places[i] + half] <= most[start + i]);
            counts[i] -= half;
            __builtin_prefetch(&codes[places[i] + (counts[i] / 2)]);
          }
        }
        for (size_t i = 0; i < size; ++i) {
          end_[start + i] = places[i] + (counts[i] * static_cast<Row>(codes[places[i]] <= most[start + i]));
          __builtin_prefetch(index_.rows_.data() + places[i]);
        }
      }
    }

    const SweepIndex& index_;
    // For each probing row: the places that it has still to sweep, and its bounds if there are such.
    Selection first_;
    Selection end_;
    Array<int64_t> least_;
    Array<int64_t> reach_;
  };

  /// The number of each row's key.
  Selection group(const Collected& rows) {
    if (shape_.keys.empty()) return {rows.size, 0};
    std::vector<ColumnPtr> keys;
    std::vector<Type> types;
    for (const size_t position : shape_.key_positions)
      types.push_back(keys.emplace_back(rows.columns[position])->type());
    return number_keys(keys_.emplace(types), keys, rows.size, shape_.context.cancel);
  }

  void sort(Rows kept, const Selection& groups, const Array<int64_t>& codes) {
    Column by_group(TypeId::BigInt, kept.size());
    Column by_code(TypeId::BigInt, kept.size());
    starts_.resize((keys_ ? keys_->size() : 1) + 1, 0);
    for (size_t i = 0; i < kept.size(); ++i) {
      by_group.values<int64_t>()[i] = groups[kept[i]];
      by_code.values<int64_t>()[i] = codes[kept[i]];
      ++starts_[groups[kept[i]] + 1];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    rows_ = sorted_rows(std::array{SortColumn{&by_group}, SortColumn{&by_code}}, kept.size(), shape_.context.cancel,
                        &shape_.context.scheduler);
    codes_.resize(kept.size() + 1, 0);
    for (size_t place = 0; place < kept.size(); ++place) {
      codes_[place] = by_code.at<int64_t>(rows_[place]);
      rows_[place] = kept[rows_[place]];
    }
  }

  void index_across(const Array<int64_t>& codes) {
    Array<int64_t> sorted(rows_.size());
    std::ranges::transform(rows_, sorted.begin(), [&](Row row) { return codes[row]; });
    furthest_.resize(rows_.size());
    for (size_t group = 0; group + 1 < starts_.size(); ++group) {
      std::partial_sum(sorted.begin() + starts_[group], sorted.begin() + starts_[group + 1],
                       furthest_.begin() + starts_[group], [](int64_t a, int64_t b) { return std::max(a, b); });
    }
    maxima_.emplace(std::move(sorted));
  }

  const JoinShape& shape_;
  const Sweep& sweep_;
  std::optional<KeyTable> keys_;
  std::optional<OrderCodes> along_;
  std::optional<OrderCodes> across_;
  Selection starts_;  // the first place of each key
  // For each place:
  Selection rows_;
  Array<int64_t> codes_;     // with one more, which an empty stretch may read
  Array<int64_t> furthest_;  // across, of the rows of its key up to it
  std::optional<Maxima> maxima_;
};

}  // namespace

std::unique_ptr<const SearchIndex> index_for_sweep(const JoinShape& shape, const Collected& rows,
                                                   const Array<bool>& skip) {
  return std::make_unique<SweepIndex>(shape, rows, skip);
}

}  // namespace weft
