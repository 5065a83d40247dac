// Scripted bots against live servers. A run ends when its scripts return, or when the test has seen
// what it waits for.
#include <csignal>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "e2e/process.hpp"
#include "e2e/raw_socket.hpp"

namespace orrery::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using Words = std::vector<std::string>;

Words joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class ScriptedBots : public testing::Test {
 protected:
  void serve_game(const Words& flags = {}) {
    server_.emplace(joined({"test-game-server", "run", "--port", "0", "--http-port", "0"}, flags));
    server_->await_err("for HTTP on");
    const std::string log = server_->err();
    const std::string words = "clients on 127.0.0.1:";
    address_ = "127.0.0.1:";
    address_ += std::to_string(std::stoi(log.substr(log.find(words) + words.size())));
  }

  Process& start(const std::string& script, const Words& flags = {}) {
    return bots_.emplace(joined({"orrery-bots", address_, "--count", "1", "--duration", "50",
                                 "--script", scratch_.write("a.lua", script)},
                                flags));
  }

  json run(const std::string& script, const Words& flags = {}, int exit_code = 0) {
    Process& bots = start(script, flags);
    EXPECT_EQ(bots.wait(), exit_code) << bots.err();
    return json::parse(bots.out());
  }

  void expect_error(const std::string& script, const std::string& message) {
    Process& bots = start(script);
    EXPECT_EQ(bots.wait(), 1) << script;
    EXPECT_THAT(bots.err(), HasSubstr(scratch_.path("a.lua") + message));
  }

  Scratch scratch_;
  std::string address_;
  std::optional<Process> server_;
  std::optional<Process> bots_;
};

TEST_F(ScriptedBots, APlayerSendsCommandsAndInputAndSeesTheirEffectsAndEvents) {
  serve_game();
  const json report = run(R"(
    bot.connect{join = {name = bot.params.name .. bot.id, team = bot.id}}
    local me = bot.entity()
    assert(bot.get(me, "Badge").name == "ann" .. bot.id)
    local near = bot.command("Spawn", {x = 30, size = "large"}).entity
    local far = bot.command("Spawn", {x = 50}).entity
    assert(bot.get(near, "Position").x == 30)
    local id, distance = bot.nearest("Position", 47, 4)
    assert(id == far and distance == 5)
    assert(#bot.entities("Position") >= 3 and not bot.get(near, "Badge"))
    assert(bot.command("Add", {amount = 13}).reason == "unlucky")
    assert(not bot.command("Spawn", {x = 0 / 0}).accepted)

    assert(not bot.event("Heard", 0.01))
    bot.send("Shout", {to = "self", about = far, times = 2})
    assert(bot.event("Heard").about == far and bot.event("Heard").number == 1)

    repeat bot.input("Push", {x = 1}) bot.snapshot() until bot.get(me, "Position").x > 3
    bot.view{x = -500, size = 1}
    repeat bot.snapshot() until bot.in_step()
    assert(not bot.get(far, "Position"))
    bot.count("done")
    bot.record("id", bot.id))",
                          {"--count", "3", "--threads", "2", "--set", "name=ann", "--threshold",
                           "done==3", "--threshold", "id.avg==2"});
  EXPECT_EQ(report["commands"], 15);
  EXPECT_EQ(report["rejected"], 6);
  EXPECT_EQ(report["command_ms"]["count"], 9);
  EXPECT_EQ(report["join_ms"]["count"], 3);
  EXPECT_GT(report["input_ms"]["count"], 0);
}

TEST_F(ScriptedBots, AScriptsMetricMayHaveTheNameOfAnOptionalCount) {
  serve_game();
  const Words thresholds{"--threshold", "matches_finished==3", "--threshold", "world_moves.avg==7"};
  const json report = run(R"(
    bot.connect() bot.snapshot()
    bot.count("matches_finished", 3)
    bot.record("world_moves", 7))",
                          thresholds);
  EXPECT_EQ(report["matches_finished"], 0);
  EXPECT_EQ(report["counts"], json({{"matches_finished", 3}}));

  Process merge(
      joined({"orrery-bots", "merge", scratch_.write("a.json", report.dump())}, thresholds));
  ASSERT_EQ(merge.wait(), 0) << merge.err();
  EXPECT_EQ(json::parse(merge.out())["values"]["world_moves"]["max"], 7);
  expect_error("bot.count('desyncs')", ":1: bot 1: bad argument #1");
}

TEST_F(ScriptedBots, APacedBotSendsAnInputForEachTickHoweverSeldomItActs) {
  serve_game();
  const json report = run(R"(
    bot.connect{join = {}}
    local most = 0
    repeat
      local sent = bot.pace_input("Push", {x = 1})
      bot.count("sent", sent)
      most = math.max(most, sent)
      bot.snapshot()
      local here = bot.get(bot.entity(), "Position")
    until most > 1 and here and here.x > 20
    bot.count("done"))",
                          {"--count", "1", "--threshold", "done==1"});
  EXPECT_EQ(report["inputs"], report["counts"]["sent"]);
  EXPECT_GT(report["input_ms"]["count"], 0);
}

TEST_F(ScriptedBots, OverAPoorLinkAPlayerResumesAndEachCommandCountsOnce) {
  serve_game();
  const json report = run(R"(
    bot.connect{join = {}}
    local me = bot.entity()
    for _ = 1, 3 do
      bot.send("Add")
      bot.wait(0.1 * math.random())
      bot.disconnect()
      bot.send("Add")
      bot.resume()
    end
    bot.flush()
    assert(bot.entity() == me and bot.get(me, "Tally").count == 6))",
                          {"--count", "4", "--latency", "60", "--jitter", "40"});
  EXPECT_EQ(report["resumes"], 12);
  EXPECT_EQ(report["disconnects"], 0);
  EXPECT_GE(report["rtt_ms"]["min"], 60);
  EXPECT_GE(report["join_ms"]["min"], 120);
}

TEST_F(ScriptedBots, AServiceNeedsATokenFromAFileOrFromItsScript) {
  const std::string secret = scratch_.write("secret", std::string(40, 's'));
  serve_game({"--token-secret-file", secret});
  Process mint({"test-game-server", "token", "--token-secret-file", secret, "--role", "service",
                "--subject", "feed"});
  ASSERT_EQ(mint.wait(), 0) << mint.err();
  const std::string feed = R"(
    bot.connect{service = "feed", token = bot.params.token}
    for x = 1, 5000 do bot.send("Report", {key = "ship", x = x}) end
    local ship = bot.command("Report", {key = "ship", x = 7}, "abc").entity
    assert(bot.get(ship, "Position").z == 3))";
  EXPECT_EQ(run(feed, {}, 1)["failed"], 1);
  EXPECT_EQ(run(feed, {"--token-file", scratch_.write("token", mint.out())})["commands"], 5001);
  run(feed, {"--set", "token=" + mint.out().substr(0, mint.out().find('\n'))});
}

TEST_F(ScriptedBots, AMistakeGivesItsFileLineAndBotAndTheOthersGoOn) {
  serve_game();
  EXPECT_EQ(run("bot.connect()\nassert(bot.id ~= 2, 'not me') bot.snapshot() bot.count('done')",
                {"--count", "3"}, 1)["counts"]["done"],
            2);
  EXPECT_THAT(bots_->err(), HasSubstr("a.lua:2: bot 2: not me"));
  EXPECT_EQ(run("-- It never connects.", {}, 1)["connected"], 0);
  expect_error("\nbot.tick()", ":2: bot 1: the bot is not connected");
  expect_error("bot.connect{jion = {}}", ":1: bot 1: there is no option 'jion'");
  expect_error("\nbot.connect{join = {age = 1}}", ":2: bot 1: Badge has no field named 'age'");
  expect_error("bot.connect{join = {}}\nbot.send('Fly')", ":2: bot 1: the server has no command");
  expect_error("bot.connect()\nbot.input('Push')", ":2: bot 1: this client is not a player");
  expect_error("bot.connect()\nbot.get(1, 'Mass')", ":2: bot 1: the server replicates no");
  expect_error("bot.record('x', 0 / 0)", ":1: bot 1: bad argument #2");
  expect_error("bot.connect()\nwhile true do end", ":2: bot 1: the script ran 10 million");
}

TEST_F(ScriptedBots, AScriptThatIsStuckInsideALibraryFunctionIsNamed) {
  serve_game();
  expect_error("table.move({}, 1, 1 << 60, 2)", ": bot 1: the script ran for 5 s without waiting");
}

TEST_F(ScriptedBots, BadFlagsAndScriptsAreRefusedBeforeAnyBotStarts) {
  const RawSocket reserved = RawSocket::reserve_port();
  address_ = "127.0.0.1:" + std::to_string(reserved.port());
  const auto expect_refusal = [&](const char* script, const Words& flags, const char* message) {
    Process& bots = start(script, flags);
    EXPECT_EQ(bots.wait(), 2) << message;
    EXPECT_THAT(bots.err(), HasSubstr(message));
  };
  expect_refusal("\nend", {}, "a.lua:2: ");
  expect_refusal("", {"--script", "huntr"}, "one of watcher, wanderer, hunter");
  expect_refusal("", {"--script", "hunter:0"}, "from 1 to");
  expect_refusal("", {"--script", scratch_.path("")}, "cannot read");
  expect_refusal("", {"--threshold", "rtt.p99<1"}, "rtt_ms");
  expect_refusal("", {"--stage", "5:5"}, "excludes");
  expect_refusal("", {"--token-file", scratch_.write("empty", "\n")}, "has no token");
}

TEST_F(ScriptedBots, AServerThatStallsFailsAThresholdOnDroppedTicks) {
  const Server server({"--set", "targets=10"});
  address_ = server.address();
  Process& bots = start("bot.connect() bot.wait(1.5) print('ready') bot.wait(99)",
                        {"--threshold", "dropped_ticks==0", "--junit", scratch_.path("xml")});
  const auto await_two_lines = [&] {
    const auto lines = std::ranges::count(bots.err(), '\n');
    await("progress", [&] { return std::ranges::count(bots.err(), '\n') >= lines + 2; });
  };
  bots.await_err("bot 1: ready");
  server.signal(SIGSTOP);
  await_two_lines();
  server.signal(SIGCONT);
  bots.await_err("dropped_ticks");
  bots.signal(SIGTERM);
  EXPECT_EQ(bots.wait(), 3) << bots.err();
  EXPECT_THAT(json::parse(bots.out())["dropped_ticks"].get<std::uint64_t>(),
              testing::AllOf(testing::Gt(0), testing::Le(server.status("dropped_ticks"))));
  EXPECT_THAT(scratch_.read("xml"), HasSubstr("name=\"dropped_ticks==0\">\n      <failure"));
}

TEST_F(ScriptedBots, BotsThatCannotKeepUpSaySoWithTheirOwnExitCode) {
  serve_game();
  // One bot after another takes a few milliseconds, with no break for the thread.
  const json report = run(R"(
    while bot.time() < 5 do
      local since = bot.time()
      while bot.time() < since + 0.004 do end
      bot.wait(0)
    end)",
                          {"--count", "100", "--threads", "1", "--threshold", "connected>9"}, 4);
  EXPECT_EQ(report["bottleneck"], true);
}

TEST_F(ScriptedBots, TheyWaitForAServerThatIsStillStarting) {
  std::optional<RawSocket> reserved(RawSocket::reserve_port());
  const std::string port = std::to_string(reserved->port());
  address_ = "127.0.0.1:" + port;
  EXPECT_EQ(start("bot.connect()", {"--wait", "0.3"}).wait(), 1);
  EXPECT_THAT(bots_->err(), HasSubstr("gave up waiting"));

  Process& bots = start("bot.connect()", {"--wait", "50"});
  bots.await_err("waiting for the server");
  reserved.reset();
  server_.emplace(Words{"test-game-server", "run", "--port", port, "--http-port", "0"});
  EXPECT_EQ(bots.wait(), 0) << bots.err();
  EXPECT_EQ(json::parse(bots.out())["connected"], 1);
}

TEST_F(ScriptedBots, MergedReportsAreJudgedAsOne) {
  serve_game();
  for (const char* name : {"a.json", "b.json"}) {
    run("bot.connect()", {"--count", "2", "--json", scratch_.path(name)});
  }
  const Words merge{"orrery-bots", "merge", scratch_.path("a.json"), scratch_.path("b.json")};
  Process passes(joined(merge, {"--threshold", "connected==4", "--html", scratch_.path("html")}));
  EXPECT_EQ(passes.wait(), 0) << passes.err();
  EXPECT_EQ(json::parse(passes.out())["join_ms"]["count"], 4);
  EXPECT_THAT(scratch_.read("html"), HasSubstr("2 processes"));
  EXPECT_EQ(Process(joined(merge, {"--threshold", "connected>4"})).wait(), 3);
  EXPECT_EQ(Process(joined(merge, {scratch_.path("html")})).wait(), 2);
}

TEST(ShippedBots, AMixOfThemRampsUpPlaysHeroesAndLeaves) {
  const Server server({"--set", "heroes=10", "--set", "targets=200"});
  Process bots({"orrery-bots", server.address(), "--stage", "1:10", "--stage", "8:10", "--script",
                "hunter:2", "--script", "wanderer", "--script", "slow-reader", "--script",
                "reconnect-storm", "--set", "every=2", "--set", "away=0.2"});
  ASSERT_EQ(bots.wait(), 0) << bots.err();
  const json report = json::parse(bots.out());
  EXPECT_EQ(report["connected"], 10);
  EXPECT_EQ(report["scripts"]["hunter"], 4);
  EXPECT_GT(report["resumes"], 0);
  for (const char* count : {"targets_taken", "targets_placed", "view_moves"}) {
    EXPECT_GT(report["counts"].value(count, 0), 0) << count;
  }
  EXPECT_TRUE(report["values"].contains("catch_up_ms"));
}

TEST_F(ScriptedBots, ABotThatDoesNotDecodePlaysOnAndIsToldWhyItHasNoReplica) {
  serve_game();
  const std::string playing = R"(
    bot.connect{join = {name = "ann"}}
    assert(not bot.decodes and bot.command("Spawn", {x = 30}).accepted)
    assert(bot.snapshot() < bot.snapshot())
  )";
  EXPECT_GT(run(playing, {"--decode", "0"})["snapshots"], 2);
  EXPECT_EQ(run(playing + "bot.entities()", {"--decode", "0"}, 1)["script_errors"], 1);
  EXPECT_THAT(bots_->err(), HasSubstr("--decode has left this bot no replica"));
}

// They are more than one thread takes before another is used.
TEST_F(ScriptedBots, PlayersOnSeveralIoThreadsAllHearTheirAnswersAndOneAnother) {
  serve_game({"--io-threads", "3"});
  Process& bots = bots_.emplace(Words{"orrery-bots", address_, "--count", "150", "--duration", "50",
                                      "--script", scratch_.write("a.lua", R"(
    bot.connect{join = {name = "bot" .. bot.id}}
    while #bot.entities("Badge") < 150 do bot.wait(0.2) end
    assert(bot.command("Shout", {to = "all"}).accepted)
    for _ = 1, 150 do bot.event("Heard") end
    bot.count("finished")
  )")});
  EXPECT_EQ(bots.wait(), 0) << bots.err();
  EXPECT_EQ(json::parse(bots.out())["counts"]["finished"], 150);
}

}  // namespace
}  // namespace orrery::test
