// What GET /api/systems says that a tick costs.
#include <gmock/gmock.h>

#include <orrery/ecs/module.hpp>
#include <orrery/ecs/transform.hpp>

#include "base/json.hpp"
#include "base/log.hpp"
#include "runtime/host.hpp"

namespace orrery::test {
namespace {

using namespace server;

struct Seed {};
ORRERY_COMPONENT(Seed);

void sprout(Entity seed, With<Seed>, Require<With<Seed>>, Commands commands) {
  commands.remove<Seed>(seed);
}

void look_around(Scale& scale, const Position& position, Nearby<> nearby) {
  scale = nearby.nearest(position) ? scale : Scale{};
}

void touch_up(Entity entity, With<Scale>, Commands commands) { commands.add(entity, Position{}); }

void install_garden(Module& module) {
  module.system<sprout>("sprout");
  module.system<look_around>("look_around");
  module.system<touch_up>("touch_up");
}

class CostOfATick : public testing::Test {
 protected:
  static constexpr std::array modules{NamedModule{"garden", install_garden}};

  CostOfATick() { simulation.world().create_many(600, Seed{}, Position{}, Scale{}); }

  /// Runs so many ticks, and gives the figures by name while the world is paused.
  std::map<std::string, Json> costs_after(int ticks) {
    host.set_paused(false);
    for (int tick = 0; tick < ticks; ++tick) {
      host.tick();
    }
    host.set_paused(true);
    const auto task = host.state().admin_queue.submit({"GET", "systems"});
    host.tick();
    Json report = Json::parse(task->reply()->body);
    std::map<std::string, Json> costs{{"ticks", report["ticks"]}};
    for (const char* list : {"systems", "overheads"}) {
      for (Json& entry : report[list]) {
        costs[entry["name"]] = entry["per_tick"];
      }
    }
    return costs;
  }

  const Json nothing = Json::parse(R"({"run": 0, "index": 0, "playback": 0})");
  Simulation simulation{{.name = "garden", .origin = "garden", .text = R"(modules = ["garden"])"},
                        modules,
                        {.world = {.tick_rate = 10}}};
  Log log;
  Host host{simulation, {}, {}, log};
};

TEST_F(CostOfATick, ASystemThatRanOnceHasNone) {
  EXPECT_EQ(costs_after(0)["sprout"], nothing);
  EXPECT_EQ(costs_after(3)["sprout"], nothing);
  EXPECT_EQ(simulation.schedule().systems().front().runs, 1U);
}

TEST_F(CostOfATick, ItIncludesIndexesPlaybackAndWhatBelongsToNoSystem) {
  auto costs = costs_after(9);
  EXPECT_GT(costs["look_around"]["run"], 0);
  EXPECT_GT(costs["look_around"]["index"], 0);
  EXPECT_EQ(costs["look_around"]["playback"], 0);
  EXPECT_EQ(costs["touch_up"]["index"], 0);
  EXPECT_GT(costs["touch_up"]["playback"], 0);
  for (const char* name : {"transforms", "command sorting", "commands and input", "snapshot"}) {
    EXPECT_GT(costs[name], 0) << name;
  }
  const std::chrono::duration<double, std::milli> all_runs =
      simulation.schedule().systems().back().all_runs;
  EXPECT_NEAR(costs["touch_up"]["run"].get<double>() * 9, all_runs.count(), 1e-6);
}

TEST_F(CostOfATick, ItIsTheMeanOfTheLastOneToTwoSecondsAndStandsStillWithTheWorld) {
  EXPECT_EQ(costs_after(19)["ticks"], 19);
  EXPECT_EQ(costs_after(1)["ticks"], 10);
  const auto paused = costs_after(0);
  EXPECT_EQ(costs_after(0), paused);
  simulation.schedule().set_enabled("look_around", false);
  simulation.schedule().set_enabled("touch_up", false);
  auto later = costs_after(10);
  EXPECT_EQ(later["look_around"], nothing);
  EXPECT_EQ(later["touch_up"], nothing);
  EXPECT_EQ(later["command sorting"], 0);
}

}  // namespace
}  // namespace orrery::test
