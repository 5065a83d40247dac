// CompatibleWorld.MathAndRandomNumbersKeepTheirBits draws in two arguments of one call, so its hash
// holds only where those run from right to left, as with g++. This is its twin for any compiler.
#include <gtest/gtest.h>

#include <orrery/ecs/noise.hpp>
#include <orrery/ecs/random.hpp>
#include <orrery/ecs/transform.hpp>
#include <orrery/ecs/world.hpp>

namespace orrery::test::pinned {
namespace {

struct Bee {
  int pollen = 0;
};
ORRERY_COMPONENT(Bee, field(pollen));

struct Comb {
  std::uint64_t honey = 0;
  std::uint64_t hooks = 0;
};
ORRERY_COMPONENT(Comb, singleton, field(honey), field(hooks));

TEST(PinnedBits, MathAndRandomNumbersAreThoseOfTheFirstRelease) {
  Random random = Random(1).fork(2);
  const Bee bee{random.chance(0.5F) ? 1 : 0};
  const Comb comb{random.bits(), random.below(1000)};
  const Quat turn = normalize(axis_angle(normalize(Vec3{1, 2, 3}), wrap_angle(-pi / 3)) * Quat{});
  const Vec3 v = cross(turn * Vec3{1, 0, 0}, up) / length(Vec3{1, 1, 0});
  World world;
  world.create(Position{v}, Scale{sin_cos(1).sin, square_root(dot(v, v)), noise(0.3F, 0.7F)}, comb,
               bee);
  world.create(Position{{random.uniform(), 0, 0}});
  EXPECT_EQ(world.hash(), 18399843710612710829U);
}

}  // namespace
}  // namespace orrery::test::pinned
