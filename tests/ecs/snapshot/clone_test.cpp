#include "ecs/kinds.hpp"
#include "ecs/schedule_fixture.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

void stir(Entity self, Count& count, Enabled<Shield> shield, Buffer<Digit> digits, Random random,
          Commands commands) {
  count.value += random.chance(0.1F) ? 1 : 0;
  shield.set(random.chance(0.9F));
  digits.resize(random.below(20));
  if (random.chance(0.03F)) {
    const Entity copy = commands.instantiate(self);
    commands.add(copy, Team{static_cast<int>(random.below(200))});
    commands.add(copy, Parent{self});
  } else if (random.chance(0.03F)) {
    commands.add<Lease>(self);
    commands.destroy(self);
  }
}

// Each of these would go another way if some part of a world were not copied.
void install_sensitive_systems(Module& module) {
  module.system<stir>("stir");
  module
      .system<[](Entity self, With<Destroyed>, Commands late) { late.remove<Lease>(self); }>("bury")
      .in("Presentation");
  module.system<[](Position& position, Written<Team>) { position.x += 1; }>("follow blocks");
  module
      .system<[](Changes<Count> changes, Total& total) {
        total.value += std::ssize(changes.added) + (100 * std::ssize(changes.changed));
      }>("react")
      .every(4);
  module
      .system<[](const Query<Entity>& all, Total& total) {
        all.each(
            [&](Entity entity) { total.value = (total.value * 3 + entity.index()) % 1'000'003; });
      }>("follow rows")
      .on_create([](World& world) { world.create(Total{}); })
      .on_start([](World& world) { world.create(); });
}

TEST(Clone, TheCopyEvolvesIdenticallyAndSharesNothing) {
  World world({.seed = 4, .tick_rate = 30});
  JobPool pool(3);
  JobPool other_pool(1);
  Module module;
  install_sensitive_systems(module);
  Schedule schedule(world, pool, module);
  for (const Entity entity : world.create_many(1500, Count{}, Shield{}, Team{}, Position{})) {
    world.add<Digit>(entity);
  }
  for (int tick = 0; tick < 10; ++tick) {
    schedule.tick();
  }

  World copy = world.clone();
  Schedule other_schedule(copy, other_pool, schedule.module());
  std::vector<std::uint64_t> hashes;
  for (int tick = 0; tick < 25; ++tick) {
    hashes.push_back(world.hash());
    schedule.tick();
  }
  for (const std::uint64_t hash : hashes) {
    ASSERT_EQ(copy.hash(), hash) << "tick " << copy.time().tick;
    other_schedule.tick();
  }
  EXPECT_NE(hashes.front(), hashes.back());
  EXPECT_EQ(copy.create(), world.create());
}

}  // namespace
}  // namespace orrery::test
