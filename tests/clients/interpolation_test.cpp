#include <cmath>

#include <gtest/gtest.h>

#include <orrery/client/interpolation.hpp>

#include "support/test_stream.hpp"
#include "writable_replica.hpp"

namespace orrery::test {
namespace {

using namespace protocol;

class Interpolating : public testing::Test {
 protected:
  Interpolating() { stream.enter(1); }

  void record(std::uint64_t tick, std::optional<Word> x = std::nullopt) {
    if (x) {
      stream.set(0, 0, {*x});
    }
    apply_snapshot(replica, {tick}, {stream.keyframe(tick)});
    interpolation.record(replica);
  }

  [[nodiscard]] client::Pose pose(double tick) const {
    return interpolation.at(1, tick).value_or(client::Pose{.position = {-1}});
  }
  [[nodiscard]] double x(double tick) const { return pose(tick).position[0]; }

  Schema schema{{"Position", {{"x"}}}, {"Rotation", {{"y"}, {"w"}}}, {"Teleport", {{"tick"}}}};
  TestStream stream{schema, 1};
  client::WritableReplica replica{schema};
  client::Interpolation interpolation{{.history_ticks = 30}};
};

TEST_F(Interpolating, AnEntityGlidesBetweenSnapshotsAndIsNotGuessedPastTheLast) {
  record(10, 0);
  record(20, 10);
  record(30, 14);
  EXPECT_EQ(x(12.5), 2.5);
  EXPECT_EQ(x(25), 12);
  EXPECT_EQ(x(35), 14);
  EXPECT_FALSE(pose(25).teleported);
}

TEST_F(Interpolating, ExtrapolationIsBoundedAndNeverCarriesOnAJump) {
  interpolation = client::Interpolation({.max_extrapolation_ticks = 4});
  stream.set(0, 1, {0, 1});
  record(10, 0);
  EXPECT_EQ(x(12), 0);
  record(20, 10);
  EXPECT_EQ(x(22), 12);
  EXPECT_EQ(x(1e9), 14);
  EXPECT_EQ(x(std::nan("")), 10);
  record(30, 10);
  EXPECT_EQ(x(33), 10);
  record(40, 500);
  EXPECT_EQ(x(43), 500);
}

TEST_F(Interpolating, AnEntityThatLeavesTheViewOfAPausedWorldIsGoneUntilItIsBack) {
  record(10, 3);
  apply_snapshot(replica, {.tick = 10, .dropped = {1}}, {});
  interpolation.record(replica);
  EXPECT_FALSE(interpolation.at(1, 10));
  record(10);
  EXPECT_EQ(x(10), 3);
}

TEST_F(Interpolating, AMoveAfterALongRestStartsWhenItStarted) {
  for (std::uint64_t tick = 10; tick <= 200; tick += 10) {
    record(tick, 4);
  }
  record(210, 8);
  EXPECT_EQ(x(199), 4);
  EXPECT_EQ(x(205), 6);
}

TEST_F(Interpolating, ATeleportIsFlaggedAndNotSmoothed) {
  record(10, 0);
  stream.set(0, 2, {15});
  record(20, 5);
  record(30, 7);
  record(40, 1000);
  EXPECT_EQ(x(19.9), 0);
  EXPECT_EQ(x(20), 5);
  EXPECT_TRUE(pose(20).teleported);
  EXPECT_EQ(x(25), 6);
  EXPECT_FALSE(pose(30).teleported);
  EXPECT_EQ(x(39), 7) << "a jump that the server did not flag";
  EXPECT_TRUE(pose(40).teleported);
}

TEST_F(Interpolating, ARotationTakesTheShorterWay) {
  stream.set(0, 1, {0, 1});
  record(10, 0);
  stream.set(0, 1, {1, -1});
  record(20);
  EXPECT_NEAR(pose(15).rotation[1], -1 / std::sqrt(5), 1e-9);
  EXPECT_NEAR(pose(15).rotation[3], 2 / std::sqrt(5), 1e-9);
}

TEST_F(Interpolating, AnEntityShowsFromItsEntryToItsRemovalAndIsThenForgotten) {
  record(10, 3);
  stream.writer().remove(0, true);
  record(20);
  int shown = 0;
  for (const double tick : {9.0, 10.0, 19.0, 20.0}) {
    interpolation.each(tick, [&](std::uint64_t /*id*/, const client::Pose& /*pose*/) { ++shown; });
  }
  EXPECT_EQ(shown, 2);
  record(50);
  EXPECT_FALSE(interpolation.at(1, 15));
}

}  // namespace
}  // namespace orrery::test
