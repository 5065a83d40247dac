// A small game on top of the sensitive systems, and a script of entries that depends only on the
// tick. The fixtures were recorded with both, so they must not change.
#pragma once

#include <orrery/protocol/play.hpp>
#include <orrery/server/command.hpp>
#include <orrery/server/player.hpp>

#include "ecs/snapshot/sensitive.hpp"
#include "simulation/entry_applier.hpp"
#include "simulation/simulation.hpp"

namespace bank {

using namespace orrery;

struct Customer {
  FixedString<12> name;
};
ORRERY_COMPONENT(Customer, field(name));

struct Lean {
  float x = 0;
};
ORRERY_COMPONENT(Lean, field(x));

struct Pay {
  int amount = 0;
  FixedString<10> note;
};
ORRERY_STRUCT(Pay, field(amount), field(note));

struct Receipt {
  int amount = 0;
  FixedString<10> note;
  std::uint64_t data_bytes = 0;
};
ORRERY_COMPONENT(Receipt, field(amount), field(note), field(data_bytes));

inline void pay(const Pay& order, Data data, World& world) {
  world.create(Receipt{order.amount, order.note, data.size()});
}

inline void install(Module& module) {
  module.use(sensitive::install);
  module.components<Receipt>();
  accept_join<Customer>(module);
  accept_input<Lean>(module);
  accept_command<pay>(module);
}

inline constexpr std::string_view scene = R"(modules = ["bank"]
parameters = { count = 40 }
prefabs.thing = { Tally = {}, Guard = {}, Side = {}, Step = [], Highest = {} }
spawners = [{ prefab = "thing", count = "= count", random_area = { x = 10, z = 10 } }]
)";

inline Application application(std::string_view version = "1", void (*logic)(Module&) = install) {
  return {"bank", version, {{"bank", logic}}, {{"bank", scene}, {"other", scene}}};
}

/// A customer joins before the first tick, and from then on leans and pays before each.
inline void play_tick(server::Simulation& simulation, std::size_t data_bytes = 3) {
  using Kind = server::Entry::Kind;
  using protocol::Use;
  const auto value = [&](const protocol::Struct& named, Use use) {
    return std::vector{protocol::to_value(named, use, simulation.applier().structs())};
  };
  const std::uint64_t tick = simulation.world().time().tick;
  if (tick == 0) {
    simulation.apply({.kind = Kind::join,
                      .text = std::string(64, 'a'),
                      .values = value({"Customer", {{"name", "Ada"}}}, Use::join)});
  } else {
    const Entity who = simulation.applier().tickets().begin()->first;
    const protocol::Struct lean{"Lean", {{"x", static_cast<double>(tick) / 4}}};
    const protocol::Struct order{
        "Pay",
        {{"amount", -static_cast<std::int64_t>(tick)}, {"note", "for lunch"}},
        std::vector<std::byte>(data_bytes)};
    simulation.apply({Kind::input, who, tick + 1, tick, {}, {}, value(lean, Use::input)});
    simulation.apply({Kind::command, who, tick, 0, {}, {}, value(order, Use::command)});
  }
  simulation.tick();
}

}  // namespace bank
