// A game for the tests of matches. Its players keep items, hand them to each other, and travel with
// their pets. The scene "old" is an earlier version of it.
#include <algorithm>

#include <orrery/ecs/cooldown.hpp>
#include <orrery/ecs/rewind.hpp>
#include <orrery/server.hpp>
#include <orrery/server/matches.hpp>

namespace bazaar {

using namespace orrery;
using namespace orrery::matches;

struct Name {
  FixedString<32> name;
};
ORRERY_COMPONENT(Name, replicated, field(name));

// The profile.
struct Purse {
  std::int64_t coins = 5;
  FixedString<32> motto{};
};
ORRERY_COMPONENT(Purse, replicated, field(coins), field(motto));

struct Item {
  std::uint32_t id = 0;
  /// How often it has changed hands.
  std::uint32_t trades = 0;
};
ORRERY_COMPONENT(Item, replicated, buffer(2), field(id), field(trades));

namespace v1 {
struct Pouch {
  std::int16_t gold = 0;
};
ORRERY_COMPONENT(Pouch, replicated, field(gold));

struct Item {
  std::uint16_t id = 0;
};
ORRERY_COMPONENT(Item, replicated, buffer(2), field(id));
}  // namespace v1

/// Each player gets one when it first joins.
struct Pet {
  Entity master;
  Cooldown nap{};
};
ORRERY_COMPONENT(Pet, replicated, field(master), field(nap));

/// What has become of a player's wishes.
struct Diary {
  std::uint32_t journeys = 0;
  FixedString<64> came_from{};
  FixedString<256> problem{};
};
ORRERY_COMPONENT(Diary, replicated, field(journeys), field(came_from), field(problem));

struct Place {
  int depth = 0;
  bool closed = false;
};
ORRERY_COMPONENT(Place, singleton, replicated, field(depth), field(closed));

struct Outcome {
  int score = 0;
};
ORRERY_COMPONENT(Outcome, field(score));

struct Earn {
  int coins = 0;
  FixedString<32> motto{};
};
ORRERY_STRUCT(Earn, field(coins), field(motto));

struct Mint {
  std::uint32_t id = 0;
};
ORRERY_STRUCT(Mint, field(id));

struct Give {
  Entity to;
  std::uint32_t id = 0;
};
ORRERY_STRUCT(Give, field(to, any_entity), field(id));

struct Go {
  FixedString<64> world;
};
ORRERY_STRUCT(Go, field(world));

/// The sender goes there once it is open.
struct Open {
  FixedString<64> scene;
  FixedString<64> name;
  FixedString<256> set;
};
ORRERY_STRUCT(Open, field(scene), field(name), field(set));

/// Each player earns the score. With a world, they all go there.
struct End {
  FixedString<128> reason;
  int score = 0;
  FixedString<64> world{};
};
ORRERY_STRUCT(End, field(reason), field(score), field(world));

struct Lock {};
ORRERY_STRUCT(Lock);

namespace {

Purse from_pouch(const v1::Pouch& old) { return {std::int64_t{old.gold} * 100}; }

void earn(const Earn& pay, Sender sender, World& world) {
  world.set(sender, Purse{world.get<Purse>(sender).coins + pay.coins, pay.motto});
}

void mint(const Mint& order, Sender sender, World& world) { world.append(sender, Item{order.id}); }

Answer give(const Give& gift, Sender sender, World& world) {
  const Buffer<Item> own = world.buffer<Item>(sender);
  auto* const found = std::ranges::find(own, gift.id, &Item::id);
  if (found == own.end() || gift.to == sender || !world.has<ProfileStatus>(gift.to)) {
    return Answer::reject("there is no such item, or no such player");
  }
  const Item item{gift.id, found->trades + 1};
  own.erase(static_cast<std::size_t>(found - own.begin()));
  world.append(gift.to, item);
  return Answer::accept();
}

void go(const Go& wish, Sender sender, World& world) { world.add(sender, Transfer{wish.world}); }

void open(const Open& wish, Sender sender, World& world) {
  world.add(sender, OpenWorld{wish.scene, wish.name, wish.set});
}

void end(const End& wish, World& world) {
  for (const Entity player : Query<With<Player>>(world).entities()) {
    earn({wish.score}, {player}, world);
    if (!wish.world.view().empty()) {
      world.add(player, Transfer{wish.world});
    }
  }
  world.create(Finish{wish.reason}, Outcome{wish.score});
}

void lock(const Lock& /*wish*/, World& world) { world.create(Locked{}); }

void earn_gold(const Earn& pay, Sender sender, World& world) {
  world.set(sender, v1::Pouch{static_cast<std::int16_t>(pay.coins)});
  world.append(sender, v1::Item{7});
}

void welcome(Entity player, With<Joining>, Without<Arrived>, Now now, Commands commands) {
  Pet pet{player};
  pet.nap.start(now, 1000);
  commands.append(player, Linked{commands.create(pet)});
  commands.add<Diary>(player);
}

void greet(Entity player, Diary& diary, const Arrived& arrived, With<Joining>, const Place& place,
           Commands commands) {
  diary = {diary.journeys + 1, arrived.from};
  if (place.closed) {
    commands.add(player, Kick{"closed"});
  }
}

void follow_up(Entity player, Diary& diary, const WorldOpened& opened, Commands commands) {
  diary.problem = opened.problem;
  commands.remove<WorldOpened>(player);
  if (!opened.name.view().empty()) {
    commands.add(player, Transfer{opened.name});
  }
}

void note_failure(Entity player, Diary& diary, const TransferFailed& failure, Commands commands) {
  diary.problem = failure.reason;
  commands.remove<TransferFailed>(player);
}

void install_new(Module& module) {
  module.components<Outcome>();
  keep_profile<Purse>(module);
  keep_profile<Item>(module);
  migrate<from_pouch>(module);
  accept_join<Name>(module);
  accept_command<earn>(module);
  accept_command<mint>(module);
  accept_command<give>(module);
  accept_command<go>(module);
  accept_command<open>(module);
  accept_command<end>(module);
  accept_command<lock>(module);
  module.components<Pet, Diary, Place, Rewindable>();
  module.system<welcome>("welcome");
  module.system<greet>("greet");
  module.system<follow_up>("follow_up");
  module.system<note_failure>("note_failure");
}

void install_old(Module& module) {
  keep_profile<v1::Pouch>(module);
  keep_profile<v1::Item>(module);
  accept_join<Name>(module);
  accept_command<earn_gold>(module);
}

void install_plain(Module& module) { accept_join<Name>(module); }

}  // namespace
}  // namespace bazaar

int main(int argc, char** argv) {
  constexpr std::string_view place = R"(modules = ["bazaar"]
parameters = { depth = 0, closed = false }
entities.place.Place = { depth = "= depth", closed = "= closed" }
)";
  return orrery::server_main(argc, argv,
                             {.name = "bazaar-server",
                              .version = "1",
                              .modules = {{"bazaar", bazaar::install_new},
                                          {"old", bazaar::install_old},
                                          {"plain", bazaar::install_plain}},
                              .scenes = {{"lobby", place},
                                         {"arena", place},
                                         {"old", R"(modules = ["old"])"},
                                         {"plain", R"(modules = ["plain"])"}}});
}
