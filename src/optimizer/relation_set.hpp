#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace weft {

/// Some of the relations that are being joined, by their numbers.
class RelationSet {
 public:
  static constexpr size_t kCapacity = 256;

  static RelationSet of(size_t relation) {
    RelationSet set;
    set.words_[relation / 64] = uint64_t{1} << (relation % 64);
    return set;
  }
  /// 0 to `last`.
  static RelationSet up_to(size_t last) {
    RelationSet set = of(last);
    set.words_[last / 64] |= set.words_[last / 64] - 1;
    for (size_t word = 0; word < last / 64; ++word) set.words_[word] = ~uint64_t{0};
    return set;
  }

  bool empty() const { return (words_[0] | words_[1] | words_[2] | words_[3]) == 0; }
  size_t size() const {
    int count = 0;
    for (const uint64_t word : words_) count += std::popcount(word);
    return static_cast<size_t>(count);
  }
  bool contains(size_t relation) const { return (words_[relation / 64] >> (relation % 64) & 1U) != 0; }
  bool intersects(const RelationSet& other) const { return !(*this & other).empty(); }
  bool subset_of(const RelationSet& other) const { return (*this - other).empty(); }
  /// The set must not be empty.
  size_t first() const {
    size_t word = 0;
    while (words_[word] == 0) ++word;
    return (64 * word) + static_cast<size_t>(std::countr_zero(words_[word]));
  }
  size_t last() const {
    size_t word = words_.size() - 1;
    while (words_[word] == 0) --word;
    return (64 * word) + 63 - static_cast<size_t>(std::countl_zero(words_[word]));
  }

  /// Counts through the subsets of `all`, from the empty one and round to it again. Each comes after its own subsets.
  RelationSet next_within(const RelationSet& all) const {
    RelationSet next = *this;
    for (size_t i = 0; i < words_.size(); ++i) {
      next.words_[i] = (words_[i] - all.words_[i]) & all.words_[i];
      if (next.words_[i] != 0) break;
    }
    return next;
  }

  friend RelationSet operator|(const RelationSet& a, const RelationSet& b) { return a.combined(b, std::bit_or()); }
  friend RelationSet operator&(const RelationSet& a, const RelationSet& b) { return a.combined(b, std::bit_and()); }
  friend RelationSet operator-(const RelationSet& a, const RelationSet& b) {
    return a.combined(b, [](uint64_t x, uint64_t y) { return x & ~y; });
  }
  RelationSet& operator|=(const RelationSet& other) { return *this = *this | other; }
  bool operator==(const RelationSet&) const = default;

  struct Hash {
    size_t operator()(const RelationSet& set) const {
      return set.words_[0] + (3 * set.words_[1]) + (5 * set.words_[2]) + (7 * set.words_[3]);
    }
  };

 private:
  template <class Operation>
  RelationSet combined(const RelationSet& other, Operation operation) const {
    RelationSet result;
    for (size_t i = 0; i < words_.size(); ++i) result.words_[i] = operation(words_[i], other.words_[i]);
    return result;
  }

  std::array<uint64_t, kCapacity / 64> words_{};
};

}  // namespace weft
