#include "ecs/kinds.hpp"
#include "ecs/schedule_fixture.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using testing::ElementsAre;

class PlaybackPoints : public ScheduleFixture {
 protected:
  PlaybackPoints() { world.add<Digit>(log); }
  std::vector<int> logged() { return digits_of(world.read_buffer<Digit>(log)); }

  Entity log = world.create(Marked{});
};

template <int Value, class Recorder = Commands>
void defer(Entity log, With<Marked>, Recorder commands) {
  commands.append(log, Digit{Value});
}

template <int Value>
void log_now(Buffer<Digit> log) {
  log.push_back({Value});
}

TEST_F(PlaybackPoints, EachOfTheFiveComesAtItsPlaceInTheTick) {
  using enum Playback;
  module.system<defer<5, CommandsAt<begin_presentation>>>("e").in("Initialization");
  module.system<defer<4, CommandsAt<end_simulation>>>("d").in("Initialization");
  module.system<defer<3, CommandsAt<begin_simulation>>>("c").in("Initialization");
  module.system<defer<2, CommandsAt<end_initialization>>>("b").in("Initialization");
  module.system<defer<1, CommandsAt<begin_initialization>>>("a").in("Initialization");
  module.system<log_now<-3>>("presentation").in("Presentation");
  module.system<log_now<-2>>("simulation");
  module.system<log_now<-1>>("initialization").in("Initialization");
  schedule().tick();
  schedule().tick();
  EXPECT_THAT(logged(), ElementsAre(-1, 2, 3, -2, 4, 5, -3, 1, -1, 2, 3, -2, 4, 5, -3));
}

TEST_F(PlaybackPoints, PlainCommandsPlayAtTheNextPoint) {
  module.system<defer<1>>("a").in("Initialization");
  module.system<defer<2>>("b");
  module.system<defer<3>>("c").in("Presentation");
  module.system<log_now<-2>>("simulation");
  module.system<log_now<-3>>("presentation").in("Presentation");
  schedule().tick();
  schedule().tick();
  EXPECT_THAT(logged(), ElementsAre(1, -2, 2, -3, 3, 1, -2, 2, -3));
}

TEST_F(PlaybackPoints, CommandsThatWaitOutliveTheirSystem) {
  module.system<defer<7>>("late").in("Presentation");
  schedule().tick();
  schedule().replace(Module{});
  schedule().tick();
  schedule().tick();
  EXPECT_THAT(logged(), ElementsAre(7));
}

TEST_F(PlaybackPoints, AGivenSortKeyOrdersCommandsAndEqualKeysGoByEntity) {
  module.system<[](const Count& count, const Link& link, Commands commands) {
    commands.keyed(static_cast<std::uint64_t>(2 - (count.value / 1000)))
        .append(link.other, Digit{count.value});
  }>("keyed");
  std::vector<int> expected;
  for (int value = 0; value < 3000; ++value) {
    world.create(Count{value}, Link{log}, Team{value % 5});
    expected.push_back((value % 1000) + (1000 * (2 - (value / 1000))));
  }
  schedule().tick();
  EXPECT_EQ(logged(), expected);
}

TEST_F(PlaybackPoints, ASystemOverSpansMustGiveSortKeys) {
  module.system<[](std::span<const Entity> entities, const Time& time, Commands commands) {
    (time.tick == 1 ? commands : commands.keyed(entities[0].id())).destroy(entities[0]);
  }>("spans");
  EXPECT_THROWS(schedule().tick(), "system 'spans' failed: code that works on spans must give");
  schedule().tick();
  EXPECT_FALSE(world.alive(log));
}

TEST_F(PlaybackPoints, ATemporaryIdIsRemappedInComponentsBuffersAndSharedValues) {
  module.system<[](Entity self, Buffer<Stop> own, Commands commands) {
    const Entity made = commands.create(Count{1});
    commands.add(self, Link{made});
    commands.add(self, Leader{made});
    commands.add<Stop>(made, std::array{Stop{0, self}, Stop{1, made}});
    own.push_back({2, made});
  }>("make");
  world.add<Stop>(log);
  schedule().tick();
  const Entity made = world.get<Link>(log).other;
  EXPECT_EQ(world.get<Count>(made).value, 1);
  EXPECT_EQ(world.get<Leader>(log).entity, made);
  EXPECT_EQ(world.read_buffer<Stop>(made)[1].guard, made);
  EXPECT_EQ(world.read_buffer<Stop>(log)[0].guard, made);
}

TEST_F(PlaybackPoints, ATemporaryIdCannotBeUsedBeforeItsCreationIsPlayed) {
  CommandBuffer buffer;
  buffer.writer(0, 1).destroy(buffer.writer(0, 2).create());
  EXPECT_THROWS(buffer.play(world), "under a lower sort key");
}

// The address sanitizer is what finds a leak or a second free here.
TEST_F(PlaybackPoints, HeapBuffersAreFreedOnceByDeferredRemovalOrAnUnplayedBuffer) {
  const std::vector<Entity> entities = world.create_many(3, Count{});
  for (const Entity entity : entities) {
    world.add<Digit>(entity, std::vector<Digit>(50, {static_cast<int>(entity.index())}));
    world.add<Stop>(entity, std::vector<Stop>(50));
  }
  CommandBuffer buffer;
  buffer.writer().remove<Digit>(entities[0]);
  buffer.writer().remove<Stop>(entities[0]);
  buffer.writer().destroy(entities[1]);
  buffer.writer().destroy(entities[1]);
  EXPECT_EQ(buffer.play(world), 1U);
  CommandBuffer().writer().add<Digit>(entities[2], std::vector<Digit>(500));
  EXPECT_FALSE(world.has<Digit>(entities[0]) || world.has<Stop>(entities[0]));
  EXPECT_EQ(digits_of(world.read_buffer<Digit>(entities[2])), std::vector(50, 3));
}

TEST_F(PlaybackPoints, AStoredTemporaryIdFollowsWhatLaterSystemsDoToIt) {
  module.system<[](Buffer<Stop> own, Link& link, Commands commands) {
    own.push_back({1, commands.create(Count{1})});
    link.other = commands.create(Count{2});
  }>("store");
  module.system<[](Buffer<Stop> own, Link& link, const Time& time, Commands commands) {
    own.erase(0);
    link.other = time.tick == 1 ? Entity{} : commands.create(Count{3});
  }>("disturb");
  world.append(log, Stop{});
  world.add<Link>(log);
  schedule().tick();
  EXPECT_EQ(world.get<Count>(world.read_buffer<Stop>(log)[0].guard).value, 1);
  EXPECT_EQ(world.get<Link>(log).other, Entity{});
  schedule().tick();
  EXPECT_EQ(world.get<Count>(world.get<Link>(log).other).value, 3);
}

TEST_F(PlaybackPoints, ATemporaryIdGoesIntoASharedValueOnlyByCommand) {
  CommandBuffer buffer;
  EXPECT_THROWS(world.create(Leader{buffer.writer().create()}), "only by a command");
  EXPECT_EQ(world.size(), 1U);
}

TEST_F(PlaybackPoints, ACreationThatIsRefusedLeavesNothingBehind) {
  world.add<Total>(log);
  CommandBuffer buffer;
  buffer.writer().create(Count{}, Total{});
  buffer.writer().add<Count>(buffer.writer().create(Position{}, Parent{Entity(7, 7)}));
  EXPECT_EQ(buffer.play(world), 3U);
  EXPECT_EQ(world.size(), 1U);
}

}  // namespace
}  // namespace orrery::test
