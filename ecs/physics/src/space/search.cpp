#include "space/search.hpp"

#include <tuple>

#include "collision/convex_contact.hpp"
#include "collision/distance.hpp"
#include "collision/ray_cast.hpp"

namespace orrery::physics::detail {
namespace {

Hit hit_at(float distance, const Nearest& found, const Convex& other) {
  return {.distance = distance,
          .point = found.on_b + (found.normal * other.radius),
          .normal = found.normal};
}

}  // namespace

Search::Search(const Part& probe, const Pose& pose, float reach)
    : limit(reach),
      origin_(pose.position),
      probe_(convex_of(probe, {{}, pose.rotation})),
      box_(probe.bounds({{}, pose.rotation})) {}

template <class MeshMeasure, class Find>
void Search::test_pieces(const Proxy& proxy, float least, const MeshMeasure& measure_for,
                         const Find& find) {
  const auto offer = [&](const Convex& piece, float floor, std::uint32_t part,
                         std::uint32_t triangle) {
    Hit hit = find(piece);
    hit.distance = std::max(hit.distance, floor);
    if (hit.distance <= limit && std::tie(hit.distance, proxy.entity, part, triangle) <
                                     std::tie(hit_.distance, hit_.entity, hit_.part, triangle_)) {
      hit_ = {proxy.entity, hit.distance, hit.point, hit.normal, part};
      triangle_ = triangle;
      limit = hit.distance;
      if (hit.normal == Vec3{}) {
        overlapped_ = piece;
      }
    }
  };
  const Pose pose = proxy.pose_from(origin_);
  std::uint32_t number = 0;
  for (const Part& part : proxy.shape.parts()) {
    if (part.mesh == nullptr) {
      offer(convex_of(part, pose), least, number++, 0);
      continue;
    }
    const PlacedMesh placed(part, pose);
    part.mesh->tree().nearest_first(
        measure_for(placed), limit, [&](std::uint32_t triangle, float measured) {
          offer(placed.triangle(triangle), std::max(least, measured), 0, triangle);
        });
  }
}

Hit Search::result() const {
  Hit hit = hit_;
  if (hit && hit.normal == Vec3{}) {
    const Patch patch = ConvexContact().find(probe_, overlapped_, contact_margin);
    hit.normal = normalize_or(patch.normal, up);
    hit.point = patch.count != 0 ? patch.slots[0].on_b + (hit.normal * overlapped_.radius)
                                 : probe_.centre();
  }
  hit.point += hit ? origin_ : Vec3{};
  return hit;
}

void RaySearch::test(const Proxy& proxy, float least) {
  test_pieces(
      proxy, least,
      [this](const PlacedMesh& mesh) {
        return PathMeasure(mesh.local_box(box_), mesh.local_direction(direction_));
      },
      [this](const Convex& piece) {
        const RayHit hit = cast_ray(direction_, piece);
        return Hit{.distance = hit.distance,
                   .point = hit ? direction_ * hit.distance : Vec3{},
                   .normal = hit.normal};
      });
}

void SweepSearch::test(const Proxy& proxy, float least) {
  test_pieces(
      proxy, least,
      [this](const PlacedMesh& mesh) {
        return PathMeasure(mesh.local_box(box_), mesh.local_direction(direction_));
      },
      [this](const Convex& piece) {
        const std::optional<Impact> impact = sweep(probe_, direction_, piece, limit);
        return impact ? hit_at(impact->distance, impact->contact, piece) : Hit{};
      });
}

void NearSearch::test(const Proxy& proxy, float least) {
  test_pieces(
      proxy, least,
      [this](const PlacedMesh& mesh) { return GapMeasure(mesh.local_box(box_), mesh.scale); },
      [this](const Convex& piece) {
        // Shapes that were placed to touch do so, whichever way their sides were rounded.
        const Nearest found = nearest(probe_, piece);
        return hit_at(found.gap > 1e-5F ? found.gap : 0, found, piece);
      });
}

}  // namespace orrery::physics::detail
