// The game's rules.
#include "shooter.hpp"

#include <algorithm>

#include "embedded_scenes.hpp"

namespace shooter {
namespace {

constexpr int full_health = 3;

void enlist(Entity self, const Soldier& soldier, Seat& seat, Owner& owner, With<Joining>,
            Commands commands) {
  const bool red = soldier.side == Side::red;
  seat.teams = owner.teams = red ? 1 : 2;
  commands.add(self, Appearance{Shape::circle, red ? Colour{230, 70, 60} : Colour{60, 130, 230}});
  commands.add<Position>(self);
  commands.add<Audience>(self);
  commands.add<Health>(self);
  commands.add<Gun>(self);
}

void respawn(Entity self, Position& position, Health& health, const Soldier& soldier,
             const Rules& rules, const Time& time, Random random, Commands commands) {
  if (health.points <= 0) {
    health.points = full_health;
    position = Vec3{soldier.side == Side::red ? -rules.base : rules.base, 0, random.uniform(-8, 8)};
    commands.add(self, Teleport{time.tick});
  }
}

void walk(Position& position, const Sticks& sticks, const Time& time) {
  const Vec3 push{sticks.x, 0, sticks.z};
  position += push / std::max(1.F, length(push)) * 6 * time.dt;
}

void fire(Gun& gun, const Sticks& sticks, const Position& position, const Owner& owner,
          const Rules& rules, const Time& time, Commands commands) {
  const Vec3 aim{sticks.aim_x, 0, sticks.aim_z};
  gun.reload = std::max(0.F, gun.reload - time.dt);
  if (gun.reload == 0 && length(aim) > 0.1F) {
    gun.reload = 0.4F;
    const Entity bullet = commands.instantiate(rules.bullet);
    commands.add(bullet, Bullet{normalize(aim) * 30});
    commands.add(bullet, position);
    commands.add(bullet, owner);
  }
}

void strike(Entity self, const Bullet& bullet, const Position& position, const Owner& owner,
            Nearby<With<Health>> soldiers, Lookup<Seat> seats, WritableLookup<Health> health,
            Score& score, Events<Hit> hits, const Time& time, Commands commands) {
  for (const auto& met : soldiers.along(position, position + bullet.velocity * time.dt, 0.5F)) {
    int& points = health.find(met.entity)->points;
    if (seats.find(met.entity)->teams != owner.teams && points > 0) {
      const Hit hit{owner.player, met.entity, --points == 0};
      (owner.teams == 1 ? score.red : score.blue) += hit.fatal ? 1 : 0;
      hits.to(hit.shooter, hit);
      hits.to(hit.victim, hit);
      commands.destroy(self);
      return;
    }
  }
}

void fly(Entity self, Position& position, Bullet& bullet, const Time& time, Commands commands) {
  position += bullet.velocity * time.dt;
  bullet.seconds -= time.dt;
  if (bullet.seconds <= 0) {
    commands.destroy(self);
  }
}

void fog(Audience& audience, const Position& position, const Owner& owner, const Rules& rules,
         Nearby<With<Health>> soldiers, Lookup<Seat> seats) {
  audience.teams = owner.teams;
  for (const auto& witness : soldiers.within(position, rules.sight)) {
    audience.teams |= seats.find(witness.entity)->teams;
  }
}

Answer bandage(const Bandage& /*command*/, Sender player, World& world) {
  if (world.get<Audience>(player).teams != world.get<Seat>(player).teams) {
    return Answer::reject("not in sight of the enemy");
  }
  world.set(player, Health{full_health});
  return Answer::accept();
}

void install(Module& module) {
  accept_join<Soldier>(module);
  accept_input<Sticks>(module);
  accept_command<bandage>(module);
  module.system<enlist>("enlist").in("Initialization");
  module.system<walk>("walk");
  module.system<fire>("fire");
  module.system<strike>("strike");
  module.system<fly>("fly");
  module.system<respawn>("respawn");
  module.system<fog>("fog").in("Presentation");
}

}  // namespace

Application application() {
  return {.name = "shooter", .modules = {{"shooter", install}}, .scenes = embedded_scenes()};
}

}  // namespace shooter
