// Meshes: what is baked from which colliders, floors, links, and how short the paths are.
#include <set>

#include "navigation/terrain.hpp"

namespace orrery::test {
namespace {

/// A ground floor of 30 by 20 m, and over its east half a deck at 3 m.
void build_house(Terrain& terrain) {
  terrain.yard(true, 30, 20);
  terrain.block({15, 2.8F, 0}, {30, 3, 20});
}

Entity add_ramp(Terrain& terrain) {
  return terrain.wall(terrain.mesh(quad({7, 0, 14}, {7, 0, 18}, {15, 3, 18}, {15, 3, 14})));
}

TEST_F(TerrainTest, AnAgentTakesARampToTheFloorAboveItself) {
  build_house(*this);
  const Entity above = send({25, 0, 5}, {25, 3, 5}, {.lift = 0.5F});
  tick();
  EXPECT_EQ(state(above), AgentState::unreachable);
  add_ramp(*this);
  const Entity below = send({20, 0, 5}, {25, 0, 5});
  const float seconds = run(20, [&] {
    const Vec3 place = at(above);
    if (place.y > 0.9F && place.x < 14.5F) {
      EXPECT_NEAR(place.y, 0.5F + ((place.x - 7) * 3 / 8), 0.15F);
    }
  });
  EXPECT_LT(seconds, 11);
  EXPECT_THAT(at(above), IsNear(Vec3{25, 3.5F, 5}, 0.025F));
  EXPECT_THAT(at(below), IsNear(Vec3{25, 0, 5}, 0.025F));
}

TEST_F(TerrainTest, ALinkIsCrossedOnlyTheWayThatItGoesAndWhileItIsOn) {
  build_house(*this);
  const Entity jump = world.create(Position{{15, 0, 5}}, NavLink{{0.5F, 3, 0}, {-2, 0, 0}, false});
  EXPECT_FALSE(Navigator(world).reachable({5, 0, 5}, {25, 3, 5}));
  const std::vector<PathPoint> path = Navigator(world).find_path({25, 3, 15}, {5, 0, 5});
  ASSERT_EQ(path.size(), 4U);
  EXPECT_EQ(path[1].link, jump);

  for (int index = 0; index < 20; ++index) {
    send({25, 3, static_cast<float>(index + 1) * 0.9F}, {5, 0, 5});
  }
  std::set<Entity> jumpers;
  const float seconds = run(30, [&] {
    Query<Entity, const Agent>(world).each([&](Entity self, const Agent& agent) {
      if (agent.link == jump) {
        jumpers.insert(self);
      }
    });
  });
  EXPECT_LT(seconds, 20);
  EXPECT_EQ(jumpers.size(), 20U);

  world.set_enabled<NavLink>(jump, false);
  EXPECT_FALSE(Navigator(world).reachable({25, 3, 5}, {5, 0, 5}));
}

TEST_F(TerrainTest, AMeshIsBakedForARadiusAHeightAStepAndASlope) {
  const auto passes = [](const NavMesh& settings, const auto& build) {
    Terrain terrain;
    terrain.block({0, -1, 0}, {11, 0, 4});
    terrain.world.create(settings);
    build(terrain);
    return Navigator(terrain.world).reachable({1, 0, 2}, {10, 1.5F, 2}, settings.radius);
  };
  const auto gap = [](Terrain& on) { on.block({5, 0, 1.5F}, {6, 3, 4}); };
  EXPECT_TRUE(passes({}, gap));
  EXPECT_FALSE(passes({.radius = 0.8F}, gap));
  const auto beam = [](Terrain& on) { on.block({5, 1.5F, 0}, {6, 3, 4}); };
  EXPECT_FALSE(passes({}, beam));
  EXPECT_TRUE(passes({.height = 1.4F}, beam));
  const auto step = [](Terrain& on) { on.block({5, 0, 0}, {11, 0.5F, 4}); };
  EXPECT_FALSE(passes({}, step));
  EXPECT_TRUE(passes({.step_height = 0.5F}, step));
  const auto slope = [](Terrain& on) {
    on.wall(on.mesh(quad({5, 0, 0}, {5, 0, 4}, {7, 1.5F, 4}, {7, 1.5F, 0})));
    on.block({7, 0, 0}, {11, 1.5F, 4});
  };
  EXPECT_TRUE(passes({}, slope));
  EXPECT_FALSE(passes({.max_slope = to_radians(30)}, slope));
}

TEST_F(TerrainTest, OnlyWhatIsSolidAndStaysPutIsBaked) {
  yard(true, 11, 4);
  const auto blocked_by = [&](const auto& change) {
    const Entity wall = block({5, 0, 0}, {6, 3, 4});
    change(wall);
    tick();
    const bool blocked = !Navigator(world).reachable({1, 0, 2}, {10, 0, 2});
    world.destroy(wall);
    return blocked;
  };
  EXPECT_TRUE(blocked_by([](Entity) {}));
  EXPECT_TRUE(blocked_by([&](Entity wall) { world.set(wall, ball(2.5F)); }));
  EXPECT_FALSE(blocked_by([&](Entity wall) { world.add(wall, RigidBody{.kinematic = true}); }));
  EXPECT_FALSE(blocked_by(
      [&](Entity wall) { edit<Collider>(wall, [](Collider& own) { own.trigger = true; }); }));
  EXPECT_FALSE(blocked_by([&](Entity wall) {
    const Entity cart = world.create(Position{});
    world.add(wall, Parent{cart});
    tick();
    EXPECT_FALSE(Navigator(world).reachable({1, 0, 2}, {10, 0, 2}));
    world.add(cart, Agent{.manual = true});
  }));
}

TEST_F(TerrainTest, APointInASolidBuildingGoesToTheStreetAndNotInsideOrToTheRoof) {
  yard(true, 30, 30);
  block({5, 0, 5}, {25, 3, 22});
  EXPECT_THAT(Navigator(world).nearest_walkable({15, 0, 15}).value(),
              IsNear(Vec3{15, 0, 22.3F}, 0.2F));
  EXPECT_THAT(Navigator(world).nearest_walkable({15, 3, 15}).value(),
              IsNear(Vec3{15, 3, 15}, 0.01F));
}

TEST_F(TerrainTest, EachAgentTakesTheMeshOfItsSize) {
  yard(true, 20, 12);
  world.create(NavMesh{.radius = 1});
  block({9, 0, 1.5F}, {10, 3, 8});
  const Navigator navigator(world);
  EXPECT_LT(length_of(navigator.find_path({3, 0, 1.5F}, {17, 0, 1.5F}, 0.2F)), 14.2F);
  EXPECT_GT(length_of(navigator.find_path({3, 0, 1.5F}, {17, 0, 1.5F}, 0.6F)), 20);
}

TEST_F(TerrainTest, PathsOverAMeshAreClearAndAsShortAsOverAFineGrid) {
  Random random(24);
  Terrain fine;
  yard(true, 48, 48);
  fine.world.create(NavGrid{.cell = 0.125F, .columns = 384, .rows = 384});
  std::vector<Aabb> boxes;
  for (int index = 0; index < 36; ++index) {
    const std::array sides{random.below(3), random.below(3), 2 + random.below(3),
                           2 + random.below(3)};
    const Vec3 low{
        static_cast<float>((8 * (index % 6)) + 1) + static_cast<float>(sides[0]), 0,
        (8 * std::floor(static_cast<float>(index) / 6)) + 1 + static_cast<float>(sides[1])};
    const Vec3 size{static_cast<float>(sides[2]), 3, static_cast<float>(sides[3])};
    block(low, low + size);
    fine.obstacle(low.x, low.z, size.x, size.z);
    boxes.push_back(expand({low, low + size}, 0.1F));
  }
  const Navigator navigator(world);
  const Navigator reference(fine.world);
  float ours = 0;
  float shortest = 0;
  for (int problem = 0; problem < 150; ++problem) {
    // Whole numbers put many of them on the sides of tiles and polygons.
    const auto point = [&] {
      const Vec3 wanted{static_cast<float>(random.below(48)), 0,
                        static_cast<float>(random.below(48))};
      return navigator.nearest_walkable(wanted).value();
    };
    const std::array ends{point(), point()};
    const std::vector<PathPoint> path = navigator.find_path(ends[0], ends[1]);
    ASSERT_FALSE(path.empty());
    for (std::size_t index = 1; index < path.size(); ++index) {
      ASSERT_TRUE(navigator.clear_line(path[index - 1].point, path[index].point)) << problem;
      for (int sample = 0; sample <= 40; ++sample) {
        const Vec3 on =
            interpolate(path[index - 1].point, path[index].point, static_cast<float>(sample) / 40);
        ASSERT_TRUE(
            std::ranges::none_of(boxes, [&](const Aabb& box) { return contains(box, on); }));
      }
    }
    const float best = length_of(reference.find_path(ends[0], ends[1]));
    EXPECT_LT(length_of(path), (1.05F * best) + 0.3F) << problem;
    ours += length_of(path);
    shortest += best;
  }
  EXPECT_LT(ours, 1.01F * shortest);
}

TEST_F(TerrainTest, AgentsKeepToHillsAcrossTiles) {
  const auto height = [](float x, float z) { return sin_cos(x / 3).sin + sin_cos(z / 4).cos; };
  wall(mesh(terrain(30, 1, height)));
  world.create(NavMesh{});
  Random random(25);
  for (int index = 0; index < 12; ++index) {
    const std::array ends{random_vector(random, 13), random_vector(random, 13)};
    send(from_xz(to_xz(ends[0]), height(ends[0].x, ends[0].z)),
         from_xz(to_xz(ends[1]), height(ends[1].x, ends[1].z)));
  }
  EXPECT_LT(run(15,
                [&] {
                  for (const Vec3& place : places()) {
                    ASSERT_NEAR(place.y, height(place.x, place.z), 0.25F);
                  }
                }),
            10);
}

TEST_F(TerrainTest, ABakeSavesAllTilesButThoseThatHaveChangedAndChangesNoResult) {
  build_house(*this);
  add_ramp(*this);
  const std::string bytes = navigation::detail::bake_meshes(world).bytes;
  const std::uint64_t all = work().tiles;
  for (const bool changed : {false, true}) {
    Terrain other;
    add_asset(other.world, "nav", bytes);
    add_ramp(other);
    build_house(other);
    other.edit<NavMesh>(Query<With<NavMesh>>(other.world).entities()[0],
                        [](NavMesh& own) { own.baked = "nav"; });
    if (changed) {
      other.block({3, 0, 3}, {4, 1, 4});
    }
    EXPECT_EQ(other.work().tiles, changed ? 1U : 0U);
    EXPECT_EQ(navigation::detail::bake_meshes(other.world).bytes == bytes, !changed);
    other.tick();
    EXPECT_THAT(other.log, testing::SizeIs(changed ? 1 : 0));
  }
  EXPECT_GT(all, 6U);
  std::string damaged = bytes;
  damaged[bytes.size() / 2] ^= 1;
  EXPECT_THROW(navigation::BakedMeshes{std::as_bytes(std::span(damaged))}, Error);
}

TEST_F(TerrainTest, ALevelPastTheLimitIsLoggedAndASizeBringsItWithin) {
  block({-5000, -1, -5000}, {5000, 0, 5000});
  const Entity ground = world.create(NavMesh{});
  const Entity agent = send({}, {3, 0, 3});
  tick(2);
  EXPECT_THAT(log, testing::ElementsAre(testing::HasSubstr("give the NavMesh a size")));
  EXPECT_EQ(state(agent), AgentState::unreachable);
  world.set(ground, NavMesh{.size = {10, 10, 10}});
  EXPECT_LT(run(3), 3);
  EXPECT_NEAR(Navigator(world).nearest_walkable({30, 0, 0}).value().x, 4.75F, 0.15F);
}

}  // namespace
}  // namespace orrery::test
