// This program does not link the server.
#include <orrery/ecs/asset.hpp>
#include <orrery/ecs/asset_name.hpp>
#include <orrery/ecs/events.hpp>
#include <orrery/ecs/player.hpp>
#include <orrery/ecs/teleport.hpp>

#include "ecs/schedule_fixture.hpp"
#include "support/components.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

std::atomic<int> maps_parsed{0};

struct Map {
  static constexpr std::string_view asset = "town";
  explicit Map(std::span<const std::byte> bytes) : size(static_cast<int>(bytes.size())) {
    ++maps_parsed;
    if (bytes.empty()) {
      throw Error("it is empty");
    }
  }
  int size;
};

struct Resident {
  AssetName<Map> map;
};
ORRERY_COMPONENT(Resident, field(map));

using BelowTheServer = ScheduleFixture;

TEST_F(BelowTheServer, ASystemTakesAssetsPlayersTeleportsAndEvents) {
  add_asset(world, "town", "12345");
  accept_input<Count>(module);
  module.system<[](Entity self, const Player& player, Asset<Map> map, Events<Count> events,
                   Commands commands) {
    events.to(self, {map->size});
    commands.add(self, Teleport{player.seen_tick});
  }>("jump");
  const Entity player = world.create(Player{.account = "ann", .seen_tick = 9});
  schedule().tick();
  EXPECT_EQ(world.get<Teleport>(player).tick, 9U);
  std::vector<int> heard;
  world.extension<detail::EventLog>().drain([&](const auto& /*header*/, const std::byte* value) {
    heard.push_back(detail::load<Count>(value).value);
  });
  EXPECT_EQ(heard, std::vector{5});
  EXPECT_THROWS(add_asset(world, "town", ""), "has an asset named 'town' already");
}

TEST_F(BelowTheServer, EachNamedAssetIsParsedOnceForAllThreadsAndClones) {
  add_asset(world, "a", "1");
  add_asset(world, "b", "22");
  module.system<[](const Resident& resident, Count& count, Assets<Map> maps) {
    const Map* map = maps.find(resident.map);
    count.value = map != nullptr ? map->size : -1;
  }>("look");
  std::vector<Entity> last;
  for (const char* name : {"a", "b", ""}) {
    last.push_back(world.create_many(10'000, Resident{name}, Count{}).back());
  }
  const int before = maps_parsed;
  schedule().tick();
  EXPECT_EQ(world.get<Count>(last[0]).value, 1);
  EXPECT_EQ(world.get<Count>(last[1]).value, 2);
  EXPECT_EQ(world.get<Count>(last[2]).value, -1);
  World copy = world.clone();
  EXPECT_EQ(Assets<Map>(copy)["b"].size, 2);
  EXPECT_EQ(maps_parsed - before, 2);
}

TEST_F(BelowTheServer, AnAssetThatIsMissingOrRefusedThrowsAndIsNotParsedAgain) {
  add_asset(world, "blank", "");
  const Assets<Map> maps(world);
  const int before = maps_parsed;
  EXPECT_THROWS(std::ignore = maps["none"], "needs the asset 'none'");
  EXPECT_THROWS(std::ignore = maps[""], "an AssetName is empty");
  EXPECT_THROWS(std::ignore = maps["blank"], "whose file will not do: it is empty");
  EXPECT_THROWS(std::ignore = maps.find("blank"), "it is empty");
  EXPECT_EQ(maps_parsed - before, 1);
}

}  // namespace
}  // namespace orrery::test
