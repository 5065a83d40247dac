// Searches over a grid, beside plain A*. ORRERY_MAP may name a Moving AI .map, whose problems are
// in the .scen beside it. Without it, the map is a generated one and A* gives the lengths.
#include <filesystem>
#include <fstream>

#include <fmt/format.h>

#include <orrery/ecs/random.hpp>
#include <orrery/navigation.hpp>

#include "base/read_file.hpp"
#include "grid/jump_search.hpp"
#include "plain_a_star.hpp"
#include "workloads.hpp"
#include "world/grounds.hpp"

namespace orrery::bench {
namespace {

std::string generated_map(int side) {
  Random random(1);
  std::vector<std::string> rows(static_cast<std::size_t>(side),
                                std::string(static_cast<std::size_t>(side), '.'));
  // Houses at all angles, as in a real town.
  for (int house = 0; house < side * side / 900; ++house) {
    const Vec2 centre{random.uniform(0, static_cast<float>(side)),
                      random.uniform(0, static_cast<float>(side))};
    const Vec2 half{random.uniform(3, 16), random.uniform(3, 10)};
    const Vec2 along = rotate(Vec2{1, 0}, random.uniform(0, pi));
    for (int cell = 0; cell < side * side; ++cell) {
      const Vec2 offset = navigation::detail::Cell{cell % side, cell / side}.centre() - centre;
      if (std::abs(dot(offset, along)) < half.x && std::abs(cross(offset, along)) < half.y) {
        rows[static_cast<std::size_t>(cell / side)][static_cast<std::size_t>(cell % side)] = '@';
      }
    }
  }
  return fmt::format("type octile\nheight {0}\nwidth {0}\nmap\n{1}\n", side, fmt::join(rows, "\n"));
}

std::vector<PathProblem> generated_problems(const navigation::GridMap& map, PlainAStar& peer,
                                            std::size_t count) {
  Random random(2);
  const auto side = static_cast<std::uint32_t>(map.columns);
  std::vector<PathProblem> problems;
  while (problems.size() < count) {
    const std::array cells{random.below(side * side), random.below(side * side)};
    PathProblem problem{static_cast<int>(cells[0] % side), static_cast<int>(cells[0] / side),
                        static_cast<int>(cells[1] % side), static_cast<int>(cells[1] / side)};
    problem.length = map.walkable[cells[0]] && map.walkable[cells[1]] ? peer.solve(problem) : -1;
    if (problem.length > 0) {
      problems.push_back(problem);
    }
  }
  return problems;
}

std::vector<PathProblem> published_problems(const std::string& path) {
  std::ifstream file(path);
  std::string skipped;
  std::getline(file, skipped);
  std::vector<PathProblem> problems;
  for (PathProblem one; file >> skipped >> skipped >> skipped >> skipped >> one.from_x >>
                        one.from_z >> one.to_x >> one.to_z >> one.length;) {
    problems.push_back(one);
  }
  if (problems.empty()) {
    throw std::runtime_error("there are no problems in " + path);
  }
  return problems;
}

Vec3 middle_of(int x, int z) { return from_xz(navigation::detail::Cell{x, z}.centre()); }

/// Throws if it crosses a wall.
double walked_length(const navigation::GridMap& map,
                     const std::vector<navigation::PathPoint>& path) {
  double sum = 0;
  for (std::size_t index = 1; index < path.size(); ++index) {
    const float whole = distance(path[index - 1].point, path[index].point);
    for (int step = 0; static_cast<float>(step) < 10 * whole; ++step) {
      const Vec3 on = interpolate(path[index - 1].point, path[index].point,
                                  static_cast<float>(step) / (10 * whole));
      if (!map.walkable.at(
              (static_cast<std::size_t>(on.z) * static_cast<std::size_t>(map.columns)) +
              static_cast<std::size_t>(on.x))) {
        throw std::runtime_error("a straightened path crosses a wall");
      }
    }
    sum += whole;
  }
  return sum;
}

}  // namespace

void paths(Report& report) {
  const char* file =
      std::getenv("ORRERY_MAP");  // NOLINT(concurrency-mt-unsafe): no thread runs yet.
  const std::string text = file != nullptr
                               ? server::read_file(file, "the map", std::size_t{1} << 26)
                               : generated_map(report.quick() ? 64 : 512);
  const navigation::GridMap map(std::as_bytes(std::span(text)));
  PlainAStar peer(map.columns, map.rows, map.walkable);
  const std::vector<PathProblem> problems =
      file != nullptr ? published_problems(std::string(file) + ".scen")
                      : generated_problems(map, peer, report.quick() ? 20 : 500);
  World world;
  add_asset(world, "map", text);
  world.create(navigation::NavGrid{.asset = "map"});
  const navigation::Navigator navigator(world);
  const auto find = [&](const PathProblem& problem) {
    return navigator.find_path(middle_of(problem.from_x, problem.from_z),
                               middle_of(problem.to_x, problem.to_z));
  };

  std::uint64_t ours = 0;
  std::uint64_t theirs = 0;
  const std::string work = fmt::format(
      "paths: {} problems on {}", problems.size(),
      file != nullptr ? std::filesystem::path(file).filename().string() : "a generated map");
  report.measure(
      {.title = work,
       .unit = "us per path",
       .scale = 1e6 / static_cast<double>(problems.size()),
       .turns = 3,
       .contenders = {{"Orrery, straightened",
                       [&] {
                         ours = static_cast<std::uint64_t>(std::ranges::count_if(
                             problems, [&](const PathProblem& one) { return !find(one).empty(); }));
                       },
                       [&] { return ours; }},
                      {"plain A*",
                       [&] {
                         theirs = static_cast<std::uint64_t>(
                             std::ranges::count_if(problems, [&](const PathProblem& one) {
                               return std::abs(peer.solve(one) - one.length) < 0.01;
                             }));
                       },
                       [&] { return theirs; }}},
       .targets = {{"Orrery, straightened", faster_by, 5, "plain A*"}}});

  const auto& grid = Cache<navigation::detail::Grounds>(world)->grid()->ground(1).grid;
  navigation::detail::SearchMemory memory;
  double worst = 0;
  double straightened = 0;
  double shortest = 0;
  for (const PathProblem& one : problems) {
    const float cost =
        search_cells(grid, {one.from_x + 1, one.from_z + 1}, {one.to_x + 1, one.to_z + 1}, memory)
            .cost;
    worst = std::max(worst, (cost + 1e-9) / (one.length + 1e-9));
    straightened += walked_length(map, find(one));
    shortest += one.length;
  }
  report.add({.work = "paths: unsolved",
              .unit = "problems",
              .value = static_cast<double>(problems.size() - ours),
              .at_most = 0});
  report.add({.work = "paths: the longest before straightening",
              .unit = "times the shortest",
              .value = worst,
              .at_most = 1.02});
  report.add({.work = "paths: all after straightening",
              .unit = "times the shortest by steps",
              .value = straightened / shortest});
}

}  // namespace orrery::bench
