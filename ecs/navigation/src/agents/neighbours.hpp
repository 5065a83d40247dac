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

/// Collects candidates, and then keeps the nearest.
class Nearest {
 public:
  static constexpr std::size_t capacity = 8;
  /// So many may be offered between two calls of `make_room`.
  static constexpr std::size_t batch = 96;

  /// It has no branch, because whether one is wanted cannot be foreseen.
  void offer(const Body& body, float gap, bool wanted) {
    bodies_[offered_] = &body;
    gaps_[offered_] = gap;
    indices_[offered_] = static_cast<std::int32_t>(body.index);
    offered_ += wanted ? 1U : 0U;
  }
  void make_room() {
    if (offered_ > spare) [[unlikely]] {
      choose();
    }
  }
  void choose();

  /// Once they are chosen: the nearest first, and of two that are equally near, the one with the
  /// lower index.
  [[nodiscard]] std::span<const Neighbour> list() const { return {list_.data(), offered_}; }
  [[nodiscard]] bool full() const { return offered_ == capacity; }

 private:
  static constexpr std::size_t spare = 28;
  static constexpr std::size_t most = spare + batch + 4;

  std::size_t offered_ = 0;
  std::array<const Body*, most> bodies_;
  std::array<float, most> gaps_;
  std::array<std::int32_t, most> indices_;
  /// The last takes all that are not kept.
  std::array<Neighbour, capacity + 1> list_;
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
  // For each body: its cell, its index among the step's, and those indices by cell.
  std::vector<std::uint32_t> cells_;
  std::vector<std::uint32_t> sources_;
  std::vector<std::uint32_t> order_;
  std::vector<Body> sorted_;
  /// Of the sorted bodies.
  std::vector<Vec2> positions_;
};

}  // namespace orrery::navigation::detail
