// Searches and flow fields on random grids, against Dijkstra's algorithm.
#include <queue>

#include "grid/jump_search.hpp"
#include "navigation/terrain.hpp"
#include "support/throws.hpp"
#include "world/grounds.hpp"

namespace orrery::test {
namespace {

using navigation::detail::Cell, navigation::detail::Grid, navigation::detail::Grounds;

constexpr int grid_side = 70;
constexpr double no_way = std::numeric_limits<double>::infinity();

/// Rectangles and single cells of wall, and with `costly`, of other costs.
void scribble(Terrain& terrain, Random& random, bool costly) {
  terrain.grid(grid_side, grid_side);
  for (std::uint32_t count = 20 + random.below(700); count != 0; --count) {
    const std::uint32_t largest = random.chance(0.05F) ? 14 : 1;
    const std::array numbers{random.below(grid_side), random.below(grid_side),
                             1 + random.below(largest), 1 + random.below(largest),
                             1 + random.below(9)};
    const auto at = [&](std::size_t index) { return static_cast<int>(numbers[index]); };
    terrain.paint(
        at(0), at(1), at(2), at(3),
        costly && random.chance(0.5F) ? static_cast<std::uint8_t>(at(4)) : NavCosts::wall);
  }
}

const Grid& grid_of(Terrain& terrain, int span = 1) {
  std::ignore = Navigator(terrain.world);
  return Cache<Grounds>(terrain.world)->grid()->ground(span).grid;
}

Cell open_cell(const Grid& grid, Random& random) {
  while (true) {
    const Cell cell{1 + static_cast<int>(random.below(grid_side)),
                    1 + static_cast<int>(random.below(grid_side))};
    if (!grid.is_wall(cell)) {
      return cell;
    }
  }
}

Vec3 middle_of(Cell cell) { return from_xz(cell.centre() - Vec2{1, 1}); }

std::vector<double> dijkstra(const Grid& grid, Cell from) {
  std::vector<double> costs(grid.size(), no_way);
  std::priority_queue<std::pair<double, std::uint32_t>> open;
  for (open.emplace(0, grid.index_of(from)); !open.empty();) {
    const auto [negated, index] = open.top();
    open.pop();
    if (costs[index] != no_way) {
      continue;
    }
    costs[index] = -negated;
    const Cell cell = grid.cell_at(index);
    for (int way = 0; way < 9; ++way) {
      const Cell next = cell + Cell{(way % 3) - 1, (way / 3) - 1};
      if (!grid.is_wall(next) && !grid.is_wall({next.x, cell.z}) &&
          !grid.is_wall({cell.x, next.z})) {
        const double length = std::hypot(next.x - cell.x, next.z - cell.z);
        open.emplace(negated - (length * (grid.cost(cell) + grid.cost(next)) / 2),
                     grid.index_of(next));
      }
    }
  }
  return costs;
}

/// How far a point is from the nearest wall, up to a cell.
float clearance_at(const Grid& grid, const Vec3& point) {
  const Vec2 place = to_xz(point) + Vec2{1, 1};
  float least = 1;
  for (int way = 0; way < 9; ++way) {
    const Cell cell = grid.cell_of(place + Vec2{static_cast<float>((way % 3) - 1),
                                                std::floor(static_cast<float>(way) / 3) - 1});
    const Vec2 offset = place - cell.centre();
    const Vec2 outside{std::max(std::abs(offset.x) - 0.5F, 0.F),
                       std::max(std::abs(offset.y) - 0.5F, 0.F)};
    least = grid.is_wall(cell) ? std::min(least, length(outside)) : least;
  }
  return least;
}

/// It samples the path, so it shares no code with the module's own test of a line.
std::pair<float, double> clearance_and_cost(const Grid& grid, const std::vector<PathPoint>& path) {
  float clearance = 1;
  double cost = 0;
  for (std::size_t index = 1; index < path.size(); ++index) {
    const float whole = distance(path[index - 1].point, path[index].point);
    const int samples = 1 + static_cast<int>(whole * 8);
    for (int sample = 0; sample < samples; ++sample) {
      const float share = (static_cast<float>(sample) + 0.5F) / static_cast<float>(samples);
      const Vec3 point = interpolate(path[index - 1].point, path[index].point, share);
      clearance = std::min(clearance, clearance_at(grid, point));
      cost += grid.cost(grid.cell_of(to_xz(point) + Vec2{1, 1})) * double{whole} / samples;
    }
  }
  return {clearance, cost};
}

TEST(NavigationGrid, ASearchCostsWhatDijkstrasDoesAndItsStraightenedPathNoMore) {
  Random random(21);
  int unreachable = 0;
  for (int round = 0; round < 24; ++round) {
    Terrain terrain;
    scribble(terrain, random, round % 2 == 1);
    const Grid& grid = grid_of(terrain);
    const Navigator navigator(terrain.world);
    const Cell from = open_cell(grid, random);
    const std::vector<double> costs = dijkstra(grid, from);
    navigation::detail::SearchMemory memory;
    for (int problem = 0; problem < 25; ++problem) {
      const Cell to = open_cell(grid, random);
      const double best = costs[grid.index_of(to)];
      const std::vector<PathPoint> path = navigator.find_path(middle_of(from), middle_of(to));
      ASSERT_EQ(navigator.reachable(middle_of(from), middle_of(to)), best != no_way);
      ASSERT_EQ(path.empty(), best == no_way);
      if (path.empty()) {
        ++unreachable;
        continue;
      }
      ASSERT_NEAR(search_cells(grid, from, to, memory).cost, best, 1e-3) << round;
      const auto [clearance, cost] = clearance_and_cost(grid, path);
      ASSERT_GT(clearance, 0.24F) << round;
      ASSERT_LT(cost, (best * 1.02) + 0.5) << round;
      ASSERT_EQ(path.back().point, middle_of(to));
    }
  }
  EXPECT_GT(unreachable, 0);
}

TEST(NavigationGrid, AgentsOnAFlowFieldOrAloneTouchNoWallAndWalkNoFurtherThanDijkstrasWay) {
  Random random(22);
  for (int round = 0; round < 8; ++round) {
    Terrain terrain;
    scribble(terrain, random, false);
    const Grid& grid = grid_of(terrain);
    const Cell goal = open_cell(grid, random);
    const std::vector<double> costs = dijkstra(grid, goal);
    std::vector<double> allowed;
    while (allowed.size() < (round % 2 == 0 ? 24U : 8U)) {
      if (const Cell cell = open_cell(grid, random); costs[grid.index_of(cell)] != no_way) {
        terrain.send(middle_of(cell), middle_of(goal), {.avoids = false});
        allowed.push_back((costs[grid.index_of(cell)] * 1.04) + 1);
      }
    }
    std::vector<Vec3> last = terrain.places();
    float clearance = 1;
    const float seconds = terrain.run(60, [&] {
      const std::vector<Vec3> now = terrain.places();
      for (std::size_t index = 0; index < now.size(); ++index) {
        allowed[index] -= distance(last[index], now[index]);
        clearance = std::min(clearance, clearance_at(grid, now[index]));
      }
      last = now;
    });
    ASSERT_LT(seconds, 60) << round;
    EXPECT_GT(std::ranges::min(allowed), 0) << round;
    EXPECT_GT(clearance, 0.249F) << round;
    EXPECT_THAT(last, testing::Each(IsNear(middle_of(goal), 0.021F)));
    EXPECT_EQ(terrain.work().fields, round % 2 == 0 ? 1U : 0U);
  }
}

TEST(NavigationGrid, AGridThatWasChangedBitByBitIsAsOneBuiltAnew) {
  Random random(23);
  Terrain terrain;
  scribble(terrain, random, true);
  std::vector<Entity> obstacles;
  for (int round = 0; round < 12; ++round) {
    std::ignore = grid_of(terrain, 3);
    const Vec3 place = random_vector(random, 40) + Vec3{35, 0, 35};
    obstacles.push_back(
        terrain.world.create(Position{place}, Rotation{axis_angle(up, place.y)},
                             NavObstacle{.size = {9, 1, 2}, .round = round % 3 == 0}));
    terrain.world.set_enabled<NavObstacle>(obstacles[obstacles.size() / 2], round % 2 == 0);
    terrain.paint(round * 5, 31, 3, 2, static_cast<std::uint8_t>(round));
    World copy = terrain.world.clone();
    std::ignore = Navigator(copy);
    for (const int span : {1, 3}) {
      const Grid& kept = grid_of(terrain, span);
      const Grid& fresh = Cache<Grounds>(copy)->grid()->ground(span).grid;
      for (int index = 0; index < grid_side * grid_side; ++index) {
        const Cell cell{1 + (index % grid_side), 1 + (index / grid_side)};
        const auto facts = [&](const Grid& grid) {
          return std::tuple(grid.cost(cell), grid.jump(cell, {1, 0}).x, grid.jump(cell, {0, -1}).z,
                            grid.is_wall(cell) ? 0 : grid.region_of(cell));
        };
        ASSERT_TRUE(facts(kept) == facts(fresh)) << round;
      }
    }
  }
}

TEST_F(TerrainTest, AnAgentGoesOnlyThroughGapsThatItFits) {
  grid(30, 20);
  paint(15, 0, 1, 20);
  for (const auto& [row, rows] : {std::pair{1, 1}, {5, 2}, {12, 3}}) {
    paint(15, row, 1, rows, NavCosts::unset);
  }
  const Navigator navigator(world);
  for (const auto& [radius, gap] : {std::pair{0.5F, 1.5F}, {0.9F, 6.F}, {1.5F, 13.5F}}) {
    const std::vector<PathPoint> path = navigator.find_path({5, 0, 1.6F}, {25, 0, 1.6F}, radius);
    EXPECT_NEAR(std::ranges::max(path, {}, [](const PathPoint& at) { return at.point.z; }).point.z,
                gap, 0.3F);
  }
  EXPECT_FALSE(navigator.reachable({5, 0, 5}, {25, 0, 5}, 1.6F));
  send({5, 0, 2}, {25, 0, 2}, {.radius = 0.9F});
  EXPECT_LT(run(10), 6.5F);
}

TEST_F(TerrainTest, AGoalThatIsCutOffStaysSoInAWallOrOffTheGrid) {
  grid(20, 11);
  paint(19, 5, 1, 1);
  EXPECT_TRUE(Navigator(world).reachable({0.5F, 0, 5.5F}, {19.5F, 0, 5.5F}));
  paint(10, 0, 1, 11);
  for (const float x : {15.5F, 19.5F, 20.F, 99.F}) {
    EXPECT_FALSE(Navigator(world).reachable({0.5F, 0, 5.5F}, {x, 0, 5.5F})) << x;
  }
}

TEST_F(TerrainTest, AGridLiesAtItsPositionAndAnObstacleBlocksOnlyTheCellsThatItCovers) {
  world.create(Position{{-10, 0, 100}}, NavGrid{.cell = 0.5F, .columns = 40, .rows = 40});
  obstacle(-4, 104, 2, 1);
  const auto picture = navigation::detail::picture_of_ground(world).grid.value();
  EXPECT_EQ(std::ranges::count(picture.costs, NavCosts::wall), 8);
  EXPECT_EQ(picture.costs[(8 * 40) + 12], NavCosts::wall);
  const Navigator navigator(world);
  EXPECT_THAT(navigator.nearest_walkable({-3, 7, 104.2F}, 0.2F).value(),
              IsNear(Vec3{-3, 7, 103.8F}, 1e-3F));
  EXPECT_THAT(navigator.nearest_walkable({5000, 0, 0}, 0.2F).value(),
              IsNear(Vec3{9.8F, 0, 100.2F}, 1e-3F));
  EXPECT_FALSE(navigator.clear_line({-3, 0, 102}, {-3, 0, 108}));
  EXPECT_TRUE(navigator.clear_line({-1.7F, 0, 102}, {-1.7F, 0, 108}));
  EXPECT_FALSE(navigator.nearest_walkable({std::nanf(""), 0, 0}));
  EXPECT_THAT(message_of([&] { std::ignore = navigator.reachable({}, {}, -1); }),
              testing::HasSubstr("radius is -1"));
  EXPECT_THAT(message_of([&] { paint(4090, 0, 10, 1); }), testing::HasSubstr("column 4099"));
}

navigation::GridMap map_from(std::string_view text) {
  return navigation::GridMap(std::as_bytes(std::span(text)));
}

TEST(NavigationMaps, AMapIsTheSameHoweverItWasSaved) {
  for (const char* text : {"type octile\nheight 2\nwidth 4\nmap\n.G@O\nSTW.\n",
                           "\xef\xbb\xbftype octile\r\nheight 2\r\nwidth 4\r\nmap\r\n.G@O\r\nSTW.",
                           "type octile\rwidth\t4 \rheight  2\r\rmap \r.G@O  \rSTW.\r\r\r"}) {
    EXPECT_EQ(map_from(text).columns, 4);
    EXPECT_EQ(map_from(text).walkable,
              (std::vector{true, true, false, false, true, false, false, true}));
  }
}

TEST(NavigationMaps, AMalformedMapIsRefusedWithItsLine) {
  using namespace std::string_literals;
  const std::string header = "type octile\nheight 2\nwidth 3\nmap\n";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "line 1: a map starts with"},
           {"\xff\xfet\0y\0"s, "line 1: it is UTF-16"},
           {"type octile\nheight 2\nmap\n", "line 3: the height and the width must come"},
           {"type octile\nheight 4097\n",
            "line 2: the height must be a whole number from 1 to 4096"},
           {"type octile\nwidth 3x\n", "line 2: the width must be"},
           {"width 3\nwidth 3\n", "line 2: the width is given twice"},
           {header + "...\n..\n", "line 6: the row has 2 cells, but the width is 3"},
           {header + "...\n.#.\n", "line 6: column 2 has '#'"},
           {header + "\x1b..\n", "line 5: column 1 has a character"},
           {header + "...\n", "line 5: the map ends after 1 rows"},
           {header + "...\n...\n...\n", "line 7: there are more rows"}}) {
    EXPECT_THAT(message_of([&] { map_from(text); }), testing::StartsWith(message));
  }
}

}  // namespace
}  // namespace orrery::test
