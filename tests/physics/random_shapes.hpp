// Seeded convex shapes, for comparing queries with other ways of getting their answers.
#pragma once

#include "physics/sandbox.hpp"

namespace orrery::test {

struct Specimen {
  PlacedShape placed;
  /// Of a box or a hull, scaled, in its own frame.
  std::vector<Vec3> corners;
};

/// If it is `aligned`, it lies along the axes and on a grid of half metres, so that many pairs have
/// parallel sides, and some touch exactly.
inline Specimen random_specimen(Sandbox& sandbox, Random& random, float spread, bool aligned) {
  const auto length = [&](float most) {
    return aligned ? static_cast<float>(1 + random.below(2)) * most / 2
                   : random.uniform(most / 8, most);
  };
  Specimen made;
  Collider& collider = made.placed.collider;
  collider.shape = static_cast<ShapeKind>(random.below(4));
  if (collider.shape == ShapeKind::hull) {
    for (int count = aligned ? 0 : 4 + static_cast<int>(random.below(12)); count > 0; --count) {
      made.corners.push_back(normalize(random_vector(random, 1)) * 0.7F);
    }
    made.corners.insert(
        made.corners.end(),
        {{-0.5F, -0.5F, -0.5F}, {0.5F, -0.5F, -0.5F}, {0, -0.5F, 0.5F}, {0, 0.5F, 0}});
    collider = sandbox.from_file(ShapeKind::hull, cloud(made.corners));
  }
  for (int corner = 0; corner < 8 && collider.shape == ShapeKind::box; ++corner) {
    const auto side = [corner](int bit) { return (corner & bit) != 0 ? 0.5F : -0.5F; };
    made.corners.push_back({side(1), side(2), side(4)});
  }
  collider.size = {length(2), length(2), length(2)};
  collider.radius = length(1);
  collider.height = (2 * collider.radius) + length(2);
  for (Vec3& corner : made.corners) {
    corner = {corner.x * collider.size.x, corner.y * collider.size.y, corner.z * collider.size.z};
  }
  const Vec3 place = random_vector(random, spread);
  const auto snap = [](float value) { return std::round(2 * value) / 2; };
  made.placed.position = aligned ? Vec3{snap(place.x), snap(place.y), snap(place.z)} : place;
  made.placed.rotation = aligned ? Quat{} : random_rotation(random);
  return made;
}

inline Entity place(Sandbox& sandbox, const Specimen& specimen) {
  return sandbox.wall(specimen.placed.collider, specimen.placed.position, specimen.placed.rotation);
}

}  // namespace orrery::test
