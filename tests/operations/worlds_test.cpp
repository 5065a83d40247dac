// Many worlds in one process.
#include <filesystem>

#include "server/persistence/kept_server.hpp"
#include "site.hpp"

namespace orrery::test {
namespace {

std::map<std::string, std::string> stages_at(const Site& site) {
  std::map<std::string, std::string> stages;
  const Json reply = site.ask("GET /api/worlds").json();
  for (const Json& world : reply.at("worlds")) {
    stages[world.at("name")] = world.at("state");
  }
  return stages;
}

using testing::ElementsAre;
using testing::Pair;

TEST(Worlds, EachHasItsOwnSceneRateAndClientsUntilItIsRemoved) {
  const Site site({"hello-cube"}, "orrery-server");
  EXPECT_EQ(site.ask("POST /api/worlds",
                     R"({"name": "b", "scene": "swarm", "tick_rate": 30, "set": {"movers": 7}})")
                .status,
            201);
  EXPECT_THAT(stages_at(site), ElementsAre(Pair("b", "running"), Pair("hello-cube", "running")));
  EXPECT_EQ(site.connect().server().scene, "hello-cube");
  Client client = site.connect({.world = "b"});
  EXPECT_EQ(client.server().tick_rate, 30U);
  await("its movers", [&] { return client.poll(10ms) && client.replica().size() == 7; });
  EXPECT_EQ(site.ask("GET /api/status?world=b").json().at("clients"), 1);
  EXPECT_EQ(site.ask("POST /api/pause?world=b").status, 200);
  EXPECT_EQ(site.ask("GET /api/status").json().at("paused"), false);

  EXPECT_EQ(site.ask("DELETE /api/worlds/b").status, 200);
  EXPECT_THROWS(poll_to_the_end(client), "shutting down this world");
  EXPECT_THROWS(static_cast<void>(site.connect({.world = "b"})), "there is no world named 'b'");
  EXPECT_EQ(site.ask("GET /api/status?world=b").status, 404);
}

TEST(Worlds, ARequestThatCannotBeMetSaysWhyAndLeavesNothingBehind) {
  const Scratch scratch;
  const std::string secret = scratch.write("secret.toml", "modules = []");
  const Site site({"--max-worlds", "2", "--data-dir", scratch.path("data")});
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"({"name": "../up"})", "a world's name has"},
      {R"({})", "a world's name has"},
      {R"({"name": "game"})", "already"},
      {R"({"name": "b", "sceen": "game"})", "did you mean 'scene'"},
      {R"({"name": "b", "scene": "gamee"})", "did you mean 'game'"},
      {R"({"name": "b", "scene": ")" + secret + R"("})", "unknown scene"},
      {R"({"name": "b", "tick_rate": 0})", "tick_rate"},
      {R"({"name": "b", "set": {"size": 1}})", "unknown parameter 'size'"},
      {"[", "JSON"},
  };
  for (const auto& [body, reason] : cases) {
    const Reply reply = site.ask("POST /api/worlds", body);
    EXPECT_GE(reply.status, 400) << body;
    EXPECT_THAT(reply.body, HasSubstr(reason));
  }
  EXPECT_FALSE(std::filesystem::exists(scratch.path("data/worlds/b")));
  EXPECT_EQ(site.ask("DELETE /api/worlds/game").status, 409);
  EXPECT_EQ(site.ask("DELETE /api/worlds/b").status, 404);
  EXPECT_EQ(site.ask("POST /api/worlds", R"({"name": "b"})").status, 201);
  EXPECT_THAT(site.ask("POST /api/worlds", R"({"name": "c"})").body,
              HasSubstr("limit of 2 worlds"));
}

TEST(Worlds, ASystemThatThrowsStopsItsOwnWorldAloneAndIsNamed) {
  const Site site;
  ASSERT_EQ(site.ask("POST /api/worlds", R"({"name": "doomed"})").status, 201);
  Client bystander = site.connect(player_in());
  EXPECT_THROWS(static_cast<void>(site.connect(player_in("doomed", "saboteur"))),
                "shutting down this world");
  site.await_err("error doomed: the world has stopped: system 'arrive'");
  EXPECT_THAT(site.ask("GET /api/worlds").json().at("worlds").at(1).at("error"),
              HasSubstr("system 'arrive'"));
  EXPECT_THROWS(static_cast<void>(site.connect({.world = "doomed"})), "the world has failed");
  EXPECT_THAT(site.ask("GET /metrics").body, HasSubstr("orrery_world_up{world=\"doomed\"} 0\n"));
  EXPECT_EQ(site.ask("GET /healthz").status, 200);
  EXPECT_EQ(site.ask("GET /healthz?world=doomed").status, 503);
  bystander.send({"Add"});
  EXPECT_EQ(tally_of(bystander), 1);
  EXPECT_EQ(site.ask("DELETE /api/worlds/doomed").status, 200);
  EXPECT_THAT(stages_at(site), ElementsAre(Pair("game", "running")));
}

TEST(Worlds, OneThatIsMissingOrHasFailedIsToldFromABadTokenAndOnlyAdminsLearnWhy) {
  const Site site;
  ASSERT_EQ(site.ask("POST /api/worlds", R"({"name": "doomed"})").status, 201);
  EXPECT_THROW(static_cast<void>(site.connect(player_in("doomed", "saboteur"))),
               client::ConnectionError);
  site.await_err("doomed: the world has stopped");

  const Reply failed = site.ask("GET /api/schema?world=doomed");
  EXPECT_EQ(failed.status, 503);
  Json failure = failed.json().at("failure");
  EXPECT_EQ(site.ask("GET /api/worlds").json()["worlds"][1]["failure"], failure);
  EXPECT_GT(failure["tick"], 0);
  EXPECT_THAT(failure["message"].get<std::string>(),
              testing::StartsWith("system 'arrive' failed: sabotage (at tick " +
                                  failure["tick"].dump() + ", on entity "));
  failure.erase("tick");
  failure.erase("message");
  EXPECT_EQ(failure, Json::parse(R"({"system": "arrive", "edit_tick": null})"));
  const Reply missing = site.ask("GET /api/schema?world=other");
  EXPECT_EQ(missing.status, 404);
  EXPECT_EQ(missing.json().at("world_state"), "missing");

  for (const std::string route : {"status", "extent"}) {
    EXPECT_EQ(get_as("", site.http_port(), "/api/" + route + "?world=doomed").json(),
              Json::parse(R"({"error": "the world has failed", "world_state": "failed"})"));
  }
  for (const std::string world : {"game", "doomed", "other"}) {
    const Reply refused = get_as("a guess", site.http_port(), "/api/schema?world=" + world);
    EXPECT_EQ(refused.status, 401);
    EXPECT_EQ(refused.json(), Json::parse(R"({"error": "the server does not know this token"})"));
  }
}

TEST(Worlds, AnEditThatEndsTheLastOneIsAnsweredWithTheSystemThatThrewAndWhy) {
  const Variable token("ORRERY_ADMIN_TOKEN", admin_token);
  Listening server({"test-game-server", "run", "--paused"});
  const auto port = static_cast<std::uint16_t>(server.number_after("HTTP on http://127.0.0.1:"));
  const Reply reply = request(port, "POST /api/entities",
                              R"({"Badge": {"name": "saboteur"}, "Seat": {}, "Joining": {}})");
  EXPECT_EQ(reply.status, 503);
  EXPECT_EQ(reply.json(), Json::parse(R"json({"error": "the world has failed",
      "world_state": "failed",
      "failure": {"message": "system 'arrive' failed: sabotage (at tick 1, on entity 4294967296)",
                  "system": "arrive", "tick": 1, "edit_tick": 1}})json"));
  await("the same for one who asks later",
        [&] { return request(port, "GET /api/schema").body == reply.body; });
  EXPECT_EQ(server.wait(), 1);
}

TEST(Worlds, TheExtentFollowsTheEntitiesThatAllMaySeeAndIsOnlyForThoseWhoCouldConnect) {
  const Scratch scratch;
  const std::string secret = scratch.write("secret", std::string(32, 's'));
  const Site site({"--token-secret-file", secret, "--paused"});
  const auto token_for = [&](const std::string& world) {
    const std::string line =
        output_of({"test-game-server", "token", "--token-secret-file", secret, "--world", world});
    return line.substr(0, line.find('\n'));
  };
  const auto await_extent = [&, token = token_for("game")](const std::string& extent) {
    await(extent, [&] {
      return get_as(token, site.http_port(), "/api/extent").json().at("extent") ==
             Json::parse(extent);
    });
  };
  await_extent("null");
  for (const char* body : {R"({"Position": {"x": 900}, "Audience": {"teams": 1}})",
                           R"({"Position": {"x": 8, "z": 8}})", R"({"Position": {"x": -40}})"}) {
    ASSERT_EQ(site.ask("POST /api/entities", body).status, 200);
  }
  await_extent(R"({"min_x": -48, "min_z": 0, "max_x": 16, "max_z": 16})");
  ASSERT_EQ(site.ask("DELETE /api/entities/%232").status, 200);
  await_extent(R"({"min_x": 0, "min_z": 0, "max_x": 16, "max_z": 16})");

  EXPECT_EQ(site.ask("GET /api/extent").status, 200);
  for (const std::string& token : {std::string(), std::string("a guess"), token_for("other")}) {
    EXPECT_EQ(get_as(token, site.http_port(), "/api/extent").status, 401);
  }
}

TEST(Worlds, TheServerIsUnhealthyOnceItsFirstWorldHasFailed) {
  const Site site;
  ASSERT_EQ(site.ask("POST /api/worlds", R"({"name": "b"})").status, 201);
  EXPECT_THROW(static_cast<void>(site.connect(player_in("", "saboteur"))), client::ConnectionError);
  site.await_err("game: the world has stopped");
  EXPECT_EQ(site.ask("GET /healthz").body, "game: the world has failed\n");
  EXPECT_EQ(site.ask("GET /healthz?world=b").status, 200);
}

TEST(Worlds, OneThatStartsPausedRunsNoTickUntilItIsResumedAndNoCopyMakesAPlayer) {
  const Site site({"--paused"});
  EXPECT_EQ(site.ask("POST /api/step").json().at("tick"), 1);
  ASSERT_EQ(site.ask("POST /api/resume").status, 200);
  const Client client = site.connect(player_in());
  const Json group{{"Linked", {{{"entity", std::to_string(client.entity())}}}}};
  const std::string root = site.ask("POST /api/entities", group.dump()).json().at("id");
  EXPECT_THAT(site.ask("POST /api/entities/" + root + "/copy").body, HasSubstr("cannot be copied"));
}

TEST(Worlds, WhenTheLastOneFailsTheProgramExitsWithItsReason) {
  Process server({"test-game-server", "run", "--port", "0", "--http-port", "0"});
  server.await_err("for HTTP on");
  const std::string log = server.err();
  const std::size_t start = log.find("clients on ") + 11;
  const auto address = client::Address::parse(log.substr(start, log.find(',', start) - start));
  EXPECT_THROW(Client(address, "test", player_in("", "saboteur")), client::ConnectionError);
  EXPECT_EQ(server.wait(), 1);
  EXPECT_THAT(server.err(), HasSubstr("test-game-server: system 'arrive'"));
}

TEST(Worlds, EachHasItsOwnDataAndComesBackAfterARestartUnlessItWasRemoved) {
  const Scratch scratch;
  const std::vector<std::string> flags{"--data-dir", scratch.path("data"), "--outbox",
                                       scratch.path("out.jsonl")};
  std::string token;
  {
    const Site site(flags);
    for (const std::string name : {"kept", "gone"}) {
      ASSERT_EQ(site.ask("POST /api/worlds", Json{{"name", name}, {"tick_rate", 50}}.dump()).status,
                201);
    }
    Client client = site.connect(player_in("kept"));
    client.send({"Add"});
    client.send({"Shout", {{"to", "outbox"}}});
    ASSERT_TRUE(client.flush(1min));
    token = client.resume_token();
    ASSERT_EQ(site.ask("DELETE /api/worlds/gone").status, 200);
  }
  EXPECT_THAT(scratch.read("out.kept.jsonl"), HasSubstr("Heard"));
  const Site site(flags);
  EXPECT_THAT(stages_at(site), ElementsAre(Pair("game", "running"), Pair("kept", "running")));
  Client client = site.connect({.world = "kept", .resume = token});
  EXPECT_EQ(client.server().tick_rate, 50U);
  EXPECT_EQ(tally_of(client), 1);
  EXPECT_THROWS(static_cast<void>(site.connect({.resume = token})), "no player to resume");
  const std::filesystem::path removed =
      *std::filesystem::directory_iterator(scratch.path("data/removed"));
  EXPECT_THAT(output_of({"test-game-server", "replay", removed}), HasSubstr("hash"));
}

}  // namespace
}  // namespace orrery::test
