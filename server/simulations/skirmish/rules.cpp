// What only the server decides: who is hit, who dies and comes back, where the monsters go, and who
// wins a round.
#include <orrery/navigation.hpp>
#include <orrery/physics.hpp>
#include <orrery/physics/rewind.hpp>
#include <orrery/server.hpp>
#include <orrery/server/matches.hpp>

#include "skirmish.hpp"

namespace skirmish {
namespace {

using namespace orrery;
using namespace orrery::navigation;
using namespace orrery::physics;

/// The layer of the dead. With none they would fall through the floor.
constexpr std::uint32_t ghosts = 4;

/// Weapons and teeth list these, and one system deals them all.
struct Blow {
  Entity attacker;
  Entity victim;
  int damage = 0;
  Vec3 impulse{};
};

void join(Entity player, With<Joining>, Random random, Commands commands) {
  const auto shade = [&] { return static_cast<std::uint8_t>(90 + (55 * random.below(4))); };
  commands.add(player, Appearance{.colour = {70, shade(), shade()}});
  commands.add(player,
               Collider{.shape = ShapeKind::capsule, .radius = 0.4F, .height = 1.8F, .layers = 0});
  commands.add(player, Position{up});
  commands.add<Rotation>(player);
  commands.add<Character>(player);
  commands.add<Rewindable>(player);
  commands.add<Weapons>(player);
  commands.add<Health>(player);
  commands.add<Score>(player);
  commands.add<Dead>(player);
}

void shoot(Entity player, const Weapons& weapons, const Controls& controls,
           const Position& position, Rewind<CollisionWorld> rewind, ListWriter<Blow> blows) {
  if (!weapons.fired) {
    return;
  }
  const Ray ray{eye_of(position), controls.aim()};
  if (const Hit hit = rewind.as_seen_by(player).raycast(ray, 100, {.mask = level | movers})) {
    blows.push({player, hit.entity, 20, controls.aim() * 25});
  }
}

void explode(const Grenade& grenade, const Position& position, const Owner& owner, Now now,
             CollisionWorld colliders, ListWriter<Blow> blows) {
  if (!grenade.fuse.ready(now)) {
    return;
  }
  const PlacedShape blast{{.shape = ShapeKind::sphere, .radius = Grenade::blast_radius}, position};
  for (const Entity victim : colliders.overlap(blast, {.mask = movers})) {
    const Vec3 offset = colliders.centre_of_mass(victim) - position;
    const float force = 1 - (length(offset) / Grenade::blast_radius);
    if (force > 0 && !colliders.raycast({position, offset}, length(offset), {.mask = level})) {
      blows.push({owner.player, victim, static_cast<int>(120 * force),
                  normalize_or(offset + up) * (180 * force)});
    }
  }
}

void hunt(Follow& follow, const Position& position, With<Monster>,
          Nearby<With<Player, Health>, Without<Dead>> players) {
  follow.target = players.nearest(position);
}

void prowl(Entity self, Monster& monster, Character& character, const Agent& agent,
           const Follow& follow, const Position& position, const Dead* dead,
           Lookup<Position> places, Now now, ListWriter<Blow> blows) {
  character.move = dead != nullptr ? Vec3{} : agent.velocity;
  const Position* prey = dead != nullptr ? nullptr : places.find(follow.target);
  if (prey != nullptr && distance(position, *prey) < 1.3F && monster.bite.try_start(now, 0.8F)) {
    blows.push({self, follow.target, 10});
  }
}

void deal(List<const Blow> blows, WritableLookup<Health> healths, WritableLookup<RigidBody> bodies,
          Lookup<Player> players, Events<Wounded> wounds) {
  for (const Blow& blow : blows) {
    if (RigidBody* body = bodies.find(blow.victim)) {
      body->impulse += blow.impulse;
    }
    if (Health* health = healths.find(blow.victim); health != nullptr && health->points > 0) {
      health->points = std::max(health->points - blow.damage, 0);
      health->attacker = blow.attacker;
      if (players.find(blow.attacker) != nullptr) {
        wounds.to(blow.attacker, {blow.victim, blow.damage});
      }
    }
  }
}

void die(Entity self, const Health& health, const Collider& collider, Without<Dead>, Now now,
         WritableLookup<Score> scores, Commands commands) {
  if (health.points > 0) {
    return;
  }
  if (Score* killer = scores.find(health.attacker); killer != nullptr && health.attacker != self) {
    ++killer->kills;
  }
  if (Score* own = scores.find(self)) {
    ++own->deaths;
  }
  Dead dead;
  dead.wait.start(now, 3);
  commands.add(self, dead);
  // It still stands on the ground, but nothing else meets it.
  Collider ghost = collider;
  ghost.layers = ghosts;
  ghost.mask = level;
  commands.set(self, ghost);
}

void respawn(Entity self, const Dead& dead, Health& health, const Collider& collider,
             Rewindable& past, Navigator navigator, Now now, Random random, Commands commands) {
  if (!dead.wait.ready(now)) {
    return;
  }
  const Vec3 wanted{random.uniform(-22, 22), 0, random.uniform(-15, 15)};
  const Vec3 ground = navigator.nearest_walkable(wanted, collider.radius).value_or(wanted);
  Collider solid = collider;
  solid.layers = movers;
  solid.mask = level | movers;
  health = {.points = health.full, .full = health.full};
  past.since = now.tick;
  commands.set(self, solid);
  commands.set(self, Position{ground + (up * (collider.height / 2))});
  commands.add(self, Teleport{now.tick});
  commands.remove<Dead>(self);
}

void referee(Round& round, const Query<Entity, Score>& players, WritableLookup<Career> careers,
             Lookup<Player> accounts, const Query<With<matches::Match>>& match, Now now,
             Commands commands, Events<RoundOver> results) {
  RoundOver result{round.number};
  int most = 0;
  players.each([&](Entity player, const Score& score) {
    if (score.kills > most || (score.kills == most && most > 0 && player < result.winner)) {
      most = score.kills;
      result.winner = player;
    }
  });
  if (most < round.kills_to_win && !round.clock.ready(now)) {
    return;
  }
  if (round.number++ != 0) {
    results.to_all(result);
    if (Career* career = careers.find(result.winner)) {
      ++career->wins;
    }
    // A match from a queue is one round. Any other world plays on.
    if (!match.empty()) {
      const Player* winner = accounts.find(result.winner);
      commands.create(matches::Finish{"the round is over"},
                      Victory{winner != nullptr ? winner->account : "", most});
    }
    players.each([&](Entity player, Score& score) {
      score = {};
      commands.keyed(player.id()).add<Dead>(player);
    });
  }
  round.clock.start(now, round.seconds);
}

}  // namespace

void install(Module& module) {
  module.use(navigation::install);
  module.use(install_movement);
  module.use(install_rewind);
  module.components<Teleport, Victory>();
  matches::keep_profile<Career>(module);
  accept_join<Name>(module);
  module.system<join>("join").in("Initialization");
  module.system<respawn>("respawn").in("Initialization");
  module.system<hunt>("hunt").before("navigation").every(15);
  module.system<prowl>("prowl").after("navigation").before("physics");
  module.system<shoot>("shoot").after("use_weapons");
  module.system<explode>("explode").after("physics");
  module.system<deal>("deal").after("shoot").after("explode");
  module.system<die>("die").after("deal");
  module.system<referee>("referee").after("die");
}

}  // namespace skirmish
