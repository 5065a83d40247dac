// A world with physics and nothing else, and short ways to fill it.
#pragma once

#include <cmath>
#include <optional>

#include <gmock/gmock.h>

#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/logger.hpp>
#include <orrery/ecs/rotations.hpp>
#include <orrery/ecs/schedule.hpp>
#include <orrery/physics.hpp>

#include "physics/models.hpp"

namespace orrery::test {

using physics::Character, physics::Collider, physics::ColliderPart, physics::CollisionWorld,
    physics::ClosestQuery, physics::Contact, physics::Contacts, physics::Hit, physics::Joint,
    physics::JointKind, physics::OverlapQuery, physics::PhysicsSettings, physics::PlacedShape,
    physics::RayQuery, physics::RigidBody, physics::ShapeKind, physics::SweepQuery;

inline constexpr float g = 9.81F;
inline constexpr float dt = 1.F / 60;

inline Collider box(const Vec3& size = {1, 1, 1}, float friction = 0.5F) {
  return {.size = size, .friction = friction};
}
inline Collider ball(float radius = 0.5F, float restitution = 0) {
  return {.shape = ShapeKind::sphere, .radius = radius, .restitution = restitution};
}
inline Collider capsule(float radius = 0.4F, float height = 1.8F) {
  return {.shape = ShapeKind::capsule, .radius = radius, .height = height};
}
inline Quat about_z(float degrees) { return axis_angle({0, 0, 1}, to_radians(degrees)); }

inline Vec3 random_vector(Random& random, float bound) {
  return {random.uniform(-bound, bound), random.uniform(-bound, bound),
          random.uniform(-bound, bound)};
}
inline Quat random_rotation(Random& random) {
  const Vec3 axis = normalize(random_vector(random, 1));
  return axis_angle(axis, random.uniform(0, 2 * pi));
}

// NOLINTNEXTLINE(readability-identifier-naming): as GoogleTest names its own.
MATCHER_P2(IsNear, expected, tolerance,
           "is within " + testing::PrintToString(tolerance) + " of " + to_text(expected)) {
  return distance(arg, expected) <= tolerance;
}

class Sandbox {
 public:
  explicit Sandbox(unsigned threads = 1, Simd simd = Simd::best, unsigned tick_rate = 60)
      : world({.tick_rate = tick_rate}), pool(threads), simd_(simd) {
    module.use(physics::install);
    set_log_sink(world, [this](const LogLine& line) { log.push_back(line.text()); });
  }

  Entity wall(const Collider& collider, const Vec3& position = {}, const Quat& rotation = {}) {
    return world.create(Position{position}, Rotation{rotation}, collider);
  }
  /// Its top is at y = 0.
  Entity floor(float friction = 0.5F) { return wall(box({200, 1, 200}, friction), {0, -0.5F, 0}); }
  Entity body(const Collider& collider, const Vec3& position, const RigidBody& rigid = {},
              const Quat& rotation = {}) {
    return world.create(Position{position}, Rotation{rotation}, collider, rigid);
  }
  Collider from_file(ShapeKind shape, const std::string& bytes) {
    const std::string name = "file " + std::to_string(++files_);
    add_asset(world, name, bytes);
    return {.shape = shape, .asset = name.c_str()};
  }
  Collider mesh(const std::vector<Vec3>& corners) {
    return from_file(ShapeKind::mesh, Model(corners).glb());
  }
  Collider random_hull(Random& random, int points, float size = 0.6F) {
    std::vector<Vec3> corners;
    std::generate_n(std::back_inserter(corners), points,
                    [&] { return normalize(random_vector(random, 1)) * size; });
    return from_file(ShapeKind::hull, cloud(corners));
  }
  void weightless() { world.create(PhysicsSettings{.gravity = {}, .sleep = false}); }
  void sleepless() { world.create(PhysicsSettings{.sleep = false}); }

  Schedule& schedule() {
    return schedule_ ? *schedule_ : schedule_.emplace(world, pool, module, simd_);
  }
  void tick(int count = 1) {
    while (count-- > 0) {
      schedule().tick();
    }
  }

  [[nodiscard]] Vec3 at(Entity entity) const { return world.get<Position>(entity); }
  [[nodiscard]] Quat turn(Entity entity) const { return world.get<Rotation>(entity); }
  [[nodiscard]] const RigidBody& rigid(Entity entity) const { return world.get<RigidBody>(entity); }
  template <class T, class Edit>
  void edit(Entity entity, const Edit& change) {
    T value = world.get<T>(entity);
    change(value);
    world.set(entity, value);
  }

  World world;
  JobPool pool;
  Module module;
  std::vector<std::string> log;

 private:
  Simd simd_;
  std::optional<Schedule> schedule_;
  int files_ = 0;
};

class SandboxTest : public testing::Test, public Sandbox {};

}  // namespace orrery::test
