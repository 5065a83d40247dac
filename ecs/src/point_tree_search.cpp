// Searching the tree. Rounding is monotonic, so no point in a box can come out nearer than the box
// does, and skipping a box never changes an answer.
#include "point_tree_nodes.hpp"

namespace orrery::detail {
namespace {

using namespace tree;

struct Candidate {
  float distance_squared = infinity;
  Entity entity = highest_id;

  [[nodiscard]] bool beats(const Candidate& other) const {
    return distance_squared == other.distance_squared ? entity < other.entity
                                                      : distance_squared < other.distance_squared;
  }
};

/// Orders points by their distance from a centre.
struct Nearer {
  Vec3 centre;

  [[nodiscard]] Candidate rank(const Point& point) const {
    return {length_squared(point.position - centre), point.entity};
  }
  bool operator()(const Point& a, const Point& b) const { return rank(a).beats(rank(b)); }
};

struct NearestOne {
  /// What a point must beat.
  Candidate bar;

  void take(const Candidate& candidate, const Vec3& /*position*/) { bar = candidate; }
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
};

struct Sphere {
  Vec3 centre;
  float radius_squared;

  [[nodiscard]] bool holds(const Vec3& v) const {
    return length_squared(v - centre) <= radius_squared;
  }
  [[nodiscard]] bool touches(const Box& box) const { return holds(box.closest_to(centre)); }
};

struct Cuboid {
  Box bounds;

  [[nodiscard]] bool holds(const Vec3& v) const { return touches({v, v}); }
  [[nodiscard]] bool touches(const Box& box) const {
    return std::ranges::all_of(axes, [&](auto axis) {
      return box.low.*axis <= bounds.high.*axis && box.high.*axis >= bounds.low.*axis;
    });
  }
};

/// In doubles, in which no product of two floats overflows.
class Capsule {
 public:
  Capsule(const Vec3& from, const Vec3& to, float radius) : radius_(radius) {
    for (std::size_t index = 0; index < axes.size(); ++index) {
      from_[index] = from.*axes[index];
      span_[index] = to.*axes[index] - from_[index];
      length_squared_ += span_[index] * span_[index];
    }
  }

  /// How far along the segment its nearest point is, from 0 to 1.
  [[nodiscard]] double progress(const Vec3& v) const {
    double along = 0;
    for (std::size_t index = 0; index < axes.size(); ++index) {
      along += (v.*axes[index] - from_[index]) * span_[index];
    }
    return length_squared_ > 0 ? std::clamp(along / length_squared_, 0., 1.) : 0;
  }

  [[nodiscard]] bool holds(const Vec3& v) const {
    const double t = progress(v);
    double distance_squared = 0;
    for (std::size_t index = 0; index < axes.size(); ++index) {
      const double offset = v.*axes[index] - from_[index] - (t * span_[index]);
      distance_squared += offset * offset;
    }
    return distance_squared <= radius_ * radius_;
  }

  /// Whether the segment enters the box, grown by the radius and by more than any rounding error.
  [[nodiscard]] bool touches(const Box& box) const {
    double enter = 0;
    double leave = 1;
    for (std::size_t index = 0; index < axes.size(); ++index) {
      const double margin = radius_ + (1e-9 * (radius_ + std::abs(span_[index])));
      const double low = box.low.*axes[index] - from_[index] - margin;
      const double high = box.high.*axes[index] - from_[index] + margin;
      if (span_[index] != 0) {
        enter = std::max(enter, std::min(low / span_[index], high / span_[index]));
        leave = std::min(leave, std::max(low / span_[index], high / span_[index]));
      } else if (low > 0 || high < 0) {
        return false;
      }
    }
    return enter <= leave;
  }

 private:
  std::array<double, 3> from_{};
  std::array<double, 3> span_{};
  double length_squared_ = 0;
  double radius_;
};

bool is_radius(float radius) { return std::isfinite(radius) && radius >= 0; }

}  // namespace

template <class Best>
void PointTree::search(std::uint32_t node, const Vec3& point, Best& best) const {
  const Node& here = nodes_[node];
  if (here.children == none) {
    const Bucket& bucket = buckets_[here.bucket];
    for (std::uint32_t slot = 0; slot < here.count; ++slot) {
      const float distance_squared = length_squared(bucket.positions[slot] - point);
      if (distance_squared <= best.bar.distance_squared) {
        const Candidate candidate{distance_squared, bucket.entities[slot]};
        if (candidate.beats(best.bar)) {
          best.take(candidate, bucket.positions[slot]);
        }
      }
    }
    return;
  }
  const auto bound = [&](std::uint32_t child) {
    return Candidate{length_squared(nodes_[child].box.closest_to(point) - point),
                     nodes_[child].least};
  };
  const std::array bounds{bound(here.children), bound(here.children + 1)};
  const std::uint32_t first = bounds[1].beats(bounds[0]) ? 1 : 0;
  for (const std::uint32_t side : {first, 1 - first}) {
    if (nodes_[here.children + side].count != 0 && bounds[side].beats(best.bar)) {
      search(here.children + side, point, best);
    }
  }
}

template <class Region>
void PointTree::collect(std::uint32_t node, const Region& region, Points& found) const {
  const Node& here = nodes_[node];
  if (here.count == 0 || !region.touches(here.box)) {
    return;
  }
  if (here.children != none) {
    collect(here.children, region, found);
    collect(here.children + 1, region, found);
    return;
  }
  const Bucket& bucket = buckets_[here.bucket];
  for (std::uint32_t slot = 0; slot < here.count; ++slot) {
    if (region.holds(bucket.positions[slot])) {
      found.push_back({bucket.positions[slot], bucket.entities[slot]});
    }
  }
}

Entity PointTree::nearest(const Vec3& point) const {
  NearestOne best;
  if (finite(point)) {
    search(0, point, best);
  }
  return best.bar.entity == highest_id ? Entity{} : best.bar.entity;
}

PointTree::Points PointTree::nearest(const Vec3& point, std::size_t count,
                                     std::pmr::memory_resource* memory) const {
  NearestFew best{{point}, count, Points(memory)};
  if (finite(point) && count != 0) {
    best.found.reserve(std::min(count, size()));
    search(0, point, best);
    std::ranges::sort_heap(best.found, best.nearer);
  }
  return std::move(best.found);
}

PointTree::Points PointTree::within(const Vec3& centre, float radius,
                                    std::pmr::memory_resource* memory) const {
  Points found(memory);
  if (finite(centre) && is_radius(radius)) {
    collect(0, Sphere{centre, radius * radius}, found);
    std::ranges::sort(found, Nearer{centre});
  }
  return found;
}

PointTree::Points PointTree::in_box(const Vec3& low, const Vec3& high,
                                    std::pmr::memory_resource* memory) const {
  Points found(memory);
  if (finite(low) && finite(high)) {
    collect(0, Cuboid{{low, high}}, found);
    std::ranges::sort(found, {}, &Point::entity);
  }
  return found;
}

PointTree::Points PointTree::along(const Vec3& from, const Vec3& to, float radius,
                                   std::pmr::memory_resource* memory) const {
  Points found(memory);
  if (finite(from) && finite(to) && is_radius(radius)) {
    const Capsule capsule(from, to, radius);
    collect(0, capsule, found);
    std::ranges::sort(found, {}, [&](const Point& point) {
      return std::pair(capsule.progress(point.position), point.entity);
    });
  }
  return found;
}

}  // namespace orrery::detail
