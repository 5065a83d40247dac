#include <orrery/ecs/nearby.hpp>

#include "spatial/point_tree.hpp"

namespace orrery::detail {

// A search of a large tree mostly waits for memory. If this row searches from where it is, the
// coming rows are likely to do so too. A system that does not search pays nothing.
const Position* BasicNearby::coming_search(const Vec3& point) const {
  constexpr std::size_t rows_ahead = 8;
  constexpr std::size_t points_that_fit_in_cache = 20'000;
  const bool is_likely = rows_.size() > rows_ahead && point == rows_.front();
  return is_likely && tree_->size() > points_that_fit_in_cache ? &rows_[rows_ahead] : nullptr;
}

void BasicNearby::look_ahead(const Vec3& point) const {
  if (const Position* coming = coming_search(point)) {
    tree_->expect_search(*coming);
  }
}

Entity BasicNearby::nearest(const Vec3& point) const {
  look_ahead(point);
  return tree_->nearest(point);
}

BasicNearby::Found BasicNearby::nearest(const Vec3& point, std::size_t count) const {
  look_ahead(point);
  return tree_->nearest(point, count, temp_);
}

BasicNearby::Found BasicNearby::within(const Vec3& centre, float radius) const {
  look_ahead(centre);
  return tree_->within(centre, radius, temp_);
}

BasicNearby::Found BasicNearby::in_box(const Vec3& low, const Vec3& high) const {
  return tree_->in_box(low, high, temp_);
}

BasicNearby::Found BasicNearby::along(const Vec3& from, const Vec3& to, float radius) const {
  return tree_->along(from, to, radius, temp_);
}

}  // namespace orrery::detail
