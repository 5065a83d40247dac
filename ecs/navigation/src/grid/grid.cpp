#include "grid/grid.hpp"

#include "ground/disjoint_sets.hpp"

namespace orrery::navigation::detail {
namespace {

constexpr std::array<Cell, 8> all_ways{
    {{-1, -1}, {0, -1}, {1, -1}, {-1, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}}};

/// The lines run along x.
bool is_clear_by_lines(const BitLines& walls, Vec2 from, Vec2 to, float half_side) {
  if (from.y > to.y) {
    std::swap(from, to);
  }
  const float slope = to.y - from.y > 1e-6F ? (to.x - from.x) / (to.y - from.y) : 0;
  const float left = std::min(from.x, to.x);
  const float right = std::max(from.x, to.x);
  const int last = static_cast<int>(to.y + half_side);
  for (int line = static_cast<int>(from.y - half_side); line <= last; ++line) {
    const float near = static_cast<float>(line) - half_side;
    const float far = static_cast<float>(line + 1) + half_side;
    const float a = near <= from.y ? from.x : from.x + ((near - from.y) * slope);
    const float b = far >= to.y || slope == 0 ? to.x : from.x + ((far - from.y) * slope);
    if (walls.next(line, static_cast<int>(std::max(std::min(a, b), left) - half_side)) <=
        static_cast<int>(std::min(std::max(a, b), right) + half_side)) {
      return false;
    }
  }
  return true;
}

}  // namespace

Grid::Grid(int columns, int rows)
    : inside_{1, 1, columns, rows},
      stride_(columns + 2),
      costs_(inside_.grown(1).size(), wall),
      walls_(costs_.size(), 0xff),
      wall_rows_(rows + 2, columns + 2),
      wall_columns_(columns + 2, rows + 2),
      stops_{wall_rows_, wall_rows_, wall_columns_, wall_columns_} {}

void Grid::write(const CellRect& area, std::span<const std::uint8_t> costs) {
  const auto costly = [](std::uint8_t cost) { return cost != 1 && cost != wall ? 1U : 0U; };
  for (int z = area.top; z < area.bottom(); ++z) {
    for (int x = area.left; x < area.right(); ++x) {
      std::uint8_t& cost = costs_[index_of({x, z})];
      costly_cells_ -= costly(cost);
      cost = costs[area.index_of(x, z)];
      costly_cells_ += costly(cost);
    }
  }
  const CellRect touched = area.grown(1).within(inside_);
  for (int z = touched.top; z < touched.bottom(); ++z) {
    for (int x = touched.left; x < touched.right(); ++x) {
      derive({x, z});
    }
  }
}

void Grid::derive(Cell cell) {
  unsigned walls = 0;
  for (const Cell way : all_ways) {
    walls |= is_wall(cell + way) ? bit_of(way.x, way.z) : 0;
  }
  walls_[index_of(cell)] = static_cast<std::uint8_t>(walls);
  const bool blocked = is_wall(cell);
  wall_rows_.set(cell.z, cell.x, blocked);
  wall_columns_.set(cell.x, cell.z, blocked);

  const bool always = blocked || is_uneven(cell);
  const auto stops = [&](int x, int z) {
    const auto opens = [&](int side_x, int side_z) {
      return (walls & bit_of(side_x, side_z)) == 0 && (walls & bit_of(side_x - x, side_z - z)) != 0;
    };
    return always || opens(z, x) || opens(-z, -x);
  };
  stops_[0].set(cell.z, cell.x, stops(1, 0));
  stops_[1].set(cell.z, cell.x, stops(-1, 0));
  stops_[2].set(cell.x, cell.z, stops(0, 1));
  stops_[3].set(cell.x, cell.z, stops(0, -1));
}

bool Grid::is_uneven(Cell cell) const {
  return has_costs() && std::ranges::any_of(all_ways, [&](Cell way) {
           return cost(cell + way) != cost(cell) && !is_wall(cell + way);
         });
}

void Grid::find_regions() {
  runs_.clear();
  first_runs_.assign(2, 0);
  for (int z = inside_.top; z < inside_.bottom(); ++z) {
    for (int x = wall_rows_.next_clear(z, 0); x < inside_.right();) {
      const int end = wall_rows_.next(z, x);
      runs_.push_back({x, end - 1, static_cast<std::uint32_t>(runs_.size())});
      x = wall_rows_.next_clear(z, end);
    }
    first_runs_.push_back(runs_.size());
  }

  DisjointSets sets(runs_.size());
  for (int z = inside_.top + 1; z < inside_.bottom(); ++z) {
    std::span<const Run> above = runs_of(z - 1);
    for (std::span<const Run> here = runs_of(z); !here.empty() && !above.empty();) {
      if (here[0].first <= above[0].last && above[0].first <= here[0].last) {
        sets.join(here[0].region, above[0].region);
      }
      std::span<const Run>& behind = here[0].last < above[0].last ? here : above;
      behind = behind.subspan(1);
    }
  }
  for (Run& run : runs_) {
    run.region = sets.find(run.region);
  }
}

std::uint32_t Grid::region_of(Cell cell) const {
  const std::span<const Run> runs = runs_of(cell.z);
  return std::ranges::lower_bound(runs, cell.x, {}, &Run::last)->region;
}

std::optional<Cell> Grid::nearest(Vec2 point, std::uint32_t region) const {
  const Cell start = cell_of(point);
  std::optional<Cell> best;
  // Far from the grid, floats could not tell its cells apart.
  double least = std::numeric_limits<double>::infinity();
  const auto gap = [](float value, int cell) {
    const double outside = std::max({cell - double{value}, double{value} - cell - 1, 0.0});
    return outside * outside;
  };
  const auto consider = [&](int z, auto run, const auto& end) {
    run =
        std::find_if(run, end, [&](const Run& r) { return region == none || r.region == region; });
    if (run != end) {
      const Cell cell{std::clamp(start.x, run->first, run->last), z};
      if (const double away = gap(point.x, cell.x) + gap(point.y, z); away < least) {
        least = away;
        best = cell;
      }
    }
  };
  const auto visit = [&](int z) {
    if (z < inside_.top || z >= inside_.bottom() || gap(point.y, z) >= least) {
      return false;
    }
    const std::span<const Run> runs = runs_of(z);
    const auto middle = std::ranges::lower_bound(runs, start.x, {}, &Run::last);
    consider(z, middle, runs.end());
    consider(z, std::make_reverse_iterator(middle), runs.rend());
    return true;
  };
  const int row = std::clamp(start.z, inside_.top, inside_.bottom() - 1);
  visit(row);
  for (int offset = 1;
       static_cast<int>(visit(row - offset)) + static_cast<int>(visit(row + offset)) != 0;) {
    ++offset;
  }
  return best;
}

bool Grid::is_clear(Vec2 from, Vec2 to, float half_side) const {
  if (is_wall(cell_of(from)) || is_wall(cell_of(to))) {
    return false;
  }
  return std::abs(to.x - from.x) >= std::abs(to.y - from.y)
             ? is_clear_by_lines(wall_rows_, from, to, half_side)
             : is_clear_by_lines(wall_columns_, {from.y, from.x}, {to.y, to.x}, half_side);
}

float Grid::cost_along(Vec2 from, Vec2 to) const {
  const Vec2 along = to - from;
  if (!has_costs()) {
    return length(along);
  }
  Cell cell = cell_of(from);
  const Cell end = cell_of(to);
  // The share of the line at which it leaves a cell on one axis.
  const auto leaves = [](int at, int last, float start, float rate) {
    return at == last ? infinity : (static_cast<float>(rate > 0 ? at + 1 : at) - start) / rate;
  };
  float sum = 0;
  float done = 0;
  while (cell != end) {
    const float by_x = leaves(cell.x, end.x, from.x, along.x);
    const float by_z = leaves(cell.z, end.z, from.y, along.y);
    const float share = std::min(by_x, by_z);
    sum += (share - std::exchange(done, share)) * static_cast<float>(cost(cell));
    if (cell.z == end.z || by_x < by_z) {
      cell.x += end.x > cell.x ? 1 : -1;
    } else {
      cell.z += end.z > cell.z ? 1 : -1;
    }
  }
  return (sum + ((1 - done) * static_cast<float>(cost(end)))) * length(along);
}

}  // namespace orrery::navigation::detail
