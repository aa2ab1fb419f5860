// For edits, the tokens are the pairs of neighbouring characters, of which one edit spoils at most two. For Jaro's
// measure they are the characters, of which it can match no more than two texts share.
#include "algorithms/likeness.hpp"

#include <algorithm>
#include <cmath>

#include "functions/algebra.hpp"

namespace weft {
namespace {

using enum Likeness::Measure;

constexpr double kSlack = 1e-6;  // for the rounding of scores
constexpr unsigned kCharacterBits = 21;
constexpr double kFarTooMany = 1e12;

size_t at_most(double count) { return static_cast<size_t>(std::clamp(count + kSlack, 0.0, kFarTooMany)); }
size_t at_least(double count) { return static_cast<size_t>(std::clamp(std::ceil(count - kSlack), 0.0, kFarTooMany)); }

/// Winkler's bonus closes at most 0.4 of the gap to 1, and only from 0.7 on.
double least_jaro(double threshold) { return std::min(threshold, std::max(0.7, (threshold - 0.4) / 0.6)); }

/// Makes the repeats of a token differ, by counting them in the bits above it.
void number_repeats(std::vector<uint64_t>& tokens, unsigned bits) {
  std::ranges::sort(tokens);
  const uint64_t mask = (uint64_t{1} << bits) - 1;
  for (size_t i = 1; i < tokens.size(); ++i) {
    if (tokens[i] == (tokens[i - 1] & mask)) tokens[i] = tokens[i - 1] + mask + 1;
  }
}

}  // namespace

std::optional<Likeness::Measure> Likeness::named(std::string_view function) {
  if (function == "$algebra:levenshtein") return Distance;
  if (function == "$algebra:editsimilarity") return EditSimilarity;
  if (function == "$algebra:jarowinkler") return JaroWinkler;
  return function == "$algebra:trigram" ? std::optional(Trigram) : std::nullopt;
}

std::vector<uint64_t> Likeness::tokens(std::string_view text) const {
  if (measure == Trigram) return trigrams(text);
  // Characters that become one token here only make two texts seem more alike.
  constexpr unsigned kPairedBits = 16;
  const unsigned bits = measure == JaroWinkler ? kCharacterBits : kPairedBits;
  std::vector<uint64_t> found;
  while (!text.empty()) found.push_back(static_cast<uint64_t>(take_code_point(text)) & ((uint64_t{1} << bits) - 1));
  if (measure != JaroWinkler) {
    found.push_back(0);
    for (size_t i = found.size() - 1; i > 0; --i) found[i] |= found[i - 1] << bits;
  }
  number_repeats(found, measure == JaroWinkler ? bits : 2 * bits);
  return found;
}

size_t Likeness::most_missing(size_t tokens) const {
  const auto count = static_cast<double>(tokens);
  switch (measure) {
    case Distance: return 2 * at_most(threshold);
    case EditSimilarity: return threshold > 0 ? 2 * at_most((1 - threshold) / threshold * (count - 1)) : tokens;
    case JaroWinkler: return at_most(3 * (1 - least_jaro(threshold)) * count);
    case Trigram: break;
  }
  return at_most((1 - threshold) * count);
}

size_t Likeness::least_shared(size_t a, size_t b) const {
  const auto [fewer, more] = std::minmax(a, b);
  if (measure == Trigram) return threshold > 0 ? at_least(threshold / (1 + threshold) * static_cast<double>(a + b)) : 0;
  if (measure == JaroWinkler) {
    if (fewer == 0 || threshold <= 0) return 0;
    return at_least(((3 * least_jaro(threshold)) - 1) * static_cast<double>(a) * static_cast<double>(b) /
                    static_cast<double>(a + b));
  }
  const size_t edits = at_most(measure == Distance ? threshold : (1 - threshold) * static_cast<double>(more - 1));
  return more - fewer > edits ? more + 1 : more - std::min(more, 2 * edits);
}

}  // namespace weft
