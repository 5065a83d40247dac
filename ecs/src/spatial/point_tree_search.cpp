// Searching the tree. Rounding is monotonic, so no point in a box can come out nearer than the box
// does, and skipping a box never changes an answer.
#include <orrery/ecs/detail/prefetch.hpp>

#include "spatial/point_regions.hpp"
#include "spatial/point_tree.hpp"

namespace orrery::detail {
namespace {

using namespace tree;
using Point = PointTree::Point;

struct Candidate {
  float distance_squared = infinity;
  Entity entity = highest_id;

  [[nodiscard]] bool beats(const Candidate& other) const {
    return distance_squared == other.distance_squared ? entity < other.entity
                                                      : distance_squared < other.distance_squared;
  }
};

/// Nothing below the node beats this. For an empty one, it beats nothing.
[[gnu::always_inline]] inline Candidate bound_of(const Node& node, const Vec3& point) {
  return {length_squared(node.box.closest_to(point) - point), node.least};
}

/// Orders points by their distance from a centre.
struct Nearer {
  Vec3 centre;

  [[nodiscard]] Candidate rank(const Point& point) const {
    return {length_squared(point.position - centre), point.entity};
  }
  bool operator()(const Point& a, const Point& b) const { return rank(a).beats(rank(b)); }
};

template <class Best>
void offer_each(std::span<const Slot> points, const Vec3& centre, Best& best) {
  for (const Slot& point : points) {
    const Candidate candidate{length_squared(point.position - centre), point.entity()};
    if (candidate.beats(best.bar)) {
      best.take(candidate, point.position);
    }
  }
}

struct NearestOne {
  /// What a point must beat.
  Candidate bar;

  void take(const Candidate& candidate, const Vec3& /*position*/) { bar = candidate; }

  /// Distances are in the same order as their bits, so the least of whole numbers gives the first
  /// and the last of the nearest, without a branch that cannot be predicted.
  void scan(std::span<const Slot> points, const Vec3& centre) {
    std::uint64_t first = ~std::uint64_t{0};
    std::uint64_t last = first;
    for (std::uint64_t slot = 0; slot < points.size(); ++slot) {
      const std::uint64_t distance =
          std::bit_cast<std::uint32_t>(length_squared(points[slot].position - centre));
      first = std::min(first, (distance << 32) + slot);
      last = std::min(last, (distance << 32) + (none - slot));
    }
    if (first >> 32 <= std::bit_cast<std::uint32_t>(bar.distance_squared)) {
      offer_each(points.first(none - (last & none) + 1).subspan(first & none), centre, *this);
    }
  }
};

struct NearestFew {
  Nearer nearer;
  std::size_t count;
  /// A heap, with the farthest on top.
  PointTree::Points found;
  Candidate bar{};

  void take(const Candidate& candidate, const Vec3& position) {
    if (found.size() == count) {
      std::ranges::pop_heap(found, nearer);
      found.pop_back();
    }
    found.push_back({position, candidate.entity});
    std::ranges::push_heap(found, nearer);
    if (found.size() == count) {
      bar = nearer.rank(found.front());
    }
  }

  void scan(std::span<const Slot> points, const Vec3& centre) { offer_each(points, centre, *this); }
};

}  // namespace

template <class Best>
void PointTree::search(std::uint32_t node, const Vec3& point, Best& best) const {
  const Node& here = nodes_[node];
  if (here.children == none) {
    best.scan(std::span(buckets_[here.bucket]).first(here.count), point);
    return;
  }
  const std::array bounds{bound_of(nodes_[here.children], point),
                          bound_of(nodes_[here.children + 1], point)};
  const std::uint32_t first = bounds[1].beats(bounds[0]) ? 1 : 0;
  for (const std::uint32_t side : {first, 1 - first}) {
    if (bounds[side].beats(best.bar)) {
      search(here.children + side, point, best);
    }
  }
}

// The point's own cell nearly always narrows the search down to a few others. If it does not, the
// search climbs from there, and takes in the other half of each node on the way.
template <class Best>
void PointTree::search(const Vec3& point, Best& best) const {
  const auto consider = [&](std::uint32_t node) {
    if (bound_of(nodes_[node], point).beats(best.bar)) {
      search(node, point, best);
    }
  };
  const std::uint32_t home = grid_.cells() + grid_.cell_of(point);
  prefetch_cell(home - grid_.cells());
  search(home, point, best);

  // It is longer than any offset that rounds or underflows to that distance.
  const float reach = (square_root(best.bar.distance_squared) * 1.00001F) + 1e-18F;
  const CellGrid::Steps low = grid_.steps_to(point - Vec3{reach, reach, reach});
  const CellGrid::Steps high = grid_.steps_to(point + Vec3{reach, reach, reach});
  const std::uint32_t cells =
      (high[0] - low[0] + 1) * (high[1] - low[1] + 1) * (high[2] - low[2] + 1);
  constexpr std::uint32_t few_cells = 12;
  if (cells > few_cells || reach == infinity) {
    for (std::uint32_t node = home; node != root; node /= 2) {
      consider(node ^ 1U);
    }
    return;
  }
  if (cells == 1) {
    return;
  }
  std::array<std::uint32_t, few_cells> others;
  std::size_t count = 0;
  for (std::uint32_t x = low[0]; x <= high[0]; ++x) {
    for (std::uint32_t y = low[1]; y <= high[1]; ++y) {
      for (std::uint32_t z = low[2]; z <= high[2]; ++z) {
        if (const std::uint32_t node = grid_.cells() + grid_.cell_at({x, y, z}); node != home) {
          prefetch_cell(node - grid_.cells());
          others[count++] = node;
        }
      }
    }
  }
  std::ranges::for_each(std::span(others).first(count), consider);
}

template <class Region>
void PointTree::collect(std::uint32_t node, const Region& region, Points& found) const {
  const Node& here = nodes_[node];
  if (here.empty() || !region.touches(here.box)) {
    return;
  }
  if (here.children != none) {
    collect(here.children, region, found);
    collect(here.children + 1, region, found);
    return;
  }
  for (const Slot& point : std::span(buckets_[here.bucket]).first(here.count)) {
    if (region.holds(point.position)) {
      found.push_back({point.position, point.entity()});
    }
  }
}

Entity PointTree::nearest(const Vec3& point) const {
  NearestOne best;
  if (finite(point)) {
    search(point, best);
  }
  return best.bar.entity == highest_id ? Entity{} : best.bar.entity;
}

PointTree::Points PointTree::nearest(const Vec3& point, std::size_t count,
                                     std::pmr::memory_resource* memory) const {
  NearestFew best{{point}, count, Points(memory)};
  if (finite(point) && count != 0) {
    best.found.reserve(std::min(count, size()));
    search(point, best);
    std::ranges::sort_heap(best.found, best.nearer);
  }
  return std::move(best.found);
}

PointTree::Points PointTree::within(const Vec3& centre, float radius,
                                    std::pmr::memory_resource* memory) const {
  Points found(memory);
  if (finite(centre) && is_radius(radius)) {
    collect(root, tree::Sphere{centre, radius * radius}, found);
    std::ranges::sort(found, Nearer{centre});
  }
  return found;
}

PointTree::Points PointTree::in_box(const Vec3& low, const Vec3& high,
                                    std::pmr::memory_resource* memory) const {
  Points found(memory);
  if (finite(low) && finite(high)) {
    collect(root, Cuboid{{low, high}}, found);
    std::ranges::sort(found, {}, &Point::entity);
  }
  return found;
}

PointTree::Points PointTree::along(const Vec3& from, const Vec3& to, float radius,
                                   std::pmr::memory_resource* memory) const {
  Points found(memory);
  if (finite(from) && finite(to) && is_radius(radius)) {
    const tree::Capsule capsule(from, to, radius);
    collect(root, capsule, found);
    std::ranges::sort(found, {}, [&](const Point& point) {
      return std::pair(capsule.progress(point.position), point.entity);
    });
  }
  return found;
}

}  // namespace orrery::detail
