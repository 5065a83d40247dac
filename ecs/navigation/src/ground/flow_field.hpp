// The way to one goal from everywhere near it. All of it is the world's state, the wave that builds
// it included, so it can be built a slice a tick while the ground and the crowd change.
#pragma once

#include <cstdint>
#include <vector>

#include <orrery/ecs/byte_stream.hpp>

#include "ground/plane.hpp"

namespace orrery::navigation::detail {

/// A walkable point, and the cell or polygon that it is in.
struct Place {
  Vec3 point{};
  std::uint32_t node = 0;
};
ORRERY_STRUCT(Place, field(point), field(node));

struct CellRect {
  int left = 0;
  int top = 0;
  int columns = 0;
  int rows = 0;

  [[nodiscard]] int right() const { return left + columns; }
  [[nodiscard]] int bottom() const { return top + rows; }
  [[nodiscard]] std::size_t size() const {
    return static_cast<std::size_t>(columns) * static_cast<std::size_t>(rows);
  }
  [[nodiscard]] bool contains(int x, int z) const {
    return x >= left && x < right() && z >= top && z < bottom();
  }
  [[nodiscard]] std::size_t index_of(int x, int z) const {
    const int index = ((z - top) * columns) + x - left;
    return static_cast<std::size_t>(index);
  }
  [[nodiscard]] CellRect grown(int margin) const {
    return {left - margin, top - margin, columns + (2 * margin), rows + (2 * margin)};
  }
  [[nodiscard]] CellRect within(const CellRect& other) const {
    const int x = std::max(left, other.left);
    const int z = std::max(top, other.top);
    return {x, z, std::max(std::min(right(), other.right()) - x, 0),
            std::max(std::min(bottom(), other.bottom()) - z, 0)};
  }
  bool operator==(const CellRect&) const = default;
};
ORRERY_STRUCT(CellRect, field(left), field(top), field(columns), field(rows));

/// The front of a grid's field that is being built.
struct Wavefront {
  static constexpr std::size_t ring = 4096;

  /// By cell of the window: the cost of the way from there, or infinity until the wave has passed.
  std::vector<float> costs;
  /// The cells ahead of it, by half units of cost. Each is a row of the window above a column.
  std::vector<std::vector<std::uint32_t>> buckets;
  std::uint32_t bucket = 0;
  /// How many cells the buckets hold. It is not saved.
  std::size_t waiting = 0;
  /// The cost at which it first met the window's edge.
  float edge_cost = infinity;
};

struct FlowField {
  void save(ByteWriter& out) const;
  /// Throws Error unless its parts fit together.
  void load(ByteReader& in);

  [[nodiscard]] bool growing() const { return wave.waiting != 0; }

  Place goal{};
  /// For a grid: the cells that it covers, and for each a direction, or 0.
  CellRect window{};
  std::vector<std::uint8_t> directions{};
  Wavefront wave{};
  /// For a mesh: by polygon, the passage to leave it by.
  std::vector<std::uint32_t> exits{};
};

/// How much slower than plain ground each block of a grid is, in sixteenths.
struct Congestion {
  std::vector<std::uint8_t> levels;
};

}  // namespace orrery::navigation::detail
