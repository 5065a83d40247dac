// Ten times the usual archetypes, systems and scene text. Each should cost about ten times as much,
// and the bound of twenty tells that from a cost that grows as the square.
#include <fmt/format.h>

#include "simulation/simulation.hpp"
#include "stage.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

struct Flock {
  int number = 0;
};
ORRERY_COMPONENT(Flock, shared, field(number));

void rise(Position& position, const Time& time) { position.y += time.dt; }

void make_archetypes(int count) {
  Stage stage([](Module& module) { module.system<rise>("rise"); }, 1);
  const Query<const Position> all(stage.world);
  for (int number = 0; number < count; ++number) {
    stage.world.create_many(10, Position{}, Flock{number});
  }
  for (int number = 0; number < count; ++number) {
    if (all.where(Flock{number}).count() != 10) {
      throw std::runtime_error("a shared value has lost its entities");
    }
  }
  for (int tick = 0; tick < 10; ++tick) {
    stage.schedule.tick();
  }
}

/// Only reading, they all share one stage, where each must be checked against the others.
void look(const Position& /*position*/) {}

template <auto System>
void make_systems(int count) {
  World world;
  world.create_many(1000, Position{});
  Module module;
  for (int number = 0; number < count; ++number) {
    module.system<System>(std::to_string(number));
  }
  JobPool pool(1);
  Schedule schedule(world, pool, module);
  for (int tick = 0; tick < 600; ++tick) {
    schedule.tick();
  }
}

void load_named_entities(int count) {
  std::string text = "modules = []\nprefabs.post = { Appearance = {}, children.sign = {} }\n";
  for (int number = 0; number < count; ++number) {
    text +=
        fmt::format("[entities.e{0}]\nprefab = 'post'\nPosition = [{0}, 0, '= 2 * {0}']\n", number);
    text += number % 10 != 0 ? fmt::format("Parent = ['e{}']\n", number - 1) : "";
  }
  const server::Simulation simulation({"large", "large.toml", text}, {}, {});
}

void compare_tenfold(const std::string& work, void (*run)(int), int usual, Report& report) {
  const int few = report.quick() ? usual / 20 : usual;
  // They do different work, so there is no result to compare.
  const auto contender = [run](int count) {
    return Contender{std::to_string(count), [=] { run(count); }, [] { return 0U; }};
  };
  report.measure({.title = "ten times the " + work,
                  .unit = "ms",
                  .scale = 1e3,
                  .turns = report.quick() ? 1 : 3,
                  .contenders = {contender(few), contender(10 * few)},
                  .targets = {{std::to_string(10 * few), costs_at_most, 20, std::to_string(few)}}});
}

}  // namespace

void tenfold(Report& report) {
  compare_tenfold("archetypes, made, filtered and ticked", make_archetypes, 1000, report);
  compare_tenfold("systems that write, set up and ticked", make_systems<rise>, 100, report);
  compare_tenfold("systems that read, set up and ticked", make_systems<look>, 100, report);
  compare_tenfold("named entities in a scene", load_named_entities, 5000, report);
}

}  // namespace orrery::bench
