// The admin API, on a real host with no socket.
#include <numeric>

#include <gmock/gmock.h>

#include <orrery/ecs/module.hpp>
#include <orrery/ecs/transform.hpp>
#include <orrery/server/player.hpp>

#include "base/json.hpp"
#include "base/log.hpp"
#include "exchange/timeline.hpp"
#include "network/session.hpp"
#include "runtime/host.hpp"
#include "session.hpp"

namespace orrery::test {
namespace {

using namespace server;
using testing::HasSubstr;

enum class Mood : std::uint8_t { calm, cross };
ORRERY_ENUM(Mood, calm, cross);

struct Pet {
  FixedString<8> name;
  Mood mood = Mood::calm;
  std::uint64_t fleas = 0;
  float tameness = 0;
  std::array<std::int8_t, 2> legs{2, 2};
  Entity friend_of{};
  bool asleep = false;
};
ORRERY_COMPONENT(Pet, replicated, enableable, field(name), field(mood), field(fleas),
                 field(tameness, minimum(0), maximum(0.1)), field(legs), field(friend_of),
                 field(asleep));

struct Trick {
  int level = 1;
};
ORRERY_COMPONENT(Trick, buffer(2), field(level));

struct Keeper {};
ORRERY_COMPONENT(Keeper, singleton);

void roam(Position& position, const Pet& /*pet*/) { position.x += 1; }

void install_pets(Module& module) {
  module.components<Trick, Keeper>();
  module.group("outings");
  module.system<roam>("roam").in("outings");
}

std::unique_ptr<Simulation> make_pets() {
  static constexpr std::array modules{NamedModule{"pets", install_pets}};
  return std::make_unique<Simulation>(
      SceneSource{.name = "pets", .origin = "pets", .text = R"(modules = ["pets"])"}, modules,
      SimulationOptions{});
}

class AdminApi : public testing::Test {
 protected:
  AdminReply send(const std::string& method, const std::string& path, const std::string& body = "",
                  QueryParameters parameters = {}) {
    const auto task =
        host.state().admin_queue.submit({method, path, std::move(parameters), body, true});
    replaying ? host.rest() : host.tick();
    return task->reply() != nullptr ? *task->reply() : AdminReply{0};
  }

  Json ask(const std::string& method, const std::string& path, const std::string& body = "",
           QueryParameters parameters = {}) {
    const AdminReply reply = send(method, path, body, std::move(parameters));
    EXPECT_EQ(reply.status, 200) << reply.body;
    return Json::parse(reply.body);
  }

  /// Returns its path.
  std::string create(const std::string& body) {
    return "entities/" + ask("POST", "entities", body).at("id").get<std::string>();
  }

  Json search(QueryParameters parameters) {
    return ask("GET", "entities", "", std::move(parameters));
  }

  std::unique_ptr<Simulation> simulation = make_pets();
  World& world = simulation->world();
  Log log;
  Host host{*simulation, {}, {}, log};
  bool replaying = false;
};

TEST_F(AdminApi, AnEditChangesTheFieldsThatItNamesAndNoOthers) {
  const std::string pet = create(R"({"Pet": {"name": "Rex", "fleas": "18446744073709551615"}})");
  ask("PATCH", pet, R"({"Pet": {"mood": "cross", "tameness": 0.1, "legs[1]": -3, "asleep": true,
                                "friend_of": "4294967296"}, "enabled": {"Pet": false}})");
  EXPECT_EQ(ask("GET", pet),
            Json::parse(R"({"id": "4294967296", "Pet": {"name": "Rex", "mood": "cross",
      "fleas": 18446744073709551615, "tameness": 0.1, "legs": [2, -3], "friend_of": "4294967296",
      "asleep": true}, "disabled": ["Pet"]})"));
}

TEST_F(AdminApi, ComponentsAndEntitiesComeAndGo) {
  const std::string pet = create(R"({"Pet": {"name": "Rex"}})");
  const std::string copy = "entities/" + ask("POST", pet + "/copy").at("id").get<std::string>();
  ask("PATCH", pet, R"({"Pet": null, "Keeper": {}})");
  EXPECT_EQ(ask("GET", pet), Json::parse(R"({"id": "4294967296", "Keeper": {}})"));
  EXPECT_EQ(ask("GET", copy)["Pet"]["name"], "Rex");
  ask("DELETE", pet);
  EXPECT_EQ(send("GET", pet).status, 404);
  EXPECT_EQ(world.size(), 1U);
}

TEST_F(AdminApi, ABufferIsReplacedByAnArrayAndPatchedByIndex) {
  const std::string pet = create(R"({"Trick": [{"level": 5}, {}, {"level": 7}]})");
  ask("PATCH", pet, R"({"Trick": {"1": {"level": 6}, "3": {}, "0": null}})");
  EXPECT_EQ(ask("GET", pet)["Trick"], Json::parse(R"([{"level": 6}, {"level": 7}, {"level": 1}])"));

  world.add<Trick>(Entity(0, 1), std::vector<Trick>(1000));
  const Json long_one = ask("GET", pet);
  EXPECT_EQ(long_one["Trick"].size(), 100U);
  EXPECT_EQ(long_one["lengths"]["Trick"], 1000);
}

TEST_F(AdminApi, ALongBufferIsReadInPages) {
  std::vector<Trick> tricks(250);
  for (int level = 0; Trick & trick : tricks) {
    trick.level = level++;
  }
  const std::string pet = create(R"({"Pet": {"name": "Rex"}})");
  world.add<Trick>(Entity(0, 1), tricks);
  const Json last = ask("GET", pet, "", {{"from", "248"}});
  EXPECT_EQ(last["Trick"], Json::parse(R"([{"level": 248}, {"level": 249}])"));
  EXPECT_EQ(last["lengths"], Json::parse(R"({"Trick": 250})"));
  EXPECT_EQ(last["Pet"]["name"], "Rex");
  EXPECT_EQ(ask("GET", pet, "", {{"from", "9999"}})["Trick"], Json::array());
  EXPECT_FALSE(ask("GET", pet, "", {{"limit", "250"}}).contains("lengths"));
}

TEST_F(AdminApi, TheSchemaHasTheDefaultsThatAnAddedComponentStartsFrom) {
  const Json schema = ask("GET", "schema");
  std::map<std::string, Json> components;
  for (const Json& component : schema["components"]) {
    components[component["name"]] = component;
  }
  const Json made = ask("GET", create(R"({"Pet": {}, "Trick": [{}], "Keeper": {}, "Scale": {}})"));
  for (const char* name : {"Pet", "Keeper", "Scale"}) {
    EXPECT_EQ(components[name]["defaults"], made[name]);
  }
  EXPECT_EQ(components["Pet"]["defaults"]["legs"], Json::array({2, 2}));
  EXPECT_EQ(components["Trick"]["defaults"], Json::parse(R"({"level": 1})"));
  EXPECT_EQ(components["Pet"]["fields"][0]["max_bytes"], 8);
}

TEST_F(AdminApi, AnIdOrALabelNamesOneEntityAndNeverItsSlotsNextTenant) {
  const Entity dead = world.create(Pet{});
  world.destroy(dead);
  const Entity heir = world.create(Pet{});
  ASSERT_EQ(heir, Entity(0, 2));
  const std::string id = std::to_string(heir.id());
  for (const std::string& name : {id, std::string("#0·2"), std::string("#0.2")}) {
    const Json found = search({{"id", name}});
    ASSERT_EQ(found["entities"].size(), 1U) << name;
    EXPECT_EQ(found["entities"][0]["id"], id);
    EXPECT_TRUE(found["next"].is_null());
    ask("PATCH", "entities/" + name, R"({"Pet": {"friend_of": null}})");
    ask("PATCH", "entities/" + name, R"({"Pet": {"friend_of": ")" + name + R"("}})");
    EXPECT_EQ(world.get<Pet>(heir).friend_of, heir);
  }
  for (const char* name : {"4294967296", "#0", "#0·1", "#0·3", "0", "007", "#4294967295"}) {
    EXPECT_EQ(search({{"id", name}}), Json::parse(R"({"entities": [], "next": null})")) << name;
    EXPECT_EQ(send("GET", std::string("entities/") + name).status, 404) << name;
  }
  EXPECT_TRUE(search({{"id", id}, {"with", "Scale"}})["entities"].empty());
  for (const char* name : {"", "#", "#·2", "#0·", "#0·0", "#-1", "#0·2·2", "#4294967296", "0·2"}) {
    EXPECT_THAT(send("GET", "entities", "", {{"id", name}}).body, HasSubstr("a label such as"));
    EXPECT_EQ(send("PATCH", "entities/" + id, to_text({{"Pet", {{"friend_of", name}}}})).status,
              400);
  }
}

TEST_F(AdminApi, TextIsFoundWhateverItsCaseOrTheEncodingOfItsAccents) {
  for (const char* name : {"Éva", "Player 1", "Player 2", "007", "Maße", "ΟΔΟΣ", "Ё\xff", "Eva"}) {
    world.create(Pet{.name = name});
  }
  for (const auto& [sought, name] :
       std::vector<std::pair<std::string, std::string>>{{"éva", "Éva"},
                                                        {"E\u0301VA", "Éva"},
                                                        {"eva", "Eva"},
                                                        {"player 1", "Player 1"},
                                                        {"007", "007"},
                                                        {"MASSE", "Maße"},
                                                        {"οδος", "ΟΔΟΣ"},
                                                        {"ё", "Ё\uFFFD"}}) {
    const Json found = search({{"text", sought}})["entities"];
    ASSERT_EQ(found.size(), 1U) << sought;
    EXPECT_EQ(found[0]["text"], name);
  }
}

TEST_F(AdminApi, ASearchFoldsABoundedAmountOfTextInOneRequest) {
  world.create_many(10'000, Pet{.name = "ÉÉÉÉ"});
  world.create(Pet{.name = "Éva"});
  Json page = search({{"text", "éva"}});
  EXPECT_EQ(page["next"], 4096);
  while (!page["next"].is_null()) {
    ASSERT_TRUE(page["entities"].empty());
    page = search({{"text", "éva"}, {"from", page["next"].dump()}});
  }
  EXPECT_EQ(page["entities"].at(0)["text"], "Éva");
}

TEST_F(AdminApi, AnEditWithAnyMistakeChangesNothingAndIsNotJournalled) {
  create(R"({"Keeper": {}})");
  const std::string pet = create(R"({"Pet": {}, "Trick": []})");
  const std::uint64_t before = world.hash();
  simulation->on_entry = [](const Entry& entry) { ADD_FAILURE() << entry.text; };
  for (const auto& [mistake, message] : std::vector<std::pair<std::string, std::string>>{
           {R"("Pett": {})", "did you mean 'Pet'"},
           {R"("Pet": {"nome": ""})", "did you mean 'name'"},
           {R"("Pet": {"name": "Bartholomew"})", "Pet.name must be text of at most 8 bytes"},
           {R"("Pet": {"mood": "glad"})", "unknown value 'glad'"},
           {R"("Pet": {"fleas": -1})", "whole number from 0"},
           {R"("Pet": {"legs": [1, 128]})", "Pet.legs[1] must be a whole number from -128 to 127"},
           {R"("Pet": {"legs": [1, 2, 3]})", "unknown field 'legs[2]'"},
           {R"("Pet": {"tameness": 0.2})", "at most 0.1"},
           {R"("Pet": {"asleep": 1})", "true or false"},
           {R"("Pet": {"friend_of": 12})", "whole id"},
           {R"("Pet": 3)", "an object of fields"},
           {R"("Position": {"x": 1e39})", "finite"},
           {R"("Position": {"x": 1e999})", "not JSON"},
           {R"("Trick": {"1": {}})", "has 0 elements"},
           {R"("Keeper": {})", "singleton"},
           {R"("Parent": {"entity": "4294967297"})", "its own ancestor"},
           {R"("Parent": {"entity": "4294967296"}, "LocalToWorld": null)",
            "keeps the LocalToWorld"},
           {R"("Player": {})", "keeps the Player"},
           {R"("enabled": {"Trick": false})", "not enableable"},
           {R"("Pet": null, "enabled": {"Pet": false})", "has no Pet"},
           {R"("Pet": )" + std::string(10'000, '['), "32 deep"},
       }) {
    const AdminReply reply = send("PATCH", pet, R"({"Scale": {}, )" + mistake + "}");
    EXPECT_EQ(reply.status, 400) << mistake;
    EXPECT_THAT(reply.body, HasSubstr(message));
  }
  EXPECT_EQ(send("POST", "entities", R"({"Scale": {}, "Keeper": {}})").status, 400);
  EXPECT_EQ(world.hash(), before);
}

TEST_F(AdminApi, TheEntriesOfEditsGiveTheSameWorldAgain) {
  std::multimap<std::uint64_t, Entry> journal;
  simulation->on_entry = [&](const Entry& entry) { journal.emplace(world.time().tick, entry); };
  const std::string pet = create(R"({"Pet": {}, "Position": {"z": 0.1}})");
  ask("POST", pet + "/copy");
  ask("PATCH", "systems/roam", R"({"enabled": false})");
  ask("PATCH", create("{}"), R"({"Parent": {"entity": "4294967297"}})");
  ask("DELETE", pet);
  ASSERT_EQ(journal.size(), 6U);

  const auto again = make_pets();
  for (const auto& [tick, entry] : journal) {
    ASSERT_EQ(again->world().time().tick, tick);
    again->apply(entry);
    again->tick();
  }
  EXPECT_EQ(again->world().hash(), world.hash());
}

TEST_F(AdminApi, SwitchingAGroupOffStopsItsSystems) {
  const std::string pet = create(R"({"Pet": {}, "Position": {}})");
  ask("PATCH", "systems/outings", R"({"enabled": false})");
  EXPECT_EQ(ask("GET", pet)["Position"]["x"], 1);
  Json systems = ask("GET", "systems")["systems"];
  EXPECT_EQ(systems.back().erase("milliseconds"), 1U);
  EXPECT_EQ(systems.back().erase("per_tick"), 1U);
  EXPECT_EQ(systems, Json::parse(R"([
      {"name": "Simulation", "group": null, "is_group": true, "enabled": true},
      {"name": "outings", "group": "Simulation", "is_group": true, "enabled": false},
      {"name": "roam", "group": "outings", "is_group": false, "enabled": true, "runs": 1}])"));
  EXPECT_THAT(send("PATCH", "systems/rome", R"({"enabled": true})").body,
              HasSubstr("unknown system"));
  EXPECT_EQ(send("PATCH", "systems/roam", R"({"enabled": 1})").status, 400);
}

TEST_F(AdminApi, APausedWorldTicksOnlyForAStepOrAnEdit) {
  EXPECT_EQ(ask("POST", "pause")["tick"], 0);
  ask("GET", "systems");
  EXPECT_EQ(world.time().tick, 0U);
  host.state().admin_queue.submit({"POST", "step"});
  host.state().admin_queue.submit({"POST", "step"});
  for (int turn = 0; turn < 5; ++turn) {
    host.tick();
  }
  EXPECT_EQ(world.time().tick, 2U);
  create("{}");
  EXPECT_EQ(ask("GET", "ticks")["milliseconds"].size(), 3U);
  ask("POST", "resume");
  host.tick();
  EXPECT_EQ(world.time().tick, 5U);
}

TEST_F(AdminApi, AClientThatComesToAPausedWorldGetsItAndThenItsEdits) {
  const std::string pet = create(R"({"Pet": {}, "Position": {}})");
  ask("POST", "pause");
  server::Session served(host.state(), {});
  client::Session client("test", {});
  const auto fleas_seen = [&] {
    for (int turn = 0; turn < 10; ++turn) {
      served.receive(client.take_output(), {});
      host.tick();
      host.state().collect();
      const auto output = served.output({});
      for (const protocol::Bytes bytes : std::vector(output.begin(), output.end())) {
        client.receive(bytes, {});
        served.sent(bytes.size(), {});
      }
    }
    const auto seen = client.replica().find(Entity(0, 1).id());
    return seen && client.replica().complete() ? seen->number("Pet", "fleas") : std::nullopt;
  };
  EXPECT_EQ(fleas_seen(), 0);
  ask("PATCH", pet, R"({"Pet": {"fleas": 3}})");
  EXPECT_EQ(fleas_seen(), 3);
  EXPECT_EQ(client.statistics().desyncs, 0U);
}

TEST_F(AdminApi, ASearchLooksAtABoundedPartOfTheWorldAndItsPagesMissNothing) {
  world.create_many(3, Pet{.name = "Rex"});
  world.create_many(100'000, Scale{});
  world.create(Pet{.name = "T. REX"}, Scale{});
  world.create(Pet{.name = "Tom"});
  std::vector<std::string> names;
  int requests = 0;
  for (Json next = 0; !next.is_null(); ++requests) {
    const Json page = search({{"text", "rex"}, {"limit", "2"}, {"from", next.dump()}});
    for (const Json& found : page["entities"]) {
      names.push_back(found["text"]);
    }
    next = page["next"];
  }
  EXPECT_THAT(names, testing::ElementsAre("Rex", "Rex", "Rex", "T. REX"));
  EXPECT_GE(requests, 5);
  EXPECT_EQ(search({{"with", "Pet"}, {"without", "Scale,Keeper"}})["total"], 4);
  EXPECT_EQ(search({{"index", "100004"}})["entities"][0]["text"], "Tom");
  EXPECT_THAT(send("GET", "entities", "", {{"whith", "Pet"}}).body,
              HasSubstr("did you mean 'with'"));
  EXPECT_EQ(send("GET", "entities", "", {{"limit", "501"}}).status, 400);
}

TEST_F(AdminApi, ArchetypesCountEachChunkByHowFullItIs) {
  world.create_many(50'000, Scale{});
  const Json archetype = ask("GET", "archetypes")["archetypes"].at(0);
  const auto bins = archetype["utilisation"].get<std::vector<std::size_t>>();
  EXPECT_EQ(archetype["components"], Json::array({"Scale"}));
  EXPECT_EQ(archetype["entities"], 50'000);
  EXPECT_GT(archetype["chunks"], 2);
  EXPECT_EQ(archetype["chunks"], std::reduce(bins.begin(), bins.end()));
  EXPECT_GE(bins.back() + 1, archetype["chunks"]);
  EXPECT_EQ(search({{"archetype", archetype["index"].dump()}})["total"], 50'000);
}

TEST_F(AdminApi, ARecordingCanBeSoughtInButNotEdited) {
  EXPECT_EQ(send("POST", "seek", R"({"tick": 5})").status, 409);
  Timeline timeline(0, 10);
  host.state().timeline = &timeline;
  replaying = true;
  ask("POST", "seek", R"({"tick": 5})");
  EXPECT_EQ(timeline.take_seek(), 5U);
  ask("POST", "resume");
  EXPECT_TRUE(timeline.playing());
  EXPECT_THAT(send("POST", "seek", R"({"tick": 11})").body, HasSubstr("ticks 0 to 10"));
  EXPECT_EQ(send("POST", "entities").status, 409);
}

TEST_F(AdminApi, ASeekLastsUntilTheWorldHasArrivedAndAStepGoesOnFromItsDestination) {
  Timeline timeline(0, 10);
  host.state().timeline = &timeline;
  replaying = true;
  ask("POST", "seek", R"({"tick": 5})");
  EXPECT_EQ(timeline.take_seek(), 5U);
  EXPECT_EQ(ask("POST", "step")["tick"], 6);
  timeline.arrive();
  EXPECT_EQ(timeline.destination(), 6U);
  EXPECT_EQ(timeline.take_seek(), 6U);
  EXPECT_EQ(timeline.take_seek(), std::nullopt);
  timeline.arrive();
  EXPECT_EQ(timeline.destination(), std::nullopt);
}

TEST_F(AdminApi, EditsAreRefusedWhileCommandsAre) {
  host.sessions().refuse_commands("the disk is full");
  EXPECT_THAT(send("POST", "entities").body, HasSubstr("the disk is full"));
  EXPECT_EQ(world.size(), 0U);
}

TEST_F(AdminApi, AWrongRouteOrMethodIsNamed) {
  EXPECT_EQ(send("GET", "nothing").status, 404);
  EXPECT_THAT(send("PUT", "entities/1").body, HasSubstr("use GET or PATCH or DELETE"));
  EXPECT_EQ(send("GET", "entities/one").status, 400);
}

}  // namespace
}  // namespace orrery::test
