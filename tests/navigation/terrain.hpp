// A world with navigation and physics, and short ways to fill it.
#pragma once

#include <orrery/ecs/vec2.hpp>
#include <orrery/navigation.hpp>
#include <orrery/navigation/detail/inspection.hpp>

#include "physics/sandbox.hpp"

namespace orrery::test {

using navigation::Agent, navigation::AgentState, navigation::Destination, navigation::Follow,
    navigation::NavCosts, navigation::NavGrid, navigation::NavigationSettings,
    navigation::Navigator, navigation::NavLink, navigation::NavMesh, navigation::NavObstacle,
    navigation::PathPoint;

inline float length_of(const std::vector<PathPoint>& path) {
  float sum = 0;
  for (std::size_t index = 1; index < path.size(); ++index) {
    sum += distance(path[index - 1].point, path[index].point);
  }
  return sum;
}

class Terrain : public Sandbox {
 public:
  explicit Terrain(unsigned threads = 1, Simd simd = Simd::best, unsigned tick_rate = 20)
      : Sandbox(threads, simd, tick_rate) {
    module.use(navigation::install);
  }

  void grid(int columns, int rows) { world.create(NavGrid{.columns = columns, .rows = rows}); }
  void paint(int column, int row, int columns, int rows, std::uint8_t cost = NavCosts::wall) {
    Resource<NavCosts>(world)->fill(column, row, columns, rows, cost);
  }
  /// A static box between two corners.
  Entity block(const Vec3& low, const Vec3& high) {
    return wall(box(high - low), (low + high) / 2);
  }
  /// The same ground of either kind, from the origin.
  void yard(bool as_mesh, int width, int depth) {
    if (as_mesh) {
      block({0, -1, 0}, {static_cast<float>(width), 0, static_cast<float>(depth)});
      world.create(NavMesh{});
    } else {
      grid(width, depth);
    }
  }
  Entity obstacle(float x, float z, float width, float depth) {
    return world.create(Position{{x + (width / 2), 1, z + (depth / 2)}},
                        NavObstacle{{width, 2, depth}});
  }
  Entity send(const Vec3& from, const Vec3& to, const Agent& agent = {}) {
    return world.create(Position{from}, agent, Destination{to});
  }

  [[nodiscard]] AgentState state(Entity agent) const { return world.get<Agent>(agent).state; }
  navigation::detail::WorkDone work() { return navigation::detail::work_done(world); }
  std::vector<Vec3> places() {
    const auto found = Query<const Position, With<Agent>>(world).values<Position>();
    return {found.begin(), found.end()};
  }
  bool all_arrived() {
    return std::ranges::all_of(Query<const Agent>(world).values<Agent>(), [](const Agent& agent) {
      return agent.state == AgentState::arrived;
    });
  }

  /// Ticks until all have arrived, and gives the seconds, or infinity after `most` of them.
  float run(float most, const std::function<void()>& after_each_tick = [] {}) {
    for (float seconds = 0; seconds < most;) {
      tick();
      seconds += world.time().dt;
      after_each_tick();
      if (all_arrived()) {
        return seconds;
      }
    }
    return std::numeric_limits<float>::infinity();
  }
};

class TerrainTest : public testing::Test, public Terrain {};

/// Runs on a grid and on a mesh.
class EitherGround : public testing::TestWithParam<bool>, public Terrain {
 protected:
  void yard(int width, int depth) { Terrain::yard(GetParam(), width, depth); }
};

}  // namespace orrery::test
