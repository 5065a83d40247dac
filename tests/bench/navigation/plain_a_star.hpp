// The textbook search over a grid: A* with a binary heap and the octile distance, on flat arrays
// that are never cleared.
#pragma once

#include <cstdint>
#include <vector>

namespace orrery::bench {

struct PathProblem {
  int from_x = 0;
  int from_z = 0;
  int to_x = 0;
  int to_z = 0;
  /// The shortest, by steps to the eight neighbours that cut no corner.
  double length = 0;
};

class PlainAStar {
 public:
  PlainAStar(int columns, int rows, const std::vector<bool>& walkable);

  /// The length, or -1 if there is no way.
  double solve(const PathProblem& problem);

 private:
  struct Node {
    float cost = 0;
    /// Twice the number of the search that last reached it, and 1 more once it is closed.
    std::uint32_t mark = 0;
    std::uint32_t parent = 0;
  };

  int stride_;
  std::vector<std::uint8_t> open_;
  std::vector<Node> nodes_;
  std::vector<std::uint64_t> heap_;
  std::uint32_t searches_ = 0;
};

}  // namespace orrery::bench
