// Physics and navigation in a World with no server.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <orrery/ecs/asset_name.hpp>
#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/replication_bounds.hpp>
#include <orrery/ecs/schedule.hpp>
#include <orrery/ecs/text.hpp>
#include <orrery/navigation.hpp>
#include <orrery/physics.hpp>

namespace harbour {
namespace {

using namespace orrery;
using namespace orrery::navigation;
using namespace orrery::physics;
using testing::StartsWith;

/// A floor whose top is at a height of 0.
class CompatibleBodies : public testing::Test {
 protected:
  static Module both() {
    Module module;
    module.use(physics::install);
    module.use(navigation::install);
    return module;
  }

  void run(int ticks) {
    for (; ticks != 0; --ticks) {
      schedule_.tick();
    }
  }
  World& world() { return world_; }
  Schedule& schedule() { return schedule_; }
  [[nodiscard]] Entity floor() const { return floor_; }

 private:
  World world_;
  JobPool pool_{1};
  Schedule schedule_{world_, pool_, both()};
  Entity floor_ = world_.create(Position{{0, -0.5F, 0}}, Collider{.size = {20, 1, 20}});
};

// Scenes, the admin API and saves use these names, and games rely on the defaults. A component may
// gain fields at its end.
TEST(CompatibleComponents, KeepTheirFieldsAndDefaults) {
  EXPECT_THAT(to_text(Collider{}),
              StartsWith("Collider{shape: box, size: {x: 1, y: 1, z: 1}, radius: 0.5, height: 2, "
                         "centre: {x: 0, y: 0, z: 0}, asset: \"\", friction: 0.5, restitution: 0, "
                         "layers: 1, mask: 4294967295, trigger: false"));
  EXPECT_THAT(
      to_text(ColliderPart{}),
      StartsWith("ColliderPart{shape: box, size: {x: 1, y: 1, z: 1}, radius: 0.5, height: 2, "
                 "centre: {x: 0, y: 0, z: 0}, rotation: {x: 0, y: 0, z: 0, w: 1}, asset: \"\""));
  EXPECT_THAT(
      to_text(RigidBody{}),
      StartsWith("RigidBody{mass: 1, velocity: {x: 0, y: 0, z: 0}, angular_velocity: {x: 0, y: 0, "
                 "z: 0}, force: {x: 0, y: 0, z: 0}, torque: {x: 0, y: 0, z: 0}, impulse: {x: 0, y: "
                 "0, z: 0}, angular_impulse: {x: 0, y: 0, z: 0}, damping: 0, angular_damping: 0, "
                 "gravity_scale: 1, lock_position: {x: false, y: false, z: false}, lock_rotation: "
                 "{x: false, y: false, z: false}, kinematic: false, asleep: false"));
  EXPECT_THAT(
      to_text(Joint{}),
      StartsWith("Joint{kind: fixed, body: none, base: none, anchor: {x: 0, y: 0, z: 0}, axis: {x: "
                 "0, y: 1, z: 0}, base_anchor: {x: 0, y: 0, z: 0}, limited: false, low: 0, high: "
                 "0, swing: 3.1415927, motor_speed: 0, motor_force: 0, collide: false, attached: "
                 "false, rest_rotation: {x: 0, y: 0, z: 0, w: 1}, rest_length: 0"));
  EXPECT_THAT(
      to_text(Character{}),
      StartsWith("Character{move: {x: 0, y: 0, z: 0}, jump: 0, step_height: 0.35, max_slope: "
                 "0.87266463, push_force: 500, gravity_scale: 1, velocity: {x: 0, y: 0, z: 0}, "
                 "ground: none, ground_normal: {x: 0, y: 1, z: 0}, ground_point: {x: 0, y: 0, z: "
                 "0}, ground_anchor: {x: 0, y: 0, z: 0}, carried: {x: 0, y: 0, z: 0}"));
  EXPECT_THAT(to_text(Agent{}),
              StartsWith("Agent{radius: 0.25, speed: 4, stop_distance: 0, lift: 0, avoids: true, "
                         "manual: false, state: idle, velocity: {x: 0, y: 0, z: 0}, link: none"));
  EXPECT_THAT(
      to_text(NavMesh{}),
      StartsWith("NavMesh{radius: 0.25, height: 1.8, step_height: 0.35, max_slope: 0.87266463, "
                 "cell: 0, mask: 4294967295, size: {x: 0, y: 0, z: 0}, baked: \"\""));
  EXPECT_THAT(to_text(NavGrid{}), StartsWith("NavGrid{asset: \"\", cell: 1, columns: 0, rows: 0"));
  EXPECT_THAT(
      to_text(NavObstacle{}),
      StartsWith("NavObstacle{size: {x: 1, y: 1, z: 1}, centre: {x: 0, y: 0, z: 0}, round: false"));
  EXPECT_THAT(
      to_text(NavLink{}),
      StartsWith("NavLink{from: {x: 0, y: 0, z: 0}, to: {x: 0, y: 0, z: 0}, two_way: true"));
  EXPECT_THAT(to_text(Follow{}), StartsWith("Follow{target: none"));
  EXPECT_THAT(
      to_text(PhysicsSettings{}),
      StartsWith(
          "PhysicsSettings{gravity: {x: 0, y: -9.81, z: 0}, sleep: true, substep_rate: 360"));
  EXPECT_THAT(
      to_text(NavigationSettings{}),
      StartsWith("NavigationSettings{avoidance_rate: 20, search_budget: 50000, congestion: 1"));
  EXPECT_THAT(to_text(ReplicationBounds{}),
              StartsWith("ReplicationBounds{size: {x: 1, y: 1, z: 1}, centre: {x: 0, y: 0, z: 0}"));
  EXPECT_EQ(to_text(ShapeKind::hull) + to_text(ShapeKind::mesh) + to_text(JointKind::fixed) +
                to_text(JointKind::ball) + to_text(JointKind::distance) + to_text(AgentState::idle),
            "hullmeshfixedballdistanceidle");
  EXPECT_GE(ColliderPart::max_parts, 256U);
  EXPECT_GE(NavMesh::max_meshes, 8U);
  EXPECT_GE(NavGrid::max_side, 4096);
}

TEST_F(CompatibleBodies, ABodyLandsSleepsAndIsPushed) {
  world().create(PhysicsSettings{.gravity = {0, -20, 0}, .sleep = true, .substep_rate = 120});
  const Entity crate = world().create(
      Position{{0, 0.6F, 0}},
      Collider{.shape = ShapeKind::box, .friction = 0.1F, .restitution = 0, .mask = all_layers},
      RigidBody{.mass = 2, .lock_position = Axes{.x = false, .y = false, .z = true}});
  schedule().update_indexes();
  EXPECT_TRUE(schedule().warnings().empty());
  std::vector<Contact> began;
  for (int tick = 0; tick < 90; ++tick) {
    run(1);
    const Contacts contacts(world());
    began.insert(began.end(), contacts.began().begin(), contacts.began().end());
    EXPECT_TRUE(contacts.ended().empty());
  }
  ASSERT_EQ(began.size(), 1U);
  EXPECT_TRUE(began[0].a == floor() && began[0].b == crate && began[0].other(crate) == floor());
  EXPECT_TRUE(began[0].impulse > 0 && began[0].normal.y > 0.99 && !began[0].trigger);
  EXPECT_NEAR(Contacts(world()).between(crate, floor()).value().point.y, 0, 0.05);
  EXPECT_EQ(Contacts(world()).all().size(), 1U);

  auto body = world().get<RigidBody>(crate);
  EXPECT_TRUE(body.asleep && !body.kinematic);
  body.add_impulse_at({8, 0, 8}, {});
  body.add_force_at({1, 0, 0}, {0, 0, 1});
  EXPECT_EQ(body.force + body.torque + body.impulse + body.angular_impulse, (Vec3{9, 1, 8}));
  world().set(crate, body);
  run(1);
  EXPECT_NEAR(world().get<RigidBody>(crate).velocity.x, 4, 0.1);
  EXPECT_EQ(world().get<Position>(crate).z, 0);
}

TEST_F(CompatibleBodies, AMotorDrivesASliderToItsLimit) {
  const Entity lift = world().create(Position{{0, 2, 0}}, Collider{}, RigidBody{});
  const Entity joint = world().create(Joint{.kind = JointKind::slider,
                                            .body = lift,
                                            .base = floor(),
                                            .anchor = {},
                                            .axis = up,
                                            .limited = true,
                                            .low = 0,
                                            .high = 1,
                                            .motor_speed = 3,
                                            .motor_force = 100,
                                            .collide = false});
  run(60);
  EXPECT_NEAR(world().get<Position>(lift).y, 3, 0.02);
  EXPECT_TRUE(world().get<Joint>(joint).attached);
}

TEST_F(CompatibleBodies, QueriesFindCollidersOneAtATimeAndInBatches) {
  add_asset(world(), "hill", std::string(8, '\xff'));
  const Entity hill =
      world().create(Position{{50, 0, 0}}, Collider{.shape = ShapeKind::height_field,
                                                    .size = {4, 2, 4},
                                                    .asset = AssetName<Geometry>("hill"),
                                                    .layers = 2});
  const CollisionWorld colliders(world());
  const QueryFilter filter{.mask = 1, .ignore = hill, .triggers = true};
  const Ray ray{{0, 3, 0}, -up};
  const PlacedShape ball{.collider = {.shape = ShapeKind::sphere, .radius = 1},
                         .position = ray.origin,
                         .rotation = {}};
  const Hit hit = colliders.raycast(ray, 9, filter);
  EXPECT_TRUE(hit && hit.entity == floor() && hit.part == 0 && hit.normal == up);
  EXPECT_NEAR(hit.point.y, 0, 0.01);
  EXPECT_NEAR(colliders.raycast({{50.5F, 3, 1}, -up}, 9).distance, 1, 0.01);
  EXPECT_FALSE(colliders.raycast({{50.5F, 3, 1}, -up}, 9, filter));
  EXPECT_NEAR(colliders.sweep(ball, -up, 9, filter).distance, 2, 0.01);
  EXPECT_NEAR(colliders.closest(ray.origin, 9, filter).distance, 3, 0.01);
  EXPECT_NEAR(colliders.closest(ball, 9, filter).distance, 2, 0.01);
  EXPECT_TRUE(colliders.overlap(ball, filter).empty());
  EXPECT_EQ(colliders.centre_of_mass(floor()), (Vec3{0, -0.5F, 0}));

  std::array<Hit, 1> hits{};
  colliders.raycast(std::array{RayQuery{.ray = ray, .reach = 2, .filter = filter}}, hits);
  EXPECT_FALSE(hits[0]);
  colliders.sweep(
      std::array{SweepQuery{.shape = ball, .direction = -up, .reach = 9, .filter = filter}}, hits);
  EXPECT_NEAR(hits[0].distance, 2, 0.01);
  colliders.closest(std::array{ClosestQuery{.point = up, .reach = 9, .filter = filter}}, hits);
  EXPECT_NEAR(hits[0].distance, 1, 0.01);
  std::array<std::vector<Entity>, 1> found;
  colliders.overlap(std::array{OverlapQuery{.shape = {}, .filter = filter}}, found);
  EXPECT_EQ(found[0], std::vector{floor()});
}

TEST_F(CompatibleBodies, ACharacterWalksAndJumps) {
  const Entity walker = world().create(
      Position{{0, 1.01F, 0}}, Collider{.shape = ShapeKind::capsule, .radius = 0.4F, .height = 2},
      Character{.move = {2, 0, 0}, .step_height = 0.3F, .max_slope = 1, .push_force = 9});
  run(30);
  auto character = world().get<Character>(walker);
  Vec3 position = world().get<Position>(walker);
  EXPECT_NEAR(position.x, 1, 0.05);
  EXPECT_TRUE(character.ground == floor() && character.ground_normal.y > 0.99);
  character.jump = 5;
  const Push push = move_character(CollisionWorld(world()), walker, position, character, {}, 0.1F);
  EXPECT_TRUE(!push.body && push.velocity == Vec3{} && push.max_impulse == 0);
  EXPECT_NEAR(position.y, 1.5, 0.05);
  EXPECT_EQ(character.velocity.y, 5);
}

TEST_F(CompatibleBodies, AnAgentOnAGridSetsOffWhenAnObstacleGoes) {
  world().create(NavGrid{.asset = {}, .cell = 1, .columns = 8, .rows = 4});
  const Resource<NavCosts> costs(world());
  costs->fill(4, 0, 1, 4, NavCosts::wall);
  costs->set(4, 3, NavCosts::unset);
  EXPECT_EQ(costs->at(4, 2), 255);
  const Entity gate = world().create(Position{{4.5F, 0, 3.5F}},
                                     NavObstacle{.size = {1, 1, 1}, .centre = {}, .round = false});
  const Vec3 from{1.5F, 0, 0.5F};
  const Vec3 to{6.5F, 0, 0.5F};
  const Entity agent = world().create(Position{from},
                                      Agent{.radius = 0.25F,
                                            .speed = 9,
                                            .stop_distance = 0,
                                            .lift = 0,
                                            .avoids = true,
                                            .manual = false},
                                      Destination{to});
  run(2);
  EXPECT_EQ(world().get<Agent>(agent).state, AgentState::unreachable);
  EXPECT_FALSE(Navigator(world()).reachable(from, to));

  world().destroy(gate);
  run(5);
  EXPECT_EQ(world().get<Agent>(agent).state, AgentState::moving);
  const Navigator navigator(world());
  EXPECT_TRUE(navigator.reachable(from, to, 0.25F) && !navigator.clear_line(from, to, 0.25F));
  EXPECT_EQ(navigator.nearest_walkable(from, 0.25F), from);
  const std::vector<PathPoint> path = navigator.find_path(from, to, 0.25F);
  EXPECT_TRUE(path.size() > 2 && path.back().point == to && !path.back().link);
  run(120);
  EXPECT_EQ(world().get<Agent>(agent).state, AgentState::arrived);
}

TEST(CompatibleAssets, MapsAreParsedAndJunkIsNoBakedMesh) {
  const std::string_view text = "type octile\nheight 1\nwidth 2\nmap\n.@\n";
  const GridMap map(std::as_bytes(std::span(text)));
  EXPECT_TRUE(map.columns == 2 && map.rows == 1 && map.walkable[0] && !map.walkable[1]);
  EXPECT_THROW(BakedMeshes{std::as_bytes(std::span(text))}, Error);
}

}  // namespace
}  // namespace harbour
