#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <gmock/gmock.h>
#include <sys/resource.h>

#include "server/persistence/kept_server.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using std::chrono::milliseconds;
using testing::HasSubstr;

class DataDirectory : public testing::Test {
 protected:
  [[nodiscard]] Listening run_heroes(std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"orrery-server", "run", "heroes", "--data-dir", directory, "--set",
                                 "heroes=10", "--set", "targets=100", "--tick-rate", "500"});
    return Listening(std::move(flags));
  }

  void record_to(std::uint64_t tick, std::vector<std::string> flags = {}) const {
    Listening server = run_heroes(std::move(flags));
    server.await_tick(tick);
    server.signal(SIGTERM);
    ASSERT_EQ(server.wait(), 0) << server.err();
  }

  [[nodiscard]] static nlohmann::json simulated(std::uint64_t ticks, const std::string& dump) {
    return report_from({"orrery-server", "simulate", "heroes", "--set", "heroes=10", "--set",
                        "targets=100", "--tick-rate", "500", "--ticks", std::to_string(ticks),
                        "--dump", dump});
  }

  static void expect_failure(std::vector<std::string> arguments, int code,
                             const std::string& part) {
    arguments.insert(arguments.begin(), "orrery-server");
    Process process(arguments);
    EXPECT_EQ(process.wait(), code);
    EXPECT_THAT(process.err(), HasSubstr(part));
  }

  [[nodiscard]] std::filesystem::path newest(const std::string& extension) const {
    std::filesystem::path found;
    for (const auto& entry : std::filesystem::directory_iterator(directory)) {
      found = entry.path().extension() == extension ? std::max(found, entry.path()) : found;
    }
    return found;
  }

  Scratch scratch;
  std::string directory = scratch.path("saves/world");
};

TEST_F(DataDirectory, ARewindStartsANewDirectoryAtAnyTick) {
  record_to(60);
  const std::string rewound = scratch.path("rewound");
  report_from({"orrery-server", "replay", directory, "--to-tick", "13", "--save", rewound});
  const nlohmann::json report = report_from({"orrery-server", "replay", rewound});
  EXPECT_EQ(report.at("tick"), 13);
  EXPECT_EQ(report.at("hash"), simulated(13, scratch.path("dump")).at("hash"));
  expect_failure({"replay", directory, "--save", rewound}, 2, "it has a world already");
}

TEST_F(DataDirectory, AServerStaysWithItsDirectoryWhenThatIsMoved) {
  Listening server = run_heroes();
  server.await_tick(1);
  const std::string moved = scratch.path("moved");
  std::filesystem::rename(directory, moved);
  std::filesystem::create_directory(directory);
  server.await_tick(60);
  server.signal(SIGTERM);
  ASSERT_EQ(server.wait(), 0) << server.err();
  EXPECT_TRUE(std::filesystem::is_empty(directory));
  EXPECT_GE(report_from({"orrery-server", "replay", moved}).at("tick"), 60);
}

TEST_F(DataDirectory, AReplayGivesWhatSimulatingGivesAtAnyRetainedTick) {
  record_to(60, {"--checkpoint-interval", "0.05", "--keep-checkpoints", "10000"});
  for (const std::uint64_t tick : {0U, 13U, 59U}) {
    const nlohmann::json report =
        report_from({"orrery-server", "replay", directory, "--to-tick", std::to_string(tick),
                     "--threads", "3", "--dump", scratch.path("replayed")});
    EXPECT_EQ(report.at("hash"), simulated(tick, scratch.path("simulated")).at("hash"));
    EXPECT_EQ(scratch.read("replayed"), scratch.read("simulated"));
  }
  const nlohmann::json last = report_from({"orrery-server", "replay", directory});
  EXPECT_EQ(last.at("hash"), simulated(last.at("tick"), scratch.path("simulated")).at("hash"));
  expect_failure({"replay", directory, "--to-tick", "999999999"}, 2, "retains ticks 0 to ");
}

TEST_F(DataDirectory, APlayerResumesAfterARestartInANewEpochAndItsSecretIsInNoFile) {
  std::string token;
  std::uint64_t entity = 0;
  std::uint64_t epoch = 0;
  {
    const Listening server = run_heroes();
    client::Client player(server.address(), "test", {.join = {{{"name", "Ada"}}}});
    EXPECT_TRUE(player.server().durable);
    player.send({"PlaceTarget", {{"x", 7000.5}}});
    await("the command to be durable", [&] {
      player.poll(milliseconds(5));
      return player.durable_command() == 1;
    });
    token = player.resume_token();
    entity = player.entity();
    epoch = player.server().epoch;
  }
  EXPECT_THAT(scratch.read("saves/world/00000001-0.journal"), testing::Not(HasSubstr(token)));
  Process list({"orrery-server", "replay", directory, "--list"});
  EXPECT_EQ(list.wait(), 0);
  EXPECT_THAT(list.out(), HasSubstr(R"("sequence": 1, "PlaceTarget": {"x": 7000.5, "z": 0}})"));

  const Listening server({"orrery-server", "run", "--data-dir", directory});
  const client::Client player(server.address(), "test", {.resume = token});
  EXPECT_EQ(player.entity(), entity);
  EXPECT_EQ(player.last_command(), 1U);
  EXPECT_EQ(player.server().tick_rate, 500U);
  EXPECT_NE(player.server().epoch, epoch);
}

TEST_F(DataDirectory, TheLogTellsOfATornTailAndOfACorruptCheckpoint) {
  record_to(5);
  std::ofstream(newest(".journal"), std::ios::app) << "torn";
  std::filesystem::resize_file(newest(".checkpoint"), 100);
  const Listening server = run_heroes();
  server.await_err("listening");
  EXPECT_THAT(server.err(), HasSubstr("cut a torn tail of 4 bytes"));
  EXPECT_THAT(server.err(), HasSubstr(".checkpoint is corrupt, and is passed over"));
  EXPECT_FALSE(newest(".corrupt").empty());
}

TEST_F(DataDirectory, OneThatIsHeldOrIsOfAnotherSceneIsRefused) {
  const std::vector<std::string> again{"run", "--data-dir",  directory, "--port",
                                       "0",   "--http-port", "0"};
  const auto with = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(), again.begin(), again.end());
    return flags;
  };
  {
    const Listening server = run_heroes();
    server.await_tick(1);
    expect_failure(again, 1, "is held by another server");
    EXPECT_EQ(report_from({"orrery-server", "replay", directory}).at("entities"), 110);
  }
  expect_failure(with({"swarm"}), 2, "is of the scene 'heroes', and not of 'swarm'");
  expect_failure(with({"--seed", "2"}), 2, "--seed 2 conflicts");
  expect_failure(with({"--tick-rate", "60"}), 2, "--tick-rate 60 conflicts");
  expect_failure({"replay", scratch.path("saves")}, 1, "has no checkpoint");
}

TEST_F(DataDirectory, ACheckThatHadNothingToCheckSaysSo) {
  record_to(10);
  expect_failure({"replay", directory}, 0, "none was run: --from-tick 0");
  expect_failure({"verify", "--recording", directory, "--ticks", "2"}, 0, "nobody played");
}

TEST_F(DataDirectory, AViewerOfARecordingEndsUpAtTheTickThatIsSoughtForwardsOrBack) {
  record_to(300, {"--checkpoint-interval", "0.2", "--keep-checkpoints", "10000"});
  const std::string token(32, 't');
  Listening server({"orrery-server", "replay", directory, "--serve", "--to-tick", "250",
                    "--admin-token-file", scratch.write("token", token)});
  const auto post = [&](const std::string& route, const std::string& body) {
    return server.http("POST /api/" + route + " HTTP/1.1\r\nAuthorization: Bearer " + token +
                       "\r\nContent-Type: application/json\r\nContent-Length: " +
                       std::to_string(body.size()) + "\r\n\r\n" + body);
  };
  client::Client viewer(server.address(), "test", {.retry_for = std::chrono::minutes(1)});
  const auto expect_shown = [&](std::uint64_t tick) {
    await("the viewer to show the tick", [&] {
      viewer.poll(milliseconds(5));
      return viewer.connected() && viewer.in_step() && viewer.replica().tick() == tick;
    });
    static_cast<void>(simulated(tick, scratch.path("simulated")));
    std::istringstream lines(scratch.read("simulated"));
    lines.ignore(100, '\n');
    std::size_t count = 0;
    for (std::string line; std::getline(lines, line); ++count) {
      const auto entity = nlohmann::json::parse(line);
      const auto seen = viewer.replica().find(std::stoull(entity.at("id").get<std::string>()));
      EXPECT_NEAR(seen ? seen->number("Position", "x").value_or(1e9) : 1e9,
                  entity.at("Position").at("x").get<double>(), 0.001);
    }
    EXPECT_EQ(viewer.replica().size(), count);
  };
  expect_shown(250);
  for (const std::uint64_t tick : {31U, 32U, 299U, 0U, 140U}) {
    EXPECT_THAT(post("seek", R"({"tick": )" + std::to_string(tick) + "}"), HasSubstr("200 OK"));
    expect_shown(tick);
  }
  // As a slider is dragged out and back, with no wait between the seeks.
  for (const std::uint64_t end : {0U, 299U, 0U, 140U}) {
    for (const std::uint64_t tick :
         {std::uint64_t{290}, std::uint64_t{20}, std::uint64_t{280}, end}) {
      EXPECT_THAT(post("seek", R"({"tick": )" + std::to_string(tick) + "}"), HasSubstr("200 OK"));
    }
    nlohmann::json status;
    await("the seek to end", [&] {
      viewer.poll(milliseconds(0));
      status = server.status();
      return !status.at("replay").at("seeking").get<bool>();
    });
    EXPECT_EQ(status.at("tick"), end);
    expect_shown(end);
  }
  EXPECT_THROWS(client::Client(server.address(), "test", {.join = protocol::Fields{}}),
                "recording");

  EXPECT_THAT(post("resume", "{}"), HasSubstr("200 OK"));
  expect_shown(server.status().at("replay").at("last_tick"));
  await("the pause at the end", [&] { return server.status().at("paused").get<bool>(); });
  server.signal(SIGTERM);
  EXPECT_EQ(server.wait(), 0) << server.err();
}

TEST_F(DataDirectory, AServerWhoseDiskFailsIsUnhealthyUntilItIsBack) {
  const Listening server = run_heroes({"--checkpoint-interval", "0.02"});
  server.await_tick(1);
  const auto await_health = [&](const std::string& part) {
    await(part, [&] {
      return server.http("GET /healthz HTTP/1.1\r\n\r\n").find(part) != std::string::npos;
    });
  };
  rlimit usual{};
  ASSERT_EQ(prlimit(server.id(), RLIMIT_FSIZE, nullptr, &usual), 0);
  const rlimit no_room{0, usual.rlim_max};
  ASSERT_EQ(prlimit(server.id(), RLIMIT_FSIZE, &no_room, nullptr), 0);
  await_health("the world is not being saved: File too large");
  server.await_tick(server.status().at("tick").get<std::uint64_t>() + 10);
  ASSERT_EQ(prlimit(server.id(), RLIMIT_FSIZE, &usual, nullptr), 0);
  await_health("200 OK");
  server.await_err("the disk is back");
}

TEST(Verify, ItReportsTheHashThatBothRunsReached) {
  EXPECT_EQ(report_from({"orrery-server", "verify", "hello-cube", "--ticks", "9"}).at("hash"),
            report_from({"orrery-server", "simulate", "hello-cube", "--ticks", "9"}).at("hash"));
}

}  // namespace
}  // namespace orrery::test
