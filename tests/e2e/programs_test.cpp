// The viewer and the bots against a live server.
#include <csignal>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "e2e/process.hpp"

namespace orrery::test {
namespace {

using nlohmann::json;

std::vector<json> lines_of(const std::string& text) {
  std::vector<json> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(json::parse(line));
  }
  return lines;
}

class ViewerDump : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Encodings, ViewerDump, testing::Values("plain", "packed"));

TEST_P(ViewerDump, ItEqualsTheSimulatedWorldAtThatTickWithinTheStep) {
  const Scratch scratch;
  const Server server({"--seed", "9"});
  await("some targets to be taken", [&] { return server.status("tick") > 60; });
  Process viewer({"orrery-viewer", server.address(), "--encoding", GetParam(), "--dump",
                  scratch.path("seen")});
  ASSERT_EQ(viewer.wait(), 0) << viewer.err();
  std::vector<json> seen = lines_of(scratch.read("seen"));
  Process simulate({"orrery-server", "simulate", "heroes", "--seed", "9", "--ticks",
                    seen.at(0).at("tick").dump(), "--dump", scratch.path("truth")});
  ASSERT_EQ(simulate.wait(), 0);
  std::vector<json> truth = lines_of(scratch.read("truth"));

  ASSERT_EQ(seen.size(), 5501U);
  ASSERT_EQ(truth.size(), 5501U);
  EXPECT_EQ(seen[0], truth[0]);
  std::uint64_t previous = 0;
  for (std::size_t line = 1; line < seen.size(); ++line) {
    const std::uint64_t id = std::stoull(seen[line].at("id").get<std::string>());
    ASSERT_LT(std::exchange(previous, id), id);
    for (const char* axis : {"x", "y", "z"}) {
      // Half a step, and the few micrometres by which a float's shortest decimal may differ from
      // it.
      ASSERT_NEAR(seen[line].at("Position").at(axis), truth[line].at("Position").at(axis),
                  0.000503);
    }
    for (const char* other : {"Position", "HasTarget", "MoveSpeed", "Reach", "Respawn"}) {
      truth[line].erase(other);
    }
    seen[line].erase("Position");
    ASSERT_EQ(seen[line], truth[line]);
  }
  EXPECT_GT(previous >> 32, 1U) << "some targets must have respawned";
}

TEST(Bots, TheyAllConnectVerifyTheirSnapshotsAndReport) {
  const Scratch scratch;
  const Server server({"--set", "heroes=50", "--set", "targets=500"});
  Process bots({"orrery-bots", server.address(), "--count", "21", "--threads", "2", "--duration",
                "3", "--json", scratch.path("report")});
  ASSERT_EQ(bots.wait(), 0) << bots.err();
  const json report = json::parse(scratch.read("report"));
  EXPECT_EQ(report, json::parse(bots.out()));
  EXPECT_EQ(report["connected"], 21);
  for (const char* problem : {"failed", "disconnects", "starved", "desyncs"}) {
    EXPECT_EQ(report[problem], 0);
  }
  EXPECT_GT(report["snapshots"], 21);
  EXPECT_GT(report["bytes"], 21 * 550 * 8);
  EXPECT_LE(report["bytes"], server.status("bytes_sent"));
  for (const char* times : {"snapshot_interval_ms", "rtt_ms"}) {
    EXPECT_GT(report[times]["p50"], 0);
    EXPECT_LE(report[times]["p50"], report[times]["p99"]);
  }
  EXPECT_THAT(bots.err(), testing::HasSubstr("21/21 connected"));
}

TEST(Bots, ARunWithNoSnapshotFails) {
  const Server server({"--snapshot-rate", "0.1", "--set", "targets=10"});
  Process bots({"orrery-bots", server.address(), "--count", "2", "--duration", "2"});
  EXPECT_EQ(bots.wait(), 1);
  EXPECT_EQ(json::parse(bots.out())["starved"], 2);
}

TEST(Bots, RefusalsAndDisconnectsAreCountedAndFailTheRun) {
  Server server({"--max-clients", "3", "--set", "targets=10"});
  Process bots({"orrery-bots", server.address(), "--count", "5", "--duration", "50"});
  bots.await_err("3/5 connected");
  server.signal(SIGTERM);
  EXPECT_EQ(server.wait(), 0);
  EXPECT_EQ(bots.wait(), 1);
  const json report = json::parse(bots.out());
  EXPECT_EQ(report["connected"], 3);
  EXPECT_EQ(report["failed"], 2);
  EXPECT_EQ(report["disconnects"], 3);
}

}  // namespace
}  // namespace orrery::test
