#include <gtest/gtest.h>

#include <set>

#include "logical/distribution.hpp"

namespace weft {
namespace {

using enum Distribution::Kind;

Distribution on(Distribution::Kind kind, std::initializer_list<uint32_t> keys) {
  std::vector<ColumnId> ids;
  for (const uint32_t key : keys) ids.push_back(ColumnId{key});
  return {kind, ids};
}

std::vector<Distribution> samples() {
  return {Singleton,     Random,           RoundRobin,     Broadcast,         Any,
          on(Hash, {0}), on(Hash, {0, 1}), on(Range, {0}), on(Range, {0, 1}), on(Range, {1, 0})};
}

TEST(Distribution, HashKeysAreASetAndRangeKeysAList) {
  EXPECT_EQ(on(Hash, {1, 0, 1}).describe(), "hash[0, 1]");
  EXPECT_EQ(on(Hash, {1, 0}).hash(), on(Hash, {0, 1}).hash());
  EXPECT_EQ(on(Range, {1, 0}).describe(), "range[1, 0]");
  EXPECT_EQ(on(Broadcast, {1}).describe(), "broadcast");
}

TEST(Distribution, MappingRenamesKeys) {
  const auto reversed = [](ColumnId id) { return std::optional(ColumnId{3 - static_cast<uint32_t>(id)}); };
  const auto only_first = [](ColumnId id) { return id == ColumnId{0} ? std::optional(id) : std::nullopt; };
  EXPECT_EQ(on(Hash, {0, 1}).mapped(reversed), on(Hash, {2, 3}));
  EXPECT_EQ(on(Range, {0, 1}).mapped(reversed), on(Range, {3, 2}));
  EXPECT_EQ(on(Hash, {0, 1}).mapped(only_first), Distribution(Any));
  EXPECT_EQ(Distribution(RoundRobin).mapped(only_first), Distribution(RoundRobin));
}

TEST(Distribution, SatisfiesJustWhatItShould) {
  std::set<std::string> found;
  for (const Distribution& a : samples()) {
    EXPECT_TRUE(a.satisfies(a) && a.satisfies(Any));
    for (const Distribution& b : samples()) {
      if (a != b && b != Any && a.satisfies(b)) found.insert(a.describe() + " " + b.describe());
    }
  }
  EXPECT_EQ(found,
            (std::set<std::string>{"round_robin random", "hash[0] random", "hash[0, 1] random", "range[0] random",
                                   "range[0, 1] random", "range[1, 0] random", "range[0] range[0, 1]"}));
}

TEST(Distribution, ComparesAndHashes) {
  std::set<uint64_t> hashes;
  const std::vector<Distribution> all = samples();
  for (const Distribution& each : all) hashes.insert(each.hash());
  EXPECT_EQ(hashes.size(), all.size());
  EXPECT_EQ(std::set(all.begin(), all.end()).size(), all.size());
}

}  // namespace
}  // namespace weft
