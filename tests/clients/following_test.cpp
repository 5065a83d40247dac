// What a session keeps and forgets when it is sent to another world.
// tests/languages/matches_test.py has the rules for where it goes.
#include <algorithm>

#include <gtest/gtest.h>

#include <orrery/client/interpolation.hpp>

#include "session.hpp"
#include "support/test_stream.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using namespace protocol;

class Following : public testing::Test {
 protected:
  void send(const Frame& frame) { session.receive(frame, {}); }

  void enter(std::uint64_t entity, std::uint64_t last_command = 0) {
    send(encode(Welcome{.tick_rate = 60,
                        .schema = schema,
                        .structs = {{"Entry", Use::join}, {"Wave", Use::command}},
                        .durable = true}));
    send(encode(Admitted{entity, "secret", last_command}));
  }

  void show(std::uint64_t tick, Word x) {
    TestStream stream{schema, 1};
    stream.set(stream.enter(1), 0, {x});
    send(encode(Snapshot{tick, 1}));
    send(stream.keyframe(tick));
    interpolation.record(session.replica());
  }

  void move() {
    EXPECT_THROWS(send(encode(Goodbye{Reason::moved, "onward", {.world = "cave"}})), "onward");
    session.restart();
  }

  template <class Message>
  std::vector<Message> said() {
    std::vector<Message> found;
    const std::vector<std::byte> output = session.take_output();
    FrameReader reader(max_client_payload);
    for (Bytes rest = output; !rest.empty() && reader.read(rest);) {
      const ClientMessage message = decode_client_message(reader.payload());
      if (const auto* wanted = std::get_if<Message>(&message)) {
        found.push_back(*wanted);
      }
    }
    return found;
  }

  Schema schema{{"Position", {{"x"}}}};
  client::Session session{"test", {.join = Fields()}};
  client::Interpolation interpolation;
};

TEST_F(Following, NothingGlidesFromOneWorldIntoTheNext) {
  enter(1);
  show(10, 0);
  move();
  enter(1);
  EXPECT_EQ(session.replica().size(), 0U);
  EXPECT_EQ(session.replica().tick(), 0U);
  show(20, 10);
  EXPECT_FALSE(interpolation.at(1, 15));
  EXPECT_EQ(interpolation.at(1, 20).value_or(client::Pose{}).position[0], 10);
}

TEST_F(Following, OnlyTheCommandsThatDidNotComeAlongAreSentAgain) {
  enter(1);
  session.participant().send({"Wave", {}});
  session.participant().send({"Wave", {}});
  session.take_output();
  send(encode(Answers{{{1, Outcome::accepted, 9000}, {2, Outcome::accepted, 9001}}}));
  move();
  enter(2, 1);
  const std::vector<Commands> batches = said<Commands>();
  ASSERT_FALSE(batches.empty());
  EXPECT_EQ(batches.back().first, 2U);
  EXPECT_EQ(batches.back().values.size(), 1U);
  EXPECT_EQ(session.participant().durable_command(), 1U);
}

TEST_F(Following, APlayerThatIsSentOnAsItLeavesLeavesTheNextWorld) {
  enter(1);
  session.participant().leave();
  EXPECT_EQ(said<Leave>().size(), 1U);
  move();
  enter(2);
  EXPECT_EQ(said<Leave>().size(), 1U);
}

TEST_F(Following, AReplicaThatIsTakenInTheQueueShowsTheMatch) {
  session = client::Session("test", {.queue = "duel"});
  const client::Replica& replica = session.replica();
  move();
  enter(1);
  show(5, 7);
  ASSERT_EQ(replica.size(), 1U);
  replica.each([](client::EntityView entity) { EXPECT_EQ(entity.number("Position", "x"), 7); });
}

TEST_F(Following, DirectionsThatMakeNoSenseAreRefused) {
  EXPECT_THROWS(send(encode(Waiting{1, 2})), "out of turn");
  session.restart();
  EXPECT_THROWS(send(encode(Goodbye{Reason::moved, ""})), "with no world");
  session.restart();
  EXPECT_THROWS(send(encode(Goodbye{Reason::moved, "", {.world = "cave", .host = "a\x1b[2J"}})),
                "a bad host");
}

}  // namespace
}  // namespace orrery::test
