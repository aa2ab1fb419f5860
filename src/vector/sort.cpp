#include "vector/sort.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <ranges>
#include <utility>

#include "vector/compare.hpp"

// Rows are sorted by one 64-bit word of their key at a time, most significant first. Each run of ties is then sorted
// by its next word: more of a string, or the next column. So what is sorted are integers that lie side by side, and
// that is done in place, by their leading bits first.
namespace weft {
namespace {

struct Entry {
  uint64_t word;
  Row row;
};
using Entries = std::span<Entry>;

constexpr uint64_t kSignBit = uint64_t{1} << 63U;
constexpr size_t kBytesPerWord = 7;       // of a string; the eighth says how many there are, or that more follow
constexpr size_t kDeepestWord = 32;       // strings that tie for longer are compared whole
constexpr size_t kFewEntries = 8;         // compared directly
constexpr size_t kFewWords = 32;          // not worth putting in buckets
constexpr size_t kManyEntries = 1 << 15;  // worth sharing among threads

uint64_t word_of(bool value, size_t) { return value ? 1 : 0; }
uint64_t word_of(int64_t value, size_t) { return static_cast<uint64_t>(value) ^ kSignBit; }
uint64_t word_of(Int128 value, size_t index) {
  return index == 0 ? word_of(static_cast<int64_t>(value >> 64), 0) : static_cast<uint64_t>(value);
}
uint64_t word_of(const Interval& value, size_t index) { return word_of(value.length(), index); }
uint64_t word_of(double value, size_t) {
  if (std::isnan(value)) return ~uint64_t{0};
  const auto bits = std::bit_cast<uint64_t>(value == 0 ? 0.0 : value);
  return bits & kSignBit ? ~bits : bits | kSignBit;
}
/// Rounding to a double keeps the order, though it may make ties.
uint64_t word_of(const Numeric& value, size_t) { return word_of(to_double(value), 0); }
uint64_t word_of(const StringRef& value, size_t index) {
  const std::string_view rest = value.view().substr(index * kBytesPerWord);
  uint64_t bytes = 0;
  std::memcpy(&bytes, rest.data(), std::min(rest.size(), kBytesPerWord));
  return __builtin_bswap64(bytes) | std::min(rest.size(), kBytesPerWord + 1);
}

/// Entries in the order of the leading bits in which their words differ.
class Buckets {
 public:
  Buckets(Entries entries, uint64_t least, uint64_t most) : entries_(entries), least_(least) {
    const auto bits = std::min<uint64_t>(kMostBits, std::bit_width(entries.size() / 2));
    shift_ = std::max<uint64_t>(std::bit_width(most - least), bits) - bits;
    count_ = bucket_of({most}) + 1;
    for (const Entry& entry : entries) ++starts_[bucket_of(entry) + 1];
    std::partial_sum(starts_.begin(), starts_.begin() + count_ + 1, starts_.begin());
    distribute();
  }

  size_t size() const { return count_; }
  Entries operator[](size_t i) const { return entries_.subspan(starts_[i], starts_[i + 1] - starts_[i]); }

 private:
  static constexpr uint64_t kMostBits = 8;
  using Places = std::array<Row, (1U << kMostBits) + 1>;

  size_t bucket_of(const Entry& entry) const { return (entry.word - least_) >> shift_; }

  /// Each swap puts one entry in its place. The one that comes back waits for the next pass, so that no swap depends on
  /// the last, as in Skarupke's variant of the American flag sort.
  void distribute() {
    Places unfilled = starts_;
    for (bool is_done = false; !std::exchange(is_done, true);) {
      for (size_t bucket = 0; bucket < count_; ++bucket) {
        const Row end = starts_[bucket + 1];
        for (Row place = unfilled[bucket]; place < end; ++place)
          std::swap(entries_[place], entries_[unfilled[bucket_of(entries_[place])]++]);
        is_done &= unfilled[bucket] == end;
      }
    }
  }

  Entries entries_;
  uint64_t least_;
  uint64_t shift_;
  size_t count_;
  Places starts_{};
};

/// Entries that tie on every key before `key`, and on the words of that key before `word`.
struct Run {
  Entries entries;
  size_t key = 0;
  size_t word = 0;
};

class Sorter {
 public:
  Sorter(std::span<const SortColumn> keys, const CancelToken& cancel) : keys_(keys), cancel_(cancel) {}

  void sort(Run run, Scheduler* scheduler) const {
    if (run.entries.size() < 2) return;
    cancel_.check();
    if (run.entries.size() <= kFewEntries || !has_word(run)) return sort_by_comparing(run);
    if (run.word == 0 && run.key < keys_.size()) sort({set_nulls_aside(run), run.key + 1}, scheduler);
    load_words(run);
    sort_by_words(run, scheduler);
  }

 private:
  Physical physical(const Run& run) const { return keys_[run.key].column->type().physical(); }

  bool has_word(const Run& run) const {
    if (run.key == keys_.size()) return true;
    if (keys_[run.key].column->type().is_nested()) return false;
    return run.word < (physical(run) == Physical::Numeric ? 1 : kDeepestWord);
  }

  bool has_more_after(const Run& run, const Entry& entry) const {
    switch (physical(run)) {
      case Physical::Int128:
      case Physical::Interval: return run.word == 0;
      case Physical::Numeric: return true;
      case Physical::String: return keys_[run.key].column->text(entry.row).size() > (run.word + 1) * kBytesPerWord;
      default: return false;
    }
  }

  void sort_by_comparing(const Run& run) const {
    std::sort(run.entries.begin(), run.entries.end(), [&](const Entry& a, const Entry& b) {
      cancel_.check();
      for (const SortColumn& key : keys_.subspan(run.key)) {
        if (const int order = compare_in_order(*key.column, a.row, *key.column, b.row, key.order)) return order < 0;
      }
      return a.row < b.row;
    });
  }

  /// Returns the NULLs, moved to their end, and leaves the rest in `run`.
  Entries set_nulls_aside(Run& run) const {
    const auto& [column, order] = keys_[run.key];
    if (!column->nulls()) return {};
    const auto middle = std::partition(
        run.entries.begin(), run.entries.end(),
        [nulls = column->nulls(), first = order.nulls_first](const Entry& entry) { return nulls[entry.row] == first; });
    const Entries front(run.entries.begin(), middle);
    const Entries back(middle, run.entries.end());
    run.entries = order.nulls_first ? back : front;
    return order.nulls_first ? front : back;
  }

  /// After the last key comes the number of the row.
  void load_words(const Run& run) const {
    if (run.key == keys_.size()) {
      for (Entry& entry : run.entries) entry.word = entry.row;
      return;
    }
    const SortColumn& key = keys_[run.key];
    const uint64_t flip = key.order.descending ? ~uint64_t{0} : 0;
    visit_physical(physical(run), [&]<class T>() {
      if constexpr (!kIsNested<T>) {
        const T* values = key.column->values<T>();
        for (Entry& entry : run.entries) entry.word = word_of(values[entry.row], run.word) ^ flip;
      }
    });
  }

  void sort_by_words(const Run& run, Scheduler* scheduler) const {
    const Entries entries = run.entries;
    if (entries.size() <= kFewWords) return sort_few_by_words(run);
    cancel_.check();
    const auto [least, most] = std::ranges::minmax(entries | std::views::transform(&Entry::word));
    if (least == most) return break_tie(run, scheduler);
    const Buckets buckets(entries, least, most);
    const auto sort_bucket = [&](size_t i, Scheduler* own) { sort_by_words({buckets[i], run.key, run.word}, own); };
    if (!scheduler || entries.size() < kManyEntries) {
      for (size_t i = 0; i < buckets.size(); ++i) sort_bucket(i, nullptr);
    } else {
      scheduler->for_each(buckets.size(), [&](size_t i) { sort_bucket(i, scheduler); });
    }
  }

  void sort_few_by_words(const Run& run) const {
    const Entries entries = run.entries;
    if (entries.size() < 2) return;
    std::ranges::sort(entries, {}, &Entry::word);
    for (auto first = entries.begin(); first != entries.end();) {
      const auto last = std::find_if(first, entries.end(), [&](const Entry& e) { return e.word != first->word; });
      if (last - first > 1) break_tie({{first, last}, run.key, run.word}, nullptr);
      first = last;
    }
  }

  void break_tie(const Run& run, Scheduler* scheduler) const {
    const bool has_more = has_more_after(run, run.entries[0]);
    sort(has_more ? Run{run.entries, run.key, run.word + 1} : Run{run.entries, run.key + 1}, scheduler);
  }

  std::span<const SortColumn> keys_;
  const CancelToken& cancel_;
};

}  // namespace

int compare_in_order(const Column& a, size_t row_a, const Column& b, size_t row_b, SortOrder order) {
  const int ascending = compare_rows(a, row_a, b, row_b);
  const bool reversed = a.is_null(row_a) || b.is_null(row_b) ? order.nulls_first : order.descending;
  return reversed ? -ascending : ascending;
}

Selection sorted_rows(std::span<const SortColumn> keys, size_t size, const CancelToken& cancel, Scheduler* scheduler) {
  Array<Entry> entries(size);
  for (size_t row = 0; row < size; ++row) entries[row].row = static_cast<Row>(row);
  Sorter(keys, cancel).sort({entries}, scheduler);
  Selection rows(size);
  std::ranges::transform(entries, rows.begin(), &Entry::row);
  return rows;
}

}  // namespace weft
