#include <deque>

#include <gmock/gmock.h>

#include "server/replication/replication_fixture.hpp"
#include "support/frames.hpp"

namespace orrery::test {
namespace {

using namespace protocol;
using namespace std::chrono_literals;
using namespace std::string_view_literals;
using server::Session;

class ServerSession : public ReplicationFixture {
 protected:
  void greet(const Hello& hello = {.client = "tester"}) {
    session.receive(encode(hello), now);
    hear();
    session.receive(encode(Ack{}), now);
    publish();
    hear();
  }

  const Transcript& hear() {
    transcript.receive(drain(session));
    return transcript;
  }

  std::optional<Reason> answer_to(Bytes bytes) {
    Session fresh(state, now);
    fresh.receive(bytes, now);
    Transcript own;
    own.receive(drain(fresh));
    return own.farewell();
  }

  Session session{state, now};
  Transcript transcript;
};

TEST_F(ServerSession, NothingIsSentBeforeHelloAndThenAWelcomeAndKeyframes) {
  world.create(Position{});
  publish();
  EXPECT_TRUE(hear().messages().empty());
  greet();
  ASSERT_EQ(transcript.messages().size(), 3U);
  EXPECT_TRUE(std::get<Welcome>(transcript.messages()[0]).schema == publisher.schema());
  EXPECT_EQ(std::get<Welcome>(transcript.messages()[0]).extent, (Extent{0, 0, 16, 16}));
  EXPECT_EQ(std::get<Snapshot>(transcript.messages()[1]).lag, 0U);
  EXPECT_EQ(std::get<Block>(transcript.messages()[2]).header.baseline, std::nullopt);
}

TEST_F(ServerSession, OnlyTheCapabilitiesThatBothSidesHaveAreInForce) {
  world.create(Position{});
  greet({.max_version = 500, .capabilities = ~capability::packed});
  EXPECT_EQ(transcript.all<Welcome>().at(0).version, newest_version);
  EXPECT_EQ(transcript.all<Welcome>().at(0).capabilities, capability::timing);
  EXPECT_NE(transcript.all<Block>().at(0).plain, nullptr);
}

TEST_F(ServerSession, BadBytesGetAGoodbyeWithTheReason) {
  EXPECT_EQ(answer_to(bytes_of("\x08\0\0\0garbage!"sv)), Reason::malformed);
  EXPECT_EQ(answer_to(bytes_of("\0\0\0\0"sv)), Reason::malformed);
  EXPECT_EQ(answer_to(bytes_of("\1\0\1\0"sv)), Reason::too_large);
  EXPECT_EQ(answer_to(bytes_of("\0\0\1\0"sv)), std::nullopt);
  EXPECT_EQ(answer_to(encode(Hello{7, 9})), Reason::wrong_version);
  EXPECT_EQ(answer_to(encode(Ping{})), Reason::malformed);
  greet();
  session.receive(encode(Hello{}), now);
  EXPECT_EQ(hear().farewell(), Reason::malformed);
  EXPECT_EQ(session.complaint(), "a second Hello was sent (tester)");
  EXPECT_EQ(state.feed.clients(), 0U);
}

TEST_F(ServerSession, AFrameThatEndsEarlyIsTruncated) {
  session.receive(bytes_of("\x08\0\0\0abc"sv), now);
  session.receive_end(now);
  EXPECT_EQ(hear().farewell(), Reason::truncated);
}

TEST_F(ServerSession, AFrameThatTricklesInIsTruncated) {
  greet();
  for (const char byte : "\x40\0\0\0a"sv) {
    EXPECT_FALSE(session.ending());
    session.receive(bytes_of({&byte, 1}), now);
    session.check_deadlines(now += 1s);
  }
  EXPECT_EQ(hear().farewell(), Reason::truncated);
}

TEST_F(ServerSession, ASilentStrangerTimesOutAndThenHasAMomentToHearIt) {
  EXPECT_TRUE(
      session.check_deadlines(now += server::duration_of(server::Limits().handshake_seconds)));
  EXPECT_EQ(hear().farewell(), Reason::timed_out);
  EXPECT_FALSE(session.check_deadlines(now + Session::linger));
}

TEST_F(ServerSession, AFloodOfPingsGetsOneAnswer) {
  greet();
  for (std::uint64_t token = 1; token <= 1000; ++token) {
    session.receive(encode(Ping{token}), now);
  }
  ASSERT_EQ(hear().all<Pong>().size(), 1U);
  EXPECT_EQ(transcript.all<Pong>()[0].token, 1000U);
}

TEST_F(ServerSession, AFloodOfResyncsGetsOneKeyframePerSnapshot) {
  world.create(Count{});
  greet();
  publish();
  for (int count = 0; count < 10; ++count) {
    session.receive(encode(Resync{}), now);
    hear();
  }
  EXPECT_EQ(transcript.all<Snapshot>().size(), 2U);
  ASSERT_EQ(transcript.all<Block>().size(), 2U);
  EXPECT_EQ(transcript.all<Block>().back().header.baseline, std::nullopt);
}

TEST_F(ServerSession, APongCarriesTheSimulatedTime) {
  greet();
  state.tick_zero_at = now - 90s;
  session.receive(encode(Ping{1}), now);
  EXPECT_EQ(hear().all<Pong>().at(0).clock, 90'000'000'000U);
}

TEST_F(ServerSession, ADeadPeerIsFoundThoughItsSocketTakesEverything) {
  greet();
  const server::TimePoint last_heard_at = now;
  while (!session.ending() && now - last_heard_at < 60s) {
    publish();
    hear();
    session.check_deadlines(now);
  }
  EXPECT_LE(now - last_heard_at, Session::write_timeout + server::SendWindow::echo_interval);
  EXPECT_EQ(hear().farewell(), Reason::not_reading);
}

TEST_F(ServerSession, AClientThatStopsReadingHoldsOneUpdateAndIsDroppedWithAReason) {
  const Entity entity = world.create(Count{});
  greet();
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
    session.check_deadlines(now);
    ASSERT_LE(now - stalled_at, Session::write_timeout);
  }
  EXPECT_EQ(now - stalled_at, Session::write_timeout);
  EXPECT_EQ(hear().farewell(), Reason::not_reading);
}

TEST_F(ServerSession, AClientThatReadsSlowlyIsKept) {
  world.create(Count{});
  greet();
  for (std::uint64_t second = 1; second <= 60; ++second) {
    publish();
    drain(session, 1);
    session.receive(encode(Ping{second, second}), now);
    session.check_deadlines(now += 1s);
  }
  EXPECT_FALSE(session.ending());
}

TEST_F(ServerSession, SlowClientsTogetherHoldABoundedAmount) {
  for (int index = 0; index < 10'000; ++index) {
    world.create(at(static_cast<float>(index) / 5), Count{index});
  }
  join({.encoding = Encoding::plain});
  std::deque<Session> stalled;
  for (int count = 0; count < 200; ++count) {
    stalled.emplace_back(state, now).receive(encode(Hello{.capabilities = 0}), now);
    drain(stalled.back());
  }
  publish();
  std::size_t held = 0;
  for (Session& client : stalled) {
    for (const Bytes frame : client.output(now)) {
      held += frame.size();
    }
  }
  // Each has a window of 64 kB. The budget is 1 MB, and as much again in even shares, each of
  // which may be passed by one block of 3 kB.
  EXPECT_GT(held, 1'000'000U);
  EXPECT_LT(held, 2'000'000U + (200 * 3000));
  stalled.clear();
  EXPECT_EQ(state.feed.room(), 1'000'001U);
}

TEST_F(ServerSession, ALittleBehindMeansDeltasAndFarBehindMeansAKeyframe) {
  const Entity entity = world.create(Count{});
  Viewer& viewer = join();
  for (const std::size_t missed : {server::Channel::max_deltas, server::Channel::max_deltas + 1}) {
    for (std::size_t count = 0; count < missed; ++count) {
      world.set(entity, Count{world.get<Count>(entity).value + 1});
      publish();
    }
    exchange(viewer);
    step();
    EXPECT_EQ(viewer.take_blocks().size(), missed > server::Channel::max_deltas ? 1 : missed);
    EXPECT_EQ(viewer.number(entity, "Count", "value"), world.get<Count>(entity).value);
  }
}

TEST_F(ServerSession, SnapshotsAreSkippedWhileTheIoThreadCollectsNone) {
  const Entity entity = world.create(Count{});
  Viewer& viewer = join();
  for (int count = 1; count <= 100; ++count) {
    world.set(entity, Count{count});
    publisher.publish(++tick);
  }
  state.collect();
  exchange(viewer);
  EXPECT_EQ(viewer.take_blocks().size(), server::Feed::max_backlog);
  step();
  EXPECT_EQ(viewer.number(entity, "Count", "value"), 100);
}

TEST_F(ServerSession, ClientsShareTheVerySameBytes) {
  const Entity entity = world.create(Count{});
  greet();
  Session other(state, now);
  other.receive(encode(Hello{}), now);
  publish();
  drain(other);
  hear();
  world.set(entity, Count{1});
  publish();
  ASSERT_EQ(session.output(now).size(), 2U);
  ASSERT_EQ(other.output(now).size(), 2U);
  EXPECT_EQ(session.output(now).back().data(), other.output(now).back().data());
}

TEST_F(ServerSession, AClientThatDoesNotAskForCompactBlocksGetsNone) {
  world.create(Position{});
  greet({.capabilities = capability::packed});
  EXPECT_EQ(transcript.all<Welcome>().at(0).capabilities, capability::packed);
  EXPECT_FALSE(transcript.all<Block>().at(0).compact);
  Viewer& other = connect({}, {});
  step();
  EXPECT_TRUE(other.take_blocks().at(0).compact);
}

TEST_F(ServerSession, WhatASocketHasNotTakenByTheNextSweepIsCopied) {
  const Entity entity = world.create(Count{});
  greet();
  world.set(entity, Count{1});
  publish();
  const Bytes shared = session.output(now).back();
  const std::vector<std::byte> block(shared.begin(), shared.end());
  session.check_deadlines(now);
  EXPECT_NE(session.output(now).back().data(), shared.data());
  for (int count = 2; count < 100; ++count) {
    world.set(entity, Count{count});
    publish();
  }
  EXPECT_THAT(session.output(now).back(), testing::ElementsAreArray(block));
}

TEST_F(ServerSession, ALargeBlockIsNeverCopied) {
  world.create_many(4000, Count{});
  greet({.capabilities = 0});
  session.receive(encode(Resync{}), now);
  session.receive(encode(Ack{tick}), now);
  publish();
  const Bytes shared = session.output(now).back();
  ASSERT_GE(shared.size(), server::EncodedBlock::large_bytes);
  session.check_deadlines(now);
  EXPECT_EQ(session.output(now).back().data(), shared.data());
}

TEST_F(ServerSession, ItWaitsForItsIoThreadAndThenFollowsTheWorldFromThere) {
  const Entity entity = world.create(Count{});
  const Viewer& first = join();
  world.set(entity, Count{1});
  step();

  const server::TokenVerifier verifier;
  int accepted = 0;
  Session second(
      [this](const std::string&) {
        return std::shared_ptr<server::ServerState>(std::shared_ptr<void>(), &state);
      },
      [&](Session&, const auto&) { ++accepted; }, verifier, {}, now);
  client::Session client("test", {});
  client.ping(now);
  second.receive(client.take_output(), now);
  EXPECT_EQ(accepted, 1);
  EXPECT_FALSE(second.wants_input());
  EXPECT_TRUE(second.output(now).empty());

  second.enter(3, now);
  EXPECT_EQ(server::io_thread_of(second.id()), 3U);
  for (const int value : {2, 3}) {
    world.set(entity, Count{value});
    step();
    state.collect(3);
    const std::vector<std::byte> bytes = drain(second);
    transcript.receive(bytes);
    client.receive(bytes, now);
    ASSERT_TRUE(client.in_step());
    client.replica().each([&](auto seen) { EXPECT_EQ(seen.number("Count", "value"), value); });
    EXPECT_EQ(first.number(entity, "Count", "value"), value);
  }
  EXPECT_EQ(transcript.all<Pong>().size(), 1U) << "the ping came together with the hello";
}

}  // namespace
}  // namespace orrery::test
