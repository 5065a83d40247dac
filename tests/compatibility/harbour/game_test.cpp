// The harbour through TestWorld: timers, resources, logs, rewinding, restarts and the mesh.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/logger.hpp>
#include <orrery/ecs/rewind.hpp>
#include <orrery/ecs/schedule.hpp>
#include <orrery/navigation.hpp>
#include <orrery/physics.hpp>
#include <orrery/server.hpp>
#include <orrery/server/matches.hpp>
#include <orrery/server/test_world.hpp>

#include "harbour.hpp"

namespace harbour {
namespace {

using testing::Contains;
using testing::HasSubstr;

TEST(CompatibleHarbour, TimersResourcesAndCachesOutlastARestart) {
  TestWorld game(application());
  const Entity ann = game.join(Sailor{"ann"}, "ann");
  game.tick();
  game.input_seeing(ann, 1, Stick{.toot = true});
  game.tick(60);
  EXPECT_EQ(game.send(ann, Earn{-1}).rejection, "no debts");
  game.tick();
  EXPECT_THAT(game.log(), Contains(HasSubstr("ann is aboard")));
  EXPECT_THAT(game.log(), Contains(HasSubstr("Earn{coins: -1} is a debt")));

  const Entity barrel =
      Query<With<physics::RigidBody, Rewindable>, Without<physics::Joint>>(game.world())
          .entities()
          .at(0);
  const std::uint64_t hash = game.world().hash();
  game.restart();
  EXPECT_EQ(game.world().hash(), hash);
  Application upgraded = application();
  upgraded.version = "2";
  game.restart(upgraded);

  World& world = game.world();
  const Horn horn = world.get<Horn>(ann);
  const Now now = Now::of(world);
  EXPECT_TRUE(now.tick == 62 && now.tick_rate == 60 && !horn.breath.ready(now));
  EXPECT_EQ(horn.breath, Cooldown{.ready_at = 122});
  EXPECT_EQ(horn.breath.seconds_left(now), 1);
  const Resource<const Ledger> ledger(std::as_const(world));
  EXPECT_TRUE(ledger->last_sailor == "ann" && !(*ledger).bumps.empty());
  const std::size_t bytes = Cache<Soundings>(world)->bytes;
  EXPECT_EQ(bytes, application().scenes[0].files[0].bytes.size());
  EXPECT_EQ(application().scenes[0].files[0].path, "harbour.map");
  EXPECT_EQ(Assets<Chart>(world).find("nothing"), nullptr);
  game.tick(40);
  EXPECT_TRUE(world.alive(barrel));
  game.tick();
  EXPECT_FALSE(world.alive(barrel));
}

TEST(CompatibleHarbour, AShotFindsWhatThePlayerWasDrawing) {
  TestWorld game(application());
  World& world = game.world();
  const Entity ann = game.join(Sailor{"ann"});
  const Entity bob = game.join(Sailor{"bob"});
  game.tick(5);
  game.input(bob, Stick{.x = 12});
  game.tick(15);
  game.input_drawing(ann, 5.5, Stick{});
  game.tick();
  EXPECT_EQ(game.send(ann, Harpoon{.at = {2, 2}, .seen = 5.5}).made, bob);
  EXPECT_NE(game.send(ann, Harpoon{.at = {2, 2}, .seen = 20}).made, bob);

  const auto delay = world.get<ViewDelay>(ann);
  EXPECT_TRUE(delay.ticks == 15.5F && delay.allowed_ticks == 30 && delay.ticks_per_snapshot == 1);
  const Rewind<Nearby<With<Sailor>>> rewind(world);
  EXPECT_NEAR(rewind.tick_seen_by(ann), 5.5, 1);
  EXPECT_EQ(rewind.as_seen_by(ann).within({2, 1, 2}, 1).size(), 1U);
  world.set(bob, Rewindable{.since = 20});
  EXPECT_NE(game.send(ann, Harpoon{.at = {2, 2}, .seen = 5.5}).made, bob);
  EXPECT_EQ(to_text(RewindSettings{}),
            to_text(RewindSettings{
                .limit_seconds = 0.5F, .allowance_seconds = 0.2F, .max_metres_per_tick = 2}));
}

TEST(CompatibleHarbour, AnAgentCrossesALinkOfTheBakedMesh) {
  TestWorld game(application(), {.scene = "island"});
  World& world = game.world();
  const Entity crab = Query<With<navigation::Destination>>(world).entities().at(0);
  const Entity plank = Query<With<navigation::NavLink>>(world).entities().at(0);
  EXPECT_FALSE(world.get<navigation::NavLink>(plank).two_way);
  game.tick(380);
  EXPECT_EQ(world.get<navigation::Agent>(crab).link, plank);
  const Entity gull = Query<With<navigation::Follow>>(world).entities().at(0);
  EXPECT_EQ(world.get<navigation::Follow>(gull).target, crab);
  EXPECT_GT(world.get<Position>(gull).x, 4);
  // A tile that had to be baked again would be a warning.
  EXPECT_THAT(game.log(), testing::IsEmpty());
}

TEST(CompatibleHarbour, TheComponentsOfMatchesKeepTheirFields) {
  using namespace matches;
  EXPECT_THAT(to_text(Match{.queue = "race", .min_players = 1, .max_players = 2}),
              HasSubstr("Match{queue: \"race\", min_players: 1, max_players: 2"));
  EXPECT_THAT(to_text(WorldOpened{.name = "cove", .problem = ""}),
              HasSubstr("WorldOpened{name: \"cove\", problem: \"\""));
  EXPECT_THAT(to_text(TransferFailed{.reason = "fog"}),
              HasSubstr("TransferFailed{reason: \"fog\""));
  EXPECT_THAT(to_text(Arrived{.from = "cove"}), HasSubstr("Arrived{from: \"cove\""));
  EXPECT_FALSE((ProfileStatus{.changed_tick = 2, .confirmed_tick = 1}.confirmed()));
}

TEST(CompatibleHarbour, AWorldWithNoServerHasLogsStreamsAndCommands) {
  World world;
  std::vector<std::string> lines;
  set_log_sink(world, [&](const LogLine& line) {
    EXPECT_TRUE(line.level == LogLine::Level::error && line.tick <= 1 && !line.entity);
    EXPECT_THAT(line.text(), HasSubstr(std::string(line.message)));
    lines.push_back(std::string(line.source) + ": " + std::string(line.message));
  });
  JobPool pool(1);
  Schedule schedule(world, pool, Module());
  Logger(world, "pilot").error("{} fathoms", 5);
  schedule.tick();
  EXPECT_EQ(lines, std::vector<std::string>{"pilot: 5 fathoms"});
  EXPECT_TRUE(Logger::max_lines_per_second >= 10 && Logger::max_message_bytes >= 1024);

  std::string bytes;
  ByteWriter(bytes).write(std::uint16_t{258}, std::string("ab"), std::pair(true, 1.F));
  EXPECT_EQ(bytes, std::string("\2\1\2\0\0\0\0\0\0\0ab\1\0\0\x80?", 17));
  ByteReader reader(bytes);
  std::uint16_t number = 0;
  std::string text;
  reader.read(number, text);
  EXPECT_TRUE(number == 258 && text == "ab" && reader.remaining() == 5);

  CommandBuffer buffer;
  Entity made = buffer.writer().create(Purse{4});
  EXPECT_EQ(buffer.play_and_resolve(world, made), 0U);
  EXPECT_EQ(world.get<Purse>(made).coins, 4);
}

}  // namespace
}  // namespace harbour
