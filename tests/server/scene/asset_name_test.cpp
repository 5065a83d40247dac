// Scene data that names an asset.
#include <orrery/ecs/asset_name.hpp>

#include "simulation/simulation.hpp"
#include "support/components.hpp"
#include "support/scratch.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

struct Route {
  explicit Route(std::span<const std::byte> bytes) : stops(static_cast<int>(bytes.size())) {
    if (stops < 2) {
      throw Error("a route has two stops or more");
    }
  }
  int stops;
};

struct Round {
  AssetName<Route> route;
};
ORRERY_COMPONENT(Round, field(route));

class AssetNames : public testing::Test {
 protected:
  AssetNames() {
    for (const char* name : {"1", "22", "333", "4444"}) {
      std::ignore = folder.write(name, name);
    }
  }

  /// How many stops each patrol has, by the order of the entities.
  std::vector<int> stops_in(const std::string& entities) {
    const auto install = [](Module& module) {
      module.system<[](const Round& patrol, Count& count, Assets<Route> routes) {
        count.value = patrol.route == "" ? 0 : routes[patrol.route].stops;
      }>("walk");
    };
    const std::string path = folder.write("s.toml", R"(modules = ["m"]
assets = { north = "22", south = "333", stub = "1" }
)" + entities);
    server::Simulation simulation(server::find_scene(path, {}),
                                  std::array{NamedModule{"m", install}}, {});
    simulation.tick();
    std::vector<int> stops;
    for (const Count& count : Query<const Count>(simulation.world()).values<Count>()) {
      stops.push_back(count.value);
    }
    return stops;
  }

  Scratch folder;
};

TEST_F(AssetNames, EachEntityGetsTheAssetThatItNames) {
  EXPECT_THAT(stops_in(R"(entities.a = { Round = { route = "south" }, Count = {} }
entities.b = { Round = { route = "north" }, Count = {} }
entities.c = { Round = { route = "" }, Count = {} })"),
              testing::ElementsAre(3, 2, 0));
}

TEST_F(AssetNames, SubScenesSideBySideEachGetTheirOwnFile) {
  const std::string entity = R"(entities.e = { Round = { route = "own" }, Count = {} })";
  std::ignore = folder.write("east.toml", "assets.own = '4444'\n" + entity);
  std::ignore = folder.write("west.toml", "assets.own = '22'\n" + entity);
  EXPECT_THAT(stops_in("scenes.east.file = 'east.toml'\nscenes.west.file = 'west.toml'"),
              testing::ElementsAre(4, 2));
}

TEST_F(AssetNames, OneThatIsMissingOrRefusedStopsTheSceneWithItsLine) {
  EXPECT_THROWS(stops_in("entities.a.Round.route = 'nroth'"),
                "s.toml:3:26: Round.route: unknown asset 'nroth' (did you mean 'north'?)");
  EXPECT_THROWS(stops_in("prefabs.a.Round.route = 'stub'"),
                "s.toml:3:25: Round.route needs the asset 'stub', whose file will not do: a route");
}

}  // namespace
}  // namespace orrery::test
