#include "replication/projected_box.hpp"

#include <limits>

namespace orrery::server {

ProjectedBox::ProjectedBox(const ReplicationBounds& bounds, const LocalToWorld& transform,
                           const Grid& grid) {
  const auto in_cells = [&](const Vec3& metres, double times) {
    return Vector{metres.x * times / grid.side(), metres.z * times / grid.side()};
  };
  const std::array sizes{bounds.size.x, bounds.size.y, bounds.size.z};
  centre_ = in_cells(transform.point(bounds.centre), 1);
  for (std::size_t axis = 0; axis < arms_.size(); ++axis) {
    // Infinity times 0 would be NaN.
    const float size = std::min(sizes[axis], std::numeric_limits<float>::max());
    arms_[axis] = in_cells(transform.column(axis), size > 0 ? size / 2 : 0);
  }
  if (!std::isfinite(centre_.x + centre_.z + reach_along({1, 1}))) {
    centre_ = in_cells(transform.position(), 1);
    arms_ = {};
  }
}

double ProjectedBox::reach_along(Vector direction) const {
  double reach = 0;
  for (const Vector& arm : arms_) {
    reach += std::abs((arm.x * direction.x) + (arm.z * direction.z));
  }
  return reach;
}

double ProjectedBox::side() const { return 2 * std::max(reach_along({1, 0}), reach_along({0, 1})); }

Cell ProjectedBox::centre() const { return Grid(1).containing(centre_.x, centre_.z); }

CellRange ProjectedBox::cells(double margin) const {
  const Grid unit(1);
  const Vector reach{reach_along({1, 0}) + margin, reach_along({0, 1}) + margin};
  return {unit.containing(centre_.x - reach.x, centre_.z - reach.z),
          unit.containing(centre_.x + reach.x, centre_.z + reach.z)};
}

// Two convex shapes are apart only if a line along an edge of one of them separates them.
bool ProjectedBox::is_near(const CellRange& range) const {
  if (!range.overlaps(cells(slack))) {
    return false;
  }
  // The outermost cells have no end. This is beyond any box, and its products are still finite.
  constexpr double endless = 1e100;
  const auto start_of = [](std::int32_t cell) {
    return cell == -Grid::outermost ? -endless : cell - slack;
  };
  const auto end_of = [](std::int32_t cell) {
    return cell == Grid::outermost ? endless : cell + 1 + slack;
  };
  const Vector low{start_of(range.low.x) - centre_.x, start_of(range.low.z) - centre_.z};
  const Vector high{end_of(range.high.x) - centre_.x, end_of(range.high.z) - centre_.z};
  return std::ranges::none_of(arms_, [&](const Vector& arm) {
    const Vector across{-arm.z, arm.x};
    const auto [least_x, most_x] = std::minmax({low.x * across.x, high.x * across.x});
    const auto [least_z, most_z] = std::minmax({low.z * across.z, high.z * across.z});
    const double reach = reach_along(across);
    return least_x + least_z > reach || most_x + most_z < -reach;
  });
}

bool ProjectedBox::is_near(const ProjectedBox& other) const {
  Vector drift{std::abs(centre_.x - other.centre_.x), std::abs(centre_.z - other.centre_.z)};
  for (std::size_t axis = 0; axis < arms_.size(); ++axis) {
    drift.x += std::abs(arms_[axis].x - other.arms_[axis].x);
    drift.z += std::abs(arms_[axis].z - other.arms_[axis].z);
  }
  return drift.x <= slack && drift.z <= slack;
}

}  // namespace orrery::server
