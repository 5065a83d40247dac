#include "spawn_and_remove.hpp"

#include <map>

#include <gmock/gmock.h>

#include <orrery/ecs/appearance.hpp>
#include <orrery/ecs/noise.hpp>
#include <orrery/ecs/query.hpp>

#include "support/shipped.hpp"
#include "turning.hpp"

namespace orrery::test {
namespace {

using spawn_and_remove::LifeTime;

struct Cube {
  Entity id;
  float life;
  bool green;

  bool operator==(const Cube&) const = default;
};

using Field = std::map<std::pair<int, int>, Cube>;

// Also checks what every cube must be, whenever it was made.
Field read_field(World& world) {
  Field field;
  Query<Entity, const Position, const LifeTime, const turning::RotationSpeed, const Appearance>(
      world)
      .each([&](Entity id, const Position& at, LifeTime life, auto speed, const Appearance& look) {
        const float i = std::round(at.x / 1.3F);
        const float j = std::round(at.z / 1.3F);
        EXPECT_EQ(at, (Vec3{1.3F * i, 2 * noise(0.21F * i, 0.21F * j), 1.3F * j}));
        EXPECT_TRUE(speed.radians_per_second >= to_radians(25) &&
                    speed.radians_per_second <= to_radians(90));
        const Cube cube{id, life.seconds, look.colour.g > look.colour.r};
        EXPECT_TRUE(field.emplace(std::pair(i, j), cube).second);
      });
  return field;
}

TEST(SpawnAndRemove, EachPlaceFollowsItsRulesTickByTick) {
  const auto simulation = load_shipped(
      "spawn-and-remove",
      {.world = {.tick_rate = 5}, .threads = 2, .overrides = {"count_x=12", "count_y=7"}});
  EXPECT_EQ(simulation->world().size(), 1U);
  simulation->tick();
  Field model = read_field(simulation->world());
  ASSERT_EQ(model.size(), 84U);
  EXPECT_EQ(model.rbegin()->first, std::pair(11, 6));
  EXPECT_TRUE(std::ranges::none_of(model, [](const auto& cube) { return cube.second.green; }));
  std::multimap<int, std::pair<int, int>> queue;
  std::vector<float> lives;
  for (int tick = 2; tick < 1000; ++tick) {
    simulation->tick();
    const Field field = read_field(simulation->world());
    for (auto& [place, cube] : model) {
      cube.life -= 0.2F;
      if (cube.life < 0) {
        queue.emplace(tick + 5, place);
      }
    }
    std::erase_if(model, [](const auto& cube) { return cube.second.life < 0; });
    for (auto [due, end] = queue.equal_range(tick); due != end; ++due) {
      const Cube& fresh = field.at(due->second);
      model[due->second] = {fresh.id, lives.emplace_back(fresh.life), true};
    }
    ASSERT_EQ(field, model) << "tick " << tick;
  }
  EXPECT_THAT(std::ranges::min(lives), testing::AllOf(testing::Ge(10), testing::Lt(13)));
  EXPECT_THAT(std::ranges::max(lives), testing::AllOf(testing::Gt(97), testing::Le(100)));
}

TEST(SpawnAndRemove, ChunksAndIndicesStayLevelUnderChurn) {
  const auto simulation =
      load_shipped("spawn-and-remove", {.world = {.tick_rate = 1}, .overrides = {"count_y=30"}});
  const auto footprint = [&] {
    const detail::Storage& storage = simulation->world().storage();
    std::size_t rows = 0;
    for (const auto& archetype : storage.archetypes()) {
      for (const auto& chunk : archetype->chunks()) {
        rows += chunk->capacity;
      }
    }
    return std::tuple(rows, storage.archetypes().size(), storage.entities().indices());
  };
  run_ticks(*simulation, 300);
  const auto early = footprint();
  run_ticks(*simulation, 900);
  EXPECT_EQ(footprint(), early);
  EXPECT_LT(std::get<0>(early), 2 * simulation->world().size());
}

}  // namespace
}  // namespace orrery::test
