// A Collider's shape, checked and scaled, as one or more parts in its entity's frame.
#pragma once

#include <functional>
#include <string_view>
#include <utility>

#include <orrery/physics/collider.hpp>

#include "geometry/convex_hull.hpp"
#include "geometry/triangle_mesh.hpp"

namespace orrery::physics::detail {

/// A hull, a mesh, or else the points within `radius` of a stretch of its Y axis.
struct Part {
  Pose pose{};
  const ConvexHull* hull = nullptr;
  const TriangleMesh* mesh = nullptr;
  /// Of a hull or a mesh.
  Vec3 scale{1, 1, 1};
  float radius = 0;
  float half_height = 0;
  bool is_box = false;

  [[nodiscard]] bool is_round() const { return hull == nullptr && mesh == nullptr; }
  /// For an entity at this pose.
  [[nodiscard]] Aabb bounds(const Pose& entity) const;
};

/// Gives what a class has made of an asset. Throws Error if it is missing or is refused.
using AssetFinder = std::function<const void*(const core::AssetKind&, std::string_view name)>;

/// Throws Error, with what is wrong. A compound is refused.
Part part_of(const Collider& collider, const Vec3& scale, const AssetFinder& find_asset);

class Shape {
  // First, so that a search finds them in the cache lines that it has read already.
  Part single_;
  std::vector<Part> compound_;

 public:
  Shape() = default;
  /// Throws Error, with what is wrong.
  Shape(const Collider& collider, std::span<const ColliderPart> parts, const Vec3& scale,
        const AssetFinder& find_asset);

  [[nodiscard]] std::span<const Part> parts() const {
    return compound_.empty() ? std::span(&single_, 1) : compound_;
  }
  [[nodiscard]] bool is_mesh() const { return single_.mesh != nullptr; }
  [[nodiscard]] Aabb bounds(const Pose& pose) const;
  [[nodiscard]] std::uint64_t fingerprint() const;

  /// Makes the entity's origin its centre, as a door's hinge is.
  void turn_about_origin() {
    outer_radius += length(centre);
    turning_radius += length(std::exchange(centre, {}));
  }

  /// Its centre of mass.
  Vec3 centre{};
  /// No point is further than this from the centre.
  float outer_radius = 0;
  /// Turning by a radian brings its surface at most this much nearer to anything.
  float turning_radius = 0;
  /// A ball that lies inside it.
  Sphere inner{};
  /// For a mass of 1, about the centre.
  Mat3 inertia{};

 private:
  void weigh();
};

}  // namespace orrery::physics::detail
