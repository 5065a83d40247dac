// The public harness for testing a game with no network.
#include <array>

#include <gtest/gtest.h>

#include <orrery/ecs/cooldown.hpp>
#include <orrery/ecs/logger.hpp>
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

TEST_F(Harness, APlayerMaySeeAnEarlierTickButNoLaterOne) {
  game.tick(10);
  game.input_seeing(ann, 4, Push{1});
  game.input_seeing(bob, 99);
  EXPECT_EQ(world.get<Player>(ann).seen_tick, 4U);
  EXPECT_EQ(world.get<Player>(bob).seen_tick, 10U);
}

TEST_F(Harness, ARestartKeepsTheWorldAndItsPlayers) {
  game.input(ann, Push{1});
  game.tick(3);
  const Entity unit = game.send(ann, Spawn{.x = 3, .label = "one"}).made;
  game.tick();
  const std::uint64_t hash = world.hash();
  const float x = world.get<Position>(ann).x;
  game.restart();
  EXPECT_EQ(game.world().hash(), hash);
  EXPECT_FALSE(game.send(ann, Order{unit, 9, {}}).rejection);
  game.tick();
  EXPECT_EQ(game.world().get<Position>(ann).x, x + 1);
}

struct Thrower {
  Cooldown arm;
};
ORRERY_COMPONENT(Thrower, field(arm));

struct Lob {
  float fuse = 0;
};
ORRERY_STRUCT(Lob, field(fuse));

Answer lob(const Lob& order, Sender sender, World& world, Now now, Commands commands, Logger log) {
  const Entity grenade = commands.create(Position{});
  commands.after(order.fuse).destroy(grenade);
  Thrower thrower = world.get<Thrower>(sender);
  if (!thrower.arm.try_start(now, 0.05F)) {
    return Answer::reject("too soon");
  }
  world.set(sender, thrower);
  log.info("lobbed {}", order);
  return Answer::accept(grenade);
}

Application range(void (*install)(Module&) = [](Module& module) {
  accept_join<Thrower>(module);
  accept_command<lob>(module);
}) {
  return {.modules = {{"range", install}}, .scenes = {{"range", R"(modules = ["range"])"}}};
}

TEST(HandlerTools, CommandsPlayOnlyIfItAcceptsAndDelaysAndCooldownsOutlastARestart) {
  TestWorld game(range());
  const Entity ann = game.join(Thrower{});
  const Entity grenade = game.send(ann, Lob{0.1F}).made;
  game.tick(2);
  game.restart();
  EXPECT_EQ(game.send(ann, Lob{1}).rejection, "too soon");
  EXPECT_EQ(game.world().size(), 2U);
  game.tick(1);
  EXPECT_FALSE(game.send(ann, Lob{1}).rejection);
  game.tick(2);
  EXPECT_TRUE(game.world().alive(grenade));
  game.tick();
  EXPECT_FALSE(game.world().alive(grenade));
  EXPECT_EQ(game.world().size(), 2U);
  EXPECT_EQ(game.log().at(0),
            "tick 1, the handler of Lob, entity 4294967296: lobbed Lob{fuse: 0.1}");
}

struct Keeper {
  Entity pet;
};
ORRERY_COMPONENT(Keeper, field(pet));

struct Adopt {
  bool regret = false;
};
ORRERY_STRUCT(Adopt, field(regret));

Answer adopt(const Adopt& order, Sender sender, World& world, Commands commands) {
  const Entity pet = commands.create(Position{});
  world.set(sender, Keeper{pet});
  return order.regret ? Answer::reject("on second thoughts") : Answer::accept(pet);
}

TEST(HandlerTools, ATemporaryIdInAComponentBecomesTheRealOneOrElseIsTheSameInEveryRun) {
  const auto hash_after_regret = [] {
    TestWorld game(range([](Module& module) {
      accept_join<Keeper>(module);
      accept_command<adopt>(module);
    }));
    const Entity ann = game.join(Keeper{});
    const Entity pet = game.send(ann, Adopt{}).made;
    EXPECT_TRUE(game.world().alive(pet));
    EXPECT_EQ(game.world().get<Keeper>(ann).pet, pet);
    EXPECT_TRUE(game.send(ann, Adopt{.regret = true}).rejection);
    return game.world().hash();
  };
  EXPECT_EQ(hash_after_regret(), hash_after_regret());
}

TEST(HandlerTools, WhatOneThrewIsInTheLogAtOnceAndOnlyOnce) {
  TestWorld game(range());
  const Entity ann = game.join(Thrower{});
  EXPECT_EQ(game.send(ann, Lob{1e20F}).rejection, "the server could not carry it out");
  const auto just_that = testing::ElementsAre(testing::MatchesRegex(
      "the handler of Lob threw: a delay .* .at tick 1, sent by entity 4294967296."));
  EXPECT_THAT(game.log(), just_that);
  game.tick();
  EXPECT_THAT(game.log(), just_that);
  EXPECT_EQ(game.world().size(), 1U);
}

TEST(Upgrades, OneThatWouldLoseDataThrowsAndLeavesTheWorldAsItWas) {
  TestWorld game(range());
  const Entity ann = game.join(Thrower{{5}});
  game.tick();
  EXPECT_THROWS(game.restart(range([](Module&) {})), "Thrower is no longer a component");
  game.restart(range(
      [](Module& module) { module.system<[](Thrower& own) { ++own.arm.ready_at; }>("new"); }));
  game.tick();
  game.restart();
  game.tick();
  EXPECT_EQ(game.world().get<Thrower>(ann).arm.ready_at, 7U);
}

}  // namespace
}  // namespace orrery
