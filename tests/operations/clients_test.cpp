// What an admin sees of a real server's clients, and sending one away.
#include <list>
#include <set>

#include "site.hpp"

namespace orrery::test {
namespace {

/// Keeps the client going until the first of the list passes the check.
Json await_row(const Site& site, Client& client, const std::string& query,
               const std::function<bool(const Json&)>& check) {
  Json row;
  await("the client's row", [&] {
    client.poll(10ms);
    row = site.ask("GET /api/clients" + query).json()["clients"][0];
    return !row.is_null() && check(row);
  });
  return row;
}

bool is_measured(const Json& row) {
  return !row["round_trip_milliseconds"].is_null() && !row["lag_ticks"].is_null();
}

Reply kick(const Site& site, const Json& row, const std::string& query = "",
           const std::string& body = "") {
  return site.ask("POST /api/clients/" + row["id"].get<std::string>() + "/kick" + query, body);
}

TEST(ClientList, ItHasEachWorldsOwnWithTheirLinksAndViews) {
  const Site site;
  ASSERT_EQ(site.ask("POST /api/worlds", R"({"name": "b"})").status, 201);
  Client watcher = site.connect({.views = {{.x = 40, .z = -8, .width = 8, .depth = 8, .tier = 1}}});
  Client player = site.connect(player_in("b"));

  const Json watching = await_row(site, watcher, "", is_measured);
  EXPECT_EQ(watching["name"], "test");
  EXPECT_THAT(watching["address"], testing::StartsWith("127.0.0.1:"));
  EXPECT_EQ(watching["role"], "spectator");
  EXPECT_TRUE(watching["entity"].is_null());
  EXPECT_GE(watching["seconds"], 1);
  EXPECT_GT(watching["round_trip_milliseconds"], 0);
  EXPECT_GT(watching["bytes_sent"], 0);
  EXPECT_LE(watching["bytes_sent"], site.status("bytes_sent"));
  EXPECT_EQ(watching["views"],
            Json::parse(R"([{"min_x": 32, "min_z": -16, "max_x": 48, "max_z": 0, "tier": 1}])"));
  await_row(site, watcher, "", [](const Json& row) { return row["bytes_per_second"] > 0; });

  const Json playing = await_row(site, player, "?world=b", is_measured);
  EXPECT_EQ(playing["role"], "player");
  EXPECT_EQ(playing["entity"], std::to_string(player.entity()));
  EXPECT_EQ(playing["views"], Json::parse(R"([{"min_x": null, "min_z": null, "max_x": null,
                                               "max_z": null, "tier": 0}])"));
  EXPECT_EQ(site.ask("GET /api/clients").json()["clients"].size(), 1U);
}

TEST(ClientList, AClientThatStopsReadingFallsBehindAndOneThatGoesIsDropped) {
  const Site site({"swarm", "--set", "movers=2000"}, "orrery-server");
  {
    Client client = site.connect();
    await_row(site, client, "", [](const Json& row) { return row["lag_ticks"] == 0; });
    await("its lag to show",
          [&] { return site.ask("GET /api/clients").json()["clients"].at(0)["lag_ticks"] > 30; });
  }
  await("it to go", [&] { return site.ask("GET /api/clients").json()["clients"].empty(); });
}

TEST(ClientList, ItsPagesReachTheClientsOfEveryIoThreadAndEachCanBeKicked) {
  const Site site({"--io-threads", "2", "--paused"});
  std::list<Client> clients;
  while (clients.size() < 70) {
    clients.emplace_back(client::Address::parse(site.address()), "test");
  }
  std::vector<Json> rows;
  std::set<std::uint64_t> threads;
  for (Json next = 0; !next.is_null();) {
    const Json page = site.ask("GET /api/clients?limit=30&from=" + next.dump()).json();
    EXPECT_EQ(page["total"], 70);
    rows.insert(rows.end(), page["clients"].begin(), page["clients"].end());
    next = page["next"];
  }
  ASSERT_EQ(rows.size(), 70U);
  for (const Json& row : rows) {
    threads.insert(std::stoull(row["id"].get<std::string>()) % 16);
    ASSERT_EQ(kick(site, row).status, 200);
    EXPECT_THROWS(poll_to_the_end(clients.front()), "an admin has sent it away");
    clients.pop_front();
  }
  EXPECT_EQ(threads.size(), 2U);
  EXPECT_EQ(site.status("tick"), 0U);
  EXPECT_EQ(kick(site, rows.front()).status, 404);
}

TEST(ClientList, AKickedPlayerLeavesTheWorldEvenIfItIsPausedAndCannotResume) {
  const Site site;
  Client player = site.connect(player_in());
  const std::string token = player.resume_token();
  const Json row = await_row(site, player, "", [](const Json&) { return true; });
  ASSERT_EQ(site.ask("POST /api/pause").status, 200);
  for (const Json& reason : {Json(7), Json(std::string(129, 'a'))}) {
    EXPECT_THAT(kick(site, row, "", Json{{"reason", reason}}.dump()).body,
                HasSubstr("at most 128 bytes"));
  }
  ASSERT_EQ(kick(site, row, "", R"({"reason": "no camping"})").status, 200);
  EXPECT_THROWS(poll_to_the_end(player), "no camping");
  EXPECT_EQ(site.status("players"), 0U);
  ASSERT_EQ(site.ask("POST /api/resume").status, 200);
  EXPECT_THROWS(static_cast<void>(site.connect({.resume = token})), "no player to resume");
}

TEST(Bandwidth, ItGoesToTheComponentsThatChangeInTheWorldThatIsAskedAbout) {
  const Site site({"hello-cube"}, "orrery-server");
  ASSERT_EQ(
      site.ask("POST /api/worlds", R"({"name": "b", "scene": "swarm", "set": {"movers": 500}})")
          .status,
      201);
  Client client = site.connect({.world = "b"});
  Json report;
  await("a second of the client's traffic", [&] {
    const RawSocket socket = RawSocket::connect(site.http_port());
    socket.send(request_text("GET /api/bandwidth?world=b"));
    std::string response;
    await("the answer", [&] {
      client.poll(10ms);
      response += socket.read_available();
      return response.ends_with("]}\n");
    });
    report = Reply(response).json();
    return !report["components"].empty() && report["components"][0]["name"] == "Position";
  });
  double sum = report["other_bytes_per_second"];
  for (const Json& component : report["components"]) {
    sum += component["bytes_per_second"].get<double>();
  }
  EXPECT_EQ(sum, report["bytes_per_second"]);
  EXPECT_GE(report["seconds"], 1);

  ASSERT_EQ(site.ask("POST /api/pause").status, 200);
  const Json unwatched = site.ask("GET /api/bandwidth").json();
  EXPECT_EQ(unwatched["bytes_per_second"], 0);
  EXPECT_EQ(unwatched["components"], Json::array());
  EXPECT_EQ(site.ask("POST /api/bandwidth").status, 405);
  EXPECT_EQ(site.ask("GET /api/bandwidth?seconds=9").status, 400);
}

}  // namespace
}  // namespace orrery::test
