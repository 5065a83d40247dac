#include <limits>

#include "ecs/game/restored.hpp"
#include "ecs/schedule_fixture.hpp"
#include "support/components.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

struct Fuse {
  std::uint64_t due = 0;
};
ORRERY_COMPONENT(Fuse, field(due));

struct Spark {
  int number = 0;
};
ORRERY_COMPONENT(Spark, buffer, enableable, field(number));

class DelayedCommands : public ScheduleFixture {
 protected:
  void run_to(std::uint64_t tick) {
    while (world.time().tick < tick) {
      schedule().tick();
    }
  }
};

TEST_F(DelayedCommands, EachPlaysInItsOwnTickAndNoOther) {
  module.system<[](Random random, const Time& time, Commands commands) {
    for (int count = 0; count < 20; ++count) {
      const std::uint64_t wait = 1 + (random.bits() % 50);
      commands.after(static_cast<float>(wait) / 60)
          .destroy(commands.create(Fuse{time.tick + wait}));
    }
  }>("light");
  const Query<const Fuse> fuses(world);
  std::vector<Fuse> before;
  for (std::uint64_t tick = 1; tick <= 100; ++tick) {
    schedule().tick();
    const std::vector<Fuse> now = fuses.values<Fuse>();
    ASSERT_GT(std::ranges::min(now, {}, &Fuse::due).due, tick);
    const auto due = static_cast<std::size_t>(std::ranges::count(before, tick, &Fuse::due));
    ASSERT_EQ(now.size(), before.size() + 20 - due);
    before = now;
  }
  EXPECT_EQ(schedule().skipped_commands(), 0U);
}

TEST_F(DelayedCommands, OneForAnEntityThatHasDiedSparesItsSuccessor) {
  const Entity first = world.create(Count{});
  CommandBuffer buffer;
  buffer.writer().after(0.05F).destroy(first);
  buffer.play(world);
  world.destroy(first);
  const Entity second = world.create(Count{});
  ASSERT_EQ(second.index(), first.index());
  run_to(3);
  EXPECT_TRUE(world.alive(second));
  EXPECT_EQ(schedule().skipped_commands(), 1U);
}

TEST_F(DelayedCommands, ThoseOfOneDelayMayNameWhatTheyCreate) {
  CommandBuffer buffer;
  const Commands later = buffer.writer().after(0.05F);
  const Entity at_once = buffer.writer().create(Count{1});
  const Entity delayed = later.create(Count{2}, Link{at_once});
  later.add(at_once, Link{delayed});
  Entity real = at_once;
  buffer.play_and_resolve(world, real);
  run_to(2);
  EXPECT_EQ(world.size(), 1U);
  run_to(3);
  const Entity other = world.get<Link>(real).other;
  EXPECT_EQ(world.get<Count>(other).value, 2);
  EXPECT_EQ(world.get<Link>(other).other, real);
}

TEST_F(DelayedCommands, AnyOtherUseOfSuchAnEntityAndADelayThatIsNoNumberAreRefused) {
  for (const float seconds : {0.F, 1.F, 3.F}) {
    CommandBuffer buffer;
    buffer.writer().after(seconds).destroy(buffer.writer().after(2).create(Count{}));
    EXPECT_THROWS(buffer.play(world), "only by commands with the same delay");
  }
  CommandBuffer buffer;
  EXPECT_THROWS(std::ignore = buffer.writer().after(std::numeric_limits<float>::quiet_NaN()),
                "must be a number");
}

TEST_F(DelayedCommands, OneThatThrowsNamesItsTick) {
  world.storage().registry().id_of(component_type<Link>);
  CommandBuffer buffer;
  buffer.writer().after(0.05F).add(world.create(), Link{});
  buffer.play(world);
  detail::SavedWorld saved = saved_from(world);
  saved.delayed.at(0).commands.at(0).entity = {7, detail::temporary_generation};
  detail::restore(world, saved);
  EXPECT_THROWS(run_to(5), "that created it (at tick 3)");
}

TEST_F(DelayedCommands, TheHashTellsWhatWaitsAndForHowLong) {
  const Entity entity = world.create(Count{});
  const auto hash_with = [&](float seconds, int value) {
    World copy = world.clone();
    CommandBuffer buffer;
    buffer.writer().after(seconds).set(entity, Count{value});
    buffer.play(copy);
    return copy.hash();
  };
  EXPECT_NE(hash_with(1, 5), world.hash());
  EXPECT_NE(hash_with(1, 5), hash_with(2, 5));
  EXPECT_NE(hash_with(1, 5), hash_with(1, 6));
  EXPECT_EQ(hash_with(0, 0), world.hash());
}

void meddle(Entity self, const Count& count, Random random, Commands commands) {
  const Commands later = commands.after(random.uniform(0, 0.1F));
  switch (random.bits() % 200) {
    case 0:
      later.add(self, Link{later.create(Count{count.value + 1}, Link{self})});
      break;
    case 1:
      later.set(later.instantiate(self), Count{-count.value});
      break;
    case 2:
      later.append(self, Spark{count.value});
      break;
    case 3:
      later.set_enabled<Spark>(self, false);
      break;
    case 4:
      later.remove<Link>(self);
      break;
    case 5:
      later.destroy(self);
      break;
    default:
      break;
  }
}

TEST_F(DelayedCommands, CloneAndRestoredWorldGoOnAsTheOriginalOnAnyThreads) {
  module.components<Link, Spark>();
  module.system<meddle>("meddle");
  // What this one records is still to be played when the tick ends.
  module.system<meddle>("meddle late").in("Presentation");
  world.create_many(3000, Count{1});
  run_to(8);
  World clone = world.clone();
  World restored;
  restore_into(restored, world);
  EXPECT_FALSE(saved_from(world).delayed.empty());
  EXPECT_EQ(detail::hash_of(saved_from(world)), world.hash());
  JobPool one(1);
  Schedule of_clone(clone, one, module);
  Schedule of_restored(restored, one, module);
  while (world.time().tick < 20) {
    ASSERT_EQ(clone.hash(), world.hash());
    ASSERT_EQ(restored.hash(), world.hash());
    for (Schedule* each : {&schedule(), &of_clone, &of_restored}) {
      each->tick();
    }
  }
}

}  // namespace
}  // namespace orrery::test
