// Profiles and travellers, as a store that somebody has edited might give them.
#include <orrery/ecs/cooldown.hpp>
#include <orrery/server.hpp>
#include <orrery/server/matches.hpp>

#include "persistence/parcel_upgrade.hpp"
#include "simulation/entry_applier.hpp"
#include "target.hpp"

namespace orrery::fuzz {
namespace {

struct Rider {
  Entity horse;
  Cooldown rest;
};
ORRERY_COMPONENT(Rider, field(horse), field(rest));

struct Saddlebag {
  FixedString<8> item;
  float weight = 0;
  bool wet = false;
};
ORRERY_COMPONENT(Saddlebag, buffer, enableable, field(item), field(weight), field(wet));

std::unique_ptr<server::Simulation> stable() {
  const auto install = [](Module& module) {
    accept_join<Rider>(module);
    matches::keep_profile<Saddlebag>(module);
  };
  return std::make_unique<server::Simulation>(
      server::SceneSource{"s", "s.toml", R"(modules = ["m"])"},
      std::array{NamedModule{"m", install}}, server::SimulationOptions{});
}

bool unpack(std::string_view input) {
  const auto simulation = stable();
  server::Entry entry{.kind = server::Entry::Kind::arrive, .lease = {"guest", 1, "yonder"}};
  try {
    server::Losses losses({});
    std::vector<std::string> strangers;
    entry.lease.parcels = {
        server::encode_parcel(server::upgrade_parcel(input, *simulation, losses, strangers))};
  } catch (const Error&) {
    return false;
  }
  const bool accepted = simulation->apply(entry).outcome == protocol::Outcome::accepted;
  simulation->tick();
  return accepted;
}

Inputs parcel_seeds() {
  const auto simulation = stable();
  World& world = simulation->world();
  const Entity horse = world.create(Position{});
  const Entity rider = world.create(Rider{horse, {9}}, Position{}, Parent{horse});
  world.append(rider, Linked{horse});
  world.append(rider, Saddlebag{"oats", 2});
  return {server::encode_parcel(server::pack_group(
      world, rider, [](const ComponentType& /*type*/, bool /*of_player*/) { return true; }))};
}

}  // namespace

const Target parcels{"parcels", unpack, parcel_seeds};

}  // namespace orrery::fuzz
