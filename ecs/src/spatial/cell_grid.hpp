// Divides all of space into a power of two of cells, by halving the longest side of a box again and
// again. The outer cells reach to infinity. A cell's number is the list of the halves that it is
// in, so the cells are the leaves of a complete binary tree, in order.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include <orrery/ecs/math.hpp>

namespace orrery::detail {

class CellGrid {
 public:
  /// Steps along each axis. Rounding never gives a greater coordinate a lesser step.
  using Steps = std::array<std::uint32_t, 3>;

  /// It has 2^halvings cells.
  void lay_over(const Vec3& low, const Vec3& high, unsigned halvings);

  [[nodiscard]] std::uint32_t cells() const { return cells_; }
  [[nodiscard]] Steps steps_to(const Vec3& v) const {
    return {axes_[0].step_of(v.x), axes_[1].step_of(v.y), axes_[2].step_of(v.z)};
  }
  [[nodiscard]] std::uint32_t cell_at(const Steps& steps) const {
    return axes_[0].bits[steps[0]] | axes_[1].bits[steps[1]] | axes_[2].bits[steps[2]];
  }
  [[nodiscard]] std::uint32_t cell_of(const Vec3& v) const { return cell_at(steps_to(v)); }

 private:
  struct Axis {
    float origin = 0;
    float steps_per_metre = 0;
    float last_step = 0;
    /// By step: its share of a cell's number.
    std::vector<std::uint32_t> bits{0};

    [[nodiscard]] std::uint32_t step_of(float coordinate) const {
      // In this order, NaN becomes 0.
      const float step = std::max(0.F, (coordinate - origin) * steps_per_metre);
      return static_cast<std::uint32_t>(std::min(step, last_step));
    }
  };

  std::array<Axis, 3> axes_;
  std::uint32_t cells_ = 1;
};

}  // namespace orrery::detail
