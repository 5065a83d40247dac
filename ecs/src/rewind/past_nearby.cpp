#include <algorithm>
#include <utility>

#include <orrery/ecs/detail/past_nearby.hpp>

#include "spatial/point_regions.hpp"
#include "spatial/spatial_index.hpp"

namespace orrery::detail {
namespace {

struct Everywhere {
  [[nodiscard]] static bool holds(const Vec3& /*point*/) { return true; }
  [[nodiscard]] static bool touches(const tree::Box& /*box*/) { return true; }
};

void sort_nearest_first(PastNearby::Found& found, const Vec3& centre) {
  std::ranges::sort(found, {}, [&](const IndexedPoint& point) {
    return std::pair(length_squared(point.position - centre), point.entity);
  });
}

}  // namespace

template <class Region>
PastNearby::Found PastNearby::rewound(Found found, const Region& region) const {
  std::erase_if(found, [this](const IndexedPoint& point) { return past_.displaces(point.entity); });
  for (const auto& [entity, low, high] : past_.trails()) {
    if (!region.touches({low, high})) {
      continue;
    }
    const std::optional<PastPose> pose = past_.pose_of(entity);
    if (pose && tree_->has(entity) && region.holds(pose->position)) {
      found.push_back({pose->position, entity});
    }
  }
  return found;
}

Entity PastNearby::nearest(const Vec3& point) const {
  const Found found = nearest(point, 1);
  return found.empty() ? Entity{} : found.front().entity;
}

PastNearby::Found PastNearby::nearest(const Vec3& point, std::size_t count) const {
  Found found(memory_);
  if (!tree::finite(point) || count == 0) {
    return found;
  }
  // The displaced take up places in the index's answer, so it may have to give a longer one.
  const auto stays = [this](const IndexedPoint& other) { return !past_.displaces(other.entity); };
  for (std::size_t asked = count;; asked *= 4) {
    found = tree_->nearest(point, asked, memory_);
    if (asked >= tree_->size() ||
        std::cmp_greater_equal(std::ranges::count_if(found, stays), count)) {
      break;
    }
  }
  found = rewound(std::move(found), Everywhere{});
  sort_nearest_first(found, point);
  found.resize(std::min(count, found.size()));
  return found;
}

PastNearby::Found PastNearby::within(const Vec3& centre, float radius) const {
  if (!tree::finite(centre) || !tree::is_radius(radius)) {
    return Found(memory_);
  }
  Found found =
      rewound(tree_->within(centre, radius, memory_), tree::Sphere{centre, radius * radius});
  sort_nearest_first(found, centre);
  return found;
}

PastNearby::Found PastNearby::in_box(const Vec3& low, const Vec3& high) const {
  if (!tree::finite(low) || !tree::finite(high)) {
    return Found(memory_);
  }
  Found found = rewound(tree_->in_box(low, high, memory_), tree::Cuboid{{low, high}});
  std::ranges::sort(found, {}, &IndexedPoint::entity);
  return found;
}

PastNearby::Found PastNearby::along(const Vec3& from, const Vec3& to, float radius) const {
  if (!tree::finite(from) || !tree::finite(to) || !tree::is_radius(radius)) {
    return Found(memory_);
  }
  const tree::Capsule capsule(from, to, radius);
  Found found = rewound(tree_->along(from, to, radius, memory_), capsule);
  std::ranges::sort(found, {}, [&](const IndexedPoint& point) {
    return std::pair(capsule.progress(point.position), point.entity);
  });
  return found;
}

struct OwnIndex::State {
  State(World& world, const Filter& filter) : index(world.storage(), pool, filter) {}

  JobPool pool{1};
  SpatialIndex index;
};

OwnIndex::OwnIndex(World& world, const Filter& filter)
    : state_(std::make_shared<State>(world, filter)) {}

const PointTree& OwnIndex::refreshed() {
  state_->index.refresh();
  return state_->index.tree();
}

}  // namespace orrery::detail
