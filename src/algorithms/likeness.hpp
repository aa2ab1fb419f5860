#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace weft {

/// What a threshold on a measure of two texts implies for their sets of tokens. Each bound errs on the safe side.
struct Likeness {
  enum class Measure : uint8_t { Distance, EditSimilarity, JaroWinkler, Trigram };

  Measure measure = Measure::Distance;
  double threshold = 0;  // the greatest distance, or the least score

  /// The measure that a scalar function computes.
  static std::optional<Measure> named(std::string_view function);

  /// They differ from each other, and have 63 bits.
  std::vector<uint64_t> tokens(std::string_view text) const;
  /// Of the tokens of a text that has so many, those that a partner can lack.
  size_t most_missing(size_t tokens) const;
  /// The tokens that two partners with so many have in common. It is more than either has if they cannot be partners.
  size_t least_shared(size_t a, size_t b) const;
};

}  // namespace weft
