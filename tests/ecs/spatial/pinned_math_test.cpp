// Saved worlds and recordings depend on every bit that the math headers give. If this hash changes,
// they no longer replay.
#include <gtest/gtest.h>

#include <orrery/ecs/inverse_transform.hpp>
#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/module.hpp>
#include <orrery/ecs/ray.hpp>
#include <orrery/ecs/rotations.hpp>
#include <orrery/ecs/schedule.hpp>
#include <orrery/ecs/vec2.hpp>

#include "exact_math.hpp"

namespace orrery::test::maths {
namespace {

struct Given {
  Vec3 a;
  Vec3 b;
  float s = 0;
  float t = 0;
};
ORRERY_COMPONENT(Given, field(a), field(b), field(s), field(t));

struct Numbers {
  std::array<float, 8> values{};
};
ORRERY_COMPONENT(Numbers, field(values));

struct Arrows {
  std::array<Vec3, 8> values{};
};
ORRERY_COMPONENT(Arrows, field(values));

struct Turns {
  std::array<Quat, 4> values{};
};
ORRERY_COMPONENT(Turns, field(values));

struct Contacts {
  std::array<float, 4> distances{};
  std::array<Vec3, 4> directions{};
};
ORRERY_COMPONENT(Contacts, field(distances), field(directions));

void compute_numbers(Numbers& numbers, const Given& given) {
  const auto& [a, b, s, t] = given;
  numbers.values = {tangent(s),     arc_tangent(s, t), arc_sine(s), arc_cosine(s),
                    exponential(s), logarithm(s),      power(s, t), move_towards(s, t, a.x)};
}

void compute_arrows(Arrows& arrows, const Given& given) {
  const auto& [a, b, s, t] = given;
  arrows.values = {normalize_or(a),
                   perpendicular(a),
                   project(a, b),
                   reflect(a, b),
                   interpolate(a, b, s),
                   move_towards(a, b, s),
                   from_xz(rotate(to_xz(a), t), distance(a, b)),
                   closest_point(plane_through(a, b, up), b * t)};
}

void compute_turns(Turns& turns, const Given& given) {
  const auto& [a, b, s, t] = given;
  const Quat look = look_rotation(a, b);
  const Quat turn = from_to_rotation(a, b);
  turns.values = {look, turn, slerp(look, turn, s), rotate_towards(look, turn, t)};
}

void compute_contacts(Contacts& contacts, const Given& given) {
  const auto& [a, b, s, t] = given;
  const RayHit box = raycast({a, b}, expand(merge(Aabb{-up, up}, up * t), s));
  const RayHit sphere = raycast({a, b}, Sphere{up * t, s});
  const RayHit plane = raycast({a, b}, plane_through(up, {s, t, 1}));
  const LocalToWorld frame{{a.x, a.y, a.z, 0, b.x, b.y, b.z, 0, s, t, 1, 0, t, s, 1, 1}};
  contacts = {{box.distance, sphere.distance, plane.distance, angle_between(a, b)},
              {box.normal, sphere.normal, plane.normal, inverse(frame).point(up)}};
}

std::uint64_t hash_of_results(Simd simd) {
  World world;
  const auto add = [&](const Given& given) {
    world.create(given, Numbers{}, Arrows{}, Turns{}, Contacts{});
  };
  for (const float s : special_floats()) {
    for (const float t : special_floats()) {
      add({{s, t, 0}, {t, 0, s}, s, t});
    }
  }
  Random random(1);
  const auto any = [&] { return any_float(random); };
  for (int sample = 0; sample < 2000; ++sample) {
    add({any_vector(random, 3), any_vector(random), random.uniform(-1, 2), random.uniform(-3, 3)});
    add({{any(), any(), any()}, {any(), any(), any()}, any(), any()});
  }

  Module module;
  module.system<compute_numbers>("numbers");
  module.system<compute_arrows>("arrows");
  module.system<compute_turns>("turns");
  module.system<compute_contacts>("contacts");
  JobPool pool(1);
  Schedule(world, pool, module, simd).tick();
  return world.hash();
}

[[gnu::noinline]] Vec2 in_one_go(const Vec2& a, const Vec2& b, float t) {
  return interpolate(interpolate(a, b, t), b, t);
}

[[gnu::noinline]] Vec2 one_step(const Vec2& a, const Vec2& b, float t) {
  return interpolate(a, b, t);
}

TEST(PinnedBits, AResultIsRoundedBeforeItGoesIntoTheNextCall) {
  Random random(1);
  for (int sample = 0; sample < 100; ++sample) {
    const Vec2 a = to_xz(any_vector(random));
    const Vec2 b = to_xz(any_vector(random));
    const float t = random.uniform();
    ASSERT_EQ(in_one_go(a, b, t), one_step(one_step(a, b, t), b, t));
  }
}

TEST(PinnedBits, TheMathHeadersGiveTheSameBitsAtEveryVectorWidth) {
  constexpr std::uint64_t pinned = 15852410984637726947U;
  EXPECT_EQ(hash_of_results(Simd::scalar), pinned);
  EXPECT_EQ(hash_of_results(Simd::best), pinned);
}

}  // namespace
}  // namespace orrery::test::maths
