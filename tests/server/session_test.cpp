#include <deque>

#include <gmock/gmock.h>

#include <orrery/ecs/query.hpp>

#include "server/replication_fixture.hpp"
#include "support/frames.hpp"

namespace orrery::test {
namespace {

using namespace protocol;
using namespace std::chrono_literals;
using namespace std::string_view_literals;
using server::Session;

class ServerSession : public ReplicationFixture {
 protected:
  void join() {
    session.receive(encode(Hello{.client = "tester"}), now);
    hear();
    publish();
    hear();
  }

  const Transcript& hear() {
    transcript.receive(drain(session));
    return transcript;
  }

  std::optional<Reason> answer_to(Bytes bytes) {
    Session fresh(welcome, feed, now);
    fresh.receive(bytes, now);
    Transcript own;
    own.receive(drain(fresh));
    return own.farewell();
  }

  Session session{welcome, feed, now};
  Transcript transcript;
};

TEST_F(ServerSession, NothingIsSentBeforeHelloAndThenAWelcomeAndKeyframes) {
  world.create(Position{});
  publish();
  EXPECT_TRUE(hear().messages().empty());
  join();
  ASSERT_EQ(transcript.messages().size(), 3U);
  EXPECT_TRUE(std::get<Welcome>(transcript.messages()[0]) == welcome);
  EXPECT_TRUE(std::get<Snapshot>(transcript.messages()[1]).reset);
  EXPECT_EQ(std::get<Block>(transcript.messages()[2]).baseline(), std::nullopt);
}

TEST_F(ServerSession, BadBytesGetAGoodbyeWithTheReason) {
  EXPECT_EQ(answer_to(bytes_of("\x08\0\0\0garbage!"sv)), Reason::malformed);
  EXPECT_EQ(answer_to(bytes_of("\0\0\0\0"sv)), Reason::malformed);
  EXPECT_EQ(answer_to(bytes_of("\1\0\1\0"sv)), Reason::too_large);
  EXPECT_EQ(answer_to(bytes_of("\0\0\1\0"sv)), std::nullopt);
  EXPECT_EQ(answer_to(encode(Hello{7, 9})), Reason::wrong_version);
  EXPECT_EQ(answer_to(encode(Ping{})), Reason::malformed);
  join();
  session.receive(encode(Hello{}), now);
  EXPECT_EQ(hear().farewell(), Reason::malformed);
  EXPECT_EQ(session.complaint(), "a second Hello was sent (tester)");
  EXPECT_EQ(feed.clients(), 0U);
}

TEST_F(ServerSession, AFrameThatEndsEarlyIsTruncated) {
  session.receive(bytes_of("\x08\0\0\0abc"sv), now);
  session.receive_end(now);
  EXPECT_EQ(hear().farewell(), Reason::truncated);
}

TEST_F(ServerSession, AFrameThatTricklesInIsTruncated) {
  join();
  for (const char byte : "\x40\0\0\0a"sv) {
    EXPECT_FALSE(session.ending());
    session.receive(bytes_of({&byte, 1}), now);
    session.check_deadlines(now += 1s);
  }
  EXPECT_EQ(hear().farewell(), Reason::truncated);
}

TEST_F(ServerSession, ASilentStrangerTimesOutAndThenHasAMomentToHearIt) {
  EXPECT_TRUE(session.check_deadlines(now += Session::read_timeout));
  EXPECT_EQ(hear().farewell(), Reason::timed_out);
  EXPECT_FALSE(session.check_deadlines(now + Session::linger));
}

TEST_F(ServerSession, AFloodOfPingsGetsOneAnswer) {
  join();
  for (std::uint64_t token = 1; token <= 1000; ++token) {
    session.receive(encode(Ping{token}), now);
  }
  ASSERT_EQ(hear().all<Pong>().size(), 1U);
  EXPECT_EQ(transcript.all<Pong>()[0].token, 1000U);
}

TEST_F(ServerSession, AFloodOfResyncsGetsOneResetPerSnapshot) {
  join();
  publish();
  for (int count = 0; count < 10; ++count) {
    session.receive(encode(Resync{}), now);
    hear();
  }
  ASSERT_EQ(transcript.all<Snapshot>().size(), 2U);
  EXPECT_TRUE(transcript.all<Snapshot>().back().reset);
}

TEST_F(ServerSession, AClientThatStopsReadingHoldsOneUpdateAndIsDroppedWithAReason) {
  const Entity entity = world.create(Count{});
  join();
  const auto change = [&] {
    world.set(entity, Count{static_cast<int>(tick % 1000) + 1});
    publish();
  };
  change();
  transcript.receive(drain(session, 5));
  const std::size_t held = session.output(now).size();
  const server::TimePoint stalled_at = now;
  while (!session.ending()) {
    change();
    ASSERT_EQ(session.output(now).size(), held);
    session.check_deadlines(now += 50ms);
    ASSERT_LE(now - stalled_at, Session::write_timeout);
  }
  EXPECT_EQ(now - stalled_at, Session::write_timeout);
  EXPECT_EQ(hear().farewell(), Reason::not_reading);
}

TEST_F(ServerSession, AClientThatReadsSlowlyIsKept) {
  world.create(Count{});
  join();
  for (int second = 0; second < 60; ++second) {
    publish();
    drain(session, 1);
    session.check_deadlines(now += 1s);
  }
  EXPECT_FALSE(session.ending());
}

TEST_F(ServerSession, SlowClientsTogetherHoldABoundedAmountAndTheFurthestBehindGoFirst) {
  for (int index = 0; index < 1000; ++index) {
    world.create(Count{index});
  }
  std::deque<Session> slow;
  for (int round = 0; round < 100; ++round) {
    slow.emplace_back(welcome, feed, now).receive(encode(Hello{}), now);
    drain(slow.back(), encode(welcome).size() - 300);
    for (int snapshot = 0; snapshot < 5; ++snapshot) {
      drain(slow.back(), 300);
      Query<Count>(world).each([](Count& count) { ++count.value; });
      publish();
    }
    for (Session& client : slow) {
      client.check_deadlines(now);
    }
  }
  const auto first_kept = std::ranges::find(slow, false, &Session::ending);
  EXPECT_TRUE(std::none_of(first_kept, slow.end(), std::mem_fn(&Session::ending)));
  // Each holds keyframes of its own, of 14 kB, and the budget is 100 kB.
  EXPECT_THAT(slow.end() - first_kept, testing::AllOf(testing::Ge(5), testing::Le(9)));
  EXPECT_THAT(slow.front().complaint(), testing::HasSubstr("too far behind"));
}

TEST_F(ServerSession, ALittleBehindMeansDeltasAndFarBehindMeansKeyframes) {
  join();
  for (const std::size_t missed : {server::Feed::ring_size, server::Feed::ring_size + 1}) {
    for (std::size_t count = 0; count < missed; ++count) {
      publish();
    }
    const std::size_t before = transcript.all<Snapshot>().size();
    hear();
    publish();
    EXPECT_EQ(hear().all<Snapshot>().at(before).reset, missed > server::Feed::ring_size);
    EXPECT_EQ(transcript.all<Snapshot>().back().tick, tick);
  }
}

TEST_F(ServerSession, ClientsShareTheVerySameBytes) {
  const Entity entity = world.create(Count{});
  join();
  Session other(welcome, feed, now);
  other.receive(encode(Hello{}), now);
  drain(other);
  world.set(entity, Count{1});
  publish();
  ASSERT_EQ(session.output(now).size(), 2U);
  ASSERT_EQ(other.output(now).size(), 2U);
  EXPECT_EQ(session.output(now).back().data(), other.output(now).back().data());
}

}  // namespace
}  // namespace orrery::test
