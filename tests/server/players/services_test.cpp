// Services, and the outside data that they and scenes bring: keys and assets.
#include <orrery/server/asset.hpp>
#include <orrery/server/keys.hpp>

#include "server/players/play_fixture.hpp"
#include "support/scratch.hpp"

namespace orrery::test {
namespace {

using Services = PlayFixture;

TEST_F(Services, AFeedFindsEntitiesByKeyAndSendsDataOfAnyLength) {
  Peer& feed = connect(as_service());
  feed->send({"Report", {{"key", "bus 7"}, {"x", 1}}});
  feed->send({"Report", {{"key", "bus 8"}, {"x", 2}}});
  feed->send(
      {"Report", {{"key", "bus 7"}, {"x", 3}}, std::vector<std::byte>(protocol::max_service_data)});
  step();
  ASSERT_EQ(feed.answers.size(), 3U);
  EXPECT_EQ(feed.answers[0].entity, feed.answers[2].entity);
  EXPECT_NE(feed.answers[0].entity, feed.answers[1].entity);
  const auto& bus = world.get<Position>(Keys(world).find("bus 7"));
  EXPECT_EQ(bus.x, 3);
  EXPECT_EQ(bus.z, protocol::max_service_data);
  EXPECT_THROWS(feed->send({"Report", {}, std::vector<std::byte>(protocol::max_service_data + 1)}),
                "at most");
}

TEST_F(Services, AFeedThatRestartsLearnsWhereItWasAndCanApplyNothingTwice) {
  Peer& feed = connect(as_service());
  feed->send({"Add"}, 1000);
  feed->send({"Add"}, 2000);
  step();
  feed.cut();
  EXPECT_EQ(world.get<Service>(feed.entity()).last_command, 2000U);

  Peer& again = connect(as_service());
  EXPECT_EQ(again.entity(), feed.entity());
  EXPECT_EQ(again->last_command(), 2000U);
  EXPECT_THROWS(again->send({"Add"}, 2000), "is not above the last, 2000");
  const auto add =
      protocol::to_value({"Add"}, protocol::Use::service_command, simulation.applier().structs());
  again.server->receive(encode(protocol::Commands{1999, {add, add, add}}), now);
  step();
  EXPECT_EQ(world.get<game::Tally>(feed.entity()).count, 3U);
  EXPECT_EQ(connect(as_service("another"))->last_command(), 0U);
}

TEST_F(Services, WhatAFeedSentBeforeItClosedIsStillApplied) {
  Peer& feed = connect(as_service());
  for (int count = 0; count < 5000; ++count) {
    feed->send({"Add"});
  }
  exchange(feed);
  feed.cut();
  step(6);
  EXPECT_EQ(world.get<game::Tally>(feed.entity()).count, 5000U);
}

TEST_F(Services, AFeedIsNotToldOfCommandsThatACrashCouldStillUndo) {
  host.state().welcome.durable = true;
  Peer& feed = connect(as_service());
  const std::uint64_t tick = ask(feed, {"Add"}).tick;
  feed.cut();
  host.state().durable_tick = tick - 1;
  Peer& again = connect(as_service());
  EXPECT_FALSE(again.client.ready());
  host.state().durable_tick = tick;
  step();
  EXPECT_EQ(again->last_command(), 1U);
}

TEST_F(Services, AFeedThatIsHeldUpHearsThatTheServerIsStillThere) {
  Peer& feed = connect(as_service());
  for (int count = 0; count < 5; ++count) {
    feed->send({"Report", {}, std::vector<std::byte>(protocol::max_service_data)});
  }
  exchange(feed);
  Transcript heard;
  for (int second = 0; second < 3; ++second) {
    now += std::chrono::seconds(1);
    heard.receive(drain(*feed.server));
  }
  EXPECT_EQ(heard.all<protocol::Answers>().size(), 3U);
}

class SlowService : public PlayFixture {
 protected:
  SlowService()
      : PlayFixture({.network = {},
                     .replication = {},
                     .play = {.service_rate = 1},
                     .token_verifier = {token_secret}}) {}
};

TEST_F(SlowService, AFeedThatIsTooFastIsNotReadFromForAsLongAsItTakesAndIsNotDropped) {
  Peer& feed = connect(as_service());
  for (int count = 0; count < 20; ++count) {
    feed->send({"Report", {}, std::vector<std::byte>(protocol::max_service_data)});
  }
  std::vector<std::byte> link = feed.client.take_output();
  feed.sends = false;
  int waits = 0;
  for (std::size_t read = 0; feed->unanswered() != 0 && waits < 2000; step(1)) {
    const std::vector<std::byte> more = feed.client.take_output();
    link.insert(link.end(), more.begin(), more.end());
    while (read < link.size() && feed.server->wants_input()) {
      const std::size_t size = std::min<std::size_t>(link.size() - read, 100'000);
      feed.server->receive(std::span(link).subspan(std::exchange(read, read + size), size), now);
    }
    ASSERT_LE(read >> 20, feed.answers.size() + 6) << "the server holds a few MiB at most";
    waits += read < link.size() ? 1 : 0;
    feed.server->check_deadlines(now);
    ASSERT_FALSE(feed.server->ending());
  }
  EXPECT_EQ(feed.answers.size(), 20U);
  EXPECT_GT(waits, 60 * 11) << "which is longer than any time-out";
}

struct Wanted {
  FixedString<64> key;
  Entity found;
};
ORRERY_COMPONENT(Wanted, field(key), field(found));

void rename_c(ExternalKey& own) { own.key = own.key == "c" ? "d" : own.key; }
void look_up(Wanted& wanted, Keys keys) { wanted.found = keys.find(wanted.key.view()); }

TEST(ExternalKeys, TheIndexFollowsEveryKindOfChange) {
  World world;
  const Keys keys(world);
  const Entity first = world.create(ExternalKey{"a"});
  const Entity second = world.create(ExternalKey{"a"});
  world.create(ExternalKey{"b"}, Prefab{});
  EXPECT_EQ(keys.find("a"), first);
  EXPECT_FALSE(keys.find("b") || keys.find(""));
  world.destroy(first);
  EXPECT_EQ(keys.find("a"), second);
  world.set(second, ExternalKey{"b"});
  EXPECT_FALSE(keys.find("a"));
  Query<ExternalKey>(world).each([](ExternalKey& own) { own.key = "c"; });
  EXPECT_EQ(keys.find("c"), second);

  const Entity seeker = world.create(Wanted{"d", {}});
  JobPool pool(2);
  Module module;
  module.system<rename_c>("rename");
  module.system<look_up>("look up");
  Schedule(world, pool, module).tick();
  EXPECT_EQ(world.get<Wanted>(seeker).found, second);
  World copy = world.clone();
  world.remove<ExternalKey>(second);
  EXPECT_FALSE(keys.find("d"));
  EXPECT_EQ(Keys(copy).find("d"), second);
}

struct Heights {
  static constexpr std::string_view asset = "heights";
  explicit Heights(std::span<const std::byte> bytes) : metres(bytes) {
    if (bytes.empty()) {
      throw Error("it is empty");
    }
  }
  std::span<const std::byte> metres;
};

void stand(Position& position, Asset<Heights> heights) {
  position.y = std::to_integer<std::uint8_t>(heights->metres.back());
}

class Assets : public testing::Test {
 protected:
  std::unique_ptr<server::Simulation> load(const std::string& assets) {
    static const std::array<NamedModule, 1> modules{
        {{"hills", [](Module& module) { module.system<stand>("stand"); }}}};
    const std::string scene = scratch.write(
        "hills.toml", "modules = ['hills']\n" + assets + "\n[entities.a]\nPosition = {}");
    return std::make_unique<server::Simulation>(server::find_scene(scene, {}), modules,
                                                server::SimulationOptions{});
  }

  Scratch scratch;
};

TEST_F(Assets, SystemsReadTheFileBesideTheSceneWhichIsKnownByItsHashAndSharedByClones) {
  const std::string path = scratch.write("hill map.bin", "abc");
  const auto simulation = load("[assets]\nheights = 'hill map.bin'");
  simulation->tick();
  EXPECT_EQ(Query<const Position>(simulation->world()).values<Position>().at(0).y, 'c');
  EXPECT_THAT(
      simulation->assets(),
      testing::ElementsAre(testing::FieldsAre(
          "heights", path, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
          testing::ElementsAre(testing::Key(path)))));
  World copy = simulation->world().clone();
  EXPECT_EQ(&*Asset<Heights>(copy), &*Asset<Heights>(simulation->world()));
}

TEST_F(Assets, SubScenesSideBySideEachHaveTheirOwnUnlessTheSceneAroundThemNamesOne) {
  const auto sub_scene = [&](const std::string& name, int x, const std::string& more = "") {
    static_cast<void>(scratch.write(name + ".bin", name));
    static_cast<void>(
        scratch.write(name + ".toml", "assets.heights = '" + name + ".bin'\n" + more +
                                          "entities.e.Position.x = " + std::to_string(x)));
    return "scenes.s" + name + ".file = '" + name + ".toml'\n";
  };
  const auto letters = [&](const std::string& scene) {
    const auto simulation = load(scene);
    simulation->tick();
    World& world = simulation->world();
    std::string by_x(4, ' ');
    for (const Entity entity : Query<With<Position>>(world).entities()) {
      const Position position = world.get<Position>(entity);
      by_x.at(static_cast<std::size_t>(position.x)) = static_cast<char>(position.y);
      EXPECT_EQ(std::to_integer<int>(Asset<Heights>(world, entity)->metres.back()), position.y);
    }
    return by_x;
  };
  const std::string both = sub_scene("p", 1) + sub_scene("q", 2, sub_scene("r", 3));
  EXPECT_EQ(letters(both), "ppqq");
  EXPECT_EQ(letters(both + "assets.heights = 'r.bin'"), "rrrr");
}

TEST_F(Assets, OneThatIsMissingOrWillNotDoIsNamedAtTheStart) {
  EXPECT_THROWS(load(""),
                "system 'stand' needs the asset 'heights': name its file in the scene's [assets]");
  EXPECT_THROWS(load("[assets]\nheights = 'none'"),
                "hills.toml:3:11: " + scratch.path("none") + ": cannot read");
  EXPECT_THROWS(load("[assets]\nheights = '" + scratch.write("empty", "") + "'"),
                "will not do: it is empty");
  std::filesystem::resize_file(scratch.write("huge", ""), server::max_asset_bytes + 1);
  EXPECT_THROWS(load("[assets]\nheights = 'huge'"), "4 GiB in all");
}

}  // namespace
}  // namespace orrery::test
