// An entity's box as seen from above. That is a hexagon: a centre, plus or minus each of three
// arms, which are half of the box's edges. All lengths are in cells.
#pragma once

#include <array>

#include <orrery/ecs/replication_bounds.hpp>
#include <orrery/ecs/transform.hpp>

#include "replication/cell.hpp"

namespace orrery::server {

class ProjectedBox {
 public:
  /// What counts as near. A large box may move this far before the views are asked about it again.
  static constexpr double slack = 0.25;

  /// If the box's centre or the transform is not finite, it is a point at the entity's position.
  ProjectedBox(const ReplicationBounds& bounds, const LocalToWorld& transform, const Grid& grid);

  /// The greater of its lengths along x and along z.
  [[nodiscard]] double side() const;
  [[nodiscard]] Cell centre() const;
  /// The rectangle around it, with each edge moved outwards by the margin. A negative margin may
  /// move an edge past the opposite one.
  [[nodiscard]] CellRange cells(double margin) const;

  /// Whether any of its points is within the slack of these cells.
  [[nodiscard]] bool is_near(const CellRange& range) const;
  /// If so, no point of either is further than the slack from the other.
  [[nodiscard]] bool is_near(const ProjectedBox& other) const;

 private:
  struct Vector {
    double x = 0;
    double z = 0;
  };

  /// How far it reaches from its centre in that direction, times the direction's length.
  [[nodiscard]] double reach_along(Vector direction) const;

  Vector centre_;
  std::array<Vector, 3> arms_;
};

}  // namespace orrery::server
