// The public harness for testing a game with no network.
#include <array>

#include <gtest/gtest.h>

#include <orrery/server/test_world.hpp>

#include "server/players/game.hpp"
#include "support/throws.hpp"

namespace orrery {
namespace {

using namespace game;

class Harness : public testing::Test {
 protected:
  TestWorld game{application()};
  World& world = game.world();
  Entity ann = game.join(Badge{"ann", 0}, "account", Rank{7});
  Entity bob = game.join(Badge{"bob", 1});
  Entity feed = game.service("feed");
};

TEST_F(Harness, APlayerHasItsPayloadAccountAndClaimsUntilItLeaves) {
  game.tick();
  EXPECT_EQ(world.get<Badge>(ann).name.view(), "ann");
  EXPECT_EQ(world.get<Player>(ann).account.view(), "account");
  EXPECT_EQ(world.get<Rank>(ann).level, 7);
  game.leave(ann);
  game.tick();
  EXPECT_FALSE(world.alive(ann));
  EXPECT_EQ(game.events<Gone>().at(0).name.view(), "ann");
}

TEST_F(Harness, InputIsBroughtIntoRangeAndHoldsUntilTheNext) {
  game.tick();
  game.input(ann, Push{5});
  game.tick(100);
  game.input(ann);
  game.tick(10);
  EXPECT_EQ(world.get<Position>(ann).x, 100);
}

TEST_F(Harness, ACommandMeetsTheChecksThatAClientsDoes) {
  game.tick();
  const Entity unit = game.send(ann, Spawn{.x = 3, .label = "one"}).made;
  EXPECT_EQ(world.get<Position>(unit).x, 3);
  EXPECT_EQ(game.send(ann, Add{13}).rejection, "unlucky");
  EXPECT_EQ(game.send(bob, Order{unit, 9, {}}).rejection,
            "Order.unit names an entity that is not yours");
  EXPECT_FALSE(game.send(ann, Order{unit, 9, {}}).rejection);
  EXPECT_EQ(world.get<Position>(unit).x, 9);
}

TEST_F(Harness, AServiceSendsCommandsWithData) {
  const std::array<std::byte, 5> data{};
  const Entity ship = game.send(feed, Report{"ship", 2}, data).made;
  EXPECT_EQ(world.get<Position>(ship).z, 5);
}

TEST_F(Harness, EventsAreThoseOfTheLastTicksAndReachOnlyTheirRecipients) {
  game.tick();
  using Counts = std::array<std::size_t, 4>;
  const auto heard_by_anyone_ann_bob_and_feed = [&](To to) {
    game.send(ann, Shout{.to = to, .about = ann});
    game.tick(2);
    return Counts{game.events<Heard>().size(), game.events<Heard>(ann).size(),
                  game.events<Heard>(bob).size(), game.events<Heard>(feed).size()};
  };
  EXPECT_EQ(heard_by_anyone_ann_bob_and_feed(To::self), (Counts{1, 1, 0, 0}));
  EXPECT_EQ(heard_by_anyone_ann_bob_and_feed(To::team), (Counts{1, 1, 0, 0}));
  EXPECT_EQ(heard_by_anyone_ann_bob_and_feed(To::team_in_area), (Counts{1, 1, 0, 0}));
  EXPECT_EQ(heard_by_anyone_ann_bob_and_feed(To::area), (Counts{1, 1, 1, 0}));
  EXPECT_EQ(heard_by_anyone_ann_bob_and_feed(To::all), (Counts{1, 1, 1, 1}));
  EXPECT_EQ(heard_by_anyone_ann_bob_and_feed(To::outbox), (Counts{1, 0, 0, 1}));
  EXPECT_EQ(game.events<Heard>().at(0).about, ann);
}

TEST_F(Harness, AMistakeInATestThrowsAndIsNamed) {
  EXPECT_THROWS(game.join(Badge{"cat", 9}), "Badge.team is 9");
  EXPECT_THROWS(game.join(Push{}), "Push is not the join payload");
  EXPECT_THROWS(game.input(ann, Rank{}), "Rank is not an input");
  EXPECT_THROWS(game.input(feed, Push{}), "no such player");
  EXPECT_THROWS(game.send(ann, Report{}), "not a player's command");
  EXPECT_THROWS(std::ignore = game.events<Add>(), "Add is not an event");
  EXPECT_THROWS(TestWorld(application(), {.scene = "nowhere"}), "nowhere");
}

}  // namespace
}  // namespace orrery
