#include "session.hpp"

#include <algorithm>

#include <gtest/gtest.h>
#include <malloc.h>

#include "support/test_stream.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using namespace protocol;
using namespace std::chrono_literals;

class ClientSession : public testing::Test {
 protected:
  void send(const Frame& frame) { session.receive(frame, now); }

  void send(Snapshot snapshot, const std::vector<Frame>& blocks) {
    snapshot.blocks = static_cast<std::uint32_t>(blocks.size());
    send(encode(snapshot));
    std::ranges::for_each(blocks, [&](const Frame& block) { send(block); });
  }

  void welcome() {
    send(encode(Welcome{.tick_rate = 60, .schema = schema}));
    session.take_output();
  }

  static TestStream& with(TestStream& stream, std::uint64_t id) {
    stream.set(stream.enter(id), 0, {0x1234'5678});
    return stream;
  }

  Frame damaged_keyframe(std::uint64_t tick) {
    Frame frame = first.keyframe(tick, {Encoding::plain});
    std::ranges::search(frame, bytes_of("\x78\x56\x34\x12")).front() ^= std::byte{1};
    return frame;
  }

  Schema schema{{"Count", {{"value"}}}};
  TestStream first{schema, 1};
  TestStream second{schema, 2};
  client::Session session{"test", {.max_memory = 1 << 20}};
  client::Clock::time_point now;
};

TEST_F(ClientSession, ASnapshotIsAppliedWholeOrNotAtAll) {
  welcome();
  send(encode(Snapshot{3, 2}));
  send(with(first, 10).keyframe(3));
  EXPECT_EQ(session.replica().size(), 0U);
  send(with(second, 11).keyframe(3));
  EXPECT_EQ(session.replica().size(), 2U);
  EXPECT_EQ(session.replica().tick(), 3U);
  send({6}, {});
  EXPECT_EQ(session.replica().tick(), 6U);
  EXPECT_EQ(session.statistics().snapshots, 2U);
}

TEST_F(ClientSession, AWrongChecksumIsCountedOnceAndThatStreamIsAskedForAgain) {
  welcome();
  with(first, 10);
  send({3}, {damaged_keyframe(3), with(second, 20).keyframe(3)});
  send({6}, {with(first, 11).delta(6, {Encoding::plain})});
  EXPECT_EQ(session.statistics().desyncs, 1U);
  EXPECT_EQ(session.replica().size(), 1U) << "the other stream must be kept";
  EXPECT_FALSE(session.in_step());
  EXPECT_EQ(session.take_output(), encode(Resync{{1}}));

  send({9}, {first.keyframe(6)});
  EXPECT_EQ(session.replica().size(), 3U);
  EXPECT_TRUE(session.in_step());
}

TEST_F(ClientSession, ItGivesUpOnAServerWhoseKeyframesKeepFailing) {
  welcome();
  with(first, 10);
  send({3}, {damaged_keyframe(3)});
  send({6}, {});
  send({9}, {damaged_keyframe(9)});
  EXPECT_THROWS(send({12}, {damaged_keyframe(12)}), "keep failing");
}

TEST_F(ClientSession, ItEchoesOnlyTheSnapshotsThatAskForIt) {
  welcome();
  send({3}, {});
  EXPECT_TRUE(session.take_output().empty());
  send({.tick = 6, .echo = true}, {});
  EXPECT_EQ(session.take_output(), encode(Ack{6}));
}

TEST_F(ClientSession, ItIsInStepOnlyWhenNothingLagsAndItsLatestViewsAreInForce) {
  welcome();
  send({.tick = 3, .lag = 3}, {});
  EXPECT_FALSE(session.in_step());
  session.set_views({});
  send({.tick = 6}, {});
  EXPECT_FALSE(session.in_step());
  send({.tick = 9, .views_serial = 1}, {});
  EXPECT_TRUE(session.in_step());
}

TEST_F(ClientSession, APongGivesTheRoundTrip) {
  welcome();
  now += 7ms;
  send(encode(Pong{99}));
  EXPECT_EQ(session.statistics().round_trip, 0ms);
  send(encode(Pong{1}));
  EXPECT_EQ(session.statistics().round_trip, 7ms);
}

TEST_F(ClientSession, TheClockGoesByTheQuickestTripAndFollowsAServerThatDropsTicks) {
  welcome();
  std::uint64_t token = 1;
  client::Clock::duration ahead = 100s;
  const auto trip = [&](client::Clock::duration there, client::Clock::duration back) {
    session.ping(now);
    const auto clock = (now + there + ahead).time_since_epoch();
    now += there + back;
    send(encode(Pong{++token, static_cast<std::uint64_t>(clock.count())}));
  };
  const auto error = [&] {
    const std::chrono::duration<double> truth = now.time_since_epoch() + ahead;
    return session.server_tick(now) - (60 * truth.count());
  };
  trip(10ms, 400ms);
  trip(10ms, 10ms);
  trip(300ms, 10ms);
  now += 5s;
  EXPECT_NEAR(error(), 0, 0.01);
  ahead -= 2s;
  trip(20ms, 20ms);
  EXPECT_NEAR(error(), 0, 0.01);
}

TEST_F(ClientSession, AServerCannotMakeItAllocatePastItsLimit) {
  welcome();
  const auto open_streams = [&] {
    for (std::uint64_t id = 1; id < 100'000; ++id) {
      send({id}, {TestStream(schema, id).keyframe(id)});
    }
  };
  EXPECT_THROWS(open_streams(), "this client's limit of 1048576 bytes");
  EXPECT_EQ(session.replica().size(), 0U);
}

TEST_F(ClientSession, ASnapshotThatNeverEndsIsRefusedAtTheLimit) {
  welcome();
  const Frame block = first.keyframe(1);
  send(encode(Snapshot{1, UINT32_MAX}));
  const auto flood = [&] {
    for (int count = 0; count < 100'000; ++count) {
      send(block);
    }
  };
  EXPECT_THROWS(flood(), "this client's limit");
}

TEST_F(ClientSession, TheMemoryThatItKeepsForBlocksCountsAgainstItsLimit) {
  constexpr std::size_t limit = std::size_t{2} << 20;
  constexpr std::uint32_t blocks = 200;
  session = client::Session("test", {.max_memory = limit});
  welcome();
  const Frame small = first.keyframe(1, {.compact = true});
  std::vector<std::byte> padded = payload_of(small);
  padded.resize(30'000);
  const Frame large = make_frame(padded);
  const std::size_t before = mallinfo2().uordblks;
  // Each snapshot has its large block in another place, and its last one comes apart.
  for (std::uint32_t place = 0; place < blocks; ++place) {
    Frame bytes = encode(Snapshot{1, blocks + 1});
    for (std::uint32_t index = 0; index < blocks; ++index) {
      std::ranges::copy(index == place ? large : small, std::back_inserter(bytes));
    }
    send(bytes);
    send(small);
  }
  EXPECT_EQ(session.statistics().snapshots, blocks);
  EXPECT_LE(mallinfo2().uordblks, before + limit);
}

TEST_F(ClientSession, AGoodbyeIsReportedAsPrintableText) {
  EXPECT_THROWS(send(encode(Goodbye{Reason::other, "bye\x1b[2J"})), R"(bye\x1b[2J)");
}

TEST_F(ClientSession, MessagesOutOfTurnAreRefused) {
  EXPECT_THROWS(send(encode(Snapshot{})), "out of turn");
  EXPECT_THROWS(send(encode(Welcome{.version = 99})), "version 99");
  welcome();
  EXPECT_THROWS(send(encode(Welcome{})), "a second Welcome");
  EXPECT_THROWS(send(first.keyframe(1)), "outside a snapshot");
}

}  // namespace
}  // namespace orrery::test
