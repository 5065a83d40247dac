// What agents see of each other, and which of them need to be seen in a step.
#pragma once

#include <array>
#include <functional>

#include <orrery/ecs/detail/branchless.hpp>

#include "ground/plane.hpp"

namespace orrery::navigation::detail {

/// What others may know of an agent while it steers: a copy from before any did.
struct Body {
  enum class Kind : std::uint8_t {
    /// It steers, but is not seen.
    ghost,
    walking,
    arrived,
    idle,
  };

  Vec2 position;
  Vec2 velocity;
  Vec2 heading;
  Vec2 goal;
  float radius;
  float height;
  float rank;
  /// Its entity's.
  std::uint32_t index;
  /// Its piece, times Piece::max_rows, and its place in that.
  std::uint32_t handle;
  Kind kind;
  bool steers;
  /// It cannot step aside.
  bool fixed;
  /// How much of its speed it is losing, in 255ths.
  std::uint8_t delay;
};

/// Bands of the ground along x, which repeat. Only agents in a band that somebody who steers in
/// this step can see into need a body.
class Bands {
 public:
  void mark(float z, float reach) {
    each(z, reach, [this](std::size_t band) { marks_[band] = true; });
  }
  void merge(const Bands& other) {
    std::ranges::transform(marks_, other.marks_, marks_.begin(), std::logical_or());
  }
  [[nodiscard]] bool touches(float z, float reach) const {
    if (reach <= width) [[likely]] {
      return core::any_holds(marks_[band_of(z - reach) % count], marks_[band_of(z) % count],
                             marks_[band_of(z + reach) % count]);
    }
    bool found = false;
    each(z, reach, [&](std::size_t band) { found = found || marks_[band]; });
    return found;
  }

 private:
  static constexpr float width = 2;
  static constexpr std::uint32_t count = 768;

  static std::uint32_t band_of(float z) {
    return static_cast<std::uint32_t>((z + (2 * max_coordinate)) / width);
  }

  template <class Visit>
  static void each(float z, float reach, const Visit& visit) {
    const std::uint32_t first = band_of(z - reach);
    for (std::uint32_t band = first; band <= std::min(band_of(z + reach), first + count); ++band) {
      visit(band % count);
    }
  }

  std::array<bool, count> marks_{};
};

/// Whether an agent steers in this step, and where others may see it.
struct Attendance {
  float z;
  /// It is 0 for one that is not seen.
  float radius;
  bool steers;
};

}  // namespace orrery::navigation::detail
