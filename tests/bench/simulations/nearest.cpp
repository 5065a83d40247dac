// Building the spatial index and asking it for each hero's nearest target, beside nanoflann.
#include <memory>

#include <fmt/format.h>

#include <orrery/ecs/random.hpp>

#include "nearest_by_nanoflann.hpp"
#include "spatial/point_tree.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

using detail::PointTree;

/// As in the heroes scene: one target to the square metre.
Vec3 anywhere(Random& random, float side) {
  return {random.uniform(-side / 2, side / 2), 0, random.uniform(-side / 2, side / 2)};
}

/// In one of fifty towns, which differ in size and are densest in the middle.
Vec3 in_a_town(Random& random, float side) {
  Random town(random.below(50));
  const Vec3 centre = anywhere(town, 10 * side);
  const float width = town.uniform(1, 20);
  const std::array steps{anywhere(random, width), anywhere(random, width), anywhere(random, width)};
  return centre + steps[0] + steps[1] + steps[2];
}

Contender orrery_nearest(const std::shared_ptr<const NearestTask>& task) {
  struct State {
    std::vector<PointTree::Point> points;
    std::vector<Position> heroes;
    PointTree tree;
    std::vector<std::uint32_t> found;
  };
  const auto state = std::make_shared<State>();
  for (std::uint32_t index = 0; index < task->targets.size(); ++index) {
    state->points.push_back({task->targets[index], Entity(index, 1)});
  }
  for (const Vec3& hero : task->heroes) {
    state->heroes.push_back({hero});
  }
  const auto run = [state] {
    state->tree.assign(state->points);
    state->found.clear();
    // As a system gets it that takes a Position and a Nearby.
    for (std::span<const Position> rows = state->heroes; !rows.empty(); rows = rows.subspan(1)) {
      const Nearby<> targets(state->tree, nullptr, rows);
      state->found.push_back(targets.nearest(rows.front()).index());
    }
  };
  return {"Orrery", run, [state, task] { return task->digest(state->found); }};
}

struct Scatter {
  const char* name;
  Vec3 (*targets)(Random&, float side);
  Vec3 (*heroes)(Random&, float side);
  double speed_up;
};

void compare_nearest(const Scatter& scatter, Report& report) {
  const int count = report.quick() ? 500 : 50'000;
  const float side = square_root(10.F * static_cast<float>(count));
  const auto task = std::make_shared<NearestTask>();
  Random random(1000);
  for (int index = 0; index < 10 * count; ++index) {
    task->targets.push_back(scatter.targets(random, side));
  }
  for (int index = 0; index < count; ++index) {
    task->heroes.push_back(scatter.heroes(random, side));
  }
  Contender peer{"nanoflann"};
#ifdef ORRERY_HAS_NANOFLANN
  peer = nanoflann_nearest(task);
#endif
  report.measure({.title = fmt::format("nearest of {} targets for {} heroes, {}", 10 * count, count,
                                       scatter.name),
                  .unit = "ms to build and ask",
                  .scale = 1e3,
                  .warm_up_runs = 1,
                  .turns = report.quick() ? 1 : 7,
                  .contenders = {peer, orrery_nearest(task)},
                  .targets = {{"Orrery", faster_by, scatter.speed_up, "nanoflann"}}});
}

}  // namespace

// Of targets that are equally near, the peer may find any, so it goes by the distances.
std::uint64_t NearestTask::digest(std::span<const std::uint32_t> found) const {
  std::uint64_t sum = 0;
  for (std::size_t index = 0; index < heroes.size(); ++index) {
    const float distance_squared = length_squared(targets.at(found[index]) - heroes[index]);
    sum = detail::combine(sum, std::bit_cast<std::uint32_t>(distance_squared));
  }
  return sum;
}

void nearest(Report& report) {
  const auto in_the_country = [](Random& random, float side) {
    return anywhere(random, 10 * side);
  };
  compare_nearest({"uniform", anywhere, anywhere, 6}, report);
  compare_nearest({"clustered", in_a_town, in_a_town, 1}, report);
  compare_nearest({"from between clusters", in_a_town, in_the_country, 1}, report);
}

}  // namespace orrery::bench
