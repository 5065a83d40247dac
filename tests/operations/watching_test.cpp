// What an operator watches: logs, metrics, probes and traces.
#include <csignal>
#include <set>
#include <sstream>
#include <thread>

#include <sys/stat.h>

#include "site.hpp"

namespace orrery::test {
namespace {

double metric(const Site& site, const std::string& sample) {
  const std::string text = site.ask("GET /metrics").body;
  const std::size_t start = text.find("\norrery_" + sample + " ");
  return start != std::string::npos ? std::stod(text.substr(text.find("} ", start) + 2)) : -1;
}

TEST(Watching, MetricsFollowTheWorld) {
  const Scratch scratch;
  const Site site({"--data-dir", scratch.path("data")});
  const std::string world = R"({world="game"})";
  const Client client = site.connect(player_in());
  const RawSocket lost = RawSocket::connect(site.port());
  lost.send(encode(protocol::Hello{}));
  lost.send(encode(protocol::Resync{}));
  await("a second's runs",
        [&] { return metric(site, R"(system_runs_total{world="game",system="push"})") >= 60; });
  EXPECT_GT(metric(site, R"(system_seconds_total{world="game",system="push"})"), 0);
  EXPECT_GE(metric(site, R"(tick_seconds_bucket{world="game",le="+Inf"})"), 60);
  EXPECT_GT(metric(site, "tick_seconds_sum" + world), 0);
  EXPECT_GT(metric(site, "sent_bytes_total" + world), 1000);
  EXPECT_GE(metric(site, "journal_lag_seconds" + world), 0);
  for (const auto& [name, value] :
       {std::pair("entities", 1), {"players", 1}, {"clients", 2}, {"resyncs_total", 1}}) {
    EXPECT_EQ(metric(site, name + world), value) << name;
  }
  const double dropped = metric(site, "dropped_ticks_total" + world);
  site.signal(SIGSTOP);
  std::this_thread::sleep_for(600ms);  // longer than the backlog that it would catch up on
  site.signal(SIGCONT);
  await("dropped ticks", [&] { return metric(site, "dropped_ticks_total" + world) > dropped; });
}

TEST(Watching, WhileTheWorldLoadsTheServerIsHealthyButNotReady) {
  const Scratch scratch;
  const std::string scene = scratch.path("slow.toml");
  ASSERT_EQ(mkfifo(scene.c_str(), 0600), 0);
  Process server({"orrery-server", "run", scene, "--port", "0", "--http-port", "0"});
  server.await_err("/readyz");
  const auto port = static_cast<std::uint16_t>(
      std::stoi(server.err().substr(server.err().find("127.0.0.1:") + 10)));
  EXPECT_EQ(request(port, "GET /healthz").status, 200);
  EXPECT_EQ(request(port, "GET /readyz").status, 503);
  EXPECT_THAT(request(port, "GET /api/status").body, HasSubstr("the world is loading"));
  static_cast<void>(scratch.write("slow.toml", "modules = []"));
  await("readiness", [&] { return request(port, "GET /readyz").status == 200; });
  server.signal(SIGTERM);
  EXPECT_EQ(server.wait(), 0);
}

TEST(Watching, EachJsonLogLineIsAnObjectWhateverAClientCallsItself) {
  const Site site({"--log-format", "json"});
  ASSERT_EQ(site.ask("POST /api/worlds", R"({"name": "b"})").status, 201);
  EXPECT_THROW(Client(client::Address::parse(site.address()), "\"}\n{\xff", {.world = "none"}),
               client::ConnectionError);
  site.await_err("no world named 'none'");
  std::set<std::string> kinds;
  std::istringstream log(site.err());
  for (std::string line; std::getline(log, line);) {
    const Json entry = Json::parse(line);
    EXPECT_TRUE(entry.at("time").is_string() && entry.at("message").is_string());
    kinds.insert(entry.at("level").get<std::string>() + " " + entry.value("world", ""));
  }
  EXPECT_THAT(kinds, testing::IsSupersetOf({"info ", "info b", "warning "}));
  const std::string last_words = complaint_of(
      {"orrery-server", "run", "none", "--log-format", "json", "--port", "0", "--http-port", "0"});
  EXPECT_EQ(Json::parse(last_words).at("level"), "error");
}

TEST(Watching, ATraceHasEachTicksSystemsWithinIt) {
  const Site site({"--threads", "2"}, "orrery-server");
  const Json events = site.ask("GET /api/trace?ticks=3").json().at("traceEvents");
  std::map<std::string, std::vector<Json>> spans;
  for (const Json& event : events) {
    spans[event.at("name")].push_back(event);
  }
  ASSERT_EQ(spans["tick"].size(), 3U);
  EXPECT_FALSE(spans["snapshot"].empty() || spans["thread_name"].empty());
  EXPECT_GE(spans["chase"].size(), 3U);
  for (const Json& chase : spans["chase"]) {
    EXPECT_TRUE(std::ranges::any_of(spans["tick"], [&](const Json& tick) {
      return tick.at("ts") <= chase.at("ts") &&
             chase.at("ts").get<double>() <=
                 tick.at("ts").get<double>() + tick.at("dur").get<double>();
    }));
  }
  EXPECT_EQ(site.ask("GET /api/trace?ticks=61").status, 400);
}

}  // namespace
}  // namespace orrery::test
