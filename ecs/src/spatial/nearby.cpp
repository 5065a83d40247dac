#include <orrery/ecs/nearby.hpp>

#include "spatial/point_tree.hpp"

namespace orrery::detail {

Entity BasicNearby::nearest(const Vec3& point) const { return tree_->nearest(point); }

BasicNearby::Found BasicNearby::nearest(const Vec3& point, std::size_t count) const {
  return tree_->nearest(point, count, temp_);
}

BasicNearby::Found BasicNearby::within(const Vec3& centre, float radius) const {
  return tree_->within(centre, radius, temp_);
}

BasicNearby::Found BasicNearby::in_box(const Vec3& low, const Vec3& high) const {
  return tree_->in_box(low, high, temp_);
}

BasicNearby::Found BasicNearby::along(const Vec3& from, const Vec3& to, float radius) const {
  return tree_->along(from, to, radius, temp_);
}

}  // namespace orrery::detail
