// The heroes scene five times over, each time with one more of the things that make it fast. Up to
// the last rung, which is the scene as it is shipped, a hero looks at every target.
#include <limits>

#include <fmt/format.h>

#include <orrery/ecs/module.hpp>

#include "heroes.hpp"
#include "heroes_as_objects.hpp"
#include "support/shipped.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

using ::heroes::HasTarget;
using ::heroes::Hero;
using TargetRuns =
    Query<std::span<const Entity>, std::span<const Position>, With<::heroes::Target>>;

struct Closest {
  Vec3 from;
  float distance_squared = std::numeric_limits<float>::infinity();
  Entity entity{};

  void look_at(std::span<const Entity> entities, std::span<const Position> places) {
    for (std::size_t row = 0; row < places.size(); ++row) {
      const float own = length_squared(places[row] - from);
      if (own <= distance_squared && (own < distance_squared || entities[row] < entity))
          [[unlikely]] {
        distance_squared = own;
        entity = entities[row];
      }
    }
  }

  /// A loop with no branch, which the compiler vectorises.
  [[nodiscard]] bool is_rivalled_by(std::span<const Position> places) const {
    unsigned rivals = 0;
    for (const Position& place : places) {
      rivals += length_squared(place - from) <= distance_squared ? 1U : 0U;
    }
    return rivals != 0;
  }
};

void seek_one_by_one(Entity hero, const Position& position, With<Hero>, Without<HasTarget>,
                     const TargetRuns& targets, Commands commands) {
  Closest closest{position};
  targets.each([&](auto entities, auto places) { closest.look_at(entities, places); });
  commands.add(hero, HasTarget{closest.entity});
}

void seek_by_vectors(Entity hero, const Position& position, With<Hero>, Without<HasTarget>,
                     const TargetRuns& targets, Commands commands) {
  constexpr std::size_t batch = 256;
  Closest closest{position};
  targets.each([&](auto entities, auto places) {
    for (std::size_t first = 0; first < places.size(); first += batch) {
      const auto some = places.subspan(first, std::min(batch, places.size() - first));
      if (closest.is_rivalled_by(some)) {
        closest.look_at(entities.subspan(first), some);
      }
    }
  });
  commands.add(hero, HasTarget{closest.entity});
}

/// By tick 120 the heroes no longer set out and arrive in step.
std::shared_ptr<server::Simulation> under_way(int count, unsigned threads, Simd simd) {
  const std::shared_ptr simulation = test::load_shipped(
      "heroes",
      {.threads = threads,
       .simd = simd,
       .overrides = {fmt::format("heroes={}", count), fmt::format("targets={}", 10 * count)}});
  test::run_ticks(*simulation, 120);
  return simulation;
}

template <auto Seek>
std::shared_ptr<server::Simulation> without_index(std::shared_ptr<server::Simulation> simulation) {
  Module module = simulation->schedule().module();
  module.remove("seek");
  module.remove("touch");
  module.system<Seek>("seek").before("chase");
  simulation->schedule().replace(module);
  return simulation;
}

Contender rung(const char* name, const std::shared_ptr<server::Simulation>& simulation) {
  const auto digest = [simulation] {
    std::uint64_t sum = 0;
    Query<Entity, const Position, const Hero*>(simulation->world())
        .each([&](Entity entity, const Position& position, const Hero* hero) {
          sum += digest_of_place(hero != nullptr ? entity : Entity{}, position);
        });
    return sum;
  };
  return {name, [simulation] { simulation->tick(); }, digest};
}

void climb(int count, bool with_targets, Report& report) {
  const auto scalar = [&](unsigned threads) { return under_way(count, threads, Simd::scalar); };
  Comparison comparison{
      .title = fmt::format("ladder: {} heroes and {} targets", count, 10 * count),
      .unit = "ms per tick",
      .scale = 1e3,
      .warm_up_runs = 2,
      .turns = report.quick() ? 1 : 15,
      .runs_per_turn = 20,
      .contenders = {
          heroes_as_objects("heap objects", scalar(1)->world()),
          rung("ECS", without_index<seek_one_by_one>(scalar(1))),
          rung("with jobs", without_index<seek_one_by_one>(scalar(2))),
          rung("with vector code", without_index<seek_by_vectors>(under_way(count, 2, Simd::best))),
          rung("with the spatial index", under_way(count, 2, Simd::best))}};
  if (with_targets) {
    comparison.targets = {{"ECS", faster_by, 2, "heap objects"},
                          {"with jobs", faster_by, 1.6, "ECS"},
                          {"with vector code", faster_by, 3, "with jobs"},
                          {"with the spatial index", faster_by, 10, "with vector code"}};
  }
  report.measure(comparison);
}

}  // namespace

void ladder(Report& report) {
  climb(report.quick() ? 50 : 500, false, report);
  climb(report.quick() ? 200 : 5000, true, report);
}

}  // namespace orrery::bench
