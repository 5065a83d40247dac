// Slow links, simulated: the buffer on the way is endless, so only echoes tell the server anything.
#include <orrery/ecs/query.hpp>
#include <orrery/ecs/random.hpp>

#include "server/replication/replication_fixture.hpp"

namespace orrery::test {
namespace {

class FlowControl : public ReplicationFixture {
 protected:
  FlowControl() {
    for (int index = 0; index < 6400; ++index) {
      const int row = index / 80;
      movers.push_back(world.create(
          at(static_cast<float>((index % 80 * 2) - 79), static_cast<float>((row * 2) - 79))));
    }
  }

  void jiggle() {
    Query<Position>(world).each([&](Position& position) { position.y = random.uniform(0, 0.1F); });
  }

  /// Runs for some snapshots, with the slow client's link passing so many bytes in each.
  void run(int snapshots, std::size_t rate) {
    for (; snapshots > 0; --snapshots) {
      jiggle();
      step();
      const std::vector<std::byte> sent = drain(slow.server);
      on_the_way.insert(on_the_way.end(), sent.begin(), sent.end());
      const auto end = on_the_way.begin() +
                       std::ssize(std::span(on_the_way).first(std::min(rate, on_the_way.size())));
      slow.client.receive({on_the_way.begin(), end}, now);
      on_the_way.erase(on_the_way.begin(), end);
      if (tick % 20 == 0) {
        slow.client.ping(now);
      }
      answers.push_back(slow.client.take_output());
      for (; answers.size() > latency; answers.pop_front()) {
        slow.server.receive(answers.front(), now);
      }
      slow.server.check_deadlines(now);
      ASSERT_FALSE(slow.server.ending());
    }
  }

  /// In snapshots.
  [[nodiscard]] std::uint64_t age_of(Entity entity) const {
    const auto seen = slow.client.replica().find(entity.id());
    return tick - (seen ? seen->tick() : 0);
  }

  std::size_t bytes_needed() {
    const Viewer& viewer = join({.on_snapshot = [](const client::Replica&) {}});
    run(10, unlimited);
    return viewer.received.size() / 10;
  }

  Random random{1};
  std::vector<Entity> movers;
  Viewer slow{*this, {.views = {square(8, 8, 1000)}, .on_snapshot = [](const client::Replica&) {}}};
  std::vector<std::byte> on_the_way;
  std::deque<std::vector<std::byte>> answers;
  std::size_t latency = 0;
};

TEST_F(FlowControl, OnATenthOfTheBandwidthTheCentreStaysFreshNothingStarvesAndItCatchesUp) {
  const std::size_t tenth = bytes_needed() / 10;
  const Entity centre = movers[(43 * 80) + 43];
  run(200, tenth);
  const std::uint64_t settled_at = tick;
  for (int snapshot = 0; snapshot < 500; ++snapshot) {
    run(1, tenth);
    ASSERT_LE(age_of(centre), 12U);
    ASSERT_FALSE(slow.client.in_step());
    ASSERT_TRUE(viewers.front().client.in_step() &&
                viewers.front().client.replica().tick() == tick);
  }
  for (const Entity entity : movers) {
    ASSERT_LT(age_of(entity), tick - settled_at);
  }
  run(12, unlimited);
  EXPECT_TRUE(slow.client.in_step());
  EXPECT_EQ(slow.client.statistics().desyncs, 0U);
}

TEST_F(FlowControl, ALinkThatSlowsAllAtOnceIsGivenLessThanASecondMore) {
  const std::size_t needed = bytes_needed();
  run(60, unlimited);
  run(60, 0);
  EXPECT_LT(on_the_way.size(), 20 * needed);
}

TEST_F(FlowControl, ALongRoundTripIsNotTakenForASlowLink) {
  latency = 14;
  run(80, unlimited);
  for (int snapshot = 0; snapshot < 40; ++snapshot) {
    run(1, unlimited);
    ASSERT_EQ(slow.client.replica().tick(), tick);
    ASSERT_TRUE(slow.client.in_step());
  }
}

TEST_F(FlowControl, AClientOnATrickleIsKeptForAsLongAsItReads) {
  run(400, 5);
  EXPECT_EQ(slow.client.statistics().snapshots, 0U) << "its first snapshot is still on the way";
}

TEST_F(FlowControl, AClientAtEaseIsAskedForFewEchoes) {
  Viewer& viewer = join({.views = {square(8, 8, 4)}});
  run(40, unlimited);
  viewer.take_blocks();
  const auto snapshots = viewer.transcript.all<protocol::Snapshot>();
  EXPECT_EQ(snapshots.size(), 40U);
  EXPECT_EQ(std::ranges::count_if(snapshots, &protocol::Snapshot::echo), 8);
}

}  // namespace
}  // namespace orrery::test
