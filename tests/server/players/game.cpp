#include "server/players/game.hpp"

#include <stdexcept>

#include <orrery/server/events.hpp>
#include <orrery/server/keys.hpp>

namespace game {
namespace {

using namespace orrery;

void arrive(Entity player, const Badge& badge, Seat& seat, With<Joining>, Commands commands) {
  seat.teams = Teams{1} << badge.team;
  commands.add<Position>(player);
  if (badge.name == "saboteur") {
    throw Error("sabotage");
  }
  if (badge.name == "villain") {
    commands.add(player, Kick{"no villains"});
  }
}

void depart(const Badge& badge, With<Leaving>, Events<Gone> events) {
  events.to_all({badge.name});
  if (badge.name == "saver") {
    events.to_outbox({badge.name});
  }
}

void push(Position& position, const Push& input) { position.x += input.x; }

Answer add(const Add& command, Sender sender, World& world) {
  if (command.amount == 13) {
    return Answer::reject("unlucky");
  }
  if (command.amount == UINT32_MAX) {
    throw std::out_of_range("too much");
  }
  const Tally tally = world.has<Tally>(sender) ? world.get<Tally>(sender) : Tally{};
  world.add(sender, Tally{tally.count + 1, digest_after(tally.digest, command.amount)});
  return Answer::accept();
}

Answer spawn(const Spawn& command, Sender sender, World& world) {
  const Teams teams = world.get<Seat>(sender).teams;
  const Entity unit =
      world.create(Position{{command.x, 0, 0}}, Owner{sender, teams}, Audience{teams});
  world.append(sender, Linked{unit});
  return Answer::accept(unit);
}

void order(const Order& command, World& world) {
  world.set(command.unit, Position{{command.x, 0, 0}});
}

void shout(const Shout& command, Sender sender, World& world, Events<Heard> events) {
  const Teams teams = world.get<Seat>(sender).teams;
  for (Heard heard{command.about}; heard.number < command.times; ++heard.number) {
    // clang-format off
    switch (command.to) {
      case To::self: events.to(sender, heard); break;
      case To::team: events.to_teams(teams, heard); break;
      case To::area: events.to_area({command.x, 0, 0}, heard); break;
      case To::team_in_area: events.to_area({command.x, 0, 0}, teams, heard); break;
      case To::all: events.to_all(heard); break;
      case To::outbox: events.to_outbox(heard); break;
    }
    // clang-format on
  }
}

void expel(const Expel& command, World& world) { world.add(command.player, Kick{"expelled"}); }

Answer report(const Report& command, Data data, Keys keys, World& world) {
  const Entity known = keys.find(command.key.view());
  const Entity entity = known ? known : world.create(ExternalKey{command.key});
  world.add(entity, Position{{command.x, 0, static_cast<float>(data.size())}});
  return Answer::accept(entity);
}

void install(Module& module) {
  module.components<Tally>();
  module.system<arrive>("arrive");
  module.system<push>("push");
  module.system<depart>("depart");
  accept_join<Badge>(module);
  accept_claims<Rank>(module);
  accept_input<Push>(module);
  accept_command<add>(module);
  accept_command<spawn>(module);
  accept_command<order>(module);
  accept_command<shout>(module);
  accept_command<expel>(module);
  accept_service_command<add>(module);
  accept_service_command<report>(module);
}

}  // namespace

orrery::Application application() {
  return {.name = "test-game-server",
          .modules = {{"game", install}},
          .scenes = {{"game", "modules = [\"game\"]\n"}}};
}

}  // namespace game
