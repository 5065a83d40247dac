// How many copies a spawner makes, and where it puts each.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <orrery/ecs/math.hpp>
#include <orrery/ecs/random.hpp>

namespace orrery::server {

struct Layout {
  enum class Kind : std::uint8_t { together, random_area, grid, stack, circle, random_circle };

  Kind kind = Kind::together;
  std::size_t count = 0;
  /// From the prefab's own Position.
  Vec3 centre{};
  /// The sides of an area, or the spacing of a grid or a stack.
  Vec3 size{};
  float radius = 0;
  std::array<std::size_t, 3> cells{1, 1, 1};
  bool taper = false;

  bool operator==(const Layout&) const = default;

  /// False if the copies are to keep the prefab's Position, or its lack of one.
  [[nodiscard]] bool moves() const { return kind != Kind::together || centre != Vec3{}; }

  /// From the centre. A grid is filled along x, then y, then z, and a circle from x toward z.
  Vec3 offset(std::size_t index, Random& random) const {
    const auto scatter = [&](float side) { return random.uniform(-side / 2, side / 2); };
    const auto cell = [&](std::size_t axis, std::size_t stride) {
      return static_cast<float>(index / stride %
                                cells[axis]) -  // NOLINT(bugprone-integer-division)
             (static_cast<float>(cells[axis] - 1) / 2);
    };
    const auto around = [&](double turns) {
      const SinCos direction = sin_cos(static_cast<float>(turns) * 2 * pi);
      return Vec3{direction.cos, 0, direction.sin} * radius;
    };
    switch (kind) {
      case Kind::random_area:
        return {scatter(size.x), scatter(size.y), scatter(size.z)};
      case Kind::grid:
        return {cell(0, 1) * size.x, cell(1, cells[0]) * size.y,
                cell(2, cells[0] * cells[1]) * size.z};
      case Kind::stack:
        return place_in_stack(index);
      case Kind::circle:
        return around(static_cast<double>(index) / static_cast<double>(count));
      case Kind::random_circle:
        return around(random.uniform());
      default:
        return {};
    }
  }

 private:
  [[nodiscard]] Vec3 place_in_stack(std::size_t index) const {
    std::size_t columns = cells[0];
    std::size_t rows = cells[2];
    std::size_t layer = 0;
    for (; taper && index >= columns * rows; ++layer) {
      index -= columns-- * rows--;
    }
    layer += index / (columns * rows);
    const auto centred = [](std::size_t place, std::size_t places) {
      return static_cast<float>(place % places) - (static_cast<float>(places - 1) / 2);
    };
    return {centred(index, columns) * size.x, static_cast<float>(layer) * size.y,
            centred(index / columns, rows) * size.z};
  }
};

}  // namespace orrery::server
