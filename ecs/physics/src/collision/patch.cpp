#include "collision/patch.hpp"

namespace orrery::physics::detail {

void Patch::choose_from(std::span<const PatchPoint> candidates) {
  count = 0;
  if (candidates.empty()) {
    return;
  }
  // A point that is well clear of the deepest would carry nothing, so it counts for less.
  const auto take_best = [&](float least, const auto& score) {
    const PatchPoint* best = nullptr;
    for (const PatchPoint& point : candidates) {
      const float clear = (point.gap - slots[0].gap) / contact_margin;
      if (const float own = score(point.on_a) / (1 + clear); own > least) {
        least = own;
        best = &point;
      }
    }
    if (best != nullptr) {
      slots[count++] = *best;
    }
    return best != nullptr;
  };
  const auto area = [this](const Vec3& a, const Vec3& b, const Vec3& c) {
    return dot(cross(b - a, c - a), normal);
  };

  slots[count++] = *std::ranges::min_element(candidates, {}, &PatchPoint::gap);
  const Vec3 first = slots[0].on_a;
  if (!take_best(1e-8F, [&](const Vec3& p) { return length_squared(cross(p - first, normal)); })) {
    return;
  }
  const Vec3 second = slots[1].on_a;
  const float sliver = 1e-3F * distance_squared(first, second);
  if (!take_best(sliver, [&](const Vec3& p) { return std::abs(area(first, second, p)); })) {
    return;
  }
  const Vec3 third = slots[2].on_a;
  const float outwards = area(first, second, third) > 0 ? -1 : 1;
  take_best(sliver, [&](const Vec3& p) {
    return std::max({outwards * area(first, second, p), outwards * area(second, third, p),
                     outwards * area(third, first, p)});
  });
}

void Patch::merge(const Patch& other) {
  std::array<PatchPoint, 2 * max_points> both;
  std::ranges::copy(other.points(), std::ranges::copy(points(), both.begin()).out);
  const auto all = std::span(both).first(count + other.count);
  if (other.gap < gap) {
    gap = other.gap;
    normal = other.normal;
  }
  for (PatchPoint& point : all) {
    // Each keeps its own gap under the shared normal.
    const float height = point.gap + point.radius_a + point.radius_b;
    point.on_b += normal * (dot(point.on_a - point.on_b, normal) - height);
  }
  choose_from(all);
}

void Patch::swap_sides() {
  normal = -normal;
  for (PatchPoint& point : points()) {
    std::swap(point.on_a, point.on_b);
    std::swap(point.radius_a, point.radius_b);
  }
}

}  // namespace orrery::physics::detail
