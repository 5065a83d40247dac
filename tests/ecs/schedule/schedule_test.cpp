#include "ecs/schedule_fixture.hpp"
#include "support/components.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using Scheduling = ScheduleFixture;
using Stages = std::vector<std::vector<std::string>>;

template <int Digit>
void append(Count& count) {
  count.value = (count.value * 10) + Digit;
}
void read_count(const Count&) {}
void write_velocity(Velocity&) {}
void write_marked_count(Count&, With<Marked>) {}
void write_unmarked_count(Count&, Without<Marked>) {}
void look_count_up(Lookup<Count>) {}

TEST_F(Scheduling, ConstraintsOrderSystemsAndTiesGoByOrderOfAdding) {
  module.system<append<1>>("one").after("three");
  module.system<append<2>>("two");
  module.system<append<3>>("three");
  module.system<append<4>>("four").before("two");
  const Entity entity = world.create(Count{});
  schedule().tick();
  EXPECT_EQ(world.get<Count>(entity).value, 3142);
}

TEST_F(Scheduling, OnlySystemsThatConflictWaitForEachOther) {
  module.system<read_count>("read");
  module.system<read_count>("read too");
  module.system<write_marked_count>("write marked");
  module.system<write_unmarked_count>("write unmarked");
  module.system<look_count_up>("look up");
  module.system<write_velocity>("unrelated");
  module.system<read_count>("ordered").after("look up");
  EXPECT_EQ(schedule().stages(), (Stages{{"read", "read too", "unrelated"},
                                         {"write marked", "write unmarked"},
                                         {"look up"},
                                         {"ordered"}}));
}

TEST_F(Scheduling, ACycleIsAnErrorThatNamesIt) {
  module.system<read_count>("a").after("b");
  module.system<read_count>("b").after("c");
  module.system<read_count>("c").after("b");
  EXPECT_THROWS(schedule(), "cycle: 'b' after 'c' after 'b'");
}

TEST_F(Scheduling, AnUnknownNameIsAnError) {
  module.system<read_count>("a").before("missing");
  EXPECT_THROWS(schedule(), "system 'a' is ordered against 'missing'");
}

TEST_F(Scheduling, ARepeatedNameIsAnError) {
  module.system<read_count>("a");
  module.system<write_velocity>("a");
  EXPECT_THROWS(schedule(), "two systems are named 'a'");
}

void race_with_itself(Lookup<Count>, Count&) {}
void take_twice(Count&, const Count&) {}
void contradict(const Count&, Without<Count>) {}
void read_unwritten_list(List<int>) {}

template <auto Function>
void set_up() {
  World world;
  JobPool pool(1);
  Module module;
  module.system<Function>("bad");
  const Schedule schedule(world, pool, module);
}

TEST_F(Scheduling, ASystemAtOddsWithItselfIsRefusedByName) {
  EXPECT_THROWS(set_up<race_with_itself>(), "system 'bad' writes Count and also looks it up");
  EXPECT_THROWS(set_up<take_twice>(), "system 'bad' takes Count twice");
  EXPECT_THROWS(set_up<contradict>(), "system 'bad' both requires and excludes");
  EXPECT_THROWS(set_up<read_unwritten_list>(),
                "system 'bad' takes a List that no earlier system writes");
}

void spawn_then_throw(const Count& count, Commands commands) {
  commands.create();
  if (count.value < 0) {
    throw std::runtime_error("negative");
  }
}

TEST_F(Scheduling, AnExceptionNamesItsSystemAndLeavesNoCommandsBehind) {
  module.system<spawn_then_throw>("picky");
  const Entity entity = world.create(Count{-1});
  EXPECT_THROWS(schedule().tick(), "system 'picky' failed: negative");
  world.set(entity, Count{1});
  schedule().tick();
  EXPECT_EQ(world.size(), 2U);
}

void keep_temporary(Link& link, Commands commands) { link.other = commands.create(); }

void note_link(const Link& link, Count& count) {
  count.value = link.other.index() < World::max_entities ? 1 : -1;
}

TEST_F(Scheduling, ATemporaryIdWrittenStraightIntoAComponentIsNotAliveUntilPlayback) {
  module.system<keep_temporary>("fire");
  module.system<note_link>("note");
  const std::vector<Entity> owners = world.create_many(1000, Link{}, Count{});
  schedule().tick();
  for (const Entity owner : owners) {
    ASSERT_EQ(world.get<Count>(owner).value, -1);
    ASSERT_EQ(world.get<Link>(owner).other, Entity(owner.index() + 1000, 1));
  }
}

[[gnu::noinline]] int call_site() {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(__builtin_return_address(0)));
}

TEST_F(Scheduling, TheChoiceOfVectorCodePicksAnotherCopyOfTheLoop) {
  module.system<[](Count& count) { count.value = call_site(); }>("locate");
  const Entity entity = world.create(Count{});
  const auto site_with = [&](Simd simd) {
    Schedule(world, pool, module, simd).tick();
    return world.get<Count>(entity).value;
  };
  EXPECT_EQ(site_with(Simd::best) == site_with(Simd::scalar),
            instruction_set(Simd::best) == instruction_set(Simd::scalar));
}

void destroy_all(Entity entity, Commands commands) { commands.destroy(entity); }
void mark_all(Entity entity, Commands commands) { commands.add<Marked>(entity); }

TEST_F(Scheduling, CommandsPlayBackInTheSystemsOrder) {
  module.system<mark_all>("mark").after("destroy");
  module.system<destroy_all>("destroy");
  world.create();
  schedule().tick();
  EXPECT_EQ(world.size(), 0U);
  EXPECT_EQ(schedule().skipped_commands(), 1U);
}

void swirl(Position& position, Velocity& velocity, const Time& time) {
  const auto [sin, cos] = sin_cos(position.x * position.z);
  velocity += Vec3{sin, cos, square_root(length_squared(velocity))} / 3;
  position += velocity * time.dt;
}

void breed(Entity entity, const Position& position, Random random, Commands commands) {
  if (random.chance(0.02F)) {
    commands.create(position, Velocity{{random.uniform(), 0, 0}}, Link{entity});
  } else if (random.chance(0.02F)) {
    commands.destroy(entity);
  }
}

std::uint64_t hash_after_churn(unsigned threads, Simd simd, bool shuffle_rows) {
  World world;
  Random random(1);
  for (int index = 0; index < 3000; ++index) {
    world.create(Position{{random.uniform(-9, 9), 0, random.uniform(-9, 9)}}, Velocity{});
  }
  for (int index = 0; shuffle_rows && index < 3000; ++index) {
    const Entity entity(random.below(3000), 1);
    world.add<Marked>(entity);
    world.remove<Marked>(entity);
  }
  JobPool pool(threads);
  Module module;
  module.system<swirl>("swirl");
  module.system<breed>("breed");
  Schedule schedule(world, pool, module, simd);
  for (int tick = 0; tick < 20; ++tick) {
    schedule.tick();
  }
  return world.hash();
}

TEST_F(Scheduling, ThreadsVectorWidthAndRowOrderChangeNoResult) {
  const std::uint64_t expected = hash_after_churn(1, Simd::scalar, false);
  EXPECT_EQ(hash_after_churn(1, Simd::best, false), expected);
  EXPECT_EQ(hash_after_churn(5, Simd::best, false), expected);
  EXPECT_EQ(hash_after_churn(2, Simd::best, true), expected);
}

}  // namespace
}  // namespace orrery::test
