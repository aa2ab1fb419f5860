#include <algorithm>
#include <iterator>
#include <numeric>
#include <vector>

#include "functions/algebra.hpp"
#include "functions/vectorize.hpp"

// How alike two texts are, by their code points.
namespace weft {
namespace {

using View = std::string_view;
using CodePoints = std::vector<int32_t>;

CodePoints code_points(View text) {
  CodePoints points;
  while (!text.empty()) points.push_back(take_code_point(text));
  return points;
}

/// For a measure that looks at every pair of characters, and so must not be given long texts.
template <class Result, Result (*Measure)(const CodePoints&, const CodePoints&)>
Fault pairwise(Invocation& call, View a, View b, Result& out) {
  constexpr size_t kMostPairs = 1'000'000'000;
  const CodePoints x = code_points(a);
  const CodePoints y = code_points(b);
  if (x.size() * y.size() > kMostPairs)
    return call.refuse("the product of the two lengths may be at most 10^9", Fault::TooLarge);
  out = Measure(x, y);
  return Fault::None;
}

int64_t levenshtein(const CodePoints& a, const CodePoints& b) {
  std::vector<int64_t> distances(b.size() + 1);  // from the part of `a` so far to each prefix of `b`
  std::iota(distances.begin(), distances.end(), 0);
  for (const int32_t c : a) {
    int64_t diagonal = distances[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const int64_t least = std::min({distances[j] + 1, distances[j + 1] + 1, diagonal + (c == b[j] ? 0 : 1)});
      diagonal = std::exchange(distances[j + 1], least);
    }
  }
  return distances.back();
}

double share_of(size_t part, size_t all) { return static_cast<double>(part) / static_cast<double>(all); }

double edit_similarity(const CodePoints& a, const CodePoints& b) {
  return 1 - share_of(static_cast<size_t>(levenshtein(a, b)), std::max({a.size(), b.size(), size_t{1}}));
}

double jaro(const CodePoints& a, const CodePoints& b) {
  if (a == b) return 1;
  const size_t reach = std::max<size_t>(std::max(a.size(), b.size()) / 2, 1) - 1;
  std::vector<size_t> partners;  // in `b`, in the order of `a`
  std::vector<bool> is_taken(b.size());
  for (size_t i = 0; i < a.size(); ++i) {
    for (size_t j = i - std::min(i, reach); j < b.size() && j <= i + reach; ++j) {
      if (a[i] != b[j] || is_taken[j]) continue;
      is_taken[j] = true;
      partners.push_back(j);
      break;
    }
  }
  const size_t common = partners.size();
  if (common == 0) return 0;
  std::vector<size_t> ascending = partners;
  std::ranges::sort(ascending);
  size_t misplaced = 0;
  for (size_t k = 0; k < common; ++k) misplaced += b[partners[k]] == b[ascending[k]] ? 0U : 1U;
  return (share_of(common, a.size()) + share_of(common, b.size()) + share_of((2 * common) - misplaced, 2 * common)) / 3;
}

/// Winkler rewards a common start, in texts that are alike anyway.
double jaro_winkler(const CodePoints& a, const CodePoints& b) {
  const double score = jaro(a, b);
  const auto common_start = std::min<ptrdiff_t>(std::ranges::mismatch(a, b).in1 - a.begin(), 4);
  return score < 0.7 ? score : score + (static_cast<double>(common_start) * 0.1 * (1 - score));
}

double trigram_similarity(View a, View b) {
  const std::vector<uint64_t> x = trigrams(a);
  const std::vector<uint64_t> y = trigrams(b);
  std::vector<uint64_t> either;
  std::ranges::set_union(x, y, std::back_inserter(either));
  return either.empty() ? 1 : share_of(x.size() + y.size() - either.size(), either.size());
}

/// The American one. A vowel parts two consonants of one code, and H and W do not.
std::string soundex(View text) {
  constexpr View kCodes = "0123012-02245501262301-202";
  constexpr size_t kLength = 4;
  std::string key;
  char last = '0';
  for (const char c : text) {
    if (!is_letter(c)) continue;
    const auto letter = static_cast<size_t>(to_lower(c) - 'a');
    const char code = kCodes[letter];
    if (key.empty()) {
      key += static_cast<char>('A' + letter);
    } else if (code > '0' && code != last) {
      key += code;
    }
    if (code != '-') last = code;
  }
  if (!key.empty()) key.resize(kLength, '0');
  return key;
}

}  // namespace

std::vector<uint64_t> trigrams(View text) {
  constexpr unsigned kBits = 21;
  constexpr uint64_t kOne = (uint64_t{1} << kBits) - 1;
  std::vector<uint64_t> grams;
  if (text.empty()) return grams;
  uint64_t last_two = (uint64_t{' '} << kBits) | uint64_t{' '};
  for (const int32_t c : code_points(std::string(text) + ' ')) {
    grams.push_back((last_two << kBits) | (static_cast<uint64_t>(c) & kOne));
    last_two = grams.back() & ((kOne << kBits) | kOne);
  }
  std::ranges::sort(grams);
  grams.erase(std::ranges::unique(grams).begin(), grams.end());
  return grams;
}

void register_algebra_similarity(FunctionRegistry& registry) {
  using enum TypeId;
  registry.add({"$algebra:levenshtein", {Text, Text}, Integer, vectorize<pairwise<int64_t, levenshtein>>()});
  registry.add({"$algebra:editsimilarity", {Text, Text}, Double, vectorize<pairwise<double, edit_similarity>>()});
  registry.add({"$algebra:jarowinkler", {Text, Text}, Double, vectorize<pairwise<double, jaro_winkler>>()});
  registry.add({"$algebra:trigram", {Text, Text}, Double, vectorize<trigram_similarity>()});
  registry.add({"$algebra:soundex", {Text}, Text, vectorize<soundex>()});
}

}  // namespace weft
