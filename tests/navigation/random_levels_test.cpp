// Seeded random levels, tick rates and agents: all arrive or give up, and none is ever in a wall.
// Then random edits of the ground, after which a clone must still go on as the original does.
#include "ecs/game/restored.hpp"
#include "navigation/terrain.hpp"

namespace orrery::test {
namespace {

template <class T>
T one_of(Random& random, std::initializer_list<T> values) {
  return std::data(values)[random.below(static_cast<std::uint32_t>(values.size()))];
}

int whole_below(Random& random, std::uint32_t limit) {
  return static_cast<int>(random.below(limit));
}

struct RandomLevel {
  RandomLevel(bool as_mesh, std::uint64_t seed)
      : random(seed),
        terrain(1, Simd::best, one_of(random, {1U, 5U, 10U, 60U, 240U})),
        corner(Vec3{1, 0, 0.7F} * one_of(random, {0.F, 3000.F, -9000.F})),
        cell(as_mesh ? 1 : one_of(random, {0.1F, 0.5F, 1.F, 20.F})),
        side(as_mesh ? 22 : 40 * cell) {
    if (as_mesh) {
      build_mesh();
    } else {
      build_grid();
    }
    const Agent agent{.radius = as_mesh ? 0.25F : cell * one_of(random, {0.1F, 0.25F, 0.8F}),
                      .speed = cell * one_of(random, {4.F, 12.F}),
                      .avoids = random.chance(0.5F)};
    const Vec3 shared = point();
    for (int index = 0; index < 20; ++index) {
      const Vec3 from = point();
      terrain.send(from, index < 17 ? shared : point(), agent);
    }
  }

  Vec3 point() { return corner + Vec3{random.uniform(0, side), 0, random.uniform(0, side)}; }

  void paint(std::uint32_t most_columns, std::uint32_t most_rows, std::uint8_t cost) {
    const std::array area{whole_below(random, 40), whole_below(random, 40),
                          1 + whole_below(random, most_columns),
                          1 + whole_below(random, most_rows)};
    terrain.paint(area[0], area[1], area[2], area[3], cost);
  }

  void build_grid() {
    terrain.world.create(Position{corner}, NavGrid{.cell = cell, .columns = 40, .rows = 40});
    for (int index = 0; index < 12; ++index) {
      paint(12, 1, NavCosts::wall);
      paint(1, 12, NavCosts::wall);
      paint(5, 5, one_of<std::uint8_t>(random, {1, 2, 5, 254}));
    }
  }

  Entity add_box() {
    const Vec3 size{random.uniform(0.2F, 7), random.uniform(0.1F, 2.5F), random.uniform(0.2F, 1)};
    const Vec3 centre = point() + (up * (size.y / 2));
    return terrain.wall(box(size), centre, axis_angle(up, random.uniform(0, 3)));
  }

  void build_mesh() {
    terrain.block(corner - up, corner + Vec3{side, 0, side});
    terrain.world.create(NavMesh{});
    for (int index = 0; index < 12; ++index) {
      add_box();
    }
  }

  Random random;
  Terrain terrain;
  Vec3 corner;
  float cell;
  float side;
};

/// How many are still on their way. It checks where each one is.
int on_their_way(RandomLevel& level) {
  const Navigator navigator(level.terrain.world);
  int count = 0;
  Query<const Agent, const Position, const Destination>(level.terrain.world)
      .each([&](const Agent& agent, const Position& position, const Destination& destination) {
        EXPECT_THAT(navigator.nearest_walkable(position, agent.radius),
                    testing::Optional(IsNear(Vec3{position}, 0.05F * level.cell)));
        EXPECT_EQ(agent.state != AgentState::unreachable,
                  navigator.reachable(position, destination, agent.radius) ||
                      !navigator.clear_line(destination, destination, agent.radius))
            << "an agent gives up only on a goal that is walkable, and cut off";
        count += agent.state == AgentState::moving || agent.state == AgentState::searching ? 1 : 0;
      });
  return count;
}

TEST_P(EitherGround, OnRandomLevelsEveryAgentArrivesOrGivesUp) {
  for (std::uint64_t seed = 0; seed < (GetParam() ? 25U : 100U); ++seed) {
    SCOPED_TRACE(seed);
    RandomLevel level(GetParam(), seed);
    level.terrain.tick();
    const int ticks_per_second = static_cast<int>(std::lround(1 / level.terrain.world.time().dt));
    for (int second = 0; second < 300 && on_their_way(level) != 0; ++second) {
      level.terrain.tick(ticks_per_second);
    }
    EXPECT_EQ(on_their_way(level), 0);
  }
}

template <class T>
void toggle(World& world, Entity entity) {
  if (world.has<T>(entity)) {
    world.remove<T>(entity);
  } else {
    world.add<T>(entity);
  }
}

TEST_P(EitherGround, AfterRandomEditsOfTheGroundACloneGoesOnAsTheOriginalDoes) {
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    RandomLevel level(GetParam(), seed);
    World& own = level.terrain.world;
    Random& random = level.random;
    const Entity ground = GetParam() ? own.create(Position{level.corner}) : own.holder<NavGrid>();
    const Entity crate = level.add_box();
    const Entity second_mesh = own.create(NavMesh{.radius = 0.6F});
    const Entity door = own.create(Position{level.point()}, NavObstacle{{level.side / 3, 4, 1}});
    const std::vector<Entity> agents = Query<With<Agent>>(own).entities();
    const std::vector<std::function<void()>> edits{
        [&] {
          own.add(ground, NavGrid{.cell = level.cell,
                                  .columns = 5 + whole_below(random, 60),
                                  .rows = 5 + whole_below(random, 60)});
        },
        [&] { own.remove<NavGrid>(ground); },
        [&] { toggle<Disabled>(own, ground); },
        [&] { toggle<Disabled>(own, second_mesh); },
        [&] { toggle<Disabled>(own, door); },
        [&] { toggle<Disabled>(own, crate); },
        [&] { toggle<Disabled>(own, agents[random.below(20)]); },
        [&] { toggle<Agent>(own, crate); },
        [&] { toggle<physics::Character>(own, crate); },
        [&] { own.set(door, Position{level.point()}); },
        [&] { own.set(agents[random.below(20)], Agent{.radius = 0.55F * level.cell}); },
        [&] { own.add(agents[random.below(20)], Follow{agents[0]}); },
        [&] { level.paint(9, 9, one_of<std::uint8_t>(random, {0, 3, NavCosts::wall})); }};
    for (int round = 0; round < 25; ++round) {
      const std::uint32_t edit = random.below(static_cast<std::uint32_t>(edits.size()));
      level.terrain.tick();
      edits[edit]();
      World copy = own.clone();
      if (round % 2 == 0) {
        orrery::detail::restore(copy, saved_from(own));
      }
      Schedule other(copy, level.terrain.pool, level.terrain.module, Simd::scalar);
      for (int step = 0; step < 3; ++step) {
        level.terrain.tick();
        other.tick();
      }
      ASSERT_EQ(navigation::detail::ground_fingerprint(copy),
                navigation::detail::ground_fingerprint(own))
          << seed << ' ' << round << ' ' << edit;
      ASSERT_EQ(copy.hash(), own.hash()) << seed << ' ' << round << ' ' << edit;
    }
  }
}

}  // namespace
}  // namespace orrery::test
