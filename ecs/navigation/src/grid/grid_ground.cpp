#include "grid/grid_ground.hpp"

#include "grid/jump_search.hpp"
#include "grid/straightening.hpp"

namespace orrery::navigation::detail {
namespace {

/// A field's cell takes about half as long as a search's node.
constexpr std::size_t cells_per_node = 2;
/// An agent that rests against a wall must still see along it.
constexpr float sight_margin = 0.01F;
/// Of one step, which bounds its time.
constexpr float max_half_cells = 256;

Vec2 corner_of(Cell cell) { return {static_cast<float>(cell.x), static_cast<float>(cell.z)}; }

/// The bits of the cells round one that a square overlaps. It is given from the cell's corner.
unsigned neighbours_under(Vec2 point, float half_side) {
  constexpr auto column = [](int x) { return bit_of(x, -1) | bit_of(x, 0) | bit_of(x, 1); };
  constexpr auto row = [](int z) { return bit_of(-1, z) | bit_of(0, z) | bit_of(1, z); };
  const auto unless = [](bool reached, unsigned bits) {
    return ~bits | (0U - static_cast<unsigned>(reached));
  };
  return unless(point.x < half_side, column(-1)) & unless(point.x > 1 - half_side, column(1)) &
         unless(point.y < half_side, row(-1)) & unless(point.y > 1 - half_side, row(1));
}

/// Keeps a disc out of the walls round a cell. It is given from the cell's corner, and is no more
/// than half a cell outside.
Vec2 kept_out(Vec2 point, unsigned walls, float radius) {
  const int x = point.x < 0.5F ? -1 : 1;
  const int z = point.y < 0.5F ? -1 : 1;
  const Vec2 sign = corner_of({x, z});
  const Vec2 corner{x < 0 ? 0.F : 1.F, z < 0 ? 0.F : 1.F};
  // How far it is short of the nearest corner, on each axis.
  Vec2 gap{(corner.x - point.x) * sign.x, (corner.y - point.y) * sign.y};
  const Vec2 before = gap;
  gap.x = (walls & bit_of(x, 0)) != 0 ? std::max(gap.x, radius) : gap.x;
  gap.y = (walls & bit_of(0, z)) != 0 ? std::max(gap.y, radius) : gap.y;
  if ((walls & bit_of(x, z)) != 0 && gap.x < radius && gap.y < radius) {
    if (gap.x <= 0 || gap.y <= 0) {
      (gap.x > gap.y ? gap.x : gap.y) = radius;
    } else if (const float away = length(gap); away < radius && away > 0) {
      gap *= radius / away;
    }
  }
  return gap == before ? point : Vec2{corner.x - (gap.x * sign.x), corner.y - (gap.y * sign.y)};
}

/// As `kept_out`, for a step from a point of the cell. One that runs square into the corner of a
/// wall has no side to slide off by, so it is turned towards the cell's middle.
Vec2 stepped(Vec2 from, Vec2 to, unsigned walls, float radius) {
  const Vec2 free = kept_out(to, walls, radius);
  const Vec2 step = to - from;
  if (16 * distance_squared(from, free) >= length_squared(step)) {
    return free;
  }
  const int x = from.x < 0.5F ? -1 : 1;
  const int z = from.y < 0.5F ? -1 : 1;
  if ((walls & (bit_of(x, 0) | bit_of(0, z) | bit_of(x, z))) != bit_of(x, z)) {
    return free;
  }
  const Cell aside = std::abs(step.x) > std::abs(step.y) ? Cell{0, -z} : Cell{-x, 0};
  return kept_out(from + (corner_of(aside) * std::min(length(step), radius)), walls, radius);
}

}  // namespace

GridGround::GridGround(Vec2 origin, float cell, int columns, int rows, int span)
    : grid(columns, rows),
      cell_(cell),
      rate_(1 / cell),
      spare_(static_cast<float>(span - 1) / 2),
      origin_(origin + (Vec2{1, 1} * ((spare_ - 1) * cell))) {
  hot_bytes = grid.all_walls();
  heading_reach = 0.9F * cell;
  while (block_side() < 3) {
    ++blocks_.shift;
  }
  blocks_.columns = ((columns + 1) >> blocks_.shift) + 1;
  blocks_.rows = ((rows + 1) >> blocks_.shift) + 1;
}

std::optional<Place> GridGround::nearest(const Vec3& point, float radius,
                                         std::uint32_t region) const {
  const Vec2 wanted = to_cells(point);
  std::optional<Cell> cell = grid.cell_of(wanted);
  if (grid.is_wall(*cell) || region != none) {
    cell = grid.nearest(wanted, region);
  }
  if (!cell) {
    return std::nullopt;
  }
  const std::uint32_t index = grid.index_of(*cell);
  const Vec2 offset = wanted - corner_of(*cell);
  const Vec2 within{std::clamp(offset.x, 0.F, 1.F), std::clamp(offset.y, 0.F, 1.F)};
  const Vec2 free = kept_out(within, grid.walls_of(index), clearance_of(radius));
  const Vec3 found = free == offset ? point : to_world(corner_of(*cell) + free, point.y);
  const Place place{found, grid.index_of(grid.cell_of(to_cells(found)))};
  // Far from the origin, rounding can take it over a small cell's side.
  return has(place) ? place : Place{to_world(cell->centre(), point.y), index};
}

bool GridGround::is_at(const Place& /*place*/, const Vec3& point) const {
  return !grid.is_wall(grid.cell_of(to_cells(point)));
}

bool GridGround::has(const Place& place) const {
  if (!in_range(place.point)) {
    return false;
  }
  const Cell cell = grid.cell_of(to_cells(place.point));
  return grid.index_of(cell) == place.node && !grid.is_wall(cell);
}

std::uint32_t GridGround::region_of(const Place& place) const {
  return grid.region_of(grid.cell_at(place.node));
}

Place GridGround::slide(const Place& from, Vec2 step, float radius) const {
  const float longest = std::max(std::abs(step.x), std::abs(step.y)) * rate_;
  // Most steps end clear of every wall, and that is found with no branch to mispredict.
  const Vec3 end = from.point + from_xz(step);
  const Cell start = grid.cell_of(to_cells(from.point));
  const Vec2 ahead = to_cells(end);
  const unsigned touched = neighbours_under(ahead - corner_of(start), clearance_of(radius));
  if (longest <= 0.5F && (grid.walls_of(grid.index_of(start)) & touched) == 0) [[likely]] {
    return {end, grid.index_of(grid.cell_of(ahead))};
  }

  const int pieces = longest <= 0.5F ? 1 : ceiling_of(std::min(2 * longest, max_half_cells));
  const Vec2 piece = pieces == 1 ? step : step / std::max(static_cast<float>(pieces), 2 * longest);
  Place place{from.point, grid.index_of(start)};
  for (int count = 0; count < pieces; ++count) {
    Vec3 point = place.point + from_xz(piece);
    if (const unsigned walls = grid.walls_of(place.node); walls != 0) {
      const Vec2 here = to_cells(place.point);
      const Vec2 corner = corner_of(grid.cell_of(here));
      const Vec2 offset = to_cells(point) - corner;
      const Vec2 free = stepped(here - corner, offset, walls, clearance_of(radius));
      point = free == offset ? point : to_world(corner + free, point.y);
    }
    const Cell cell = grid.cell_of(to_cells(point));
    if (grid.is_wall(cell)) {
      break;
    }
    place = {point, grid.index_of(cell)};
  }
  return place;
}

bool GridGround::is_clear(const Place& from, const Vec3& to, float radius) const {
  return grid.is_clear(to_cells(from.point), to_cells(to), clearance_of(radius) - sight_margin);
}

bool GridGround::is_direct(const Place& from, const Vec3& to, float radius) const {
  const Vec2 a = to_cells(from.point);
  const Vec2 b = to_cells(to);
  return is_clear(from, to, radius) && (!grid.has_costs() || distance(a, b) < 1.5F ||
                                        grid.cost_along(a, b) <= 1.001F * distance(a, b));
}

void GridGround::find_walls(const Place& place, float radius, float reach, Walls& walls) const {
  const unsigned around = grid.walls_of(place.node);
  if (around == 0) {
    return;
  }
  const Vec2 point = to_cells(place.point);
  const Vec2 offset = point - corner_of(grid.cell_of(point));
  const auto add = [&](Vec2 towards, float away) {
    if (const float gap = (away - clearance_of(radius)) * cell_; gap < reach) {
      walls.add({towards, std::max(gap, 0.F)});
    }
  };
  for (const int side : {-1, 1}) {
    const auto sign = static_cast<float>(side);
    if ((around & bit_of(side, 0)) != 0) {
      add({sign, 0}, side < 0 ? offset.x : 1 - offset.x);
    }
    if ((around & bit_of(0, side)) != 0) {
      add({0, sign}, side < 0 ? offset.y : 1 - offset.y);
    }
  }
  const int x = offset.x < 0.5F ? -1 : 1;
  const int z = offset.y < 0.5F ? -1 : 1;
  if ((around & (bit_of(x, 0) | bit_of(0, z) | bit_of(x, z))) == bit_of(x, z)) {
    const Vec2 to_corner = Vec2{x < 0 ? 0.F : 1.F, z < 0 ? 0.F : 1.F} - offset;
    const float away = length(to_corner);
    add(to_corner / std::max(away, 1e-6F), away);
  }
}

std::size_t GridGround::search(const Place& from, const Place& to, float radius,
                               SearchMemory& memory) const {
  memory.path.clear();
  const CellPath found = search_cells(grid, grid.cell_at(from.node), grid.cell_at(to.node), memory);
  if (memory.steps.empty()) {
    return found.nodes;
  }
  std::vector<Vec2>& points = memory.points;
  points.assign(1, to_cells(from.point));
  for (const std::uint32_t index : memory.steps) {
    points.push_back(grid.cell_at(index).centre());
  }
  points.push_back(to_cells(to.point));
  const std::size_t work = straighten(grid, clearance_of(radius) - (sight_margin / 2), points);
  for (const Vec2 point : points) {
    memory.path.push_back({to_world(point, from.point.y)});
  }
  memory.path.front() = {from.point};
  memory.path.back() = {from_xz(to_xz(to.point), from.point.y)};
  return found.nodes + work;
}

CellRect GridGround::window_for(const Place& goal, float reach) const {
  const Cell cell = grid.cell_at(goal.node);
  const int margin = 16 + static_cast<int>(std::min(1.5F * reach * rate_, 8192.F));
  return CellRect{cell.x, cell.z, 1, 1}.grown(margin).within(grid.inside().grown(1));
}

std::size_t GridGround::field_size(const Place& goal, float reach) const {
  return window_for(goal, reach).size() / cells_per_node;
}

std::size_t GridGround::start_field(FlowField& field, float reach, SearchMemory& /*memory*/) const {
  start_wave(field, grid.cell_at(field.goal.node), window_for(field.goal, reach));
  return field.window.size() / 64;
}

std::size_t GridGround::grow_field(FlowField& field, std::size_t budget,
                                   const Congestion& congestion) const {
  const std::span levels(congestion.levels.data(),
                         congestion.levels.size() == blocks_.size() ? blocks_.size() : 0);
  return advance_wave(grid, field, budget * cells_per_node, blocks_, levels) / cells_per_node;
}

Vec2 GridGround::heading(const FlowField& field, const Place& place) const {
  return heading_in(field, grid.cell_of(to_cells(place.point)));
}

Vec3 GridGround::look_along(const FlowField& field, const Place& place, float stride,
                            float radius) const {
  const int steps = ceiling_of(std::min(2 * stride * rate_, max_half_cells));
  const float step = std::min(stride / static_cast<float>(steps), cell_ / 2);
  Place seen = place;
  for (int count = 0; count < steps; ++count) {
    const Place next = slide(seen, heading(field, seen) * step, radius);
    if (next.point == seen.point || (count != 0 && !is_clear(place, next.point, radius))) {
      break;
    }
    seen = next;
  }
  return seen.point;
}

void GridGround::prefetch_heading(const FlowField& field, const Place& place) const {
  if (const Cell cell = grid.cell_of(to_cells(place.point));
      field.window.contains(cell.x, cell.z)) {
    core::prefetch(&field.directions[field.window.index_of(cell.x, cell.z)]);
  }
}

std::size_t GridGround::trace(const FlowField& field, const Place& from, const Place& to,
                              SearchMemory& memory) const {
  constexpr std::size_t max_steps = 20'000;
  memory.path = {{from.point}};
  Place place = from;
  Vec2 last;
  std::size_t steps = 0;
  for (Vec2 way = heading(field, place); way != Vec2{} && steps < max_steps; ++steps) {
    if (steps != 0 && dot(way, last) < 0.998F) {
      memory.path.push_back({place.point});
    }
    last = steps == 0 || dot(way, last) < 0.998F ? way : last;
    place = slide(place, way * (cell_ / 2), cell_ * (spare_ + 0.25F));
    way = heading(field, place);
  }
  memory.path.push_back(
      {place.node == to.node ? from_xz(to_xz(to.point), from.point.y) : place.point});
  return steps;
}

Rect GridGround::area_of(const CellRect& cells) const {
  return {to_xz(to_world(corner_of({cells.left, cells.top}), 0)),
          to_xz(to_world(corner_of({cells.right(), cells.bottom()}), 0))};
}

}  // namespace orrery::navigation::detail
