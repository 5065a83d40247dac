// A client that is far behind gets keyframes in place of deltas, and must still be able to tell the
// dead from those that left.
#include "replication/death_log.hpp"
#include "server/replication/replication_fixture.hpp"

namespace orrery::test {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

class MissedDeaths : public ReplicationFixture {
 protected:
  /// So many deltas go by, with no client reading, that none can be caught up with.
  void pass_unread(int snapshots = 70) {
    for (; snapshots > 0; --snapshots) {
      for (const Entity busy : busy_ones) {
        world.set(busy, Lamp{static_cast<double>(tick)});
      }
      publish();
    }
  }

  std::vector<std::string> removals_heard_by(Viewer& viewer) {
    step(20);
    EXPECT_TRUE(viewer.client.in_step());
    std::vector<std::string> events = viewer.take_events();
    std::erase_if(events, [](const std::string& event) { return event.starts_with("changed"); });
    return events;
  }

  std::vector<Entity> busy_ones{world.create(at(1), Lamp{}), world.create(at(301), Lamp{})};
};

TEST_F(MissedDeaths, OneThatDiedIsDestroyedAndOneThatWentAwayHasLeft) {
  const Entity victim = world.create(at(2));
  const Entity walker = world.create(at(3));
  Viewer& viewer = join({.views = {square(0, 0, 40)}});
  world.destroy(victim);
  pass_unread();
  EXPECT_THAT(removals_heard_by(viewer), ElementsAre("destroyed"));
  world.set(walker, at(900));
  pass_unread();
  EXPECT_THAT(removals_heard_by(viewer), ElementsAre("left"));
}

TEST_F(MissedDeaths, ItMayHaveDiedInAnotherCellThanTheClientLastSawItIn) {
  const Entity victim = world.create(at(2));
  Viewer& viewer = join();
  world.set(victim, at(302));
  pass_unread(3);
  world.destroy(victim);
  pass_unread();
  EXPECT_THAT(removals_heard_by(viewer), ElementsAre("destroyed"));
}

TEST_F(MissedDeaths, ThousandsAreAllHeardOf) {
  std::vector<Entity> victims;
  victims.reserve(5000);
  for (int index = 0; index < 5000; ++index) {
    victims.push_back(world.create(at(2)));
  }
  Viewer& viewer = join();
  for (const Entity victim : victims) {
    world.destroy(victim);
  }
  pass_unread();
  EXPECT_EQ(removals_heard_by(viewer), std::vector<std::string>(5000, "destroyed"));
}

TEST_F(MissedDeaths, ItsStreamMayBeGoneByThen) {
  const Entity victim = world.create(at(600));
  Viewer& viewer = join();
  world.destroy(victim);
  pass_unread(1000);
  viewer.take_blocks();
  EXPECT_THAT(removals_heard_by(viewer), ElementsAre("destroyed"));
  viewer.take_blocks();
  EXPECT_TRUE(std::ranges::any_of(viewer.transcript.all<protocol::Snapshot>(),
                                  [](const auto& own) { return !own.dropped.empty(); }));
}

TEST_F(MissedDeaths, OneThatDiedAfterTheClientLostTheRightToSeeItHasOnlyLeft) {
  const Entity seat = world.create(Seat{.teams = 1});
  const Entity before = world.create(at(2), Audience{1});
  const Entity after = world.create(at(3), Audience{1});
  join_at(world.create(Seat{.teams = 1}));
  Viewer& viewer = join_at(seat);
  world.destroy(before);
  pass_unread(3);
  world.set(seat, Seat{.teams = 2});
  pass_unread(1);
  world.destroy(after);
  pass_unread(3);
  // Another change of its streams must not let the later death in.
  world.create(at(700));
  pass_unread();
  EXPECT_THAT(removals_heard_by(viewer), UnorderedElementsAre("destroyed", "left", "entered"));
}

TEST(DeathLog, OfManyItListsTheFirstInEachSlotAndItForgetsTheOld) {
  server::DeathLog log;
  for (std::uint64_t version = 1; version <= 100; ++version) {
    const std::array deaths{server::Death{version, 0}, server::Death{1000 + version, 7}};
    log.add({{5}, {}, version, version, {}, false, deaths}, version);
  }
  const auto since = [&](std::uint64_t version) {
    std::vector<std::uint64_t> ids;
    log.list(log.latest_in(5), {.version = version}, ids);
    return ids;
  };
  EXPECT_THAT(since(10), ElementsAre(11, 1011));
  EXPECT_THAT(since(98), ElementsAre(99, 1099, 100, 1100));
  log.forget_old(100 + server::DeathLog::max_snapshots);
  EXPECT_THAT(since(10), ElementsAre(100, 1100));
  log.forget_old(101 + server::DeathLog::max_snapshots);
  EXPECT_EQ(log.latest_in(5), 0);
}

}  // namespace
}  // namespace orrery::test
