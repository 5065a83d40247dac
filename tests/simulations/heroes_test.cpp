// The heroes simulation beside a naive model of its rules, which shares no code with it.
#include "heroes.hpp"

#include <cmath>
#include <map>
#include <set>

#include <gmock/gmock.h>

#include <orrery/ecs/position.hpp>
#include <orrery/ecs/query.hpp>

#include "support/shipped.hpp"

namespace orrery::test {
namespace {

using namespace heroes;
using server::Simulation;
using server::SimulationOptions;

std::unique_ptr<Simulation> load(const SimulationOptions& options) {
  return load_shipped("heroes", options);
}

struct Point {
  float x;
  float z;

  bool operator==(const Point&) const = default;
};

struct ModelHero {
  Point at;
  Entity target;

  bool operator==(const ModelHero&) const = default;
};

struct Model {
  std::map<Entity, ModelHero> heroes;
  std::map<Entity, Point> targets;

  bool operator==(const Model&) const = default;

  static Model of(World& world) {
    Model model;
    Query<Entity, const Position>(world).each([&](Entity entity, const Position& position) {
      EXPECT_EQ(position.y, 0);
      if (world.has<Hero>(entity)) {
        const auto* has = world.find<HasTarget>(entity);
        model.heroes[entity] = {{position.x, position.z}, has != nullptr ? has->target : Entity{}};
      } else if (world.has<Target>(entity)) {
        model.targets[entity] = {position.x, position.z};
      }
    });
    return model;
  }

  [[nodiscard]] Entity nearest_to(Point from) const {
    Entity nearest;
    float least = INFINITY;
    for (const auto& [target, at] : targets) {
      const float squared =
          ((at.x - from.x) * (at.x - from.x)) + ((at.z - from.z) * (at.z - from.z));
      if (squared < least) {
        least = squared;
        nearest = target;
      }
    }
    return nearest;
  }

  /// One tick without respawning. Returns the heroes that reached each target, in id order.
  std::map<Entity, std::vector<Entity>> tick(float dt) {
    std::map<Entity, std::vector<Entity>> reached;
    for (auto& [id, hero] : heroes) {
      if (!hero.target) {
        hero.target = nearest_to(hero.at);
        continue;
      }
      if (!targets.contains(hero.target)) {
        hero.target = {};
        continue;
      }
      const Point goal = targets.at(hero.target);
      const float dx = goal.x - hero.at.x;
      const float dz = goal.z - hero.at.z;
      const float distance = std::sqrt((dx * dx) + (dz * dz));
      if (distance <= 0.01F) {
        reached[std::exchange(hero.target, {})].push_back(id);
      } else {
        hero.at = distance <= dt ? goal
                                 : Point{hero.at.x + (dx * (dt / distance)),
                                         hero.at.z + (dz * (dt / distance))};
      }
    }
    std::erase_if(targets, [&](const auto& target) { return reached.contains(target.first); });
    return reached;
  }
};

TEST(Heroes, WithoutRespawnItEqualsTheModelUntilEveryTargetIsTaken) {
  for (const unsigned tick_rate : {30U, 60U}) {
    const auto simulation = load({.world = {5, tick_rate},
                                  .threads = 2,
                                  .overrides = {"heroes=60", "targets=400", "respawn=false"}});
    Model model = Model::of(simulation->world());
    ASSERT_EQ(std::pair(model.heroes.size(), model.targets.size()), std::pair(60UL, 400UL));
    for (int tick = 1, idle = 0; idle < 3; ++tick) {
      ASSERT_LT(tick, 5000);
      model.tick(1.F / static_cast<float>(tick_rate));
      simulation->tick();
      ASSERT_TRUE(Model::of(simulation->world()) == model) << "tick " << tick;
      idle += model.targets.empty() ? 1 : 0;
    }
  }
}

// The model cannot know the random places, so it checks each one and then adopts it.
TEST(Heroes, WithRespawnEachTickEqualsTheModelButForTheRandomPlaces) {
  const auto simulation = load({.threads = 3, .overrides = {"heroes=150", "targets=100"}});
  std::set<std::pair<float, float>> places;
  const auto adopt = [&](Point at) {
    EXPECT_TRUE(std::abs(at.x) <= 5 && std::abs(at.z) <= 5);
    EXPECT_TRUE(places.emplace(at.x, at.z).second) << "a random place came twice";
    return at;
  };
  Model model = Model::of(simulation->world());
  std::size_t jumps = 0;
  for (int tick = 1; tick <= 600; ++tick) {
    const Model before = model;
    const auto reached = model.tick(1.F / 60);
    simulation->tick();
    const Model actual = Model::of(simulation->world());
    for (const auto& [target, arrivals] : reached) {
      for (const Entity hero : std::span(arrivals).subspan(1)) {
        EXPECT_NE(actual.heroes.at(hero).at, before.heroes.at(hero).at);
        model.heroes[hero].at = adopt(actual.heroes.at(hero).at);
        ++jumps;
      }
    }
    for (const auto& [target, at] : actual.targets) {
      if (!before.targets.contains(target)) {
        model.targets[target] = adopt(at);
      }
    }
    ASSERT_EQ(actual.targets.size(), 100U);
    ASSERT_TRUE(actual == model) << "tick " << tick;
  }
  EXPECT_GT(jumps, 10U);
  EXPECT_GT(places.size(), 500U);
}

TEST(Heroes, ATieGoesToTheLowestIdAndTheHeroMovesFromTheNextTick) {
  const auto simulation = load({.overrides = {"heroes=1", "targets=3"}});
  World& world = simulation->world();
  const Model start = Model::of(world);
  const Entity hero = start.heroes.begin()->first;
  world.set(hero, Position{});
  auto target = start.targets.begin();
  const Entity lowest = target->first;
  for (const Vec3 place : {Vec3{0, 0, 2}, Vec3{-2, 0, 0}, Vec3{2, 0, 0}}) {
    world.set((target++)->first, Position{place});
  }
  simulation->tick();
  EXPECT_EQ(world.get<HasTarget>(hero).target, lowest);
  EXPECT_EQ(world.get<Position>(hero), Vec3{});
  simulation->tick();
  EXPECT_FLOAT_EQ(world.get<Position>(hero).z, 1.F / 60);
}

TEST(Heroes, TheSquaresSideIsTheRootOfTheTargetsAndAtLeastTen) {
  for (const auto& [targets, side] : {std::pair{"targets=10000", 100.F}, {"targets=4", 10.F}}) {
    float reach = 0;
    for (const auto& [id, hero] : Model::of(load({.overrides = {targets}})->world()).heroes) {
      reach = std::max({reach, std::abs(hero.at.x), std::abs(hero.at.z)});
    }
    EXPECT_THAT(reach, testing::AllOf(testing::Gt(side * 0.49F), testing::Le(side / 2)));
  }
}

TEST(Heroes, TheIndexIsRefreshedBesideTheChase) {
  using testing::ElementsAre;
  EXPECT_THAT(load({})->schedule().stages(),
              ElementsAre(ElementsAre("index for seek", "chase", "arrive"), ElementsAre("seek"),
                          ElementsAre("index for touch"), ElementsAre("touch"),
                          ElementsAre("walk", "take")));
}

// The same on every processor and compiler. If it changes, so has every user's simulation.
TEST(Heroes, TheHashAfterTenSecondsIsPinned) {
  const auto simulation = load({});
  for (int tick = 0; tick < 600; ++tick) {
    simulation->tick();
  }
  EXPECT_EQ(simulation->world().hash(), 0xe84a426a8dffd508);
}

}  // namespace
}  // namespace orrery::test
