#include "grid/fast_marching.hpp"

namespace orrery::navigation::detail {
namespace {

// A direction is a byte: the two signs, and then z's share of the sum of the two parts, in 62nds
// and plus 1.
constexpr unsigned towards_low_x = 128;
constexpr unsigned towards_low_z = 64;
constexpr unsigned shares = 62;

std::array<Vec2, 256> all_headings() {
  std::array<Vec2, 256> headings{};
  for (unsigned code = 0; code < headings.size(); ++code) {
    if (code % 64 != 0) {
      const auto z = static_cast<float>((code % 64) - 1);
      const float x = shares - z;
      headings[code] = normalize(
          Vec2{(code & towards_low_x) != 0 ? -x : x, (code & towards_low_z) != 0 ? -z : z});
    }
  }
  return headings;
}

class March {
 public:
  March(const Grid& grid, FlowField& field, const Blocks& blocks,
        std::span<const std::uint8_t> levels)
      : grid_(&grid),
        field_(&field),
        window_(field.window),
        costs_(field.wave.costs.data()),
        blocks_(blocks),
        levels_(levels) {}

  /// The cell is in the window's frame.
  bool pass(Cell cell) {
    const std::ptrdiff_t index = index_of(cell);
    const Cell place = cell + Cell{window_.left, window_.top};
    if (costs_[index] != infinity) {
      return false;
    }
    // A wall may have come since the cell was queued. Only the goal has no neighbour behind it.
    const Behind behind = behind_of(index);
    const bool is_goal = std::min(behind.x, behind.z) == infinity;
    if (grid_->is_wall(place) && !is_goal) {
      return false;
    }
    const unsigned walls = grid_->walls_of(grid_->index_of(place));
    const float cost = is_goal ? 0 : solve(behind, slowness_of(place));
    costs_[index] = cost;
    field_->directions[static_cast<std::size_t>(index)] =
        is_goal || !is_sure(cell, cost) ? 0 : direction_of(index, behind, cost);
    for (const Cell way : {Cell{1, 0}, Cell{-1, 0}, Cell{0, 1}, Cell{0, -1}}) {
      if ((walls & bit_of(way.x, way.z)) == 0 && costs_[index_of(cell + way)] == infinity) {
        queue(cell + way, cost);
      }
    }
    return true;
  }

 private:
  /// The cheaper neighbour on each axis.
  struct Behind {
    float x;
    float z;
    bool low_x;
    bool low_z;
  };

  [[nodiscard]] std::ptrdiff_t index_of(Cell cell) const {
    return (std::ptrdiff_t{cell.z} * window_.columns) + cell.x;
  }

  [[nodiscard]] Behind behind_of(std::ptrdiff_t index) const {
    const float left = costs_[index - 1];
    const float right = costs_[index + 1];
    const float near = costs_[index - window_.columns];
    const float far = costs_[index + window_.columns];
    return {std::min(left, right), std::min(near, far), left < right, near < far};
  }

  [[nodiscard]] float slowness_of(Cell place) const {
    const int level = levels_.empty() ? 0 : levels_[blocks_.index_of(place)];
    return static_cast<float>((16 * grid_->cost(place)) + level) / 16;
  }

  static float solve(const Behind& behind, float slowness) {
    const float gap = std::min(std::abs(behind.x - behind.z), slowness);
    return std::min(behind.x, behind.z) +
           ((gap + square_root((2 * slowness * slowness) - (gap * gap))) / 2);
  }

  [[nodiscard]] std::uint8_t direction_of(std::ptrdiff_t index, const Behind& behind,
                                          float cost) const {
    const float x = std::max(cost - behind.x, 0.F);
    const float z = std::max(cost - behind.z, 0.F);
    // Where two ways part, as at a wall's corner, what lies between them is no nearer. It takes
    // one.
    const std::ptrdiff_t between = index + index_of({behind.low_x ? -1 : 1, behind.low_z ? -1 : 1});
    const bool at_fork = costs_[between] == infinity;
    const unsigned along_z = behind.z < behind.x ? shares : 0;
    const unsigned share = at_fork || !(x + z > 0)
                               ? along_z
                               : (static_cast<unsigned>(2 * shares * z / (x + z)) + 1) / 2;
    return static_cast<std::uint8_t>((behind.low_x ? towards_low_x : 0) |
                                     (behind.low_z ? towards_low_z : 0) | (share + 1));
  }

  [[nodiscard]] int distance_to_edge(Cell cell) const {
    return std::min({cell.x, cell.z, window_.columns - 1 - cell.x, window_.rows - 1 - cell.z});
  }

  /// Whether no way that leaves the window could be cheaper.
  [[nodiscard]] bool is_sure(Cell cell, float cost) const {
    if (cost <= field_->wave.edge_cost) {
      return true;
    }
    // The grid's own edge is no way out.
    const CellRect whole = grid_->inside().grown(1);
    const auto open = [](bool is_open, int gap) { return is_open ? gap : 1 << 20; };
    const int gap = std::min({open(window_.left > 0, cell.x), open(window_.top > 0, cell.z),
                              open(window_.right() < whole.right(), window_.columns - cell.x),
                              open(window_.bottom() < whole.bottom(), window_.rows - cell.z)});
    return cost <= field_->wave.edge_cost + static_cast<float>(gap);
  }

  void queue(Cell cell, float cost_behind) {
    Wavefront& wave = field_->wave;
    if (distance_to_edge(cell) == 0) {
      wave.edge_cost = std::min(wave.edge_cost, cost_behind);
      return;
    }
    const float cost =
        solve(behind_of(index_of(cell)), slowness_of(cell + Cell{window_.left, window_.top}));
    const float ahead = (2 * cost) - static_cast<float>(wave.bucket);
    const auto offset = static_cast<std::uint32_t>(std::clamp(ahead, 0.F, Wavefront::ring - 1.F));
    wave.buckets[(wave.bucket + offset) % Wavefront::ring].push_back(
        static_cast<std::uint32_t>(cell.z << 16 | cell.x));
    ++wave.waiting;
  }

  const Grid* grid_;
  FlowField* field_;
  CellRect window_;
  float* costs_;
  Blocks blocks_;
  std::span<const std::uint8_t> levels_;
};

void finish_wave(FlowField& field) {
  for (std::size_t index = 0; index < field.wave.costs.size(); ++index) {
    field.directions[index] = field.wave.costs[index] != infinity ? field.directions[index] : 0;
  }
  field.wave = {};
}

}  // namespace

void start_wave(FlowField& field, Cell goal, const CellRect& window) {
  if (window != field.window) {
    std::vector<std::uint8_t> directions(window.size());
    const CellRect both = window.within(field.window);
    for (int z = both.top; both.columns != 0 && z < both.bottom(); ++z) {
      std::copy_n(&field.directions[field.window.index_of(both.left, z)], both.columns,
                  &directions[window.index_of(both.left, z)]);
    }
    field.window = window;
    field.directions = std::move(directions);
  }
  field.wave = {.costs = std::vector(window.size(), infinity),
                .buckets = std::vector<std::vector<std::uint32_t>>(Wavefront::ring),
                .waiting = 1};
  field.wave.buckets[0].push_back(
      static_cast<std::uint32_t>((goal.z - window.top) << 16 | (goal.x - window.left)));
}

std::size_t advance_wave(const Grid& grid, FlowField& field, std::size_t cells,
                         const Blocks& blocks, std::span<const std::uint8_t> levels) {
  Wavefront& wave = field.wave;
  if (field.window.within(grid.inside().grown(1)) != field.window) {
    wave = {};
    return 0;
  }
  March march(grid, field, blocks, levels);
  std::size_t passed = 0;
  while (wave.waiting != 0 && passed < cells) {
    std::vector<std::uint32_t>& bucket = wave.buckets[wave.bucket % Wavefront::ring];
    if (bucket.empty()) {
      // Its memory goes to a bucket that is about to fill.
      std::vector<std::uint32_t>& ahead = wave.buckets[(wave.bucket + 4) % Wavefront::ring];
      if (ahead.capacity() < bucket.capacity()) {
        bucket.assign(ahead.begin(), ahead.end());
        ahead.clear();
        ahead.swap(bucket);
      }
      ++wave.bucket;
      continue;
    }
    const std::uint32_t cell = bucket.back();
    bucket.pop_back();
    --wave.waiting;
    passed += march.pass({static_cast<int>(cell & 0xffff), static_cast<int>(cell >> 16)}) ? 1U : 0U;
  }
  if (wave.waiting == 0) {
    finish_wave(field);
  }
  return passed;
}

Vec2 heading_in(const FlowField& field, Cell cell) {
  static const std::array<Vec2, 256> headings = all_headings();
  return field.window.contains(cell.x, cell.z)
             ? headings[field.directions[field.window.index_of(cell.x, cell.z)]]
             : Vec2{};
}

}  // namespace orrery::navigation::detail
