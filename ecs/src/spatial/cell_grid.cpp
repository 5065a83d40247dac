#include "spatial/cell_grid.hpp"

namespace orrery::detail {

void CellGrid::lay_over(const Vec3& low, const Vec3& high, unsigned halvings) {
  // Halved first, so that it cannot overflow.
  const Vec3 half = (high / 2) - (low / 2);
  std::array half_sides{half.x, half.y, half.z};
  const std::array origins{low.x, low.y, low.z};
  for (Axis& axis : axes_) {
    axis.bits.assign(1, 0);
  }
  cells_ = std::uint32_t{1} << halvings;
  for (std::uint32_t bit = cells_ / 2; bit != 0; bit /= 2) {
    const auto longest =
        static_cast<std::size_t>(std::ranges::max_element(half_sides) - half_sides.begin());
    half_sides[longest] /= 2;
    std::vector<std::uint32_t>& bits = axes_[longest].bits;
    bits.resize(2 * bits.size());
    for (std::size_t step = bits.size(); step-- != 0;) {
      bits[step] = bits[step / 2] | (step % 2 != 0 ? bit : 0);
    }
  }
  for (std::size_t index = 0; index < axes_.size(); ++index) {
    Axis& axis = axes_[index];
    axis.origin = origins[index];
    axis.steps_per_metre = half_sides[index] > 0 ? 0.5F / half_sides[index] : 0;
    axis.last_step = static_cast<float>(axis.bits.size() - 1);
  }
}

}  // namespace orrery::detail
