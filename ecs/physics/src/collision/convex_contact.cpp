#include "collision/convex_contact.hpp"

#include "collision/distance.hpp"
#include "collision/edge_axes.hpp"

namespace orrery::physics::detail {
namespace {

/// An axis must be this much better than one that gives a steadier patch, so that rounding does not
/// choose between them.
constexpr float axis_preference = 5e-4F;

Patch patch_at(const Nearest& found, float radius_a, float radius_b) {
  return {found.normal, found.gap, 1, {{{found.on_a, found.on_b, radius_a, radius_b, found.gap}}}};
}

Patch patch_of_edges(const EdgeGap& edges, float radius, float margin) {
  const auto segment = [](const EdgeView& edge) {
    return Convex{.points = {edge.from, edge.from + edge.line}, .count = 2};
  };
  const Nearest found = nearest(segment(edges.a), segment(edges.b));
  Patch patch = patch_at({found.on_a, found.on_b, edges.normal, edges.gap - radius}, radius, 0);
  // The axis also parts edges that pass each other by.
  patch.count = edges.gap <= 0 || found.gap - radius <= margin ? 1 : 0;
  return patch;
}

// Keeps what is behind the plane. An outline of one or two points stays open.
std::size_t clip_outline(std::span<const Vec3> outline, const Vec3& normal, const Vec3& through,
                         std::span<Vec3> kept) {
  std::size_t count = 0;
  Vec3 from = outline.size() > 2 ? outline.back() : outline.front();
  float from_height = dot(normal, from - through);
  for (const Vec3& to : outline) {
    const float to_height = dot(normal, to - through);
    if ((from_height > 0) != (to_height > 0) && count < kept.size()) {
      kept[count++] = from + ((to - from) * (from_height / (from_height - to_height)));
    }
    if (to_height <= 0 && count < kept.size()) {
      kept[count++] = to;
    }
    from = to;
    from_height = to_height;
  }
  return count;
}

// Of the faces at the vertex that is deepest behind the plane, the one that faces it most squarely.
std::size_t facing_side(const Polytope& polytope, const Plane& plane) {
  const std::span<const Vec3> vertices = polytope.vertices();
  const auto deepest = static_cast<std::uint8_t>(
      std::ranges::min_element(vertices, {}, [&](const Vec3& v) { return dot(plane.normal, v); }) -
      vertices.begin());
  const auto has_deepest = [&](std::size_t face) {
    return std::ranges::count(polytope.topology().faces[face], deepest) != 0;
  };
  std::size_t best = polytope.facing(-plane.normal);
  float squarest = has_deepest(best) ? -infinity : infinity;
  for (std::size_t face = 0; squarest > -infinity && face < polytope.faces(); ++face) {
    if (const float slant = dot(polytope.plane(face).normal, plane.normal);
        slant < squarest && has_deepest(face)) {
      squarest = slant;
      best = face;
    }
  }
  return best;
}

// A capsule that lies along an edge, or along another capsule, needs a point at each end of that.
void add_ends(const Convex& capsule, const Convex& b, float margin, Patch& patch) {
  const Vec3 line = capsule.points[1] - capsule.points[0];
  if (std::abs(dot(line, patch.normal)) > 0.3F * length(line) || b.count == 1) {
    return;
  }
  std::array<PatchPoint, 3> points{patch.slots[0]};
  std::size_t count = 1;
  for (const Vec3& end : {capsule.points[0], capsule.points[1]}) {
    const Vec3 on_b = nearest(point_at(end), b).on_b;
    const Vec3 on_a = nearest_on_core(capsule, on_b);
    const float height = dot(on_a - on_b, patch.normal);
    const float gap = std::max(height - capsule.radius - b.radius, patch.gap);
    if (gap <= margin && height > 0.99F * distance(on_a, on_b)) {
      points[count++] = {on_a, on_b, capsule.radius, b.radius, gap};
    }
  }
  patch.choose_from(std::span(points).first(count));
}

// The face of the box that `a` glides over, if it is about to meet another edge-on.
std::optional<Polytope::FaceGap> glided_face(const Polytope& box, const Polytope& a,
                                             const Vec3& motion) {
  std::optional<Polytope::FaceGap> glided;
  float least_closing = infinity;
  for (std::size_t face = 0; face < box.faces(); ++face) {
    const Vec3 normal = box.plane(face).normal;
    const float gap = box.gap_at(face, a);
    // With no motion to go by, the floor is the face that looks up.
    const float closing = -dot(motion, normal) - (1e-4F * normal.y);
    if (gap > -slop && gap - closing > -slop && closing < least_closing) {
      least_closing = closing;
      glided = {face, gap};
    }
  }
  return glided && glided->face != box.widest_gap(a).face ? glided : std::nullopt;
}

}  // namespace

void ConvexContact::place(const Convex& a, const Convex& b) {
  a_.place(a, {});
  b_.place(b, b.is_triangle() ? a.centre() : Vec3{});
}

Patch ConvexContact::find(const Convex& a, const Convex& b, float margin,
                          const std::optional<Vec3>& sliding) {
  if (a.is_round()) {
    return of_round(a, b, margin);
  }
  if (b.is_round()) {
    Patch patch = of_round(b, a, margin);
    patch.swap_sides();
    return patch;
  }
  place(a, b);
  if (sliding && b.is_box) {
    if (const auto face = glided_face(b_, a_, *sliding)) {
      return clip(b_, *face, a_, margin);
    }
  }
  return of_polytopes(margin);
}

Patch ConvexContact::find_on_face(const Convex& a, const Convex& triangle, float margin) {
  place(a, triangle);
  return clip(b_, b_.widest_gap(a_), a_, margin);
}

Patch ConvexContact::of_round(const Convex& round, const Convex& b, float margin) {
  Nearest found = nearest(round, b);
  if (found.gap > margin) {
    return {.normal = found.normal, .gap = found.gap};
  }
  if (found.cores_overlap() && !b.is_round()) {
    place(round, b);
    return of_polytopes(margin + round.radius);
  }
  if (found.cores_overlap()) {
    const Vec3 line = round.points[round.count - 1] - round.points[0];
    const Vec3 other = b.points[b.count - 1] - b.points[0];
    found.normal = normalize_or(cross(line, other), perpendicular(round.count == 2 ? line : other));
  }
  Patch patch = patch_at(found, round.radius, b.radius);
  if (round.count == 1) {
    return patch;
  }
  if (!b.is_round()) {
    place(round, b);
    if (const std::size_t face = b_.facing(found.normal);
        dot(b_.plane(face).normal, found.normal) > 0.9995F) {
      if (const Patch lying = clip(b_, {face, found.gap + round.radius}, a_, margin);
          lying.count != 0 && lying.slots[0].gap < found.gap + axis_preference) {
        return lying;
      }
    }
  }
  add_ends(round, b, margin, patch);
  return patch;
}

Patch ConvexContact::of_polytopes(float margin) {
  const Polytope::FaceGap of_b = b_.widest_gap(a_);
  const Polytope::FaceGap of_a = of_b.gap <= margin ? a_.widest_gap(b_) : Polytope::FaceGap{};
  const float face_gap = std::max(of_a.gap, of_b.gap);
  if (face_gap > margin) {
    return {.gap = face_gap - a_.radius};
  }

  // The points of a better pair of edges would be this near to the other shape.
  const float reach = std::max(margin, -face_gap) + axis_preference;
  const EdgeGap edges = widest_edge_gap(a_, of_a.face, b_, of_b.face, reach);
  if (edges.gap > margin) {
    return {.gap = edges.gap - a_.radius};
  }

  const bool on_a = of_a.gap > of_b.gap + axis_preference;
  Patch patch = on_a ? clip(a_, of_a, b_, margin) : clip(b_, of_b, a_, margin);
  if (on_a) {
    patch.swap_sides();
  }
  // Faces that are nearly parallel cross at their edges, and the clipped patch has that point too.
  const bool has_crossing =
      patch.count != 0 && std::abs(patch.slots[0].gap + a_.radius - edges.gap) <= axis_preference;
  if (edges.gap > face_gap + axis_preference && !has_crossing) {
    return patch_of_edges(edges, a_.radius, margin);
  }
  return patch;
}

Patch ConvexContact::clip(const Polytope& reference, Polytope::FaceGap face,
                          const Polytope& incident, float margin) {
  const Plane plane = reference.plane(face.face);
  std::size_t count = 0;
  if (incident.faces() == 0) {
    count = incident.vertices().size();
    std::ranges::copy(incident.vertices(), outlines_[0].begin());
  } else {
    for (const std::uint8_t corner : incident.topology().faces[facing_side(incident, plane)]) {
      outlines_[0][count++] = incident.vertices()[corner];
    }
  }

  const std::vector<std::uint8_t>& corners = reference.topology().faces[face.face];
  Vec3 from = reference.vertices()[corners.back()];
  std::size_t side = 0;
  for (; side < corners.size() && count != 0; ++side) {
    const Vec3& to = reference.vertices()[corners[side]];
    count = clip_outline(std::span(outlines_[side % 2]).first(count),
                         cross(to - from, plane.normal), to, outlines_[1 - (side % 2)]);
    from = to;
  }

  std::size_t near = 0;
  for (const Vec3& point : std::span(outlines_[side % 2]).first(count)) {
    const float height = signed_distance(plane, point);
    if (height - incident.radius <= margin) {
      candidates_[near++] = {point, point - (plane.normal * height), incident.radius, 0,
                             height - incident.radius};
    }
  }
  Patch patch{.normal = plane.normal, .gap = face.gap - incident.radius};
  patch.choose_from(std::span(candidates_).first(near));
  return patch;
}

}  // namespace orrery::physics::detail
