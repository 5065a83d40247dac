#include "rotation.hpp"

#include <cmath>
#include <map>

#include <gtest/gtest.h>

#include <orrery/ecs/query.hpp>

#include "support/shipped.hpp"
#include "turning.hpp"

namespace orrery::test {
namespace {

using turning::RotationSpeed;

constexpr double tau = 2 * std::numbers::pi;

struct ModelCube {
  double x;
  double z;
  double speed = 0;
  double angle = 0;
  /// It came so close to a sphere's surface that rounding could decide either way.
  bool borderline = false;
};

struct ModelSweeper {
  double start;
  double rate;
  double speed;
};

void step_model(ModelCube& cube, std::span<const ModelSweeper> sweepers, double time) {
  for (const ModelSweeper& sweeper : sweepers) {
    const double angle = sweeper.start + (sweeper.rate * time);
    const double distance =
        std::hypot(cube.x - (25 * std::cos(angle)), cube.z - (25 * std::sin(angle)));
    cube.speed = distance < 5 ? sweeper.speed : cube.speed;
    cube.borderline |= std::abs(distance - 5) < 2e-3;
  }
  cube.angle += cube.speed / 60;
  cube.speed = std::max(0., cube.speed - (1. / 60));
}

void check_against_model(server::Simulation& simulation, std::span<const ModelSweeper> sweepers) {
  World& world = simulation.world();
  const Query<Entity, const LocalToWorld, const Rotation, const RotationSpeed> cubes(world);
  std::map<Entity, ModelCube> model;
  for (int tick = 1; tick <= 500; ++tick) {
    simulation.tick();
    cubes.each([&](Entity entity, const LocalToWorld& at, auto&...) {
      const auto entry = model.emplace(entity, ModelCube{at.position().x, at.position().z}).first;
      step_model(entry->second, sweepers, tick / 60.);
    });
  }
  int compared = 0;
  cubes.each(
      [&](Entity entity, const LocalToWorld& at, const Rotation& turn, const RotationSpeed& speed) {
        const ModelCube& cube = model.at(entity);
        ASSERT_NEAR(std::hypot(cube.x, cube.z), 25, 1e-4);
        if (!cube.borderline) {
          ++compared;
          ASSERT_NEAR(speed.radians_per_second, cube.speed, 1e-3);
          ASSERT_NEAR(turn.y, std::sin(cube.angle / 2), 2e-3);
          ASSERT_NEAR(turn.w, std::cos(cube.angle / 2), 2e-3);
          ASSERT_NEAR(at.matrix[8], std::sin(cube.angle), 4e-3);
        }
      });
  EXPECT_EQ(model.size(), 500U);
  EXPECT_GT(compared, 400);
}

TEST(RotationScene, ItFollowsANaiveModelWithOrWithoutAParent) {
  for (const std::string local : {"false", "true"}) {
    const auto simulation =
        load_shipped("rotation", {.threads = 2, .overrides = {"cubes=500", "local=" + local}});
    EXPECT_EQ(simulation->world().size(), 2U);
    check_against_model(*simulation, std::array{ModelSweeper{0, 1, 10}});
    EXPECT_EQ(Query<With<Parent>>(simulation->world()).count(), local == "true" ? 500U : 0U);
    EXPECT_TRUE(Query<With<rotation::SpawnRandomCircle>>(simulation->world()).empty());
  }
}

TEST(RotationScene, SeveralSweepersWorkAndTheHighestIdWinsAnOverlap) {
  using namespace rotation;
  const auto simulation = load_shipped("rotation", {.threads = 2, .overrides = {"cubes=500"}});
  simulation->world().create(Position{}, MoveAlongCircle{{}, 25, 2}, OrbitSpeed{-0.5}, Radius{5},
                             RotationSpeedResetSphere{3});
  check_against_model(*simulation, std::array{ModelSweeper{0, 1, 10}, ModelSweeper{2, -0.5, 3}});
}

TEST(RotationScene, TheSweepersAngleStaysWrapped) {
  const auto simulation =
      load_shipped("rotation", {.world = {.tick_rate = 1}, .overrides = {"cubes=0"}});
  run_ticks(*simulation, 1000);
  const auto circles = Query<const rotation::MoveAlongCircle>(simulation->world())
                           .values<rotation::MoveAlongCircle>();
  ASSERT_EQ(circles.size(), 1U);
  EXPECT_NEAR(circles[0].angle, std::fmod(1000, tau), 1e-3);
}

TEST(HelloCube, TheChildIsWhereTheClosedFormSays) {
  const auto simulation = load_shipped("hello-cube", {.overrides = {"degrees_per_second=100"}});
  const World& world = simulation->world();
  const Entity child = Query<With<Parent>>(simulation->world()).entities().at(0);
  const double rate = 100 * tau / 360;
  EXPECT_NEAR(world.get<RotationSpeed>(world.get<Parent>(child).entity).radians_per_second, rate,
              1e-6);
  for (int tick = 0; tick < 600; ++tick, simulation->tick()) {
    const Vec3 place = world.get<LocalToWorld>(child).position();
    ASSERT_NEAR(place.x, std::cos(rate * tick / 60), 1e-4);
    ASSERT_EQ(place.y, 1);
    ASSERT_NEAR(place.z, -std::sin(rate * tick / 60), 1e-4);
  }
}

}  // namespace
}  // namespace orrery::test
