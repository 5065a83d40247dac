#include "plain_a_star.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numbers>
#include <utility>

namespace orrery::bench {

PlainAStar::PlainAStar(int columns, int rows, const std::vector<bool>& walkable)
    : stride_(columns + 2),
      open_(static_cast<std::size_t>(stride_) * (static_cast<std::size_t>(rows) + 2)),
      nodes_(open_.size()) {
  for (int cell = 0; cell < columns * rows; ++cell) {
    const int index = (((cell / columns) + 1) * stride_) + (cell % columns) + 1;
    open_[static_cast<std::size_t>(index)] = walkable[static_cast<std::size_t>(cell)] ? 1 : 0;
  }
}

double PlainAStar::solve(const PathProblem& problem) {
  constexpr float diagonal = std::numbers::sqrt2_v<float>;
  const std::uint32_t reached = 2 * ++searches_;
  const auto index_of = [this](int x, int z) {
    return static_cast<std::uint32_t>(((z + 1) * stride_) + x + 1);
  };
  const auto offer = [&](int x, int z, float cost, std::uint32_t parent) {
    Node& node = nodes_[index_of(x, z)];
    if (node.mark < reached || (node.mark == reached && cost < node.cost)) {
      node = {cost, reached, parent};
      const auto [least, most] =
          std::minmax({std::abs(x - problem.to_x), std::abs(z - problem.to_z)});
      const float estimate =
          cost + static_cast<float>(most) + ((diagonal - 1) * static_cast<float>(least));
      heap_.push_back(std::uint64_t{std::bit_cast<std::uint32_t>(estimate)} << 32 |
                      static_cast<std::uint32_t>(z << 16 | x));
      std::ranges::push_heap(heap_, std::greater());
    }
  };
  heap_.clear();
  offer(problem.from_x, problem.from_z, 0, 0);
  while (!heap_.empty()) {
    std::ranges::pop_heap(heap_, std::greater());
    const auto x = static_cast<int>(heap_.back() & 0xffff);
    const auto z = static_cast<int>((heap_.back() >> 16) & 0xffff);
    heap_.pop_back();
    Node& node = nodes_[index_of(x, z)];
    if (x == problem.to_x && z == problem.to_z) {
      return node.cost;
    }
    if (std::exchange(node.mark, reached + 1) != reached) {
      continue;
    }
#pragma GCC unroll 9
    for (int way = 0; way < 9; ++way) {
      const int to_x = x + (way % 3) - 1;
      const int to_z = z + (way / 3) - 1;
      if (way != 4 && (open_[index_of(to_x, to_z)] & open_[index_of(to_x, z)] &
                       open_[index_of(x, to_z)]) != 0) {
        offer(to_x, to_z, node.cost + (way % 2 == 0 ? diagonal : 1), index_of(x, z));
      }
    }
  }
  return -1;
}

}  // namespace orrery::bench
