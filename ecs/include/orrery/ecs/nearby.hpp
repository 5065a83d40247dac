// Finding entities by position from inside a system.
#pragma once

#include <orrery/ecs/detail/point_tree.hpp>
#include <orrery/ecs/detail/selection.hpp>
#include <orrery/ecs/position.hpp>

namespace orrery {

/// A system parameter: a spatial index of the entities that have a finite Position and pass the
/// filters, as the systems before this one left them. It is kept up to date incrementally.
template <detail::FilterTerm... Filters>
class Nearby {
 public:
  explicit Nearby(const detail::PointTree& tree) : tree_(&tree) {}

  /// The entity with the least `length_squared(position - point)`, and of several the one with
  /// the lowest id. No entity if there is none, or if the point is not finite.
  [[nodiscard]] Entity nearest(const Vec3& point) const { return tree_->nearest(point); }

 private:
  const detail::PointTree* tree_;
};

}  // namespace orrery
