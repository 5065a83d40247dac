// The square columns into which replication cuts the ground.
#pragma once

#include <algorithm>
#include <cmath>
#include <compare>
#include <cstdint>

#include <orrery/ecs/math.hpp>

namespace orrery::server {

struct Cell {
  std::int32_t x = 0;
  std::int32_t z = 0;

  auto operator<=>(const Cell&) const = default;
};

/// The cell of the entities that have no position.
inline constexpr Cell nowhere{INT32_MIN, INT32_MIN};

/// It includes both corners, and is empty by default.
struct CellRange {
  Cell low{0, 0};
  Cell high{-1, -1};

  [[nodiscard]] bool contains(Cell cell) const {
    return cell.x >= low.x && cell.x <= high.x && cell.z >= low.z && cell.z <= high.z;
  }
  [[nodiscard]] double area() const { return (1.0 + high.x - low.x) * (1.0 + high.z - low.z); }

  auto operator<=>(const CellRange&) const = default;
};

/// Metres.
struct Bounds {
  float min_x;
  float min_z;
  float max_x;
  float max_z;

  [[nodiscard]] bool contain(const Vec3& position) const {
    return position.x >= min_x && position.x <= max_x && position.z >= min_z && position.z <= max_z;
  }
};

class Grid {
 public:
  explicit Grid(double side) : side_(side) {}

  [[nodiscard]] double side() const { return side_; }
  /// How far past a border an entity stays in its cell, so that hovering there sends nothing extra.
  [[nodiscard]] double hysteresis() const { return side_ / 16; }

  /// The outermost cells reach to infinity, and NaN counts as 0.
  [[nodiscard]] Cell containing(double x, double z) const { return {index_of(x), index_of(z)}; }

  /// An entity stays in the cell while it is within these.
  [[nodiscard]] Bounds bounds_of(Cell cell) const {
    if (cell == nowhere) {
      return {-INFINITY, -INFINITY, INFINITY, INFINITY};
    }
    const auto edge = [this](double index, double outwards) {
      return static_cast<float>((index * side_) + (outwards * hysteresis()));
    };
    return {edge(cell.x, -1), edge(cell.z, -1), edge(cell.x + 1.0, 1), edge(cell.z + 1.0, 1)};
  }

 private:
  [[nodiscard]] std::int32_t index_of(double metres) const {
    const double cells = std::isnan(metres) ? 0 : std::floor(metres / side_);
    return static_cast<std::int32_t>(std::clamp(cells, -0x1p30, 0x1p30));
  }

  double side_;
};

}  // namespace orrery::server
