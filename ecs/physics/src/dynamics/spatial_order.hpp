// Puts bodies in an order in which neighbours in space are mostly near each other, so that a step
// finds in the processor's cache what it needs, and each thread keeps to its own part of the world.
// The order depends only on their places and on the order in which they are given.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

#include "geometry/linear.hpp"

namespace orrery::physics::detail {

class SpatialOrder {
 public:
  void restart(std::size_t count) { entries_.resize(count); }

  /// Any thread may call it, once for each body.
  void place(std::size_t body, const Vec3& position) {
    // A Z-order curve over the ground, in cells of 2 m. It repeats every 4 km.
    const auto spread = [](float metres) {
      auto bits = static_cast<std::uint32_t>((metres / 2) + 0x1p20F) % cells;
      bits = (bits | bits << 8) & 0x00ff00ffU;
      bits = (bits | bits << 4) & 0x0f0f0f0fU;
      bits = (bits | bits << 2) & 0x33333333U;
      return (bits | bits << 1) & 0x55555555U;
    };
    entries_[body] = {spread(position.x) | spread(position.z) << 1,
                      static_cast<std::uint32_t>(body)};
  }

  /// Calls `visit(body, rank)` for each.
  template <class Visit>
  void rank(const Visit& visit) {
    if (entries_.size() < cells / 8) {
      std::ranges::sort(entries_);
    } else {
      sort_by_digit(1);
      sort_by_digit(cells);
    }
    for (std::uint32_t rank = 0; rank < entries_.size(); ++rank) {
      visit(entries_[rank].second, rank);
    }
  }

 private:
  static constexpr std::uint32_t cells = 2048;
  /// A place along the curve, and a body.
  using Entry = std::pair<std::uint32_t, std::uint32_t>;

  void sort_by_digit(std::uint32_t unit) {
    std::array<std::uint32_t, cells> next{};
    for (const Entry& entry : entries_) {
      ++next[entry.first / unit % cells];
    }
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    sorted_.resize(entries_.size());
    for (const Entry& entry : entries_) {
      sorted_[next[entry.first / unit % cells]++] = entry;
    }
    std::swap(entries_, sorted_);
  }

  std::vector<Entry> entries_;
  std::vector<Entry> sorted_;
};

}  // namespace orrery::physics::detail
