// Who hears an event, in what order, and what becomes of the outbox.
#include <orrery/server/events.hpp>

#include "server/players/play_fixture.hpp"
#include "support/scratch.hpp"

namespace orrery::test {
namespace {

client::Options looking_at(double x, client::Options options) {
  options.views = {{.x = x, .width = 20, .depth = 20}};
  return options;
}

class EventDelivery : public PlayFixture {
 protected:
  /// The letters of those that heard it.
  std::string heard_by(const char* to, double x = 0) {
    ask(ann, {"Shout", {{"to", to}, {"x", x}}});
    std::string letters;
    for (std::size_t index = 0; Peer & peer : peers) {
      letters.append(std::exchange(peer.events, {}).size(), "afrsv"[index++]);
    }
    return letters;
  }

  Peer& ann = connect(looking_at(0, as_player("ann", 1)));
  Peer& far_friend = connect(looking_at(500, as_player("friend", 1)));
  Peer& rival = connect(looking_at(0, as_player("rival", 2)));
  Peer& spectator = connect(looking_at(500, {}));
  Peer& service = connect(looking_at(900, as_service()));
};

TEST_F(EventDelivery, EachKindOfRecipientGetsItOnceAndNobodyElseDoes) {
  EXPECT_EQ(heard_by("self"), "a");
  EXPECT_EQ(heard_by("team"), "af");
  EXPECT_EQ(heard_by("area"), "ar");
  EXPECT_EQ(heard_by("area", 500), "fs");
  EXPECT_EQ(heard_by("team_in_area"), "a");
  EXPECT_EQ(heard_by("all"), "afrsv");
  EXPECT_EQ(heard_by("outbox"), "v");
}

TEST_F(EventDelivery, ThoseOfSeveralPlacesComeOnceEachAndInOrderThroughViewsThatOverlap) {
  const auto view = [](double x, double side) { return protocol::View{x, 0, side, side}; };
  rival.client.set_views({view(0, 20), view(100, 250), view(-300, 20)});
  step();
  for (const double x : {100., -300., 500., 0., 100.}) {
    ann->send({"Shout", {{"to", "area"}, {"x", x}, {"times", x == 100 ? 2 : 1}}});
  }
  step(6);
  std::string numbers;
  for (const auto& [stamp, event] : rival.events) {
    numbers += std::to_string(static_cast<int>(event.number("number").value_or(-1)));
  }
  EXPECT_EQ(numbers, "010001");
  EXPECT_EQ(ann.events.size(), 1U);
  EXPECT_EQ(far_friend.events.size(), 1U);
  EXPECT_EQ(service.events.size(), 0U);
}

TEST_F(EventDelivery, EventsComeInOrderStampedWithTheirTick) {
  const std::uint64_t tick = ask(ann, {"Shout", {{"times", 50}}}).tick;
  ASSERT_EQ(rival.events.size(), 50U);
  for (double number = 0; const auto& [stamp, event] : rival.events) {
    EXPECT_EQ(stamp, tick);
    EXPECT_EQ(event.name, "Heard");
    EXPECT_EQ(event.number("number"), number++);
  }
}

TEST_F(EventDelivery, OneMayNameAnEntityThatTheClientCannotSee) {
  const std::uint64_t hidden = ask(ann, {"Spawn"}).entity;
  ask(ann, {"Shout", {{"about", hidden}}});
  ASSERT_EQ(rival.events.size(), 1U);
  EXPECT_EQ(rival.events[0].second.id("about"), hidden);
  EXPECT_FALSE(rival.client.replica().find(hidden));
  EXPECT_TRUE(rival.client.in_step());
}

TEST_F(EventDelivery, AClientThatLetsTooManyPileUpIsDroppedAndTheOthersLoseNone) {
  for (Peer* peer : {&far_friend, &spectator, &service}) {
    peer->cut();
  }
  rival.reads = false;
  for (int round = 0; round < 3; ++round) {
    ask(ann, {"Shout", {{"times", 20'000}}});
  }
  rival.reads = true;
  step();
  EXPECT_THAT(rival.goodbye, ended_with(Reason::not_reading, "4 MiB of events"));
  EXPECT_EQ(ann.events.size(), 60'000U);
}

struct Ping {
  Entity from;
};
ORRERY_STRUCT(Ping, field(from));

void ping(Entity entity, With<Position>, Events<Ping> events) { events.to_all({entity}); }

TEST(SystemEvents, TheirOrderIsThatOfTheEntitiesOnAnyThreadsAndOldOnesDoNotPileUp) {
  for (const unsigned threads : {1U, 4U}) {
    World world;
    const std::vector<Entity> entities = world.create_many(5000, Position{});
    world.add<Rotation>(entities[7]);
    JobPool pool(threads);
    Module module;
    module.system<ping>("ping");
    Schedule schedule(world, pool, module);
    schedule.tick();
    schedule.tick();
    std::vector<Entity> order;
    world.extension<detail::EventLog>().drain([&](const auto& /*header*/, const std::byte* value) {
      order.push_back(detail::load<Ping>(value).from);
    });
    EXPECT_EQ(order, entities);
  }
}

class Outbox : protected Scratch, public PlayFixture {
 protected:
  Outbox()
      : PlayFixture({.network = {},
                     .replication = {},
                     .play = {.outbox = write("out", "old\n")},
                     .token_verifier = {token_secret}}) {}

  std::string lines(std::ptrdiff_t count) {
    const auto deadline = server::Clock::now() + std::chrono::minutes(1);
    while (std::ranges::count(read("out"), '\n') < count && server::Clock::now() < deadline) {
      std::this_thread::yield();
    }
    return read("out");
  }
};

TEST_F(Outbox, ResultsAreAddedToTheFileAsJsonLines) {
  Peer& ann = connect();
  ask(ann, {"Shout", {{"to", "outbox"}, {"about", ann.entity().id()}, {"times", 2}}});
  EXPECT_EQ(lines(3), R"(old
{"tick": 7, "Heard": {"about": "4294967296", "number": 0}}
{"tick": 7, "Heard": {"about": "4294967296", "number": 1}}
)");
}

TEST_F(Outbox, WithAJournalAResultWaitsUntilItsTickIsDurable) {
  Peer& ann = connect();
  const Peer& service = connect(as_service());
  host.state().welcome.durable = true;
  const std::uint64_t tick = ask(ann, {"Shout", {{"to", "outbox"}}}).tick;
  host.state().durable_tick = tick - 1;
  step();
  EXPECT_TRUE(service.events.empty());
  host.state().durable_tick = tick;
  step();
  EXPECT_EQ(service.events.size(), 1U);
}

}  // namespace
}  // namespace orrery::test
