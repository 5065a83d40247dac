// A world in which searches wait, fields grow and doors swing, while systems keep disturbing it.
#include "agents/wayfinding.hpp"
#include "ecs/game/restored.hpp"
#include "navigation/terrain.hpp"

namespace orrery::test {
namespace {

struct Marked {};
ORRERY_COMPONENT(Marked);

void redirect(Entity self, Position& position, Destination& destination, With<Agent>,
              Navigator navigator, Random random, Commands commands) {
  if (random.chance(0.01F)) {
    const Vec3 point = from_xz(to_xz(random_vector(random, 18)) + Vec2{18, 12});
    if (const std::uint32_t choice = random.below(3); choice == 0) {
      destination = navigator.nearest_walkable(point).value_or(point);
    } else if (choice == 1) {
      position = point;
    } else {
      commands.destroy(self);
      commands.create(Position{point}, Agent{.radius = 0.6F}, Destination{{33, 0, 3}});
    }
  }
}

void swing(Enabled<NavObstacle> shut, WithPresent<NavObstacle>, With<Marked>, Random random) {
  if (random.chance(0.04F)) {
    shut.set(random.chance(0.5F));
  }
}

void populate(Terrain& terrain, bool as_mesh) {
  terrain.module.system<redirect>("redirect_early").before("navigation");
  terrain.module.system<swing>("swing").after("navigation");
  terrain.yard(as_mesh, 36, 24);
  terrain.world.create(
      NavigationSettings{.avoidance_rate = 10, .search_budget = as_mesh ? 30U : 150U});
  terrain.world.create(NavLink{{10, 0, 2}, {15, 0, 2}});
  terrain.paint(26, 4, 3, 12, 4);
  terrain.obstacle(12, 0, 1, 18);
  terrain.world.add<Marked>(terrain.obstacle(12, 18, 1, 3));
  terrain.world.add<Marked>(terrain.obstacle(20, 3, 2, 18));
  Random random(26);
  Entity leader;
  for (int index = 0; index < 150; ++index) {
    const std::array ends{random_vector(random, 5) + Vec3{6, 0, 12},
                          random_vector(random, 5) + Vec3{30, 0, 12}};
    const Entity agent = terrain.send(from_xz(to_xz(ends[0])),
                                      index % 3 == 0 ? from_xz(to_xz(ends[1])) : Vec3{33, 0, 3});
    if (index == 0) {
      leader = agent;
      terrain.world.set(leader, Position{{25, 0, 20}});
    } else if (index % 5 == 0) {
      terrain.world.add(agent, Follow{leader});
    }
  }
}

constexpr int disturbed_ticks = 120;

TEST_P(EitherGround, TheHashIsTheSameForAnyThreadsVectorWidthAndOrderOfRows) {
  for (const auto& [threads, simd] :
       {std::pair{1U, Simd::scalar}, {2U, Simd::best}, {5U, Simd::best}}) {
    Terrain terrain(threads, simd);
    populate(terrain, GetParam());
    for (int step = 0; step < disturbed_ticks; ++step) {
      const Entity moved =
          Query<With<Agent>>(terrain.world).entities().at(static_cast<std::size_t>(step));
      if (threads == 5) {
        terrain.world.add<Marked>(moved);
        terrain.world.remove<Marked>(moved);
      }
      terrain.tick();
    }
    // It changes only if a rule or the arithmetic does, which old journals would then not replay
    // with.
    EXPECT_EQ(terrain.world.hash(), GetParam() ? 0x5cf3964c7ca2cd43U : 0x3bcb0a213b18c60cU)
        << std::hex << terrain.world.hash();
  }
}

TEST_P(EitherGround, ACloneOrARestoredWorldFromAnyTickGoesOnAsTheOriginalDoes) {
  populate(*this, GetParam());
  tick();
  int with_searches_waiting = 0;
  for (int round = 0; round < (GetParam() ? 10 : 30); ++round) {
    const auto agents = Query<const Agent>(world).values<Agent>();
    with_searches_waiting +=
        std::ranges::count(agents, AgentState::searching, &Agent::state) != 0 ? 1 : 0;
    World copy = world.clone();
    if (round % 2 == 0) {
      orrery::detail::restore(copy, saved_from(world));
    }
    Schedule other(copy, pool, module, Simd::scalar);
    for (int step = 0; step < 5; ++step) {
      // A question between ticks, as by a handler, changes nothing either.
      std::ignore = Navigator(world).find_path({1, 0, 1}, {30, 0, 20}, 1.2F);
      tick();
      other.tick();
    }
    ASSERT_EQ(copy.hash(), world.hash()) << round;
  }
  EXPECT_GT(with_searches_waiting, 3);
}

// An admin or a system can write any of it.
TEST_P(EitherGround, NoValueInAnAgentsNotesStopsTheOthersOrTakesItOffTheGround) {
  using navigation::detail::Wayfinding;
  populate(*this, GetParam());
  Random random(27);
  const std::array odd{
      std::nanf(""), -1e30F, 1e30F, 1e-30F, -1.F, 77.F, std::bit_cast<float>(0x7f000101U)};
  tick();
  for (int step = 0; step < 60; ++step) {
    Query<Wayfinding, Agent, Buffer<PathPoint>>(world).each(
        [&](Wayfinding& way, Agent& agent, Buffer<PathPoint> path) {
          const float value = odd.at(random.below(odd.size()));
          const std::array targets{
              &way.place.point.x, &way.place.point.y, &way.goal.point.z,
              &way.goal.point.y,  &way.asked.x,       &way.planned.x,
              &way.unchecked,     &way.rest_distance, &way.heading.x,
              &way.rank,          &way.pace,          &way.stalled,
              &way.sight,         &agent.velocity.x,  path.empty() ? &way.rank : &path[0].point.x};
          const std::array numbers{&way.place.node, &way.goal.node, &way.corner, &way.stamp,
                                   &way.ticks_since_steering};
          *targets.at(random.below(targets.size())) = value;
          *numbers.at(random.below(numbers.size())) +=
              random.chance(0.2F) ? std::bit_cast<std::uint32_t>(value) : 0;
          way.crossing = random.chance(0.01F);
          way.waiting = random.chance(0.05F);
          way.flow = random.chance(0.05F) ? static_cast<std::uint8_t>(random.below(4)) : way.flow;
        });
    tick();
    ASSERT_THAT(places(), testing::Each(IsNear(Vec3{18, 0, 12}, 40.F))) << step;
  }
}

}  // namespace
}  // namespace orrery::test
