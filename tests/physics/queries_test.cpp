#include "physics/random_shapes.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using Queries = SandboxTest;

float to_segment(const Vec3& point, const Vec3& a, const Vec3& b) {
  const float share = dot(point - a, b - a) / std::max(length_squared(b - a), 1e-12F);
  return distance(point, interpolate(a, b, std::clamp(share, 0.F, 1.F)));
}

float to_triangle(const Vec3& point, const Vec3& a, const Vec3& b, const Vec3& c) {
  const Vec3 normal = normalize_or(cross(b - a, c - a));
  const auto inside = [&](const Vec3& from, const Vec3& to) {
    return dot(cross(to - from, point - from), normal) > 0;
  };
  return inside(a, b) && inside(b, c) && inside(c, a)
             ? std::abs(dot(point - a, normal))
             : std::min(
                   {to_segment(point, a, b), to_segment(point, b, c), to_segment(point, c, a)});
}

/// The distance to a solid, from the definition of its shape and with no search.
class BruteForce {
 public:
  explicit BruteForce(const Specimen& specimen) : placed_(specimen.placed) {
    const std::vector<Vec3>& corners = specimen.corners;
    for (std::size_t i = 0; i < corners.size(); ++i) {
      for (std::size_t j = i + 1; j < corners.size(); ++j) {
        for (std::size_t k = i + 1; k < corners.size(); ++k) {
          const Plane plane = plane_through(corners[i], corners[j], corners[k]);
          const auto is_behind = [&](const Vec3& p) { return signed_distance(plane, p) < 1e-5F; };
          if (j != k && std::ranges::all_of(corners, is_behind)) {
            faces_.push_back({corners[i], corners[j], corners[k]});
          }
        }
      }
    }
  }

  [[nodiscard]] float from(const Vec3& point) const {
    const Vec3 local = inverse(placed_.rotation) * (point - placed_.position);
    const Collider& shape = placed_.collider;
    if (faces_.empty()) {
      const float half = shape.shape == ShapeKind::capsule ? (shape.height / 2) - shape.radius : 0;
      return std::max(to_segment(local, up * -half, up * half) - shape.radius, 0.F);
    }
    float least = 1e9;
    bool outside = false;
    for (const auto& [a, b, c] : faces_) {
      least = std::min(least, to_triangle(local, a, b, c));
      outside |= dot(cross(b - a, c - a), local - a) > 0;
    }
    return outside ? least : 0;
  }

 private:
  PlacedShape placed_;
  std::vector<std::array<Vec3, 3>> faces_;
};

// Checks each kind of query against a function that gives the distance to everything.
void expect_agreement(World& world, Random& random, float spread, bool aligned,
                      const std::function<float(const Vec3&)>& distance_at) {
  const CollisionWorld colliders(world);
  int hits = 0;
  for (int round = 0; round < 60 && !testing::Test::HasFailure(); ++round) {
    SCOPED_TRACE(round);
    Vec3 from = random_vector(random, spread);
    Vec3 way = normalize(random_vector(random, spread / 2) - from);
    if (aligned) {
      from = {std::round(from.x), std::round(from.y), std::round(from.z)};
      way = round % 2 == 0 ? Vec3{from.x > 0 ? -1.F : 1.F, 0, 0}
                           : Vec3{0, from.y > 0 ? -1.F : 1.F, 0};
    }
    const Hit nearest = colliders.closest(from, 100);
    EXPECT_NEAR(nearest.distance, distance_at(from), 2e-4);
    EXPECT_LE(distance_at(nearest.point), 2e-4F);
    EXPECT_EQ(colliders.overlap({ball(1), from}).empty(), nearest.distance > 1.00001F);

    for (const float radius : {0.F, 0.5F}) {
      const Hit hit = radius == 0 ? colliders.raycast({from, way * 3}, 12)
                                  : colliders.sweep({ball(radius), from}, way * 3, 12);
      // Each step is no longer than the distance to anything, so nothing is stepped over.
      for (float along = 0; along < std::min(hit.distance - 0.02F, 12.F);) {
        const float room = distance_at(from + (way * along)) - radius;
        ASSERT_GT(room, 0) << radius;
        along += std::max(room, 0.02F);
      }
      if (hit && hit.distance > 0) {
        ++hits;
        EXPECT_NEAR(distance_at(from + (way * hit.distance)), radius, 3e-4);
        EXPECT_THAT(hit.point + (hit.normal * radius), IsNear(from + (way * hit.distance), 1e-3F));
        EXPECT_LE(dot(hit.normal, way), 1e-3F);
      }
    }
  }
  EXPECT_GT(hits, 30);
}

TEST(BruteForceQueries, TheyAgreeAmongRandomShapesAndAmongOnesThatTouchAndAreParallel) {
  for (const bool aligned : {false, true}) {
    SCOPED_TRACE(aligned);
    Sandbox sandbox;
    Random random(11);
    std::vector<BruteForce> models;
    for (int index = 0; index < 40; ++index) {
      const Specimen specimen = random_specimen(sandbox, random, 4, aligned);
      place(sandbox, specimen);
      models.emplace_back(specimen);
    }
    expect_agreement(sandbox.world, random, 5, aligned, [&](const Vec3& point) {
      float least = 1e9;
      for (const BruteForce& model : models) {
        least = std::min(least, model.from(point));
      }
      return least;
    });
  }
}

TEST_F(Queries, TheyAgreeWithBruteForceOnAMeshThatIsMovedTurnedAndStretched) {
  Random random(12);
  std::vector<Vec3> corners =
      terrain(10, 1, [](float x, float z) { return std::sin(x) * std::cos(z); });
  Collider hills = mesh(corners);
  hills.size = {1.5F, 1, 0.5F};
  hills.centre = {0, 0.25F, 0};
  const Quat rotation = random_rotation(random);
  world.add(wall(hills, {1, 0, 0}, rotation), Scale{1, 2, 3});
  for (Vec3& corner : corners) {
    corner =
        Vec3{1, 0, 0} + (rotation * Vec3{corner.x * 1.5F, (corner.y + 0.25F) * 2, corner.z * 1.5F});
  }
  expect_agreement(world, random, 6, false, [&](const Vec3& point) {
    float least = 1e9;
    for (std::size_t first = 0; first < corners.size(); first += 3) {
      least = std::min(least,
                       to_triangle(point, corners[first], corners[first + 1], corners[first + 2]));
    }
    return least;
  });
}

TEST_F(Queries, NoRaySlipsBetweenTrianglesAtAnEdgeOrACorner) {
  wall(mesh(flat_terrain(8, 0.3F)));
  const CollisionWorld colliders(world);
  Random random(13);
  for (int round = 0; round < 2000; ++round) {
    const auto line = [&] {
      return 0.15F * static_cast<float>(static_cast<int>(random.below(13)) - 6);
    };
    const Vec3 target{line(), 0, line()};
    const Vec3 from = target + (round % 2 == 0 ? up : random_vector(random, 30) + (up * 40));
    ASSERT_NEAR(colliders.raycast({from, target - from}, 100).distance, distance(from, target),
                1e-4);
  }
}

TEST_F(Queries, AHeightFieldHasItsSamplesAtTheirPlaces) {
  Collider field =
      from_file(ShapeKind::height_field,
                bytes_of(std::vector<std::uint16_t>{0, 0, 65535, 0, 13107, 0, 0, 0, 0}));
  field.size = {20, 5, 40};
  wall(field);
  const auto height = [&](float x, float z) {
    return CollisionWorld(world).raycast({{x, 9, z}, -up}, 20).point.y;
  };
  EXPECT_NEAR(height(0, 0), 1, 1e-4);
  EXPECT_NEAR(height(5, -20), 2.5, 1e-4);
  EXPECT_NEAR(height(10, 20), 0, 1e-4);
  const Entity crate = body(box(), {-8, 3, 18});
  tick(120);
  EXPECT_NEAR(at(crate).y, 0.5, 0.2);
}

TEST_F(Queries, FiltersChooseByLayerEntityAndTriggerAndTiesGoToTheLowerId) {
  const Entity zone = wall({.trigger = true}, {1, 0, 0});
  const Entity first = wall({.layers = 2}, {3, 0, 0});
  const Entity twin = wall({.layers = 2}, {3, 0, 0});
  const Entity far = wall({.layers = 5}, {5, 0, 0});
  const CollisionWorld colliders(world);
  const Ray ray{{}, {1, 0, 0}};
  EXPECT_EQ(colliders.raycast(ray, 9).entity, first);
  EXPECT_EQ(colliders.raycast(ray, 9, {.triggers = true}).entity, zone);
  EXPECT_EQ(colliders.raycast(ray, 9, {.ignore = first}).entity, twin);
  EXPECT_EQ(colliders.sweep({ball()}, ray.direction, 9, {.mask = 4}).entity, far);
  EXPECT_FALSE(colliders.raycast(ray, 2.4F));
  EXPECT_FALSE(colliders.closest(Vec3{}, 2.4F));
  EXPECT_THAT(colliders.overlap({box({9, 1, 1})}, {.triggers = true}),
              testing::ElementsAre(zone, first, twin, far));
}

TEST_F(Queries, OneThatStartsInsideHitsAtOnceAndACompoundNamesItsPart) {
  const Entity entity = wall({.shape = ShapeKind::compound});
  world.append(entity, ColliderPart{.size = {4, 4, 4}});
  world.append(
      entity,
      ColliderPart{.shape = ShapeKind::capsule, .centre = {9, 0, 0}, .rotation = about_z(90)});
  const CollisionWorld colliders(world);
  const Hit inside = colliders.sweep({ball(), {0, 0, 1.5F}}, up, 9);
  EXPECT_EQ(inside.distance, 0);
  EXPECT_THAT(inside.normal, IsNear(Vec3{0, 0, 1}, 1e-5F));
  EXPECT_EQ(colliders.raycast({{}, up}, 9).normal, -up);
  const Hit tip = colliders.raycast({{20, 0, 0}, {-1, 0, 0}}, 99);
  EXPECT_EQ(tip.part, 1U);
  EXPECT_NEAR(tip.distance, 10, 1e-5);
}

TEST_F(Queries, TheyStayRightWhileCollidersComeMoveAndGo) {
  Random random(14);
  std::vector<Entity> living;
  for (int step = 0; step < 200; ++step) {
    for (int change = step == 0 ? 300 : static_cast<int>(random.below(8)); change > 0; --change) {
      living.push_back(wall(ball(), random_vector(random, 20)));
    }
    for (int change = step == 120 ? 250 : 3; change > 0; --change) {
      std::swap(living[random.below(static_cast<std::uint32_t>(living.size()))], living.back());
      world.destroy(living.back());
      living.pop_back();
    }
    for (std::size_t index = 0; index < 30 && step % 50 < 10; ++index) {
      world.set(living[index], Position{random_vector(random, 20)});
    }
    tick();
    const Vec3 centre = random_vector(random, 20);
    std::vector<Entity> expected;
    std::ranges::copy_if(living, std::back_inserter(expected),
                         [&](Entity entity) { return distance(at(entity), centre) <= 15.5F; });
    std::ranges::sort(expected);
    ASSERT_EQ(CollisionWorld(world).overlap({ball(15), centre}), expected) << step;
  }
}

struct Sensor {
  float distance = 0;
};
ORRERY_COMPONENT(Sensor, field(distance));

TEST(QueriesInSystems, OneSeesWhatEarlierSystemsDidAndNotItsOwnWrites) {
  Sandbox sandbox(3);
  sandbox.module
      .system<[](Position& position, const Collider&, Without<Sensor>) { position.y -= 1; }>(
          "sink");
  sandbox.module
      .system<[](Entity self, Position& position, Sensor& sensor, CollisionWorld colliders) {
        sensor.distance = colliders.raycast({position, -up}, 99, {.ignore = self}).distance;
        position.y += 0.25F;
      }>("sense");
  sandbox.floor();
  std::vector<Entity> sensors;
  sensors.reserve(1000);
  for (int index = 0; index < 1000; ++index) {
    sensors.push_back(
        sandbox.world.create(Position{up * static_cast<float>(2 * index)}, ball(), Sensor{}));
  }
  sandbox.tick(3);
  EXPECT_EQ(sandbox.world.get<Sensor>(sensors[0]).distance, 3.5F);
  for (const Entity entity : std::span(sensors).subspan(1)) {
    ASSERT_EQ(sandbox.world.get<Sensor>(entity).distance, 1.5F);
  }
}

void compare_batches(CollisionWorld colliders, Sensor& matches) {
  Random random(15);
  std::vector<RayQuery> rays;
  std::vector<SweepQuery> sweeps;
  std::vector<ClosestQuery> points;
  std::vector<OverlapQuery> boxes;
  for (int index = 0; index < 300; ++index) {
    const Ray ray{random_vector(random, 5), random_vector(random, 1)};
    rays.push_back({ray, 9});
    sweeps.push_back({{capsule(), ray.origin}, ray.direction, 9});
    points.push_back({ray.origin, 9});
    boxes.push_back({{box(), ray.origin}});
  }
  std::array<std::vector<Hit>, 3> hits;
  hits.fill(std::vector<Hit>(300));
  std::vector<std::vector<Entity>> found(300);
  colliders.raycast(rays, hits[0]);
  colliders.sweep(sweeps, hits[1]);
  colliders.closest(points, hits[2]);
  colliders.overlap(boxes, found);
  for (std::size_t i = 0; i < 300; ++i) {
    const bool same =
        hits[0][i].point == colliders.raycast(rays[i].ray, 9).point &&
        hits[1][i].point == colliders.sweep(sweeps[i].shape, sweeps[i].direction, 9).point &&
        hits[2][i].point == colliders.closest(points[i].point, 9).point &&
        found[i] == colliders.overlap(boxes[i].shape);
    matches.distance += same ? 1 : 0;
  }
}

TEST(QueriesInSystems, ABatchGivesWhatSingleQueriesDo) {
  Sandbox sandbox(3);
  sandbox.module.system<compare_batches>("compare");
  Random random(16);
  for (int index = 0; index < 40; ++index) {
    place(sandbox, random_specimen(sandbox, random, 4, false));
  }
  const Entity counter = sandbox.world.create(Sensor{});
  sandbox.tick();
  EXPECT_EQ(sandbox.world.get<Sensor>(counter).distance, 300);
}

TEST_F(Queries, ABadQueryFindsNothingOrSaysWhatIsWrong) {
  floor();
  const Collider level = mesh(flat_terrain(1, 1));
  const CollisionWorld colliders(world);
  const float nan = std::numeric_limits<float>::quiet_NaN();
  EXPECT_FALSE(colliders.raycast({up, {}}, 9));
  EXPECT_FALSE(colliders.raycast({{nan, 0, 0}, -up}, 9));
  EXPECT_FALSE(colliders.raycast({up, -up}, nan));
  EXPECT_FALSE(colliders.sweep({ball(), up}, {0, nan, 0}, 9));
  EXPECT_FALSE(colliders.closest(Vec3{1e30F, 0, 0}, 1e38F));
  EXPECT_THROWS(std::ignore = colliders.overlap({ball(-1)}), "the radius is -1");
  EXPECT_THROWS(std::ignore = colliders.overlap({level}), "a box, a sphere, a capsule or a hull");
  std::vector<Hit> hits(2);
  EXPECT_THROWS(colliders.raycast(std::vector<RayQuery>(3), hits), "3 queries, and room for 2");
}

}  // namespace
}  // namespace orrery::test
