// The square columns into which replication cuts the ground, and the tiles that they make up.
#pragma once

#include <algorithm>
#include <bit>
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
  [[nodiscard]] bool contains(const CellRange& other) const {
    return contains(other.low) && contains(other.high);
  }
  [[nodiscard]] bool overlaps(const CellRange& other) const {
    return std::max(low.x, other.low.x) <= std::min(high.x, other.high.x) &&
           std::max(low.z, other.low.z) <= std::min(high.z, other.high.z);
  }
  /// It has some of the other's cells, but not all.
  [[nodiscard]] bool cuts(const CellRange& other) const {
    return overlaps(other) && !contains(other);
  }
  /// The smallest that has both. Neither may be empty.
  [[nodiscard]] CellRange joined_with(const CellRange& other) const {
    return {{std::min(low.x, other.low.x), std::min(low.z, other.low.z)},
            {std::max(high.x, other.high.x), std::max(high.z, other.high.z)}};
  }
  [[nodiscard]] double area() const { return (1.0 + high.x - low.x) * (1.0 + high.z - low.z); }

  auto operator<=>(const CellRange&) const = default;
};

/// In cells.
inline constexpr std::int32_t tile_side = 8;

/// A tile goes by its lowest cell.
constexpr Cell tile_of(Cell cell) { return {cell.x & -tile_side, cell.z & -tile_side}; }

/// One cell, a whole tile, the two or four cells that a small box straddles, or the ground under a
/// large box.
struct Area {
  Cell corner = nowhere;
  bool whole_tile = false;
  bool two_wide = false;
  bool two_deep = false;
  /// It moves, so only LargeAreas knows where it is, and `corner` holds its index there.
  bool is_large = false;

  static Area large(std::size_t index) {
    return {.corner = {static_cast<std::int32_t>(index), 0}, .is_large = true};
  }
  [[nodiscard]] std::size_t large_index() const { return static_cast<std::size_t>(corner.x); }

  [[nodiscard]] bool is_nowhere() const { return corner == nowhere; }
  [[nodiscard]] bool straddles() const { return two_wide || two_deep; }

  // These are not for a large one.
  [[nodiscard]] CellRange cells() const {
    const std::int32_t beyond = whole_tile ? tile_side - 1 : 0;
    return {corner, {corner.x + (two_wide ? 1 : beyond), corner.z + (two_deep ? 1 : beyond)}};
  }
  [[nodiscard]] bool is_seen_by(const CellRange& view) const {
    return straddles() ? view.overlaps(cells()) : view.contains(cells());
  }

  auto operator<=>(const Area&) const = default;
};

struct CellHash {
  std::size_t operator()(Cell cell) const noexcept {
    return (std::bit_cast<std::uint64_t>(cell) * 0x9e3779b97f4a7c15) >> 32;
  }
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
  /// The highest index of a cell. The lowest is its negative.
  static constexpr std::int32_t outermost = 1 << 30;

  explicit Grid(double side) : side_(side) {}

  [[nodiscard]] double side() const { return side_; }
  /// How far past a border an entity stays in its cell, so that hovering there sends nothing extra.
  [[nodiscard]] double hysteresis() const { return side_ / 16; }

  /// The outermost cells reach to infinity, and NaN counts as 0.
  [[nodiscard]] Cell containing(double x, double z) const { return {index_of(x), index_of(z)}; }

  /// An entity with no box stays in the area while it is within these.
  [[nodiscard]] Bounds bounds_of(const Area& area) const {
    if (area.is_nowhere()) {
      return {-INFINITY, -INFINITY, INFINITY, INFINITY};
    }
    if (area.straddles() || area.is_large) {
      return {0, 0, -1, -1};
    }
    const auto edge = [this](double index, double outwards) {
      return static_cast<float>((index * side_) + (outwards * hysteresis()));
    };
    const auto [low, high] = area.cells();
    return {edge(low.x, -1), edge(low.z, -1), edge(high.x + 1.0, 1), edge(high.z + 1.0, 1)};
  }

 private:
  [[nodiscard]] std::int32_t index_of(double metres) const {
    const double cells =
        std::isnan(metres) ? 0 : std::clamp<double>(metres / side_, -outermost, outermost);
    // The baseline has no instruction for `floor`.
    const auto whole = static_cast<std::int32_t>(cells);
    return whole - (cells < whole ? 1 : 0);
  }

  double side_;
};

}  // namespace orrery::server
