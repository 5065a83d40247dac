// Flags, ORRERY_* variables and the settings file.
#include "base/cpu_quota.hpp"
#include "site.hpp"

namespace orrery::test {
namespace {

std::string settings_with(std::vector<std::string> flags) {
  flags.insert(flags.begin(), {"orrery-server", "run", "--print-config"});
  return "\n" + output_of(flags);
}

TEST(Settings, AFlagComesBeforeAVariableAndThatBeforeTheFile) {
  const Scratch scratch;
  const std::string file =
      scratch.write("orrery.toml", "port = 1\nhttp_port = 2\nseed = 3\nscene = 'swarm'");
  const Variable port("ORRERY_PORT", "11");
  const Variable http_port("ORRERY_HTTP_PORT", "12");
  const std::string text = settings_with({"--port", "21", "--config", file});
  EXPECT_THAT(text, HasSubstr("\nport = 21  # --port\n"));
  EXPECT_THAT(text, HasSubstr("\nhttp-port = 12  # ORRERY_HTTP_PORT\n"));
  EXPECT_THAT(text, HasSubstr("\nseed = 3  # " + file + ":3:1\n"));
  EXPECT_THAT(text, HasSubstr("\nscene = \"swarm\"\n"));
  EXPECT_THAT(text, HasSubstr("\n# tick-rate = 60\n"));
  EXPECT_THAT(settings_with({"rotation", "--config=" + file}),
              HasSubstr("\nscene = \"rotation\"\n"));
}

TEST(Settings, WhatIsPrintedRunsTheSameServerAndPathsAreRelativeToTheFile) {
  const Scratch scratch;
  static_cast<void>(
      scratch.write("my scene.toml",
                    "modules = []\n[parameters]\na = 1\nb = 1\n[[spawners]]\nprefab = 'p'\ncount = "
                    "'= a + b'\ncircle = {radius = 1}\n[prefabs.p]"));
  const Variable file("ORRERY_CONFIG",
                      scratch.write("first.toml",
                                    "\xef\xbb\xbfscene = 'my scene.toml'\r\ndata-dir = "
                                    "'data'\r\ntick_rate = 25.0\r\n[set]\r\na = 3\r\nb = 100\r\n"));
  const Variable set("ORRERY_SET", "b=4");
  const Site site({"--config", scratch.write("second.toml", settings_with({}))}, "orrery-server");
  EXPECT_EQ(site.status("entities"), 7U);
  EXPECT_EQ(site.status("tick_rate"), 25U);
  EXPECT_THAT(site.err(), HasSubstr("starting a new world in " + scratch.path("data")));
}

TEST(Settings, AQueuesSceneIsRelativeToTheFileUnlessItIsBuiltIn) {
  const Scratch scratch;
  const std::string scene = scratch.write("a=b:c.toml", "modules = []");
  const std::string both = R"(queue = ["q=)" + scene + R"(:1-2", "r=swarm:2-2"])";
  for (const char* text : {"queue = ['q= a=b:c.toml :1-2', 'r=swarm:2-2']",
                           "[queue]\nq = 'a=b:c.toml:1-2'\nr = 'swarm:2-2'"}) {
    EXPECT_THAT(settings_with({"--config", scratch.write("orrery.toml", text)}), HasSubstr(both));
  }
  const auto complaint = [&](const std::string& queue) {
    return complaint_of(
        {"orrery-server", "run", "--config", scratch.write("bad.toml", "queue = '" + queue + "'")});
  };
  EXPECT_THAT(complaint("q=gone.toml:1-2"), HasSubstr("the queue q: 'gone.toml' is neither"));
  for (const char* queue : {"q", "q=swarm", "swarm:1-2", "q:1-2=swarm", "q= :1-2"}) {
    EXPECT_THAT(complaint(queue), HasSubstr("expected NAME=SCENE:MIN-MAX")) << queue;
  }
}

TEST(Settings, AMistakeIsLaidAtItsSource) {
  const Scratch scratch;
  const auto complaint = [&](const std::string& text) {
    return complaint_of({"orrery-server", "run", "--config", scratch.write("bad.toml", text)});
  };
  EXPECT_THAT(complaint("\ntick-rat = 1"),
              HasSubstr("bad.toml:2:1: unknown setting 'tick-rat' (did you mean 'tick-rate'?)"));
  EXPECT_THAT(complaint("port = 70000"),
              HasSubstr("bad.toml:1:1: --port 70000: expected a whole number"));
  EXPECT_THAT(complaint("simd = 'fast'"), HasSubstr("bad.toml:1:1: --simd"));
  EXPECT_THAT(complaint("port = [1]"), HasSubstr("bad.toml:1:1: expected a number"));
  EXPECT_THAT(complaint("port = "), HasSubstr("bad.toml:1:"));
  EXPECT_THAT(complaint("tick-rate = 1\ntick_rate = 2"),
              HasSubstr("bad.toml:2:1: 'tick-rate' is given twice"));
  EXPECT_THAT(complaint(std::string((1U << 20) + 1, '#')), HasSubstr("at most 1 MiB"));
  const Variable rate("ORRERY_TICK_RATE", "fast");
  EXPECT_THAT(complaint(""), HasSubstr("ORRERY_TICK_RATE: --tick-rate fast: expected"));
}

TEST(Settings, WhatKubernetesSetsBesideAServiceIsNotTakenForOne) {
  const Variable port("ORRERY_PORT", "tcp://10.0.0.1:7777");
  EXPECT_THAT(settings_with({}), HasSubstr("\n# port = 7777\n"));
}

TEST(Settings, TheDefaultThreadCountKeepsToTheTightestCpuQuota) {
  const auto quota_with = [](const std::string& groups,
                             const std::map<std::string, std::string>& files) {
    const Scratch root;
    std::filesystem::create_directories(root.path("proc/self"));
    static_cast<void>(root.write("proc/self/cgroup", groups));
    for (const auto& [name, text] : files) {
      std::filesystem::create_directories(
          std::filesystem::path(root.path("sys/fs/cgroup/" + name)).parent_path());
      static_cast<void>(root.write("sys/fs/cgroup/" + name, text));
    }
    return server::cpu_quota(root.path(""));
  };
  EXPECT_EQ(quota_with("0::/\n", {{"cpu.max", "max 100000\n"}}), std::nullopt);
  EXPECT_EQ(quota_with("0::/\n", {{"cpu.max", "250000 100000\n"}}), 2U);
  EXPECT_EQ(quota_with("0::/\n", {{"cpu.max", "10000 100000\n"}}), 1U);
  EXPECT_EQ(quota_with("0::/pod/box\n",
                       {{"pod/cpu.max", "300000 100000"}, {"pod/box/cpu.max", "800000 100000"}}),
            3U);
  const std::string version_1 = "5:memory:/docker/a\n4:cpu,cpuacct:/docker/a\n";
  EXPECT_EQ(quota_with(version_1, {{"cpu,cpuacct/cpu.cfs_quota_us", "400000"},
                                   {"cpu,cpuacct/cpu.cfs_period_us", "100000"}}),
            4U);
  EXPECT_EQ(quota_with(version_1, {{"cpu,cpuacct/cpu.cfs_quota_us", "-1"},
                                   {"cpu,cpuacct/cpu.cfs_period_us", "100000"}}),
            std::nullopt);
}

}  // namespace
}  // namespace orrery::test
