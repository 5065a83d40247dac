// Finds each agent's nearest neighbours. Bodies are sorted into a grid that wraps round, so it
// serves a world of any extent, and is built anew in each step. The few that are much larger than
// the rest have a grid of their own, so that they widen nobody's search.
#pragma once

#include "agents/step_context.hpp"

namespace orrery::navigation::detail {

struct Neighbour {
  const Body* body;
  /// Between their edges. It is negative if they overlap.
  float gap;
};

/// The nearest first, and of two that are equally near, the one with the lower index.
class Nearest {
 public:
  static constexpr std::size_t capacity = 10;

  [[nodiscard]] std::span<const Neighbour> list() const { return {list_.data(), count_}; }
  [[nodiscard]] bool full() const { return count_ == capacity; }

  void offer(const Neighbour& neighbour) {
    const auto before = [&](const Neighbour& other) {
      return neighbour.gap < other.gap ||
             (neighbour.gap == other.gap && neighbour.body->index < other.body->index);
    };
    std::size_t place = count_;
    for (; place != 0 && before(list_[place - 1]); --place) {
      list_[place] = list_[place - 1];
    }
    list_[place] = neighbour;
    count_ = std::min(count_ + 1, capacity);
  }

 private:
  /// The last is spare.
  std::array<Neighbour, capacity + 1> list_;
  std::size_t count_ = 0;
};

class NeighbourGrid {
 public:
  void build(const StepContext& step);

  /// Those that are near each other lie together.
  [[nodiscard]] std::span<const Body> bodies() const { return sorted_; }
  /// Those on its floor whose gap to it is below `sight`. It must be one of `bodies`.
  void find(const Body& body, float sight, float storey, Nearest& nearest) const;

 private:
  struct Level {
    [[nodiscard]] std::uint32_t line_of(float coordinate) const {
      return static_cast<std::uint32_t>((coordinate + (2 * max_coordinate)) * rate);
    }
    [[nodiscard]] std::uint32_t cell_of(std::uint32_t x, std::uint32_t z) const {
      return first + (((z * stride) + x) & mask);
    }

    float rate = 1;
    std::uint32_t stride = 1;
    std::uint32_t mask = 0;
    /// Of its cells, among those of both levels.
    std::uint32_t first = 0;
    /// It is 0 if the level is empty.
    float largest_radius = 0;
  };
  struct Search;

  void lay_out(const StepContext& step);
  void find_in(const Level& level, const Search& search) const;
  void scan(std::uint32_t begin, std::uint32_t end, const Search& search) const;

  std::array<Level, 2> levels_;
  float large_radius_ = 0;
  /// Where each cell's bodies begin. After the levels' cells is one for those that are not seen.
  std::vector<std::uint32_t> starts_;
  std::vector<std::uint32_t> cells_;
  std::vector<std::uint32_t> order_;
  std::vector<Body> sorted_;
  /// Of the sorted bodies.
  std::vector<Vec2> positions_;
};

}  // namespace orrery::navigation::detail
