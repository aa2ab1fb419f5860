// Prefix filtering, after Chaudhuri, Ganti and Kaushik (2006). A text is a set of tokens, ordered from the rarest to
// the commonest. If a partner can lack at most k of them, it has one of the first k + 1, and so only those are indexed
// and looked up. Every set ends with one more token that all share, for the texts whose partners may lack all the
// others.
#include <numeric>

#include "algorithms/numbering.hpp"
#include "exec/join_search.hpp"
#include "exec/join_table.hpp"
#include "logical/evaluate.hpp"

namespace weft {
namespace {

/// A list for each row, one after the other.
struct Lists {
  Selection items;
  Array<size_t> starts{1, 0};

  Rows operator[](size_t row) const { return Rows(items).subspan(starts[row], starts[row + 1] - starts[row]); }
};

/// The tokens of texts. A NULL has none, not even the last.
struct Tokens {
  Tokens(const Column& texts, size_t size, const Likeness& likeness, const CancelToken& cancel) {
    Column all(TypeId::BigInt);
    for (size_t row = 0; row < size; ++row) {
      cancel.check();
      if (!texts.is_null(row)) {
        for (const uint64_t token : likeness.tokens(texts.text(row))) all.push(static_cast<int64_t>(token));
        all.push(kShared);
      }
      starts.push_back(all.size());
    }
    values = {share(std::move(all))};
  }

  static constexpr int64_t kShared = -1;

  std::array<ColumnPtr, 1> values;
  Array<size_t> starts{1, 0};
};

class SimilarityIndex final : public SearchIndex {
 public:
  SimilarityIndex(const JoinShape& shape, const Collected& rows)
      : shape_(shape), likeness_(shape.method.similarity.likeness), numbers_(std::array{Type(TypeId::BigInt)}) {
    const CancelToken& cancel = shape.context.cancel;
    Tokens tokens(*shape.built_values(*shape.method.similarity.built, rows), rows.size, likeness_, cancel);
    Selection numbers = number_keys(numbers_, tokens.values, tokens.values[0]->size(), cancel);
    rank(numbers);
    sets_ = ranked(std::move(numbers), std::move(tokens.starts));

    // Counted two places on, so that filling each list moves its start into place.
    holders_.starts.resize(ranks_.size() + 3, 0);
    for (Row row = 0; row < rows.size; ++row) {
      for (const Row token : prefix_of(sets_[row])) ++holders_.starts[token + 2];
    }
    std::partial_sum(holders_.starts.begin(), holders_.starts.end(), holders_.starts.begin());
    holders_.items.resize(holders_.starts[ranks_.size() + 2]);
    for (Row row = 0; row < rows.size; ++row) {
      for (const Row token : prefix_of(sets_[row])) holders_.items[holders_.starts[token + 1]++] = row;
    }
  }

  std::unique_ptr<Search> search(Batch& probe, std::span<const ColumnPtr> /*keys*/) const override {
    const ColumnPtr texts = evaluate(*shape_.method.similarity.probing, probe, shape_.probe_layout).flat();
    Tokens tokens(*texts, probe.size, likeness_, shape_.context.cancel);
    return std::make_unique<Lookup>(
        *this, ranked(numbers_.find(tokens.values, tokens.values[0]->size()), std::move(tokens.starts)));
  }

 private:
  /// That of a token which no built row has.
  static constexpr Row kUnknown = 0;

  class Lookup final : public Search {
   public:
    Lookup(const SimilarityIndex& index, Lists sets)
        : index_(index), sets_(std::move(sets)), places_(sets_.starts.size() - 1, Place()) {}

    Row next(Row row) override {
      const Rows own = sets_[row];
      const Rows prefix = index_.prefix_of(own);
      index_.shape_.context.cancel.check();
      for (auto& [token, holder] = places_[row]; token < prefix.size(); ++token, holder = 0) {
        const Rows holders = prefix[token] == kUnknown ? Rows() : index_.holders_[prefix[token]];
        while (holder < holders.size()) {
          const Row other = holders[holder++];
          if (index_.is_new_candidate(own, index_.sets_[other], prefix[token])) return other;
        }
      }
      return kEnd;
    }

   private:
    struct Place {
      Row token = 0;
      Row holder = 0;
    };

    const SimilarityIndex& index_;
    Lists sets_;
    Array<Place> places_;
  };

  /// From 1. Every text has the shared token, and it wins a tie.
  void rank(Rows numbers) {
    Array<size_t> counts(numbers_.size(), 0);
    for (const Row number : numbers) ++counts[number];
    Selection order = consecutive_rows(0, counts.size());
    std::ranges::sort(order, {}, [&](Row number) {
      return std::pair(counts[number], numbers_.keys()[0].at<int64_t>(number) == Tokens::kShared);
    });
    ranks_.resize(order.size());
    for (Row place = 0; place < order.size(); ++place) ranks_[order[place]] = place + 1;
  }

  Lists ranked(Selection numbers, Array<size_t> starts) const {
    for (Row& token : numbers) token = token == KeyTable::kAbsent ? kUnknown : ranks_[token];
    for (size_t row = 0; row + 1 < starts.size(); ++row)
      std::sort(numbers.begin() + starts[row], numbers.begin() + starts[row + 1]);
    return {std::move(numbers), std::move(starts)};
  }

  Rows prefix_of(Rows set) const {
    return set.empty() ? set : set.first(std::min(likeness_.most_missing(set.size() - 1) + 1, set.size()));
  }

  /// Two sets meet under each token that their prefixes share, and count under the first.
  bool is_new_candidate(Rows a, Rows b, Row token) const {
    const size_t needed = likeness_.least_shared(a.size() - 1, b.size() - 1) + 1;
    size_t shared = 0;
    for (size_t i = 0, j = 0; shared < needed;) {
      if (shared + std::min(a.size() - i, b.size() - j) < needed) return false;
      const Row own = a[i];
      const Row other = b[j];
      if (own == other && own < token) return false;
      shared += own == other ? 1 : 0;
      i += own <= other ? 1 : 0;
      j += other <= own ? 1 : 0;
    }
    return true;
  }

  const JoinShape& shape_;
  const Likeness& likeness_;
  KeyTable numbers_;
  Selection ranks_;  // by number
  Lists sets_;       // of ranks, for each built row
  Lists holders_;    // for each rank, the rows that have it in their prefix
};

}  // namespace

std::unique_ptr<const SearchIndex> index_for_similarity(const JoinShape& shape, const Collected& rows) {
  return std::make_unique<SimilarityIndex>(shape, rows);
}

}  // namespace weft
