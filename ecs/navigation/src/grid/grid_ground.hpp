// A grid as the ground of agents that are up to `span` cells wide. Each of its cells stands for a
// square of that many, and costs what the dearest of them does. So what is left of an agent's
// radius is at most half a cell, and fits wherever a cell is walkable.
#pragma once

#include "grid/fast_marching.hpp"
#include "ground/ground.hpp"

namespace orrery::navigation::detail {

class GridGround final : public Ground {
 public:
  static constexpr int max_span = 64;

  /// `origin` is the corner of the first cell of the grid whose span is 1.
  GridGround(Vec2 origin, float cell, int columns, int rows, int span);

  [[nodiscard]] std::optional<Place> nearest(const Vec3& point, float radius,
                                             std::uint32_t region) const override;
  [[nodiscard]] bool is_at(const Place& place, const Vec3& point) const override;
  [[nodiscard]] bool has(const Place& place) const override;
  [[nodiscard]] std::uint32_t region_of(const Place& place) const override;
  [[nodiscard]] Place slide(const Place& from, Vec2 step, float radius) const override;
  [[nodiscard]] bool is_clear(const Place& from, const Vec3& to, float radius) const override;
  [[nodiscard]] bool is_direct(const Place& from, const Vec3& to, float radius) const override;
  void find_walls(const Place& place, float radius, float reach, Walls& walls) const override;
  std::size_t search(const Place& from, const Place& to, float radius,
                     SearchMemory& memory) const override;
  [[nodiscard]] std::size_t field_size(const Place& goal, float reach) const override;
  std::size_t start_field(FlowField& field, float reach, SearchMemory& memory) const override;
  std::size_t grow_field(FlowField& field, std::size_t budget,
                         const Congestion& congestion) const override;
  [[nodiscard]] bool has_headings() const override { return true; }
  [[nodiscard]] Vec2 heading(const FlowField& field, const Place& place) const override;
  [[nodiscard]] Vec3 look_along(const FlowField& field, const Place& place, float stride,
                                float radius) const override;
  void prefetch_heading(const FlowField& field, const Place& place) const override;
  std::size_t trace(const FlowField& field, const Place& from, const Place& to,
                    SearchMemory& memory) const override;

  [[nodiscard]] const Blocks& blocks() const { return blocks_; }
  [[nodiscard]] float block_side() const { return cell_ * static_cast<float>(1 << blocks_.shift); }
  [[nodiscard]] std::size_t block_of(Vec2 point) const {
    return blocks_.index_of(grid.cell_of(to_cells(from_xz(point))));
  }
  [[nodiscard]] Rect area_of(const CellRect& cells) const;

  Grid grid;

 private:
  [[nodiscard]] Vec2 to_cells(const Vec3& point) const { return (to_xz(point) - origin_) * rate_; }
  [[nodiscard]] Vec3 to_world(Vec2 point, float height) const {
    return from_xz(origin_ + (point * cell_), height);
  }
  /// In cells.
  [[nodiscard]] float clearance_of(float radius) const {
    return std::clamp((radius * rate_) - spare_, 0.02F, 0.49F);
  }
  [[nodiscard]] CellRect window_for(const Place& goal, float reach) const;

  float cell_;
  float rate_;
  /// How much of a radius the span takes care of, in cells.
  float spare_;
  /// Of the ring's first cell.
  Vec2 origin_;
  Blocks blocks_;
};

}  // namespace orrery::navigation::detail
