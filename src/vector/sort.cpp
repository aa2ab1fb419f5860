#include "vector/sort.hpp"

#include <algorithm>
#include <bit>

#include "vector/compare.hpp"

// Rows are sorted by one 64-bit word of their key at a time, most significant first. Each run of ties is then sorted
// by its next word: more of a string, or the next column. So comparisons are of integers that lie side by side.
namespace weft {
namespace {

struct Entry {
  uint64_t word;
  Row row;
  friend bool operator<(const Entry& a, const Entry& b) { return a.word != b.word ? a.word < b.word : a.row < b.row; }
};
using Entries = std::span<Entry>;

constexpr uint64_t kSignBit = uint64_t{1} << 63U;
constexpr size_t kBytesPerWord = 7;       // of a string; the eighth says how many there are, or that more follow
constexpr size_t kDeepestWord = 32;       // strings that tie for longer are compared whole
constexpr size_t kFewEntries = 8;         // compared directly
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
    if (run.entries.size() < kManyEntries) scheduler = nullptr;
    if (run.key == keys_.size()) return std::ranges::sort(run.entries, {}, &Entry::row), void();
    if (run.entries.size() <= kFewEntries || !has_word(run)) return sort_by_comparing(run);
    if (run.word == 0) sort({set_nulls_aside(run), run.key + 1}, scheduler);
    load_words(run);
    if (scheduler) return sort_in_parallel(run, *scheduler);
    if (!std::is_sorted(run.entries.begin(), run.entries.end())) std::sort(run.entries.begin(), run.entries.end());
    for_each_tie(run, [&](Run tie) { sort(tie, nullptr); });
  }

 private:
  Physical physical(const Run& run) const { return keys_[run.key].column->type().physical(); }

  bool has_word(const Run& run) const {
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

  void load_words(const Run& run) const {
    const SortColumn& key = keys_[run.key];
    const uint64_t flip = key.order.descending ? ~uint64_t{0} : 0;
    visit_physical(physical(run), [&]<class T>() {
      if constexpr (!kIsNested<T>) {
        const T* values = key.column->values<T>();
        for (Entry& entry : run.entries) entry.word = word_of(values[entry.row], run.word) ^ flip;
      }
    });
  }

  void for_each_tie(const Run& run, FunctionRef<void(Run)> visit) const {
    for (auto first = run.entries.begin(); first != run.entries.end();) {
      const auto last = std::find_if(first, run.entries.end(), [&](const Entry& e) { return e.word != first->word; });
      if (last - first > 1) {
        const Entries tie(first, last);
        if (has_more_after(run, *first)) {
          visit({tie, run.key, run.word + 1});
        } else if (run.key + 1 < keys_.size()) {
          visit({tie, run.key + 1});
        }
      }
      first = last;
    }
  }

  /// Halves the entries around their median until each thread has a few pieces, and sorts those side by side.
  void sort_in_parallel(const Run& run, Scheduler& scheduler) const {
    std::vector<Entries> pieces = {run.entries};
    constexpr size_t kLargestPiece = 1 << 20;  // sorted in a tenth of a second, so that a cancel is soon noticed
    while (pieces.size() < 2 * scheduler.threads() || pieces[0].size() > kLargestPiece) {
      cancel_.check();
      std::vector<Entries> halves(2 * pieces.size());
      scheduler.for_each(pieces.size(), [&](size_t i) {
        const Entries piece = pieces[i];
        halves[2 * i] = piece.first(piece.size() / 2);
        halves[(2 * i) + 1] = piece.subspan(piece.size() / 2);
        std::nth_element(piece.begin(), halves[(2 * i) + 1].begin(), piece.end());
      });
      pieces = std::move(halves);
    }
    scheduler.for_each(pieces.size(), [&](size_t i) {
      cancel_.check();
      std::sort(pieces[i].begin(), pieces[i].end());
    });

    std::vector<Run> small;
    for_each_tie(run, [&](Run tie) {
      if (tie.entries.size() < kManyEntries) return small.push_back(tie);
      sort(tie, &scheduler);
    });
    constexpr size_t kShares = 256;
    scheduler.for_each(kShares, [&](size_t share) {
      for (size_t i = small.size() * share / kShares; i < small.size() * (share + 1) / kShares; ++i)
        sort(small[i], nullptr);
    });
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
