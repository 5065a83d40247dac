// The orchard, through TestWorld and through the C++ client.
#include <gtest/gtest.h>

#include <orrery/client/client.hpp>
#include <orrery/client/component_reader.hpp>
#include <orrery/client/interpolation.hpp>
#include <orrery/server/test_world.hpp>

#include "e2e/process.hpp"
#include "orchard.hpp"

namespace orchard {
namespace {

constexpr const char* scene = ORRERY_COMPATIBILITY "/orchard.toml";

TEST(CompatibleGame, ItsSceneLoadsAndPlayersAndServicesActOnIt) {
  TestWorld game(application(),
                 {.scene = scene, .set = {"rows=3"}, .world = {.seed = 2}, .threads = 2});
  World& world = game.world();
  const std::vector<Entity> trees = Query<With<Tree>>(world).entities();
  ASSERT_EQ(trees.size(), 11U);
  EXPECT_EQ(world.get<Tree>(trees[1]).height, 1.5F);

  const Entity ann = game.join(Picker{"ann"}, "account", Permit{3});
  const Entity wasp = game.join(Picker{"wasp"});
  game.tick();
  game.input(ann, Stride{2});
  EXPECT_EQ(game.send(ann, Pick{ann}).rejection, "that is no tree");
  EXPECT_TRUE(game.send(ann, Pick{trees[0]}).made);
  game.tick(3);
  EXPECT_EQ(game.events<Picked>(ann).at(0).fruit, Fruit::pear);
  EXPECT_EQ(world.get<Position>(ann).x, 6);
  EXPECT_FALSE(world.alive(wasp));
  const auto player = world.get<Player>(ann);
  EXPECT_TRUE(player.connected && player.account == "account" && player.last_command != 0);
  EXPECT_LE(player.seen_tick, player.input_tick);
  game.leave(ann);

  const Entity feed = game.service("feed");
  const Entity plot = game.send(feed, Survey{"plot"}, std::array<std::byte, 2>{}).made;
  EXPECT_EQ(world.get<Basket>(plot).fruits, 14);
  EXPECT_EQ(Keys(world).find("plot"), plot);
  EXPECT_EQ(world.get<Service>(feed).name.view(), "feed");

  const Entity shed = Query<With<SubScene>>(world).entities().at(0);
  world.add<RequestLoad>(shed);
  game.tick();
  EXPECT_EQ(world.get<SubScene>(shed).state, SceneState::loaded);
  EXPECT_EQ(Query<const Basket>(world).where(InSubScene{shed}).values<Basket>().at(0).fruits, 7);
}

struct SeenTree {
  double height = 0;
  Fruit fruit = Fruit::apple;
};

TEST(CompatibleGame, AClientWatchesAndPlays) {
  using namespace client;
  using std::chrono::milliseconds;
  const test::Server server({scene}, "orchard-server");
  Interpolation interpolation({.history_ticks = 600, .max_metres_per_tick = 5});
  std::size_t entered = 0;
  std::vector<protocol::Answer> answers;
  std::optional<std::string> fruit;
  Client own(
      Address::parse(server.address()), "compatible",
      {.encoding = protocol::Encoding::plain,
       .tls = std::optional<protocol::TlsContext>(),
       .token = "",
       .world = "orchard",
       .join = protocol::Fields{{"name", "ann"}},
       .resume = "",
       .service = "",
       .retry_for = milliseconds(0),
       .views =
           {{.x = 0, .z = 0, .width = 9, .depth = 9, .follow = 0, .tier = 1, .components = {}}},
       .max_memory = 1 << 24,
       .on_entity = {.entered = [&](EntityView /*entity*/) { ++entered; },
                     .changed = [](EntityView /*entity*/, std::size_t /*component*/) {},
                     .left = [](std::uint64_t /*id*/) {},
                     .destroyed = [](std::uint64_t /*id*/) {}},
       .on_snapshot = [&](const Replica& replica) { interpolation.record(replica); },
       .on_answer = [&](const protocol::Answer& answer) { answers.push_back(answer); },
       .on_event = [&](std::uint64_t /*tick*/,
                       const protocol::Struct& event) { fruit = event.text("fruit"); }});
  const protocol::Welcome& welcome = own.server();
  EXPECT_EQ(welcome.application + welcome.application_version + welcome.scene, "orchard1orchard");
  EXPECT_EQ(welcome.tick_rate / welcome.ticks_per_snapshot, 20U);
  EXPECT_TRUE(protocol::find_struct(welcome.structs, protocol::Use::command, "Pick"));

  const Replica& replica = own.replica();
  const auto poll_until = [&](const auto& done) {
    test::await("the client", [&] { return own.poll(milliseconds(10)), done(); });
  };
  own.set_views({{.width = 200, .depth = 200}});
  poll_until([&] { return own.in_step() && replica.complete() && replica.find(own.entity()); });
  const auto reader = ComponentReader<SeenTree>(replica.schema(), "Tree")
                          .field("height", &SeenTree::height)
                          .field("fruit", &SeenTree::fruit);
  std::uint64_t pear = 0;
  replica.each([&](EntityView entity) {
    pear = reader.read(entity).value_or(SeenTree{}).fruit == Fruit::pear ? entity.id() : pear;
  });
  const EntityView tree = replica.find(pear).value();
  const std::size_t component = protocol::find_component(replica.schema(), "Tree").value();
  EXPECT_EQ(reader.read_all(tree).at(0).height, 12);
  EXPECT_TRUE(tree.has("Tree") && tree.has(component) && tree.enabled(component));
  EXPECT_EQ(tree.words(component).size() * tree.elements(component), 4U);
  EXPECT_EQ(tree.word(protocol::find_field(replica.schema(), "Tree", "rings[1]")), 4);
  EXPECT_EQ(tree.number("Position", "x"), 5);
  const Pose pose = interpolation.at(pear, static_cast<double>(tree.tick())).value();
  EXPECT_TRUE(pose.position[0] == 5 && pose.rotation[3] == 1 && pose.parent == 0);
  EXPECT_GE(entered, replica.size());

  EXPECT_EQ(own.send({"Pick", {{"tree", pear}}}), 1U);
  EXPECT_TRUE(own.flush(milliseconds(60'000)));
  EXPECT_EQ(answers.at(0).outcome, protocol::Outcome::accepted);
  EXPECT_EQ(own.last_command() + own.durable_command(), 1U);
  EXPECT_GE(own.send_input({{"Stride", {{"x", 1}}}}), replica.tick());
  EXPECT_EQ(own.unconfirmed_inputs().back().inputs.at(0).number("x"), 1);
  poll_until([&] { return fruit == "pear"; });
  const EntityView self = replica.find(own.entity()).value();
  EXPECT_EQ(self.text(protocol::find_field(replica.schema(), "Picker", "name")), "ann");
  EXPECT_TRUE(own.connected() && !own.resume_token().empty());
  EXPECT_GT(own.server_tick() + static_cast<double>(own.input_tick()), 0);
  const Statistics& counts = own.statistics();
  EXPECT_TRUE(counts.bytes_received > counts.snapshots && counts.desyncs == counts.reconnections);
  own.leave();
  EXPECT_THROW(own.send({"Pick"}), ConnectionError);
  EXPECT_THROW(protocol::TlsContext::for_client("no such file"), std::invalid_argument);
}

}  // namespace
}  // namespace orchard
