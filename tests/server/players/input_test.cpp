// Per-tick input. In the test game each tick adds the input to the player's x.
#include <cmath>

#include "server/players/play_fixture.hpp"

namespace orrery::test {
namespace {

class Inputs : public PlayFixture {
 protected:
  void push(std::uint64_t tick, double x, std::uint64_t seen = 0) {
    ann->send_input({tick, {{"Push", {{"x", x}}}}}, seen);
  }
  [[nodiscard]] float x() const { return world.get<Position>(ann.entity()).x; }

  Peer& ann = connect();
  std::uint64_t start = world.time().tick;
};

TEST_F(Inputs, EachWaitsForItsTickAndNamesWhatThePlayerSaw) {
  push(start + 3, 0.5, start - 2);
  push(start + 4, 0.25);
  step(2);
  EXPECT_EQ(x(), 0);
  step(1);
  EXPECT_EQ(x(), 0.5);
  EXPECT_EQ(world.get<Player>(ann.entity()).input_tick, start + 3);
  EXPECT_EQ(world.get<Player>(ann.entity()).seen_tick, start - 2);
  step(1);
  EXPECT_EQ(x(), 0.75);
}

TEST_F(Inputs, OfSixThatArriveAtOnceAfterAStallOnlyTheNewestLateOneIsUsed) {
  ann.sends = false;
  for (std::uint64_t index = 1; index <= 6; ++index) {
    push(start + index, static_cast<double>(index) / 8);
  }
  step(4);
  ann.sends = true;
  step(1);
  EXPECT_EQ(x(), 5.0 / 8) << "the player gains no time by stalling";
  step(1);
  EXPECT_EQ(x(), 11.0 / 8);
  EXPECT_TRUE(ann->unconfirmed_inputs().empty());
}

TEST_F(Inputs, ALateOneStillCountsUnlessALaterOneHas) {
  push(start - 3, 1);
  step(1);
  EXPECT_EQ(x(), 1);
  push(start - 4, -1);
  step(1);
  EXPECT_EQ(x(), 2);
}

TEST_F(Inputs, TheLastIsHeldForAQuarterOfASecondAndThenLetGo) {
  push(start + 1, 1);
  step(60);
  EXPECT_EQ(x(), 15);
}

TEST_F(Inputs, ItIsLetGoAtOnceWhenTheConnectionIsLost) {
  push(start + 1, 1);
  step(2);
  ann.cut();
  step(30);
  EXPECT_EQ(x(), 2);
}

TEST_F(Inputs, ASnapshotNamesTheLastThatItIncludesAndHowEarlyTheLatestCame) {
  for (std::uint64_t index = 1; index <= 5; ++index) {
    push(start + index, 1);
  }
  ann.reads = false;
  step();
  const std::vector<std::byte> bytes = drain(*ann.server);
  Transcript transcript;
  transcript.receive(bytes);
  EXPECT_EQ(transcript.all<protocol::Snapshot>().at(0).input_tick, start + 3);
  EXPECT_EQ(transcript.all<protocol::Snapshot>().at(0).input_lead, 4);

  ann.client.receive(bytes, now);
  double predicted = 0;
  ann.client.replica().each(
      [&](client::EntityView own) { predicted = own.number("Position", "x").value_or(0); });
  EXPECT_EQ(predicted, 3);
  for (const client::SentInput& input : ann->unconfirmed_inputs()) {
    predicted += input.inputs.at(0).number("x").value_or(0);
  }
  step(2);
  EXPECT_EQ(x(), predicted);
}

TEST_F(Inputs, AClientWhoseInputComesLateSendsItEarlier) {
  const double before = ann->input_margin();
  push(start - 1, 1);
  step();
  EXPECT_GT(ann->input_margin(), before);
}

TEST_F(Inputs, ANumberIsBroughtIntoRangeAndASeenTickIntoThePast) {
  push(start + 1, 1000, start + 99);
  step(1);
  EXPECT_EQ(x(), 1);
  EXPECT_EQ(world.get<Player>(ann.entity()).seen_tick, start);
}

TEST_F(Inputs, ASeenTickIsAtMostARoundTripTwoSnapshotsAndASecondOld) {
  step(200);
  push(start + 201, 0, start + 140);
  step(1);
  EXPECT_EQ(world.get<Player>(ann.entity()).seen_tick, start + 140);
  push(start + 202, 0, 1);
  step(1);
  EXPECT_EQ(world.get<Player>(ann.entity()).seen_tick, start + 202 - 66);
}

TEST_F(Inputs, OneThatIsNotFiniteOrTooFarAheadIsIgnoredAndThePlayerIsToldWhy) {
  const std::uint64_t before = world.hash();
  push(start + 1, std::nan(""));
  step();
  push(start + 4 + protocol::max_input_lead + 1, 1);
  step(150);
  EXPECT_EQ(world.hash(), before);
  ASSERT_EQ(ann.answers.size(), 2U);
  EXPECT_EQ(ann.answers[0].reason, "Push.x is not finite");
  EXPECT_EQ(ann.answers[1].reason, "an input may be at most 128 ticks ahead");
}

}  // namespace
}  // namespace orrery::test
