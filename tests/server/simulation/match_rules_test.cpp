#include "simulation/match_rules.hpp"

#include <gmock/gmock.h>

#include <orrery/ecs/cooldown.hpp>
#include <orrery/server.hpp>
#include <orrery/server/matches.hpp>

#include "simulation/entry_applier.hpp"
#include "simulation/parcel.hpp"
#include "simulation/simulation.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using server::Entry;

struct Pilgrim {};
ORRERY_COMPONENT(Pilgrim);

struct Alms {
  int coins = 0;
};
ORRERY_COMPONENT(Alms, field(coins));

struct Staff {
  Entity bearer;
  Entity shrine;
  std::array<Cooldown, 2> charms{};
};
ORRERY_COMPONENT(Staff, enableable, field(bearer), field(shrine), field(charms));

template <class Kept = Alms>
struct Pilgrimage : server::Simulation {
  explicit Pilgrimage(unsigned tick_rate = 60)
      : Simulation({"s", "s.toml", R"(modules = ["m"])"}, std::array{NamedModule{"m", install}},
                   {.world = {.tick_rate = tick_rate}}) {}

  static void install(Module& module) {
    module.components<Staff>();
    accept_join<Pilgrim>(module);
    matches::keep_profile<Kept>(module);
  }

  Entity arrive(const Entry::Lease& lease) {
    return std::bit_cast<Entity>(
        apply({.kind = Entry::Kind::arrive, .name = lease.holder, .lease = lease}).entity);
  }

  const server::LedgerRow& row(Entity player) {
    return applier().match_rules()->ledger().rows.at(player);
  }
};

TEST(MatchRules, ProfilesThatChangeTogetherStayOneBatchUntilTheyAreConfirmed) {
  Pilgrimage game;
  const std::array players{game.arrive({"a"}), game.arrive({"b"}), game.arrive({"c"}),
                           game.arrive({"d"})};
  const auto change = [&](std::initializer_list<std::size_t> who) {
    for (const std::size_t index : who) {
      game.world().set(players.at(index),
                       Alms{game.world().get<Alms>(players.at(index)).coins + 1});
    }
    game.tick();
  };
  const auto batches = [&] {
    std::vector<std::uint64_t> numbers;
    numbers.reserve(players.size());
    for (const Entity player : players) {
      numbers.push_back(game.row(player).batch);
    }
    return numbers;
  };
  change({0, 1});
  change({3});
  EXPECT_THAT(batches(), testing::ElementsAre(1, 1, 0, 2));
  change({1, 2});
  EXPECT_THAT(batches(), testing::ElementsAre(3, 3, 3, 2));
  game.apply({.kind = Entry::Kind::confirm, .sequence = 2, .lost = {players[3]}});
  EXPECT_THAT(batches(), testing::ElementsAre(0, 3, 3, 0));
  const auto confirmed = [&](Entity player) {
    return game.world().get<matches::ProfileStatus>(player).confirmed();
  };
  EXPECT_TRUE(confirmed(players[0]));
  EXPECT_FALSE(confirmed(players[1]));
  EXPECT_FALSE(confirmed(players[3]));
}

TEST(MatchRules, AGroupArrivesWithItsHierarchyItsSwitchesAndTheTimeItHadLeft) {
  Pilgrimage here(60);
  const Entity player = here.arrive({"ann"});
  const Entity shrine = here.world().create(Position{});
  const Entity staff = here.world().create(Staff{player, shrine, {Cooldown{0}, Cooldown{61}}},
                                           Position{{1, 2, 3}}, Parent{player});
  here.world().set_enabled<Staff>(staff, false);
  here.world().add(player, Position{});
  here.world().add(player, Parent{shrine});
  here.world().append(player, Linked{staff});
  here.apply({.kind = Entry::Kind::depart, .who = player, .name = "there"});
  here.tick();
  EXPECT_FALSE(here.world().alive(staff));

  Pilgrimage there(20);
  there.world().create_many(5, Position{});
  there.tick();
  const Entity arrived = there.arrive({"ann", 2, "here", {here.row(player).parcel}});
  const World& world = there.world();
  const Entity copy = world.read_buffer<Linked>(arrived)[0].entity;
  EXPECT_EQ(world.get<Staff>(copy).bearer, arrived);
  EXPECT_FALSE(world.get<Staff>(copy).shrine);
  EXPECT_EQ(world.get<Staff>(copy).charms, (std::array{Cooldown{0}, Cooldown{21}}));
  EXPECT_FALSE(world.enabled<Staff>(copy));
  EXPECT_EQ(world.get<Position>(copy).z, 3);
  EXPECT_EQ(world.read_buffer<Child>(arrived).size(), 1U);
  EXPECT_FALSE(world.has<Parent>(arrived));
  EXPECT_FALSE(world.has<Leaving>(arrived));
  EXPECT_EQ(world.get<Owner>(arrived).player, arrived);
}

TEST(MatchRules, AGroupPastTheLimitStays) {
  Pilgrimage game;
  const Entity player = game.arrive({"ann"});
  for (const Entity member : game.world().create_many(server::max_parcel_entities, Alms{})) {
    game.world().append(player, Linked{member});
  }
  EXPECT_THAT(game.apply({.kind = Entry::Kind::depart, .who = player, .name = "there"}).reason,
              testing::HasSubstr("at most 4096 entities"));
  EXPECT_FALSE(game.world().has<Leaving>(player));
}

TEST(MatchRules, AProfileMayHoldNothingThatBelongsToOneWorld) {
  EXPECT_THAT(message_of([] { Pilgrimage<Staff>(); }),
              testing::HasSubstr("Staff cannot be in a profile"));
}

// Stores hold these bytes. Add a format for any change, and go on reading this one.
TEST(MatchRules, AParcelHasItsPinnedBytes) {
  Pilgrimage game;
  const Entity player = game.arrive({"ann"});
  game.world().set(player, Alms{258});
  game.tick();
  using namespace std::string_literals;
  const std::string type = "\4\0\0\0\0\0\0\0Alms\0\0\0"s;
  const std::string field = "\5\0\0\0\0\0\0\0coins\5\4\0\0\0\0\0\0\0\0\0\0\0"s;
  const std::string column =
      "\0\0\0\0\1\0\0\0\0\0\0\0\4\0\0\0\0\0\0\0\2\1\0\0"s + std::string(16, '\0');
  const std::string one = "\1\0\0\0"s;
  EXPECT_EQ(game.row(player).profile, "\1" + one + type + one + field + one + one + column);
}

}  // namespace
}  // namespace orrery::test
