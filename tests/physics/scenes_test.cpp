// Physics as a scene has it.
#include <map>

#include <orrery/ecs/audience.hpp>
#include <orrery/ecs/replication_bounds.hpp>
#include <orrery/ecs/sub_scene.hpp>
#include <orrery/server/test_world.hpp>

#include "application.hpp"
#include "physics/sandbox.hpp"
#include "support/scratch.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

std::string refusal_of(const std::string& entity) {
  const std::string scene =
      "modules = ['physics']\nentities.other = {}\n[entities.crate]\n" + entity;
  return message_of([&] { const TestWorld game({.scenes = {{"yard", scene}}}); });
}

TEST(PhysicsScenes, AnEntityThatPhysicsCannotTakeIsRefusedWithItsNameAndLine) {
  using testing::HasSubstr;
  EXPECT_THAT(refusal_of("Collider = { size = [1, 0, 1] }"),
              HasSubstr("yard.toml:3:1: 'crate': a part of the size is 0, and must be from"));
  EXPECT_THAT(refusal_of("Collider = { shape = 'sphere', radius = -1 }"),
              HasSubstr("the radius is -1"));
  EXPECT_THAT(refusal_of("RigidBody = { mass = 0 }"), HasSubstr("'crate': RigidBody.mass is 0"));
  EXPECT_THAT(refusal_of("RigidBody = { mass = nan }"), HasSubstr("yard.toml:4:"));
  EXPECT_THAT(refusal_of("Collider = { shape = 'mesh', asset = 'x' }"),
              HasSubstr("unknown asset 'x'"));
  EXPECT_THAT(refusal_of("Character = {}"), HasSubstr("a capsule or a sphere"));
  EXPECT_THAT(refusal_of("Joint = { axis = [0, 0, 0] }"), HasSubstr("Joint.axis is 0"));
  EXPECT_EQ(refusal_of("Collider = {}\nRigidBody = {}"), "(nothing was thrown)");
}

TEST(PhysicsScenes, WhatOnlyTheWorldCanFindWrongIsLoggedInTheFirstTick) {
  TestWorld game({.scenes = {{"yard", R"(modules = ["physics"]
entities.mirror = { Scale = [-1, 1, 1], children.floor.Collider = {} })"}}});
  game.tick();
  EXPECT_THAT(game.log(), testing::ElementsAre(testing::HasSubstr("a part of the Scale is -1")));
}

TEST(PhysicsScenes, ARagdollIsAPrefabWithChildrenWhichLeaveItsFrameAndGoWithIt) {
  TestWorld game({.scenes = {{"yard", R"(modules = ["physics"]
spawners = [{ prefab = "doll", grid = { x = 2, spacing = 10 } }]
[prefabs.doll]
Position = [0, 5, 0]
Euler = { y = 90 }
Scale = [2, 2, 2]
Collider = {}
RigidBody = { kinematic = true }
children.arm = { Position = [1, 0, 0], Collider = {}, RigidBody = {}, Joint = { base = "doll" } })"}}});
  game.tick(30);
  World& world = game.world();
  const Query<const Position, const Scale, With<Joint>, Without<Parent>> arms(world);
  EXPECT_THAT(arms.values<Position>(),
              testing::UnorderedElementsAre(IsNear(Vec3{-5, 5, -2}, 0.002F),
                                            IsNear(Vec3{5, 5, -2}, 0.002F)));
  EXPECT_NEAR(arms.values<Scale>().at(0).z, 2, 1e-5);
  world.destroy(world.get<Joint>(arms.entities()[0]).base);
  EXPECT_EQ(arms.count(), 1U);
}

TEST(PhysicsScenes, ABodyThatLeavesItsParentStaysAsHiddenAsItWas) {
  TestWorld game({.scenes = {{"yard", R"(modules = ["physics"]
entities.spy.Audience.teams = 2
entities.spy.Owner.player = "plain"
entities.spy.children.coat.children.arm.RigidBody.mass = 1
entities.spy.children.hat = { Audience.teams = 4, RigidBody.mass = 2 }
entities.spare = { Disabled = {}, children.arm.RigidBody.mass = 3 }
entities.plain.children.arm.RigidBody.mass = 4)"}}});
  game.tick(2);
  World& world = game.world();
  std::map<float, std::pair<Teams, bool>> found;
  for (const Entity body :
       Query<With<RigidBody>, Without<Parent>, Including<Disabled>>(world).entities()) {
    const auto* audience = world.find<Audience>(body);
    found[world.get<RigidBody>(body).mass] = {audience != nullptr ? audience->teams : 99,
                                              world.has<Disabled>(body)};
  }
  EXPECT_EQ(found,
            (decltype(found){{1, {2, false}}, {2, {4, false}}, {3, {99, true}}, {4, {99, false}}}));
  const Query<const RigidBody, With<Owner>> owned(world);
  ASSERT_EQ(owned.count(), 1U);
  EXPECT_EQ(owned.values<RigidBody>().at(0).mass, 1);
}

TEST(PhysicsScenes, ASleeperFallsWhenTheSubSceneOfItsFloorIsUnloaded) {
  TestWorld game({.scenes = {{"yard", R"(modules = ["physics"]
scenes.deck.file = "deck"
entities.ground = { Position = [0, -5.5, 0], Collider = { size = [20, 1, 20] } }
entities.crate = { Position = [0, 1, 0], Collider = {}, RigidBody = {} })"},
                             {"deck", "entities.planks.Collider.size = [9, 1, 9]"}}});
  game.tick(60);
  const Entity crate = Query<With<RigidBody>>(game.world()).entities().at(0);
  ASSERT_TRUE(game.world().get<RigidBody>(crate).asleep);
  game.world().remove<RequestLoad>(Query<With<SubScene>>(game.world()).entities().at(0));
  game.restart();
  game.tick(120);
  EXPECT_NEAR(game.world().get<Position>(crate).y, -4.5, 0.002);
}

struct WallOrder {
  float x = 0;
};
ORRERY_STRUCT(WallOrder, field(x));

Answer build_wall(const WallOrder& order, CollisionWorld colliders, Contacts contacts,
                  Commands commands) {
  if (!colliders.overlap({box(), {order.x, 0, 0}}).empty() || !contacts.began().empty()) {
    return Answer::reject("taken");
  }
  commands.create(Position{{order.x, 0, 0}}, box());
  return Answer::accept();
}

TEST(PhysicsScenes, AHandlerSeesTheColliderThatTheOneBeforeItMade) {
  TestWorld game({.modules = {{"walls", accept_service_command<build_wall>}},
                  .scenes = {{"yard", R"(modules = ["physics", "walls"])"}}});
  const Entity builder = game.service("builder");
  EXPECT_FALSE(game.send(builder, WallOrder{1}).rejection);
  EXPECT_EQ(game.send(builder, WallOrder{1.5F}).rejection, "taken");
  EXPECT_FALSE(game.send(builder, WallOrder{3}).rejection);
}

class LevelFiles : public testing::Test {
 protected:
  /// Loads a scene whose level is the model as text, with its buffer at this address.
  TestWorld& load(const std::string& uri, const std::string& more = "") {
    model.json["buffers"][0]["uri"] = uri;
    std::ignore = folder.write("Level.GLTF", model.json.dump(2));
    const std::string scene = folder.write("level.toml", R"(modules = ["physics"]
assets.level = "Level.GLTF"
[entities.ground]
Collider = { shape = "mesh", asset = "level" }
)" + more);
    return game.emplace(Application{}, TestOptions{.scene = scene});
  }

  Scratch folder;
  Model model{flat_terrain(2, 5)};
  std::optional<TestWorld> game;
};

TEST_F(LevelFiles, AGltfFileTakesItsBufferFromBesideItAndASaveKnowsIfThatChanges) {
  std::ignore = folder.write("my level.bin", model.buffer);
  EXPECT_EQ(CollisionWorld(load("my%20level.bin").world()).raycast({up, -up}, 9).distance, 1);
  game->restart();
  std::ignore = folder.write("my level.bin", Model(flat_terrain(2, 6)).buffer);
  EXPECT_THROWS(game->restart(), "the asset 'level' is not the one that the world was saved with");
}

TEST_F(LevelFiles, OneThatWillNotDoIsRefusedWithTheEntityOrTheFile) {
  EXPECT_THROWS(load("gone.bin"), "gone.bin");
  EXPECT_THROWS(load("a/../../level.bin"),
                "Level.GLTF: each of its buffers must be in its own folder");
  EXPECT_THROWS(load(folder.write("level.bin", model.buffer)), "must be in its own folder");
  EXPECT_THROWS(load("level.bin", "RigidBody = {}"),
                "'ground': a mesh or a height field cannot be dynamic");
  EXPECT_THROWS(
      load("level.bin", "[entities.rock]\nCollider = { shape = 'hull', asset = 'level' }"),
      "level.toml:5:1: 'rock': a hull needs the asset 'level', whose file will not do: its hull is "
      "flat");
  model.json["accessors"][0]["count"] = 99;
  EXPECT_THROWS(load("level.bin"),
                "'ground': a mesh needs the asset 'level', whose file will not do");
}

TEST(PhysicsScenes, ThePyramidStandsAndFallsAsleep) {
  TestWorld game(simulations::application(), {.scene = "pyramid", .set = {"layers=6"}});
  const Query<const Position, const RigidBody> cubes(game.world());
  const std::vector<Position> start = cubes.values<Position>();
  ASSERT_EQ(start.size(), 91U);
  EXPECT_THAT(start[0], IsNear(Vec3{-2.625F, 0.5F, -2.625F}, 1e-5F));
  EXPECT_THAT(start[90], IsNear(Vec3{0, 5.5F, 0}, 1e-5F));
  game.tick(90);
  const std::vector<Position> now = cubes.values<Position>();
  for (std::size_t index = 0; index < now.size(); ++index) {
    ASSERT_THAT(now[index], IsNear(start[index], 0.005F));
  }
  EXPECT_EQ(std::ranges::count(cubes.values<RigidBody>(), true, &RigidBody::asleep), 91);
}

TEST(PhysicsScenes, ThePileLandsOnItsHillsWhichEveryViewOfThemGets) {
  TestWorld game(simulations::application(), {.scene = "pile", .set = {"bodies=103"}});
  game.tick(240);
  const Query<const Position, With<RigidBody>> bodies(game.world());
  EXPECT_EQ(bodies.count(), 103U);
  for (const Position& position : bodies.values<Position>()) {
    ASSERT_TRUE(contains({{-15, 0.2F, -15}, {15, 7, 15}}, position)) << to_text(position);
  }
  const auto bounds = Query<const ReplicationBounds>(game.world()).values<ReplicationBounds>();
  ASSERT_EQ(bounds.size(), 1U);
  EXPECT_NEAR(bounds[0].size.x, 30, 1e-3);
}

}  // namespace
}  // namespace orrery::test
