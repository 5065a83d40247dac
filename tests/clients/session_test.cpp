#include "session.hpp"

#include <algorithm>

#include <gtest/gtest.h>

#include <orrery/protocol/stream_writer.hpp>

#include "support/frames.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using namespace protocol;
using namespace std::chrono_literals;

class ClientSession : public testing::Test {
 protected:
  void send(const Frame& frame) { session.receive(frame, now); }

  void welcome() {
    send(encode(Welcome{.schema = schema}));
    session.take_output();
  }

  static Frame block_of(StreamWriter& writer, std::uint64_t id, std::uint64_t tick) {
    writer.set(writer.enter(id), 0, std::vector<Word>{0x1234'5678});
    Frame frame = writer.encode_changes(tick);
    writer.commit(tick);
    return frame;
  }

  Schema schema{{"Count", {{"value"}}}};
  StreamWriter first{schema, 1};
  StreamWriter second{schema, 2};
  client::Session session{"test"};
  client::Clock::time_point now;
};

TEST_F(ClientSession, ASnapshotIsAppliedWholeOrNotAtAll) {
  welcome();
  send(encode(Snapshot{3, 2, true}));
  send(block_of(first, 10, 3));
  EXPECT_EQ(session.replica().size(), 0U);
  send(block_of(second, 11, 3));
  EXPECT_EQ(session.replica().size(), 2U);
  EXPECT_EQ(session.replica().tick(), 3U);
  send(encode(Snapshot{6, 0, false}));
  EXPECT_EQ(session.replica().tick(), 6U);
  EXPECT_EQ(session.statistics().snapshots, 2U);
}

TEST_F(ClientSession, AWrongChecksumIsCountedOnceAndTheStateIsAskedForAgain) {
  welcome();
  Frame damaged = block_of(first, 10, 3);
  std::ranges::search(damaged, bytes_of("\x78\x56\x34\x12")).front() ^= std::byte{1};
  send(encode(Snapshot{3, 1, true}));
  send(damaged);
  send(encode(Snapshot{6, 1, false}));
  send(block_of(first, 11, 6));
  EXPECT_EQ(session.statistics().desyncs, 1U);
  EXPECT_EQ(session.replica().size(), 0U);
  EXPECT_FALSE(session.in_step());
  EXPECT_EQ(session.take_output(), encode(Resync{}));

  send(encode(Snapshot{9, 1, true}));
  send(first.encode_keyframe());
  EXPECT_EQ(session.replica().size(), 2U);
}

TEST_F(ClientSession, ItGivesUpOnAServerWhoseResetsKeepFailing) {
  welcome();
  block_of(first, 10, 3);
  const Frame baseless = block_of(first, 11, 6);
  const auto reset = [&] {
    send(encode(Snapshot{6, 1, true}));
    send(baseless);
  };
  reset();
  reset();
  EXPECT_THROWS(reset(), "keep failing");
}

TEST_F(ClientSession, APongGivesTheRoundTrip) {
  welcome();
  now += 7ms;
  send(encode(Pong{99}));
  EXPECT_EQ(session.statistics().round_trip, 0ms);
  send(encode(Pong{1}));
  EXPECT_EQ(session.statistics().round_trip, 7ms);
}

TEST_F(ClientSession, AGoodbyeIsReportedAsPrintableText) {
  EXPECT_THROWS(send(encode(Goodbye{Reason::other, "bye\x1b[2J"})), R"(bye\x1b[2J)");
}

TEST_F(ClientSession, MessagesOutOfTurnAreRefused) {
  EXPECT_THROWS(send(encode(Snapshot{})), "out of turn");
  EXPECT_THROWS(send(encode(Welcome{.version = 99})), "version 99");
  welcome();
  EXPECT_THROWS(send(encode(Welcome{})), "a second Welcome");
  EXPECT_THROWS(send(block_of(first, 1, 1)), "outside a snapshot");
}

}  // namespace
}  // namespace orrery::test
