#include "swarm.hpp"

#include <cmath>

#include <gtest/gtest.h>

#include <orrery/ecs/query.hpp>

#include "support/shipped.hpp"

namespace orrery::test {
namespace {

// Where a step of this length along one axis ends, in a corridor from -edge to edge.
double reflected(double place, double step, double edge) {
  const double ahead = place + step;
  return std::abs(ahead) > edge ? std::copysign(2 * edge, ahead) - ahead : ahead;
}

TEST(Swarm, MoversTurnAtTheirRateAndThenMoveAndAreReflected) {
  const auto simulation = load_shipped("swarm", {.threads = 2, .overrides = {"movers=400"}});
  const Query<const Position, const swarm::Heading> movers(simulation->world());
  simulation->tick();
  int turns = 0;
  int bounces = 0;
  std::array<int, 4> quadrants{};
  for (int tick = 0; tick < 600; ++tick) {
    const auto from = movers.values<Position>();
    const auto old_headings = movers.values<swarm::Heading>();
    simulation->tick();
    const auto to = movers.values<Position>();
    const auto headings = movers.values<swarm::Heading>();
    for (std::size_t index = 0; index < 400; ++index) {
      const swarm::Heading& heading = headings[index];
      ASSERT_NEAR(std::hypot(heading.x, heading.z), 1, 1e-6);
      ASSERT_EQ(to[index].y, 0);
      // The heading now points the way that the step ended, so walking it backwards undoes it.
      ASSERT_NEAR(reflected(to[index].x, -heading.x / 60., 10), from[index].x, 3e-6);
      ASSERT_NEAR(reflected(to[index].z, -heading.z / 60., 10), from[index].z, 3e-6);
      if (std::abs(heading.x) != std::abs(old_headings[index].x)) {
        ++turns;
        ++quadrants[(heading.x > 0 ? 1U : 0U) + (heading.z > 0 ? 2U : 0U)];
      } else if (heading.x != old_headings[index].x) {
        ++bounces;
        ASSERT_GT(std::abs(to[index].x), 10 - (1. / 60));
      }
    }
  }
  // Each margin is four standard deviations.
  EXPECT_NEAR(turns, 400 * 600 * 2. / 60, 360);
  for (const int count : quadrants) {
    EXPECT_NEAR(count, turns / 4., 160);
  }
  EXPECT_GT(bounces, 50);
}

}  // namespace
}  // namespace orrery::test
