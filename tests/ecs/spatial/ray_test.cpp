#include <gtest/gtest.h>

#include <orrery/ecs/ray.hpp>

#include "exact_math.hpp"

namespace orrery::test::maths {
namespace {

constexpr Aabb cube{{-1, -1, -1}, {1, 1, 1}};
constexpr Sphere ball{{}, 1};
constexpr Plane roof{up, 1};

bool hits_at(const RayHit& hit, float distance, const Vec3& normal) {
  return hit && hit.distance == distance && !std::signbit(hit.distance) && hit.normal == normal;
}

/// From near or far, at a point that is within 2 of the origin on each axis.
Ray any_ray(Random& random) {
  const Vec3 origin = any_vector(random, 64 * any_scale(random, 6));
  const Vec3 target = any_vector(random, 2);
  return {origin, (target - origin) * any_scale(random, 20)};
}

void expect_stated_distance(const RayHit& hit, Real expected, const Ray& ray) {
  ASSERT_EQ(static_cast<bool>(hit), std::isfinite(expected));
  if (hit) {
    ASSERT_LE(std::abs(hit.distance - expected),
              (2e-7 * expected) + (1e-7 / length(ray.direction)));
  }
}

/// Tries each of the six faces.
std::pair<Real, Vec3> first_face(const Ray& ray, const Aabb& box) {
  std::pair<Real, Vec3> first{contains(box, ray.origin) ? 0 : HUGE_VALL, {}};
  for (const Vec3& normal : {along_x, up, along_z, -along_x, -up, -along_z}) {
    const Real face = std::max(dot(normal, box.low), dot(normal, box.high));
    const Real t = (face - dot(normal, ray.origin)) / dot(normal, ray.direction);
    const Exact p = exact(ray.origin) + exact(ray.direction) * t - exact(normal) * 1e-12L;
    if (t >= 0 && t < first.first && p.x >= box.low.x && p.x <= box.high.x && p.y >= box.low.y &&
        p.y <= box.high.y && p.z >= box.low.z && p.z <= box.high.z) {
      first = {t, normal};
    }
  }
  return first;
}

TEST(Rays, ABoxIsHitAtItsFirstFace) {
  Random random(1);
  int hits = 0;
  for (int sample = 0; sample < 10'000 && !HasFailure(); ++sample) {
    const Ray ray = any_ray(random);
    const Vec3 centre = any_vector(random);
    const Aabb box{centre - Vec3{1, 2, 0.5F}, centre + Vec3{1, 2, 0.5F}};
    const auto [expected, normal] = first_face(ray, box);
    const RayHit hit = raycast(ray, box);
    expect_stated_distance(hit, expected, ray);
    ASSERT_EQ(hit.normal, normal);
    hits += hit ? 1 : 0;
  }
  EXPECT_GT(hits, 2000);
}

TEST(Rays, ASphereIsHitWithinTheStatedErrorAlsoFromFarAway) {
  Random random(1);
  int hits = 0;
  for (int sample = 0; sample < 10'000 && !HasFailure(); ++sample) {
    const Ray ray = any_ray(random);
    const Sphere sphere{any_vector(random), random.uniform(1, 2)};
    const Exact start = exact(ray.origin) - exact(sphere.centre);
    const Exact way = exact(ray.direction).unit();
    const Exact nearest = start - way * start.dot(way);
    const Real half_chord = std::sqrt((Real{sphere.radius} * sphere.radius) - nearest.dot(nearest));
    const Real metres = -start.dot(way) - half_chord;
    const RayHit hit = raycast(ray, sphere);
    if (start.length() < sphere.radius) {
      ASSERT_TRUE(hits_at(hit, 0, {}));
    } else if (metres >= 0) {
      expect_stated_distance(hit, metres / exact(ray.direction).length(), ray);
      ASSERT_LE(miss(hit.normal, (start + way * metres).unit()), 1e-7);
      ++hits;
    } else {
      ASSERT_FALSE(hit);
    }
  }
  EXPECT_GT(hits, 2000);
}

TEST(Rays, APlaneIsHitFromEitherSide) {
  Random random(1);
  for (int sample = 0; sample < 10'000 && !HasFailure(); ++sample) {
    const Ray ray{any_vector(random, 100), any_vector(random)};
    const Plane plane{normalize(any_vector(random)), random.uniform(-50, 50)};
    const Real height = exact(plane.normal).dot(exact(ray.origin)) - plane.offset;
    const Real t = -height / exact(plane.normal).dot(exact(ray.direction));
    const RayHit hit = raycast(ray, plane);
    expect_stated_distance(hit, t >= 0 ? t : HUGE_VALL, ray);
    ASSERT_TRUE(!hit || hit.normal == (height > 0 ? plane.normal : -plane.normal));
  }
}

template <class Shape>
void expect_the_rules_of_a_surface_at_height_one(const Shape& shape) {
  EXPECT_TRUE(hits_at(raycast({up * 5, -up}, shape), 4, up));
  EXPECT_TRUE(hits_at(raycast({up * 5, up * -2}, shape), 2, up));
  EXPECT_TRUE(hits_at(raycast({up * 5, -up}, shape, 4), 4, up));
  EXPECT_FALSE(raycast({up * 5, -up}, shape, 3.99F));
  EXPECT_FALSE(raycast({up * 5, up}, shape));
  EXPECT_FALSE(raycast({up * 5, along_x}, shape));
  EXPECT_FALSE(raycast({up * 5, -along_x}, shape));
  EXPECT_FALSE(raycast({up * 5, {}}, shape));
  EXPECT_TRUE(hits_at(raycast({up, -up}, shape), 0, up));
  EXPECT_TRUE(hits_at(raycast({up, along_x}, shape), 0, {}));
  EXPECT_TRUE(hits_at(raycast({up, {}}, shape), 0, {}));
  EXPECT_FALSE(raycast({{0, 1, not_a_number}, -up}, shape));
  EXPECT_FALSE(raycast({up, {0, -1, not_a_number}}, shape));
}

TEST(Rays, EveryShapeTreatsReachParallelRaysAndItsSurfaceAlike) {
  expect_the_rules_of_a_surface_at_height_one(cube);
  expect_the_rules_of_a_surface_at_height_one(ball);
  expect_the_rules_of_a_surface_at_height_one(roof);
}

TEST(Rays, OneThatStartsInASolidOrLeavesItsSurfaceHitsAtOnceWithNoNormal) {
  for (const Ray& ray : {Ray{{}, up}, Ray{{}, {}}, Ray{up, up}, Ray{-up, -up}}) {
    EXPECT_TRUE(hits_at(raycast(ray, cube), 0, {}));
    EXPECT_TRUE(hits_at(raycast(ray, ball), 0, {}));
  }
}

TEST(Rays, GrazingIsAHit) {
  EXPECT_TRUE(hits_at(raycast({{-3, 1, 1}, along_x}, cube), 2, -along_x));
  EXPECT_TRUE(hits_at(raycast({{3, -1, -1}, -along_x}, cube), 2, along_x));
  EXPECT_TRUE(hits_at(raycast({{2, 2, 2}, {-1, -1, -1}}, cube), 1, along_x));
  EXPECT_TRUE(hits_at(raycast({{-3, 1, 0}, along_x}, ball), 3, up));
  EXPECT_TRUE(hits_at(raycast({up, -up}, Aabb{{-1, 0, -1}, {1, 0, 1}}), 1, up));
  EXPECT_TRUE(hits_at(raycast({up, -up}, Sphere{}), 1, up));
  static_assert(Ray{up, along_x}.at(2) == Vec3{2, 1, 0});
}

TEST(Rays, AnEmptyShapeIsNeverHit) {
  EXPECT_FALSE(raycast({}, Aabb{}));
  EXPECT_FALSE(raycast({}, expand(cube, -2)));
  EXPECT_FALSE(raycast({}, Sphere{{}, -1}));
}

}  // namespace
}  // namespace orrery::test::maths
