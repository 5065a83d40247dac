#include "grid/straightening.hpp"

namespace orrery::navigation::detail {
namespace {

class Straightener {
 public:
  Straightener(const Grid& grid, float half_side) : grid_(&grid), half_side_(half_side) {}

  /// Drops each corner that can be cut.
  void drop_corners(std::vector<Vec2>& points) {
    std::size_t kept = 0;
    for (std::size_t index = 1; index + 1 < points.size(); ++index) {
      if (!can_cut(points[kept], points[index], points[index + 1])) {
        points[++kept] = points[index];
      }
    }
    points[++kept] = points.back();
    points.resize(kept + 1);
  }

  /// Moves each corner on towards the next, for as far as the one before can see.
  void slide_corners(std::vector<Vec2>& points) {
    for (std::size_t index = 1; index + 1 < points.size(); ++index) {
      const Vec2 corner = points[index];
      for (Vec2 hidden = points[index + 1]; distance_squared(points[index], hidden) > 0.1F;) {
        const Vec2 middle = (points[index] + hidden) / 2;
        (can_cut(points[index - 1], corner, middle) ? points[index] : hidden) = middle;
      }
    }
  }

  [[nodiscard]] std::size_t nodes() const { return static_cast<std::size_t>(cells_ / 64); }

 private:
  bool can_cut(Vec2 from, Vec2 corner, Vec2 to) {
    cells_ += std::abs(to.x - from.x) + std::abs(to.y - from.y);
    return grid_->is_clear(from, to, half_side_) &&
           (!grid_->has_costs() ||
            grid_->cost_along(from, to) <=
                (grid_->cost_along(from, corner) + grid_->cost_along(corner, to)) * 1.00001F);
  }

  const Grid* grid_;
  float half_side_;
  float cells_ = 0;
};

}  // namespace

std::size_t straighten(const Grid& grid, float half_side, std::vector<Vec2>& points) {
  Straightener straightener(grid, half_side);
  straightener.drop_corners(points);
  for (int pass = 0; pass < 2; ++pass) {
    straightener.slide_corners(points);
    std::ranges::reverse(points);
  }
  straightener.drop_corners(points);
  return straightener.nodes();
}

}  // namespace orrery::navigation::detail
