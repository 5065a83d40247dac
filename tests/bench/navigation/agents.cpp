// Agents with goals of their own on a mesh, beside DetourCrowd. Both run on one thread and avoid in
// every tick, at 60 Hz.
#include <chrono>

#include <fmt/format.h>

#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/schedule.hpp>
#include <orrery/navigation.hpp>
#include <orrery/navigation/detail/inspection.hpp>
#include <orrery/physics.hpp>

#include "detour_crowd.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

BoxTown box_town(int blocks, std::size_t agents) {
  constexpr float pitch = 12;
  Random random(3);
  BoxTown town{.side = pitch * static_cast<float>(blocks), .houses = {}, .errands = {}};
  for (int z = 0; z < blocks; ++z) {
    for (int x = 0; x < blocks; ++x) {
      const auto metres = [&](std::uint32_t least) {
        return static_cast<float>(least + random.below(4));
      };
      const Vec3 low{(pitch * static_cast<float>(x)) + metres(1), 0,
                     (pitch * static_cast<float>(z)) + metres(1)};
      town.houses.push_back({low, low + Vec3{metres(4), 3, metres(4)}});
    }
  }
  const auto open_point = [&] {
    while (true) {
      const Vec3 point{random.uniform(1, town.side - 1), 0, random.uniform(1, town.side - 1)};
      if (std::ranges::none_of(town.houses, [&](const Aabb& house) {
            return contains(expand(house, 0.5F), point);
          })) {
        return point;
      }
    }
  };
  std::generate_n(std::back_inserter(town.errands), agents,
                  [&] { return Errand{open_point(), open_point()}; });
  return town;
}

/// How much nearer to their goals they have come, in metres on average, as the crow flies.
double progress_of(const BoxTown& town, const std::vector<Vec3>& places) {
  double sum = 0;
  for (std::size_t index = 0; index < places.size(); ++index) {
    const Errand& errand = town.errands[index];
    sum += distance(errand.from, errand.to) - distance(places[index], errand.to);
  }
  return sum / static_cast<double>(places.size());
}

std::uint64_t count_in_houses(const BoxTown& town, const std::vector<Vec3>& places) {
  return static_cast<std::uint64_t>(std::ranges::count_if(places, [&](const Vec3& place) {
    return std::ranges::any_of(town.houses,
                               [&](const Aabb& house) { return contains(house, place + up); });
  }));
}

void compare_searches(Report& report, const BoxTown& town, World& world, const DetourCrowd& peer) {
  const navigation::Navigator navigator(world);
  const std::span errands = std::span(town.errands).first(town.errands.size() / 5);
  double ours = 0;
  double theirs = 0;
  std::uint64_t our_paths = 0;
  std::uint64_t their_paths = 0;
  const auto search = [&] {
    for (const Errand& errand : errands) {
      const std::vector<navigation::PathPoint> path = navigator.find_path(errand.from, errand.to);
      our_paths += path.empty() ? 0U : 1U;
      for (std::size_t index = 1; index < path.size(); ++index) {
        ours += distance(path[index - 1].point, path[index].point);
      }
    }
  };
  const auto search_by_peer = [&] {
    for (const Errand& errand : errands) {
      theirs += peer.path_length(errand);
      ++their_paths;
    }
  };
  report.measure({.title = "agents: one search over the mesh",
                  .unit = "us",
                  .scale = 1e6 / static_cast<double>(errands.size()),
                  .turns = 3,
                  .contenders = {{"Orrery", search, [&] { return our_paths; }},
                                 {"Detour", search_by_peer, [&] { return their_paths; }}}});
  report.add({.work = "agents: our paths",
              .unit = "times as long as Detour's",
              .value = ours / theirs,
              .at_most = 1.02});
  if (std::abs((ours / theirs) - 1) > 0.15) {
    throw std::runtime_error("the paths over the mesh differ from Detour's");
  }
}

}  // namespace

void agents(Report& report) {
  const BoxTown town = report.quick() ? box_town(2, 40) : box_town(16, 5000);
  World world;
  world.create(Position{{town.side / 2, -0.5F, town.side / 2}},
               physics::Collider{.size = {town.side, 1, town.side}});
  for (const Aabb& house : town.houses) {
    world.create(Position{house.centre()}, physics::Collider{.size = house.size()});
  }
  world.create(navigation::NavMesh{}, navigation::NavigationSettings{.avoidance_rate = 60});
  for (const Errand& errand : town.errands) {
    world.create(Position{errand.from}, navigation::Agent{.speed = BoxTown::speed},
                 navigation::Destination{errand.to});
  }
  const auto began = std::chrono::steady_clock::now();
  const auto tiles = static_cast<double>(navigation::detail::work_done(world).tiles);
  const std::chrono::duration<double, std::milli> baking = std::chrono::steady_clock::now() - began;
  report.add_row("agents", "the bake",
                 {{"the level", "tiles", tiles}, {"each", "ms", baking.count() / tiles}});

  Module module;
  module.use(navigation::install);
  JobPool pool(1);
  Schedule schedule(world, pool, module);
  DetourCrowd peer(town);
  const auto our_places = [&] {
    const auto places = Query<const Position, With<navigation::Agent>>(world).values<Position>();
    return std::vector<Vec3>(places.begin(), places.end());
  };
  Comparison comparison{
      .title = fmt::format("agents: {} on a mesh, in the second in which all search",
                           town.errands.size()),
      .unit = "ms per tick",
      .scale = 1e3,
      .runs_per_turn = 60,
      .contenders = {
          {"Orrery", [&] { schedule.tick(); }, [&] { return count_in_houses(town, our_places()); }},
          {"DetourCrowd", [&] { peer.tick(1.F / 60); },
           [&] { return count_in_houses(town, peer.places()); }}}};
  report.measure(comparison);
  const auto all = Query<const navigation::Agent>(world).values<navigation::Agent>();
  const auto lacking = std::ranges::count_if(all, [](const navigation::Agent& agent) {
    return agent.state != navigation::AgentState::moving &&
           agent.state != navigation::AgentState::arrived;
  });
  report.add({.work = "agents: with no complete path after a second",
              .unit = "agents",
              .value = static_cast<double>(lacking),
              .at_most = 0});
  report.add({.work = "agents: the same in DetourCrowd",
              .unit = "agents",
              .value = static_cast<double>(all.size() - peer.complete_paths())});

  comparison.title =
      fmt::format("agents: {} on a mesh, for the next nine seconds", town.errands.size());
  comparison.turns = report.quick() ? 1 : 9;
  comparison.targets = {{"Orrery", faster_by, 5, "DetourCrowd"}};
  report.measure(comparison);
  const double ours = progress_of(town, our_places());
  const double theirs = progress_of(town, peer.places());
  report.add_row("agents", "nearer to their goals",
                 {{"Orrery", "m", ours}, {"DetourCrowd", "m", theirs}});
  if (ours < 0.9 * theirs) {
    throw std::runtime_error("our agents have got less far than DetourCrowd's");
  }
  compare_searches(report, town, world, peer);
}

}  // namespace orrery::bench
