#include <array>

#include <gtest/gtest.h>

#include <orrery/ecs/random.hpp>

namespace orrery::test {
namespace {

TEST(Random, AForkDependsOnItsPathAndNotOnEarlierDraws) {
  Random used(1);
  used.bits();
  EXPECT_EQ(used.fork(5).bits(), Random(1).fork(5).bits());
  EXPECT_NE(Random(1).fork(5).bits(), Random(1).fork(6).bits());
  EXPECT_NE(Random(1).fork(2).bits(), Random(2).fork(1).bits());
  EXPECT_NE(Random(1).fork(2).fork(3).bits(), Random(1).fork(3).fork(2).bits());
}

// Systems take a few draws from each of many neighbouring forks, so that is what must be uniform.
TEST(Random, PairsFromNeighbouringForksFillASquareEvenly) {
  constexpr double expected = 1000;
  std::array<int, 100> counts{};
  for (std::uint64_t stream = 0; stream < 100'000; ++stream) {
    Random random = Random(1).fork(stream);
    const auto row = static_cast<std::size_t>(random.uniform() * 10);
    ++counts.at((row * 10) + random.below(10));
  }
  double chi_squared = 0;
  for (const int count : counts) {
    chi_squared += (count - expected) * (count - expected) / expected;
  }
  // The 0.1% and 99.9% points for 99 degrees of freedom.
  EXPECT_GT(chi_squared, 61);
  EXPECT_LT(chi_squared, 149);
}

TEST(Random, ChanceHasItsProbability) {
  Random random(1);
  int hits = 0;
  for (int draw = 0; draw < 100'000; ++draw) {
    hits += random.chance(0.25F) ? 1 : 0;
  }
  EXPECT_NEAR(hits, 25'000, 500);
}

}  // namespace
}  // namespace orrery::test
