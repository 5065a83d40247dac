// Orrery's side is what a user would write: a plain function, run by a whole tick of a schedule.
#include <fmt/format.h>

#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/module.hpp>
#include <orrery/ecs/query.hpp>
#include <orrery/ecs/schedule.hpp>

#include "motion.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

struct Velocity : Vec3 {};
ORRERY_COMPONENT(Velocity, field(x), field(y), field(z));

template <std::size_t Bit>
struct Tag {};
ORRERY_COMPONENT(Tag<0>);
ORRERY_COMPONENT(Tag<1>);
ORRERY_COMPONENT(Tag<2>);
ORRERY_COMPONENT(Tag<3>);
ORRERY_COMPONENT(Tag<4>);
ORRERY_COMPONENT(Tag<5>);

void move(Position& position, const Velocity& velocity, const Time& time) {
  position += velocity * time.dt;
}

Module movement() {
  Module module;
  module.system<move>("move");
  return module;
}

Contender ours(Motion motion) {
  struct State {
    World world{{.tick_rate = motion_rate}};
    JobPool pool{1};
    Schedule schedule{world, pool, movement()};
  };
  auto state = std::make_shared<State>();
  for (std::size_t index = 0; index < motion.entities; ++index) {
    const Entity entity = state->world.create(Position{}, velocity_of<Velocity>(index));
    for_each_tag(motion, index, [&]<std::size_t Bit> { state->world.add<Tag<Bit>>(entity); });
  }
  const auto result = [state] {
    std::uint64_t sum = 0;
    Query<const Position>(state->world).each([&](const Position& position) {
      sum += digest(position);
    });
    return sum;
  };
  return {"Orrery", [state] { state->schedule.tick(); }, result};
}

std::vector<Contender> contenders(Motion motion) {
#ifdef ORRERY_HAS_ENTT
  return {plain_arrays(motion), ours(motion), entt_group(motion), entt_pages(motion)};
#else
  return {plain_arrays(motion), ours(motion), {"EnTT"}};
#endif
}

}  // namespace

void iteration(Report& report) {
  const bool quick = report.quick();
  for (const std::size_t kinds : {1U, 64U}) {
    for (const std::size_t full_size : {100'000U, 1'000'000U}) {
      const std::size_t entities = quick ? full_size / 100 : full_size;
      report.measure({.title = fmt::format(
                          "position += velocity * dt: {} entities in {} archetype{}, one thread",
                          entities, kinds, kinds == 1 ? "" : "s"),
                      .unit = "ns per entity",
                      .scale = 1e9 / static_cast<double>(entities),
                      .warm_up_runs = 5,
                      .turns = quick ? 1 : 41,
                      .runs_per_turn = static_cast<int>(20'000'000 / full_size),
                      .contenders = contenders({entities, kinds}),
                      .targets = {{"Orrery", costs_at_most, 1.05, "plain arrays"}}});
    }
  }
}

}  // namespace orrery::bench
