#include <algorithm>

#include <gtest/gtest.h>

#include <orrery/ecs/commands.hpp>
#include <orrery/ecs/query.hpp>
#include <orrery/ecs/random.hpp>

#include "support/components.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

TEST(Commands, PlaybackIsByKeyThenByRecordingOrderWhateverTheLane) {
  World world;
  CommandBuffer buffer(2);
  buffer.writer(0, 9).create(Count{3});
  buffer.writer(1, 5).create(Count{1});
  buffer.writer(0, 2).create(Count{0});
  buffer.writer(1, 5).create(Count{2});
  EXPECT_EQ(world.size(), 0U);
  EXPECT_EQ(buffer.play(world), 0U);
  for (std::uint32_t index = 0; index < 4; ++index) {
    EXPECT_EQ(world.get<Count>(Entity(index, 1)).value, static_cast<int>(index));
  }
  buffer.play(world);
  EXPECT_EQ(world.size(), 4U);
}

TEST(Commands, LanesThatAreEachInOrderAreMergedInRunsOfAnyLength) {
  for (const std::uint32_t longest_run : {1U, 7U, 5000U}) {
    constexpr int count = 30'000;
    Random random(longest_run);
    CommandBuffer buffer(5);
    for (int next = 0; next < count;) {
      const unsigned lane = 1 + random.below(3);
      const int end = std::min(count, next + 1 + static_cast<int>(random.below(longest_run)));
      for (const auto key = static_cast<std::uint64_t>(next); next < end; ++next) {
        buffer.writer(lane, key).create(Count{next});
      }
    }
    World world;
    buffer.play(world);
    ASSERT_EQ(world.size(), std::size_t{count});
    for (std::uint32_t index = 0; index < count; ++index) {
      ASSERT_EQ(world.get<Count>(Entity(index, 1)).value, static_cast<int>(index));
    }
  }
}

TEST(Commands, EqualKeysInLanesThatAreEachInOrderGoByTheirOrigin) {
  CommandBuffer buffer(2);
  for (std::uint32_t origin = 0; origin < 40; ++origin) {
    Commands(buffer, {.key = 3, .origin = origin, .lane = 1 - (origin / 10 % 2)})
        .create(Count{static_cast<int>(origin)});
  }
  World world;
  buffer.play(world);
  for (std::uint32_t index = 0; index < 40; ++index) {
    EXPECT_EQ(world.get<Count>(Entity(index, 1)).value, static_cast<int>(index));
  }
}

TEST(Commands, ACopyOfABufferPlaysTheSameCommands) {
  CommandBuffer buffer;
  buffer.writer().create(Count{7});
  CommandBuffer copy = buffer;
  for (CommandBuffer* each : {&buffer, &copy}) {
    World world;
    each->play(world);
    EXPECT_EQ(world.get<Count>(Entity(0, 1)).value, 7);
  }
}

TEST(Commands, ATemporaryIdBecomesTheRealOneInLaterCommandsAndTheirValues) {
  World world;
  const Entity owner = world.create(Count{4});
  CommandBuffer buffer(3);
  const Commands commands = buffer.writer(2);
  const Entity copy = commands.instantiate(owner);
  commands.add(copy, Link{commands.create(Team{8})});
  commands.add(owner, Link{copy});
  EXPECT_FALSE(world.alive(copy));
  buffer.play(world);
  const Entity real = world.get<Link>(owner).other;
  EXPECT_EQ(world.get<Count>(real).value, 4);
  EXPECT_EQ(world.get<Team>(world.get<Link>(real).other).number, 8);
}

TEST(Commands, AnotherBufferOrALaterRecordingRefusesATemporaryId) {
  World world;
  CommandBuffer first;
  CommandBuffer second;
  const Entity temporary = first.writer().create();
  first.play(world);
  for (CommandBuffer* buffer : {&first, &second}) {
    buffer->writer().create();
    buffer->writer().destroy(temporary);
    EXPECT_THROWS(buffer->play(world), "outside the command buffer that created it");
    EXPECT_EQ(buffer->play(world), 0U);
  }
}

TEST(Commands, ACommandOnWhatIsGoneIsSkippedAndCounted) {
  World world;
  const Entity doomed = world.create();
  const Entity bare = world.create();
  CommandBuffer buffer;
  const Commands commands = buffer.writer();
  commands.destroy(doomed);
  commands.destroy(doomed);
  commands.add(doomed, Count{});
  commands.add(commands.instantiate(doomed), Count{});
  commands.set(bare, Count{});
  commands.remove<Count>(bare);
  EXPECT_EQ(buffer.play(world), 5U);
  EXPECT_EQ(world.size(), 1U);
  EXPECT_FALSE(world.has<Count>(bare));
}

TEST(Commands, AddingOverwritesAndTheValueSurvivesALaterRemoval) {
  World world;
  const Entity entity = world.create(Velocity{});
  CommandBuffer buffer;
  buffer.writer().add(entity, Count{1});
  buffer.writer().add(entity, Count{2});
  buffer.writer().remove<Velocity>(entity);
  buffer.play(world);
  EXPECT_EQ(world.get<Count>(entity).value, 2);
  EXPECT_FALSE(world.has<Velocity>(entity));
}

}  // namespace
}  // namespace orrery::test
