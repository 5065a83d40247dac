#include <cstring>
#include <limits>
#include <set>

#include <gtest/gtest.h>

#include <orrery/ecs/query.hpp>

#include "support/components.hpp"

namespace orrery::test {
namespace {

struct Padded {
  std::uint8_t small = 0;
  double large = 0;
};
ORRERY_COMPONENT(Padded, field(small), field(large));

TEST(StateHash, RowOrderAndRegistrationOrderAreInvisible) {
  World a;
  a.create(Count{1}, Team{1});
  a.create(Count{2}, Team{1});
  World b;
  const Entity first = b.create(Team{1}, Marked{}, Count{1});
  b.create(Team{1}, Count{2});
  b.remove<Marked>(first);
  EXPECT_EQ(a.hash(), b.hash());
}

TEST(StateHash, PaddingAndTheSpellingOfNanAreInvisible) {
  const auto hash_with = [](int padding, double nan) {
    World world;
    world.create(Padded{});
    Query<Padded>(world).each([&](Padded& value) {
      std::memset(static_cast<void*>(&value), padding, sizeof value);
      value.small = 1;
      value.large = nan;
    });
    return world.hash();
  };
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_EQ(hash_with(0, nan), hash_with(0xff, -nan));
}

TEST(StateHash, EveryIdComponentAndValueCounts) {
  World world;
  std::set<std::uint64_t> seen{world.hash()};
  const auto is_new = [&] { return seen.insert(world.hash()).second; };
  const Entity a = world.create();
  EXPECT_TRUE(is_new());
  world.add<Marked>(a);
  EXPECT_TRUE(is_new());
  world.add(a, Team{1});
  EXPECT_TRUE(is_new());
  world.set(a, Team{2});
  EXPECT_TRUE(is_new());
  const Entity b = world.create(Count{1});
  world.add(a, Count{2});
  EXPECT_TRUE(is_new());
  world.set(a, Count{1});
  world.set(b, Count{2});
  EXPECT_TRUE(is_new()) << "two entities swapped values";
  world.destroy(b);
  world.create(Count{2});
  EXPECT_TRUE(is_new()) << "only a generation differs";
}

}  // namespace
}  // namespace orrery::test
