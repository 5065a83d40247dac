#include "systems/surroundings.hpp"

#include "collision/convex_contact.hpp"
#include "collision/distance.hpp"
#include "collision/ray_cast.hpp"
#include "geometry/fingerprint.hpp"

namespace orrery::physics::detail {

Surroundings::Surroundings(const Space& space, const Proxy& own, const Vec3& position,
                           const Aabb& range)
    : self_(own.entity) {
  Part upright = own.shape.parts()[0];
  upright.pose = {own.pose.rotation * upright.pose.position};
  capsule_ = convex_of(upright, {});
  box_ = grown(upright.bounds({}), 2 * skin);
  const Aabb reach{box_.low + range.low, box_.high + range.high};

  std::pmr::vector<const Proxy*> near(&arena_);
  near.reserve(32);
  space.solids.touching(shifted(reach, position), [&](std::uint32_t slot) {
    if (const Proxy& other = space.proxies.in_slot(slot); space.may_touch(own, other)) {
      near.push_back(&other);
    }
  });
  std::ranges::sort(near, {}, &Proxy::entity);
  pieces_.reserve(32);
  for (const Proxy* proxy : near) {
    add(*proxy, position, reach);
  }
}

void Surroundings::add(const Proxy& proxy, const Vec3& position, const Aabb& reach) {
  const Pose pose = proxy.pose_from(position);
  for (const Part& part : proxy.shape.parts()) {
    if (part.mesh == nullptr) {
      if (const Aabb box = part.bounds(pose); touches(box, reach)) {
        pieces_.push_back({convex_of(part, pose), box, &proxy});
      }
      continue;
    }
    const PlacedMesh mesh(part, pose);
    std::pmr::vector<std::uint32_t> triangles(&arena_);
    triangles.reserve(32);
    mesh.list_near(reach, triangles);
    for (const std::uint32_t index : triangles) {
      const Convex triangle = mesh.triangle(index);
      const auto& [a, b, c] = triangle.points;
      pieces_.push_back({triangle, joined(joined({a, a}, b), c), &proxy});
    }
  }
}

void Surroundings::measure(Piece& piece, const Vec3& place) const {
  if (std::exchange(piece.measured_at, place) == place) {
    return;
  }
  const Convex capsule = capsule_.moved(place);
  Nearest found = nearest(capsule, piece.shape);
  if (found.cores_overlap() && piece.proxy->character) {
    // Each steps aside by itself, so the two must choose opposite ways.
    const auto [first, second] = std::minmax(self_, piece.proxy->entity);
    const auto share = static_cast<float>(core::combine(first.id(), second.id()) & 0xffff) / 65536;
    const SinCos way = sin_cos(2 * pi * share);
    found.normal = Vec3{way.cos, 0, way.sin} * (self_ == first ? 1.F : -1.F);
  } else if (found.cores_overlap() && piece.shape.is_triangle()) {
    // It leaves on the side that it began the step on. A tie goes upwards.
    found.normal = piece.shape.normal_towards(capsule_.centre() + (up * (capsule.radius / 2)));
    found.gap =
        dot(found.normal, capsule.support(-found.normal) - piece.shape.points[0]) - capsule.radius;
  } else if (found.cores_overlap()) {
    const Patch patch = ConvexContact().find(capsule, piece.shape, contact_margin);
    found.normal = normalize_or(patch.normal, up);
    found.gap = std::min(patch.gap, found.gap);
  }
  piece.normal = found.normal;
  piece.offset = dot(found.normal, place) - found.gap;
  piece.point = found.on_b + (found.normal * piece.shape.radius);
}

std::optional<Surroundings::Obstacle> Surroundings::sweep_piece(Piece& piece, const Vec3& from,
                                                                const Vec3& motion,
                                                                float most) const {
  constexpr float tolerance = 1e-4F;
  float share = 0;
  for (int round = 0; round < 16; ++round) {
    const Vec3 place = from + (motion * share);
    measure(piece, place);
    const float closing = -dot(piece.normal, motion);
    const float room = piece.gap_at(place) - skin;
    // What slides along a surface closes on it by rounding alone.
    if (closing <= 1e-5F * length(motion) || room > closing * (most - share)) {
      return std::nullopt;
    }
    if (room <= tolerance) {
      break;
    }
    share += room / closing;
  }
  return Obstacle{share, piece.point, piece.normal, piece.proxy};
}

Vec3 Surroundings::freed(Vec3 place) {
  for (int round = 0; round < 4; ++round) {
    const Piece* deepest = nullptr;
    float least = skin / 2;
    for (Piece& piece : pieces_) {
      if (piece.gap_at(place) < least && touches(shifted(box_, place), piece.box)) {
        measure(piece, place);
        deepest = piece.gap_at(place) < least ? &piece : deepest;
        least = std::min(least, piece.gap_at(place));
      }
    }
    if (deepest == nullptr) {
      break;
    }
    place += deepest->normal * (skin - least);
  }
  return place;
}

std::optional<Vec3> Surroundings::surface_below(const Vec3& point, float reach) const {
  RayHit first;
  for (const Piece& piece : pieces_) {
    if (touches(piece.box, {point - (up * reach), point})) {
      const RayHit hit = cast_ray(-up, piece.shape.moved(-point));
      first = hit.distance < first.distance ? hit : first;
    }
  }
  return first.distance > 0 && first.distance <= reach ? std::optional(first.normal) : std::nullopt;
}

}  // namespace orrery::physics::detail
