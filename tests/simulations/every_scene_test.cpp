#include <gmock/gmock.h>

#include <orrery/ecs/appearance.hpp>
#include <orrery/ecs/module.hpp>
#include <orrery/server/sub_scene.hpp>

#include "base/input_error.hpp"
#include "support/shipped.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

struct Variant {
  std::string scene;
  std::vector<std::string> overrides;
  /// After 120 ticks at 10 Hz. It changes only if a rule or the arithmetic does.
  std::uint64_t hash;

  friend void PrintTo(const Variant& variant, std::ostream* out) {  // NOLINT(*-identifier-naming)
    *out << variant.scene << (variant.overrides.size() > 1 ? "/" + variant.overrides.back() : "");
  }
};

class EveryScene : public testing::TestWithParam<Variant> {
 protected:
  static std::unique_ptr<server::Simulation> start(unsigned threads, Simd simd) {
    return load_shipped(GetParam().scene, {.world = {.tick_rate = 10},
                                           .threads = threads,
                                           .simd = simd,
                                           .overrides = GetParam().overrides});
  }
};

TEST_P(EveryScene, TheHashIsTheSameForAnyThreadCountAndVectorWidth) {
  for (const auto& [threads, simd] :
       {std::pair{1U, Simd::scalar}, {2U, Simd::best}, {5U, Simd::best}}) {
    const auto simulation = start(threads, simd);
    run_ticks(*simulation, 120);
    EXPECT_EQ(simulation->world().hash(), GetParam().hash)
        << std::hex << simulation->world().hash();
  }
}

TEST_P(EveryScene, ACloneTakenMidwayEndsWithTheSameHash) {
  const auto simulation = start(2, Simd::best);
  run_ticks(*simulation, 105);
  World copy = simulation->world().clone();
  Schedule schedule(copy, simulation->pool(), simulation->schedule().module());
  while (copy.time().tick < 120) {
    schedule.tick();
  }
  EXPECT_EQ(copy.hash(), GetParam().hash);
  EXPECT_FALSE((Query<With<Position, Appearance>>(copy).empty()));
}

INSTANTIATE_TEST_SUITE_P(
    Shipped, EveryScene,
    testing::Values(Variant{"heroes", {"targets=2000"}, 0xb75369a2cbf25344},
                    Variant{"rotation", {"cubes=3001"}, 0x9c42f36e65eda940},
                    Variant{"rotation", {"cubes=3001", "local=true"}, 0x68b9d8c94ac716f8},
                    Variant{"spawn-and-remove", {"count_x=21"}, 0x384106fb3129c227},
                    Variant{"hello-cube", {"degrees_per_second=77"}, 0xd214c39589fa4252},
                    Variant{"swarm", {"movers=3001"}, 0xaf874219b0da37d9},
                    Variant{"pyramid", {"layers=4", "sleep=false"}, 0xe96776aca97bba61},
                    Variant{"pile", {"bodies=40"}, 0x6dd09da6cd02fce},
                    Variant{"crowd", {"agents=300"}, 0xba748cdcefd8ffc6},
                    Variant{"skirmish", {"monsters=5"}, 0x76bc60da9b04f0f8}));

TEST(ShippedScenes, ACountPastTheLimitIsRefusedWhenTheSceneIsRead) {
  const auto mistake = [](const std::string& scene, const std::vector<std::string>& overrides) {
    return message_of<server::InputError>([&] { load_shipped(scene, {.overrides = overrides}); });
  };
  using testing::ContainsRegex;
  EXPECT_THAT(mistake("rotation", {"cubes=1e9"}), ContainsRegex("^rotation.toml:.*0 to 33554432"));
  EXPECT_THAT(mistake("rotation", {"cubes=33554431"}),
              ContainsRegex("^rotation.toml:.*the limit is"));
  EXPECT_THAT(mistake("spawn-and-remove", {"count_x=1e5", "count_y=1e5"}),
              ContainsRegex("^spawn-and-remove.toml:.*would spawn 10000000001 entities"));
  EXPECT_THAT(mistake("swarm", {"movers=-1"}), ContainsRegex("^swarm.toml:.*count must be"));
}

std::unique_ptr<server::Simulation> load_mixed(const std::string& text) {
  const Application application = simulations::application();
  return std::make_unique<server::Simulation>(
      server::SceneSource{"mix", "mix.toml", text}, application.modules,
      server::SimulationOptions{.world = {.tick_rate = 2}, .built_in_scenes = application.scenes});
}

TEST(ShippedScenes, WhatABakerWillSpawnIsCountedWithItsChildrenAndMayNotCycle) {
  const std::string start =
      "modules = ['rotation']\nentities.s.Ring = { prefab = 'a', count = 2e7 }\n";
  EXPECT_THROWS(load_mixed(start + "prefabs.a.children.c = {}"),
                "mix.toml:2:19: what this spawns brings the scene to 40000003");
  EXPECT_THROWS(load_mixed(start + "prefabs.a.Ring = { prefab = 'a', count = 1 }"),
                "mix.toml:3:18: the prefabs have a cycle");
}

TEST(ShippedScenes, TheyWorkSideBySideAsSubScenesAndUnloadWhole) {
  const auto mixed = load_mixed(
      "modules = []\nscenes.field = { file = 'spawn-and-remove', set.count_y = 1 }\n"
      "scenes.cube = { file = 'hello-cube', set.degrees_per_second = 1 }");
  World& world = mixed->world();
  run_ticks(*mixed, 120);
  world.remove<RequestLoad>(Entity(0, 1));
  run_ticks(*mixed, 60);
  EXPECT_EQ(world.size(), 4U);
  EXPECT_NEAR(
      (Query<const LocalToWorld, With<Parent>>(world).values<LocalToWorld>().at(0).position().z),
      -1, 1e-4);
}

}  // namespace
}  // namespace orrery::test
