#include "harbour.hpp"

#include <orrery/ecs/debug_draw.hpp>
#include <orrery/ecs/logger.hpp>
#include <orrery/ecs/rewind.hpp>
#include <orrery/navigation.hpp>
#include <orrery/physics.hpp>
#include <orrery/physics/rewind.hpp>
#include <orrery/server.hpp>
#include <orrery/server/matches.hpp>

#include "embedded_scenes.hpp"

namespace harbour {
namespace {

void board(Entity self, const Sailor& sailor, With<Joining>, Without<matches::Arrived>,
           Resource<Ledger> ledger, Logger log, Commands commands) {
  ledger->last_sailor = sailor.name.view();
  log.info("{} is aboard", sailor.name.view());
  commands.add(self, Position{{2, 1.01F, 2}});
  // Sailors walk through each other.
  commands.add(self,
               physics::Collider{.shape = physics::ShapeKind::capsule, .layers = 2, .mask = 1});
  commands.add<physics::Character>(self);
  commands.add<Horn>(self);
  commands.add<Rewindable>(self);
}

void unload(const Position& position, Crane& crane, Now now, Commands commands) {
  if (crane.lifting.try_start(now, 0.75F)) {
    const Entity barrel =
        commands.create(position, physics::Collider{.shape = physics::ShapeKind::sphere},
                        physics::RigidBody{.velocity = {2, -3, 0}}, Rewindable{});
    commands.after(1.7F).destroy(barrel);
  }
}

void note_bumps(physics::Contacts contacts, Resource<Ledger> ledger, Now now) {
  if (!contacts.began().empty()) {
    ledger->bumps[now.tick] = static_cast<std::uint32_t>(contacts.began().size());
  }
  ledger->partings += contacts.ended().size();
}

void flood(Resource<navigation::NavCosts> costs) { costs->fill(10, 2, 3, 8, 5); }

void turn_round(Patrol& patrol, navigation::Destination& destination) {
  std::swap<Vec3>(patrol.back, destination);
}

void sound(const Position& position, Buoy& buoy, Assets<Chart> charts,
           Cache<const Soundings> soundings, physics::CollisionWorld colliders,
           navigation::Navigator navigator, DebugDraw draw) {
  const physics::Hit floor = colliders.raycast({position, -up}, 10);
  buoy.drift = {floor.distance, static_cast<float>(charts[buoy.chart].size + soundings->bytes)};
  draw.line(position, navigator.nearest_walkable(floor.point).value_or(Vec3{}), {255, 0, 0});
  draw.box(position, {1, 2, 3}, Quat{}, {0, 255, 0});
  draw.sphere(position, 2);
  draw.label(position, "buoy");
  draw.label(position, "depth", floor.distance, {0, 0, 255});
}

void embark(Entity self, const matches::WorldOpened& opened, Commands commands) {
  commands.remove<matches::WorldOpened>(self);
  if (opened.problem.view().empty()) {
    commands.add(self, matches::Transfer{.world = opened.name});
  }
}

Answer earn(const Earn& order, Sender sender, World& world, Logger log) {
  if (order.coins < 0) {
    log.warn("{} is a debt", order);
    return Answer::reject("no debts");
  }
  world.set(sender, Purse{world.get<Purse>(sender).coins + order.coins});
  return Answer::accept();
}

Answer harpoon(const Harpoon& order, Sender sender, Rewind<physics::CollisionWorld> rewind) {
  return Answer::accept(
      rewind.as_seen_by(sender, order.seen).raycast({from_xz(order.at, 20), -up}, 30).entity);
}

Answer sail(const Sail& order, Sender sender, Commands commands) {
  commands.add(sender,
               matches::OpenWorld{.scene = "island", .name = order.world, .set = "gulls=2"});
  return Answer::accept();
}

Answer win(const Win& /*order*/, Sender sender, World& world, Commands commands) {
  commands.create(matches::Finish{.reason = "won"}, matches::Locked{},
                  Podium{world.get<Sailor>(sender).name});
  return Answer::accept();
}

void install(Module& module) {
  module.use(physics::install);
  module.use(navigation::install);
  module.use(install_rewind);
  module.use(matches::install);
  module.use(install_walking);
  matches::keep_profile<Purse>(module);
  module.components<Podium>();
  module.system<board>("board");
  module.system<unload>("unload").before("physics");
  module.system<note_bumps>("note_bumps").after("physics");
  module.system<flood>("flood").before("navigation").when([](const World& world) {
    return world.time().tick == 2;
  });
  module.system<turn_round>("turn_round").before("navigation").when([](const World& world) {
    return world.time().tick % 30 == 28;
  });
  module.system<sound>("sound").after("navigation");
  module.system<embark>("embark");
  accept_join<Sailor>(module);
  accept_command<earn>(module);
  accept_command<harpoon>(module);
  accept_command<sail>(module);
  accept_command<win>(module);
}

}  // namespace

Application application() {
  return {.name = "harbour",
          .version = "1",
          .modules = {{"harbour", install}},
          .scenes = embedded_scenes()};
}

}  // namespace harbour
