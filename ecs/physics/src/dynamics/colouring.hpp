// Gives each constraint a colour, so that no two of one colour share a dynamic body and all of them
// can be solved at once. It depends only on the order in which they are given.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace orrery::physics::detail {

class Colouring {
 public:
  void restart(std::size_t movers) {
    taken_.assign(movers, 0);
    overflow_.assign(movers, first_overflow);
    colours_ = 0;
  }

  /// For a constraint between two movers. One that the constraint does not change is given as 0.
  std::uint32_t colour_of(std::uint32_t a, std::uint32_t b) {
    auto colour = static_cast<std::uint32_t>(std::countr_one(taken_[a] | taken_[b]));
    if (colour < first_overflow) {
      taken_[a] |= std::uint64_t{1} << colour;
      taken_[b] |= std::uint64_t{1} << colour;
      taken_[0] = 0;
    } else {
      colour = std::max(overflow_[a], overflow_[b]);
      overflow_[a] = overflow_[b] = colour + 1;
      overflow_[0] = first_overflow;
    }
    colours_ = std::max(colours_, colour + 1);
    return colour;
  }

  /// All that were given are below this.
  [[nodiscard]] std::uint32_t colours() const { return colours_; }

 private:
  static constexpr std::uint32_t first_overflow = 64;

  /// By mover: a bit for each of the first colours, and the next of the later ones that is free.
  std::vector<std::uint64_t> taken_;
  std::vector<std::uint32_t> overflow_;
  std::uint32_t colours_ = 0;
};

}  // namespace orrery::physics::detail
