#include <gtest/gtest.h>

#include <map>
#include <random>

#include "logical/distribution.hpp"

namespace weft {
namespace {

using Mapping = std::map<ColumnId, ColumnId>;

class DistributionProperty : public testing::TestWithParam<unsigned> {
 protected:
  /// Few columns, so that related distributions are drawn often.
  static constexpr uint32_t kColumns = 4;
  static constexpr int kDraws = 60;

  std::vector<ColumnId> shuffled_columns() {
    std::vector<ColumnId> ids;
    for (uint32_t id = 0; id < kColumns; ++id) ids.push_back(ColumnId{id});
    std::ranges::shuffle(ids, random_);
    return ids;
  }

  std::vector<Distribution> distributions() {
    using enum Distribution::Kind;
    constexpr std::array kKinds = {Singleton, Random, RoundRobin, Broadcast, Any, Hash, Hash, Range, Range, Range};
    std::vector<Distribution> drawn;
    for (int i = 0; i < kDraws; ++i) {
      std::vector<ColumnId> keys = shuffled_columns();
      keys.resize(1 + (random_() % 3));
      drawn.emplace_back(kKinds[random_() % kKinds.size()], keys);
    }
    return drawn;
  }

  /// It permutes the columns, and may drop one.
  Mapping mapping() {
    Mapping drawn;
    for (uint32_t from = 0; const ColumnId to : shuffled_columns()) drawn[ColumnId{from++}] = to;
    drawn.erase(ColumnId{static_cast<uint32_t>(random_() % (2UL * kColumns))});
    return drawn;
  }

  static Distribution apply(const Mapping& mapping, const Distribution& distribution) {
    return distribution.mapped(
        [&](ColumnId id) { return mapping.contains(id) ? std::optional(mapping.at(id)) : std::nullopt; });
  }

 private:
  std::mt19937 random_{GetParam()};
};

TEST_P(DistributionProperty, SatisfiesIsAPartialOrderWithAnyOnTop) {
  const std::vector<Distribution> all = distributions();
  for (const Distribution& a : all) {
    ASSERT_TRUE(a.satisfies(a) && a.satisfies(Distribution::Kind::Any)) << a.describe();
    for (const Distribution& b : all) {
      ASSERT_EQ(a.satisfies(b) && b.satisfies(a), a == b) << a.describe() << ' ' << b.describe();
      const auto follows = [&](const Distribution& c) { return !b.satisfies(c) || a.satisfies(c); };
      ASSERT_TRUE(!a.satisfies(b) || std::ranges::all_of(all, follows)) << a.describe() << ' ' << b.describe();
    }
  }
}

TEST_P(DistributionProperty, MappingsCompose) {
  for (const Distribution& each : distributions()) {
    const Mapping first = mapping();
    const Mapping second = mapping();
    Mapping both;
    for (const auto& [from, to] : first) {
      if (second.contains(to)) both[from] = second.at(to);
    }
    ASSERT_EQ(apply(second, apply(first, each)), apply(both, each)) << each.describe();
  }
}

TEST_P(DistributionProperty, EqualOnesHashAndPrintAlike) {
  const std::vector<Distribution> all = distributions();
  for (const Distribution& a : all) {
    for (const Distribution& b : all) {
      ASSERT_EQ(a == b, a.describe() == b.describe());
      ASSERT_EQ(a == b, a.hash() == b.hash());
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, DistributionProperty, testing::Range(0U, 20U));

}  // namespace
}  // namespace weft
