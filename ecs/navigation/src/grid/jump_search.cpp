#include "grid/jump_search.hpp"

#include <numbers>

namespace orrery::navigation::detail {
namespace {

int sign_of(int value) { return (value > 0 ? 1 : 0) - (value < 0 ? 1 : 0); }

float octile(Cell a, Cell b) {
  const int x = std::abs(a.x - b.x);
  const int z = std::abs(a.z - b.z);
  return static_cast<float>(std::max(x, z)) +
         ((std::numbers::sqrt2_v<float> - 1) * static_cast<float>(std::min(x, z)));
}

/// A node is reached from its parent by a diagonal and then a straight line. This is where they
/// meet.
Cell bend_between(Cell from, Cell to) {
  const int diagonal = std::min(std::abs(to.x - from.x), std::abs(to.z - from.z));
  return from + Cell{diagonal * sign_of(to.x - from.x), diagonal * sign_of(to.z - from.z)};
}

class JumpSearch {
 public:
  JumpSearch(const Grid& grid, Cell goal, Frontier& frontier)
      : grid_(&grid), goal_(goal), frontier_(&frontier) {}

  /// Gives the goal's slot, or `none`.
  std::uint32_t run(Cell start) {
    frontier_->reset(grid_->size());
    frontier_->offer({grid_->index_of(start), none, 0, 0});
    for (slot_ = frontier_->take(); slot_ != none; slot_ = frontier_->take()) {
      origin_ = grid_->cell_at((*frontier_)[slot_].key);
      if (origin_ == goal_) {
        break;
      }
      expand();
    }
    return slot_;
  }

  [[nodiscard]] std::size_t nodes() const { return frontier_->size() + (diagonal_steps_ / 8); }

 private:
  void expand() {
    const Frontier::Node node = (*frontier_)[slot_];
    cost_ = node.cost;
    if (node.parent == none || grid_->is_uneven(origin_)) {
      for (const Cell way : {Cell{1, 0}, Cell{0, 1}, Cell{-1, 0}, Cell{0, -1}}) {
        go_straight(origin_, way);
        go_diagonally({way.x - way.z, way.z + way.x});
      }
      return;
    }
    const Cell bend = bend_between(grid_->cell_at((*frontier_)[node.parent].key), origin_);
    const Cell way{sign_of(origin_.x - bend.x), sign_of(origin_.z - bend.z)};
    go_straight(origin_, way);
    for (const Cell side : {Cell{way.z, way.x}, Cell{-way.z, -way.x}}) {
      if (!grid_->is_wall(origin_ + side) &&
          grid_->is_wall(origin_ + side + Cell{-way.x, -way.z})) {
        go_straight(origin_, side);
        go_diagonally(way + side);
      }
    }
  }

  void go_straight(Cell from, Cell way) {
    const Cell stop = grid_->jump(from, way);
    const auto between = [](int a, int value, int b) {
      return std::min(a, b) <= value && value <= std::max(a, b);
    };
    if (between(from.x, goal_.x, stop.x) && between(from.z, goal_.z, stop.z)) {
      reach(goal_);
    } else if (!grid_->is_wall(stop)) {
      reach(stop);
    }
  }

  void go_diagonally(Cell way) {
    const unsigned blocking = bit_of(way.x, 0) | bit_of(0, way.z) | bit_of(way.x, way.z);
    for (Cell cell = origin_; (grid_->walls_of(grid_->index_of(cell)) & blocking) == 0;) {
      cell = cell + way;
      ++diagonal_steps_;
      if (cell == goal_ || grid_->is_uneven(cell)) {
        reach(cell);
        return;
      }
      go_straight(cell, {way.x, 0});
      go_straight(cell, {0, way.z});
    }
  }

  // A jump of more than one step stays on ground of one cost.
  void reach(Cell cell) {
    const float rate = static_cast<float>(grid_->cost(origin_) + grid_->cost(cell)) / 2;
    const float cost = cost_ + (octile(origin_, cell) * rate);
    frontier_->offer({grid_->index_of(cell), slot_, cost + octile(cell, goal_), cost});
  }

  const Grid* grid_;
  Cell goal_;
  Frontier* frontier_;
  std::size_t diagonal_steps_ = 0;
  // Of the node that is being expanded.
  std::uint32_t slot_ = none;
  Cell origin_;
  float cost_ = 0;
};

}  // namespace

CellPath search_cells(const Grid& grid, Cell from, Cell to, SearchMemory& memory) {
  const Frontier& frontier = memory.frontier;
  JumpSearch search(grid, to, memory.frontier);
  const std::uint32_t goal = search.run(from);
  memory.steps.clear();
  for (std::uint32_t slot = goal; slot != none; slot = frontier[slot].parent) {
    const Cell cell = grid.cell_at(frontier[slot].key);
    if (!memory.steps.empty()) {
      const Cell next = grid.cell_at(memory.steps.back());
      if (const Cell bend = bend_between(cell, next); bend != cell && bend != next) {
        memory.steps.push_back(grid.index_of(bend));
      }
    }
    memory.steps.push_back(frontier[slot].key);
  }
  std::ranges::reverse(memory.steps);
  return {goal != none ? frontier[goal].cost : infinity, search.nodes()};
}

}  // namespace orrery::navigation::detail
