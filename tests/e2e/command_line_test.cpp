#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "e2e/process.hpp"
#include "e2e/raw_socket.hpp"

namespace orrery::test {
namespace {

using Arguments = std::vector<std::string>;
using nlohmann::json;

json simulate(Arguments flags) {
  flags.insert(flags.begin(), {"orrery-server", "simulate", "heroes"});
  Process process(flags);
  EXPECT_EQ(process.wait(), 0) << process.err();
  return json::parse(process.out());
}

void expect_failure(const Arguments& arguments, int code, const std::string& message) {
  Process process(arguments);
  EXPECT_EQ(process.wait(), code) << message;
  EXPECT_THAT(process.err(), testing::HasSubstr(message));
  EXPECT_EQ(std::ranges::count(process.err(), '\n'), 1) << process.err();
}

TEST(CommandLine, TheHashDependsOnTheSeedAndNotOnThreadsOrVectorWidth) {
  const json expected = simulate({"--ticks", "600", "--threads", "1", "--simd", "scalar"})["hash"];
  for (const char* threads : {"1", "2", "5"}) {
    for (const char* simd : {"scalar", "best"}) {
      EXPECT_EQ(simulate({"--ticks", "600", "--threads", threads, "--simd", simd})["hash"],
                expected);
    }
  }
  EXPECT_NE(simulate({"--ticks", "600", "--seed", "2"})["hash"], expected);
}

TEST(CommandLine, SimulateReportsTheWorldAndZeroTicksIsTheSceneAsLoaded) {
  const json loaded = simulate({"--ticks", "0", "--set", "heroes=7", "--set", "targets=11"});
  EXPECT_EQ(loaded["tick"], 0);
  EXPECT_EQ(loaded["entities"], 18);
  const json later = simulate({"--ticks", "010"});
  EXPECT_EQ(later["tick"], 10);
  EXPECT_EQ(later["entities"], 5500);
  EXPECT_GT(later["tick_ms"]["p50"], 0);
  EXPECT_LE(later["tick_ms"]["p50"], later["tick_ms"]["p99"]);
  EXPECT_LE(later["tick_ms"]["p99"], later["tick_ms"]["max"]);
}

TEST(CommandLine, TheScenesAreListedWithTheirParameters) {
  for (const char* command : {"scenes", "--help"}) {
    Process process({"orrery-server", command});
    EXPECT_EQ(process.wait(), 0);
    for (const char* part :
         {"heroes (default): Heroes walk", "\nrotation: ", "\n    cubes = 200000\n",
          "\nspawn-and-remove: ", "\nhello-cube: ", "\nswarm: "}) {
      EXPECT_THAT(process.out(), testing::HasSubstr(part));
    }
  }
}

TEST(CommandLine, CheckPassesAGoodSceneAndPlacesAMistakeInABadOne) {
  Process good({"orrery-server", "check", "--set", "heroes=1", "heroes"});
  EXPECT_EQ(good.wait(), 0);
  EXPECT_EQ(good.out(), "heroes.toml: ok, 5001 entities\n");
  const Scratch scratch;
  const std::string bad = scratch.write("bad.toml", "\nmodules = [\"\\u001b[2J\"]");
  expect_failure({"orrery-server", "check", bad}, 2, bad + R"(:2:12: unknown module '\x1b[2J')");
}

TEST(CommandLine, ABadFlagGetsOneLineAndExitCodeTwo) {
  const std::vector<std::pair<Arguments, std::string>> cases{
      {{"orrery-server"}, "expected a command"},
      {{"orrery-server", "walk"}, "walk"},
      {{"orrery-server", "run", "--nonsense"}, "--nonsense"},
      {{"orrery-server", "run", "nowhere"},
       "'nowhere' is neither a scene file nor a built-in scene"},
      {{"orrery-server", "run", "--port", "65536"},
       "--port 65536: expected a whole number from 0 to 65535"},
      {{"orrery-server", "run", "--port", "7778"}, "they must differ"},
      {{"orrery-server", "run", "--bind", "here"}, "--bind here: expected an IP address"},
      {{"orrery-server", "run", "--snapshot-rate", "nan"}, "--snapshot-rate nan"},
      {{"orrery-server", "run", "--tick-rate", "0"}, "--tick-rate 0"},
      {{"orrery-server", "run", "--threads", "257"}, "--threads 257"},
      {{"orrery-server", "run", "--simd", "fast"}, "--simd"},
      {{"orrery-server", "simulate", "heroes"}, "--ticks is required"},
      {{"orrery-server", "simulate", "heroes", "--ticks", "-1"}, "--ticks -1"},
      {{"orrery-server", "check", "heroes", "--set", "heroes=1e12"},
       "count must be a whole number"},
      {{"orrery-server", "check", ""}, "scene"},
      {{"orrery-server", "simulate", "heroes", "--ticks", "0", "--dump", ""}, "--dump"},
      {{"orrery-viewer", "somewhere"}, "is not HOST:PORT"},
      {{"orrery-bots", "127.0.0.1:0", "--count", "1", "--duration", "1"}, "is not HOST:PORT"},
  };
  for (const auto& [arguments, message] : cases) {
    expect_failure(arguments, 2, message);
  }
}

TEST(CommandLine, APortInUseOrAFileThatCannotBeWrittenGetsAPlainMessage) {
  const Server server;
  const std::string port = std::to_string(server.port());
  expect_failure({"orrery-server", "run", "--port", port, "--http-port", "0"}, 1,
                 ":" + port + ": the port is in use; choose another with --port");
  expect_failure({"orrery-server", "run", "--port", "0", "--http-port", port}, 1,
                 "with --http-port");
  const Scratch scratch;
  expect_failure(
      {"orrery-server", "simulate", "heroes", "--ticks", "1", "--dump", scratch.path("a/b")}, 1,
      "cannot write");
}

TEST(CommandLine, ClientsSayWhenThereIsNoServerOrTheyAreMisused) {
  const RawSocket reserved = RawSocket::reserve_port();
  const std::string nobody = "127.0.0.1:" + std::to_string(reserved.port());
  const Scratch scratch;
  const std::string dump = scratch.path("dump");
  expect_failure({"orrery-viewer", nobody, "--dump", "/dev/null"}, 1,
                 "cannot connect to " + nobody + ": no server is listening there");
  expect_failure({"orrery-bots", nobody, "--count", "2", "--duration", "50"}, 1,
                 "no server is listening there");
  expect_failure({"orrery-bots", nobody, "--count", "0", "--duration", "1"}, 2, "--count");
  expect_failure({"orrery-bots", nobody, "--count", "1", "--duration", "nan"}, 2, "--duration");

  const Server server;
  expect_failure({"orrery-viewer", server.address()}, 2, "needs a terminal");
  expect_failure(
      {"orrery-viewer", "127.0.0.1:" + std::to_string(server.http_port()), "--dump", dump}, 1,
      "is that the HTTP port");
}

}  // namespace
}  // namespace orrery::test
