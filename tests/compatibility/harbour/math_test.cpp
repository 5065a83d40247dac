// The math library. Saved worlds replay only if its results keep their bits.
#include <gtest/gtest.h>

#include <orrery/ecs/elementary.hpp>
#include <orrery/ecs/inverse_transform.hpp>
#include <orrery/ecs/ray.hpp>
#include <orrery/ecs/rotations.hpp>
#include <orrery/ecs/shapes.hpp>
#include <orrery/ecs/text.hpp>
#include <orrery/ecs/vec2.hpp>
#include <orrery/ecs/vectors.hpp>

namespace harbour {
namespace {

using namespace orrery;

/// The text of a float has enough digits to tell it from every other.
template <class... Values>
std::string texts(const Values&... values) {
  return ((to_text(values) + ";") + ...);
}

TEST(CompatibleMath, ElementaryFunctionsKeepTheirBits) {
  EXPECT_EQ(
      texts(clamped(5, 1, 2), tangent(0.7F), arc_tangent(2), arc_tangent(1, -3), arc_sine(0.3F),
            arc_cosine(0.3F), exponential(1.5F), logarithm(7), power(3, 1.7F)),
      "2;0.8422884;1.1071488;2.819842;0.30469266;1.2661036;4.481689;1.9459101;6.473008;");
}

TEST(CompatibleMath, VectorsKeepTheirBits) {
  const Vec3 a{1, 2, 3};
  const Vec3 b{-4, 0.5F, 2};
  EXPECT_EQ(texts(distance_squared(a, b), distance(a, b), angle_between(a, b),
                  interpolate(1.F, 4.F, 0.3F), move_towards(1.F, 4.F, 0.5F)),
            "28.25;5.315073;1.3916657;1.9000001;1.5;");
  EXPECT_EQ(
      texts(normalize_or(a), normalize_or(Vec3{}, up), perpendicular(a), project(a, b),
            reflect(a, b), interpolate(a, b, 0.3F), move_towards(a, b, 1), clamp_length(a, 2)),
      "Vec3{x: 0.26726124, y: 0.5345225, z: 0.80178374};Vec3{x: 0, y: 1, z: 0};Vec3{x: 0.9636241, "
      "y: -0.14824986, z: -0.2223748};Vec3{x: -0.5925926, y: 0.074074075, z: 0.2962963};Vec3{x: "
      "2.1851852, y: 1.8518518, z: 2.4074075};Vec3{x: -0.50000006, y: 1.55, z: 2.7};Vec3{x: "
      "0.059279133, y: 1.7177837, z: 2.8118558};Vec3{x: 0.5345225, y: 1.069045, z: 1.6035675};");
}

TEST(CompatibleMath, VectorsInAPlaneAgreeWithThoseInSpace) {
  Vec2 a{.x = 3, .y = 4};
  const Vec2 b = to_xz({2, 9, 0});
  EXPECT_EQ(from_xz(a, 1), (Vec3{3, 1, 4}));
  EXPECT_EQ(-a + b * 2 - 2 * a / 4, (Vec2{-0.5F, -6}));
  EXPECT_EQ(texts(dot(a, b), cross(a, b), length_squared(a), length(a), distance_squared(a, b)),
            "6;-8;25;5;17;");
  EXPECT_EQ(distance(a, b), distance(from_xz(a), from_xz(b)));
  EXPECT_EQ(angle_between(a, b), angle_between(from_xz(a), from_xz(b)));
  EXPECT_EQ(normalize(b), normalize_or(Vec2{}, {1, 0}));
  EXPECT_EQ(perpendicular(a), (Vec2{-4, 3}));
  EXPECT_LT(distance(rotate(a, pi / 2), perpendicular(a)), 1e-5);
  EXPECT_EQ(project(a, b) + reflect(a, b), (Vec2{0, 4}));
  EXPECT_EQ(interpolate(a, b, 1), move_towards(a, b, 9));
  EXPECT_EQ(clamp_length(a, 2.5F), a / 2);
  a += b;
  a *= 4;
  a -= b;
  a /= 2;
  EXPECT_EQ(a, (Vec2{9, 8}));
}

TEST(CompatibleMath, RotationsKeepTheirBits) {
  const Quat a = look_rotation({1, 2, 3}, up);
  const Quat b = from_to_rotation({1, 0, 0}, {0, 1, 1});
  const AxisAngle turn = to_axis_angle(a);
  EXPECT_EQ(
      texts(a, inverse(b), normalize_or(Quat{0, 3, 0, 4}, a), turn.axis, turn.radians,
            angle_between(a, b), slerp(a, b, 0.3F), rotate_towards(a, b, 0.1F)),
      "Quat{x: -0.27465674, y: 0.15385646, z: 0.044570655, w: 0.9481062};Quat{x: -0, y: 0.5, z: "
      "-0.5, w: 0.7071068};Quat{x: 0, y: 0.6, z: 0, w: 0.8};Vec3{x: -0.8638257, y: 0.48389548, z: "
      "0.14017962};0.64714116;1.8148683;Quat{x: -0.20682804, y: -0.054764852, z: 0.20418878, w: "
      "0.95526433};Quat{x: -0.2635857, y: 0.11593904, z: 0.074489705, w: 0.95474184};");
  const LocalToWorld frame{{2, 0, 0, 0, 0, 4, 0, 0, 0, 0, 1, 0, 6, 0, 0, 1}};
  EXPECT_EQ(inverse(frame).point({8, 4, 1}), (Vec3{1, 1, 1}));
}

TEST(CompatibleMath, ShapesAndRaysMeetWhereTheyDid) {
  const Aabb box = merge(merge(Aabb{}, Vec3{}), Aabb{.low = {1, 1, 1}, .high = {2, 2, 2}});
  EXPECT_TRUE(Aabb{}.empty() && contains(box, box.centre()) && contains(expand(box, 1), box));
  EXPECT_TRUE(overlaps(box, box) && intersection(box, expand(box, 1)) == box);
  EXPECT_EQ(closest_point(box, {9, 9, 9}), box.size());

  const Plane plane = plane_through({0, 1, 0}, {0, 5, 0});
  EXPECT_EQ(plane, (Plane{.normal = up, .offset = 1}));
  EXPECT_EQ(plane, plane_through({0, 1, 0}, {0, 1, 1}, {1, 1, 0}));
  EXPECT_EQ(signed_distance(plane, {7, 4, 0}), 3);
  EXPECT_EQ(closest_point(plane, {7, 4, 0}), (Vec3{7, 1, 0}));

  const Ray ray{.origin = {1, 5, 1}, .direction = -up};
  const RayHit hit = raycast(ray, box);
  EXPECT_TRUE(hit && hit.normal == up && !raycast(ray, box, 2));
  EXPECT_EQ(ray.at(hit.distance), (Vec3{1, 2, 1}));
  EXPECT_EQ(raycast(ray, Sphere{.centre = {1, 0, 1}, .radius = 3}, 9).distance, 2);
  EXPECT_EQ(raycast(ray, plane, 9).distance, 4);
}

}  // namespace
}  // namespace harbour
