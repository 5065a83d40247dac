// Obstacles and links in the world's frame, and the pieces by which a change of ground is found.
#pragma once

#include <array>
#include <span>
#include <utility>

#include <orrery/ecs/transform.hpp>
#include <orrery/navigation/ground.hpp>

#include "ground/plane.hpp"

namespace orrery::navigation::detail {

/// An obstacle as a convex polygon, with the heights that it stands between.
class Footprint {
 public:
  Footprint(const NavObstacle& obstacle, const LocalToWorld& frame);

  /// The share of a cell that an obstacle may cover and leave it free, as one does that ends at its
  /// side.
  static constexpr float graze = 0.002F;

  /// Calls `visit(row, first_column, last_column)` for the cells that it overlaps by more than
  /// `spared`, of a grid that starts at `origin` and has so many columns and rows.
  template <class Visit>
  void each_run(Vec2 origin, float cell, int columns, int rows, float spared,
                const Visit& visit) const {
    const auto covered = [cell, spared](float low, float high, int count) {
      const auto limit = static_cast<float>(count);
      return std::pair(floor_of(std::clamp((low / cell) + spared, 0.F, limit)),
                       floor_of(std::clamp((high / cell) - spared, -1.F, limit - 1)));
    };
    const auto [first, last] = covered(bounds.low.y - origin.y, bounds.high.y - origin.y, rows);
    for (int row = first; row <= last; ++row) {
      const float near = origin.y + (static_cast<float>(row) * cell);
      const auto [left, right] = extent_between(near, near + cell);
      if (const auto run = covered(left - origin.x, right - origin.x, columns);
          run.first <= run.second) {
        visit(row, run.first, run.second);
      }
    }
  }

  Rect bounds;
  float bottom = 0;
  float top = 0;
  std::uint64_t fingerprint = 0;

 private:
  /// The least and the greatest x of what lies between two values of z.
  [[nodiscard]] std::pair<float, float> extent_between(float near, float far) const;

  std::array<Vec2, 12> corners_{};
  std::size_t count_ = 0;
};

struct PlacedLink {
  Entity entity;
  Vec3 from;
  Vec3 to;
  bool two_way;
};

/// A piece of ground, with a digest of all that it is made from.
struct Patch {
  std::uint64_t fingerprint = 0;
  Rect area{};
};
ORRERY_STRUCT(Patch, field(fingerprint), field(area));

}  // namespace orrery::navigation::detail
