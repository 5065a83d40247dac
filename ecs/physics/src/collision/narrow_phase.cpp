#include "collision/narrow_phase.hpp"

#include "collision/distance.hpp"

namespace orrery::physics::detail {
namespace {

/// Patches whose normals are within 5 degrees become one.
constexpr float same_normal = 0.996F;
/// A normal that is this near to a triangle's own comes from its face.
constexpr float same_face = 0.999999F;

// A triangle alone would push a shape out sideways at an edge where the mesh goes on, which feels
// like a bump. So a normal counts only if the mesh rises no further that way from the edge or the
// corner that it comes from.
bool is_real_normal(const PlacedMesh& placed, std::uint32_t triangle, const Vec3& normal) {
  constexpr float level = 1e-3F;
  Corners corners = placed.mesh->corners(triangle);
  std::ranges::sort(corners, {}, [&](std::uint32_t corner) {
    return std::pair(-dot(normal, placed.vertex(corner)), corner);
  });
  const Vec3 top = placed.vertex(corners[0]);
  const Vec3 edge = normalize_or(placed.vertex(corners[1]) - top);
  const bool on_edge = dot(normal, edge) > -10 * level;
  return std::ranges::none_of(placed.mesh->neighbours(corners[0]), [&](std::uint32_t neighbour) {
    if (on_edge && !std::ranges::binary_search(placed.mesh->neighbours(corners[1]), neighbour)) {
      return false;
    }
    Vec3 way = placed.vertex(neighbour) - top;
    way -= on_edge ? edge * dot(way, edge) : Vec3{};
    return dot(normal, way) > level * length(way);
  });
}

}  // namespace

NarrowPhase::Result NarrowPhase::collide(const Shape& a, const Pose& pose_a, const Shape& b,
                                         const Pose& pose_b, const Approach& approach) {
  patches_.clear();
  approach_ = approach;
  // The patches then stay whole while the shapes move a little.
  margin_ = approach.margin() + (2 * slop);
  clearance_ = infinity;
  const bool compound = a.parts().size() > 1 || b.parts().size() > 1;
  const float reach = margin_ - length(approach.motion);
  for (const Part& part_a : a.parts()) {
    const Convex convex = convex_of(part_a, pose_a);
    Aabb box;
    if (compound || b.is_mesh()) {
      box = approach.is_fast() ? grown(swept(part_a.bounds(pose_a), approach.motion), reach)
                               : grown(part_a.bounds(pose_a), margin_);
      clearance_ = margin_;
    }
    for (const Part& part_b : b.parts()) {
      if (part_b.mesh != nullptr) {
        collide_mesh(convex, box, PlacedMesh(part_b, pose_b));
      } else if (!compound || touches(box, part_b.bounds(pose_b))) {
        collide_convex(convex, convex_of(part_b, pose_b));
      }
    }
  }
  if (approach.is_fast()) {
    return {patches_, 0};
  }
  return {patches_, patches_.empty() ? clearance_ : margin_};
}

std::optional<Vec3> NarrowPhase::advance(const Convex& a, const Convex& b) const {
  if (!approach_.is_fast()) {
    return Vec3{};
  }
  const float travel = length(approach_.motion);
  const Vec3 direction = approach_.motion / travel;
  if (const auto impact = sweep(a, direction, b, travel + contact_margin, approach_.turning)) {
    return direction * impact->distance;
  }
  return nearest(a, b).gap <= contact_margin ? std::optional(Vec3{}) : std::nullopt;
}

void NarrowPhase::collide_convex(const Convex& a, const Convex& b) {
  if (const std::optional<Vec3> advanced = advance(a, b)) {
    const Vec3 rest = approach_.motion - *advanced;
    add(a, b,
        contact_.find(a.moved(*advanced), b, margin_,
                      approach_.b_is_fixed ? std::optional(rest) : std::nullopt),
        *advanced);
  }
}

void NarrowPhase::collide_mesh(const Convex& a, const Aabb& box, const PlacedMesh& mesh) {
  mesh.list_near(box, triangles_);
  const Vec3 centre = a.centre();
  for (const std::uint32_t index : triangles_) {
    const Convex triangle = mesh.triangle(index);
    const Vec3 face = triangle.normal_towards(centre);
    if (dot(face, a.support(-face) - triangle.points[0]) - a.radius > margin_) {
      continue;
    }
    const std::optional<Vec3> advanced = advance(a, triangle);
    if (!advanced) {
      continue;
    }
    const Convex there = a.moved(*advanced);
    Patch patch = contact_.find(there, triangle, margin_);
    if (patch.count != 0 && dot(patch.normal, face) < same_face &&
        !is_real_normal(mesh, index, patch.normal)) {
      // The face takes the edge's place, unless that would lift a shape that is only beside it.
      const float gap = std::min(patch.gap, 0.F);
      patch = contact_.find_on_face(there, triangle, margin_);
      if (patch.count != 0 && patch.slots[0].gap < gap - contact_margin &&
          !triangle.covers(there.centre())) {
        continue;
      }
    }
    add(a, triangle, patch, *advanced);
  }
}

bool NarrowPhase::skims(const Convex& a, const Convex& b, const Patch& patch) const {
  const Vec3 glide = approach_.motion - approach_.pull;
  const Vec3 across{glide.x, 0, glide.z};
  const bool bears =
      patch.normal.y > 0.7F &&
      (patch.gap <= 0 ||
       (b.is_triangle() && dot(patch.normal, b.normal_towards(a.centre())) >= same_face));
  if (!approach_.b_is_fixed || bears || dot(patch.normal, across) >= -1e-3F * length(across)) {
    return false;
  }
  const float clear = (a.support(-up).y - a.radius) - (b.support(up).y + b.radius);
  return std::abs(clear) < slop && clear + glide.y > -slop;
}

void NarrowPhase::add(const Convex& a, const Convex& b, Patch patch, const Vec3& advanced) {
  clearance_ = std::min(clearance_, std::max(patch.gap, margin_));
  if (patch.count == 0) {
    return;
  }
  for (PatchPoint& point : patch.points()) {
    point.on_a -= advanced;
    point.gap -= dot(advanced, patch.normal);
  }
  patch.gap = patch.slots[0].gap;
  if (skims(a, b, patch)) {
    clearance_ = 0;
    return;
  }
  const auto alike = std::ranges::max_element(
      patches_, {}, [&](const Patch& other) { return dot(other.normal, patch.normal); });
  if (alike != patches_.end() && dot(alike->normal, patch.normal) > same_normal) {
    alike->merge(patch);
  } else if (patches_.size() < max_patches) {
    patches_.push_back(patch);
  } else if (Patch& furthest = *std::ranges::max_element(patches_, {}, &Patch::gap);
             furthest.gap > patch.gap) {
    furthest = patch;
  }
}

}  // namespace orrery::physics::detail
