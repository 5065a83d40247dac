// A real client session and its interpolation, on a slow link with no socket, a tick at a time.
#include <deque>
#include <memory>

#include <gmock/gmock.h>

#include <orrery/client/interpolation.hpp>
#include <orrery/ecs/rewind.hpp>

#include "base/log.hpp"
#include "network/session.hpp"
#include "players/least_round_trip.hpp"
#include "rewind/range.hpp"
#include "runtime/host.hpp"
#include "session.hpp"

namespace orrery::test {
namespace {

class LaggingClient : public testing::Test {
 protected:
  using Line = std::deque<std::vector<std::byte>>;

  /// Each way takes this many ticks.
  void connect(std::size_t ticks) {
    up.resize(ticks);
    down.resize(ticks);
    step(120);
    ASSERT_TRUE(client.participant().admitted());
  }

  void step(int ticks = 1) {
    for (; ticks > 0; --ticks) {
      std::vector<std::byte>& sent = up.emplace_back(client.take_output());
      sent.insert(sent.end(), inputs.begin(), inputs.end());
      inputs.clear();
      server.receive(up.front(), now);
      up.pop_front();

      now += std::chrono::microseconds(16'667);
      host.tick();
      host.state().collect();

      std::vector<std::byte>& bytes = down.emplace_back();
      while (!server.output(now).empty()) {
        const protocol::Bytes next = server.output(now).front();
        bytes.insert(bytes.end(), next.begin(), next.end());
        server.sent(next.size(), now);
      }
      client.receive(down.front(), now);
      down.pop_front();
    }
  }

  /// It comes two ticks early.
  void shoot(double x, double seen) {
    const auto fractions = static_cast<std::uint64_t>(std::round(seen * 256));
    const protocol::Value aim =
        protocol::to_value({"Aim", {{"shot", std::uint64_t{++shots}}, {"x", x}}},
                           protocol::Use::input, host.state().welcome.structs);
    const protocol::Frame frame =
        protocol::encode(protocol::Input{world.time().tick + up.size() + 3,
                                         fractions / 256,
                                         {aim},
                                         static_cast<std::uint8_t>(fractions % 256)});
    inputs.assign(frame.begin(), frame.end());
  }

  /// Shoots in each of 200 ticks, this far to either side of the middle of the ball that it draws.
  /// Returns how many hit.
  std::uint32_t volley(double offset) {
    const range::Card before = card();
    const Entity ball = Query<With<range::Runner>>(world).entities().at(0);
    for (int count = 0; count < 200; ++count) {
      const double drawn =
          static_cast<double>(world.time().tick - down.size()) - 6 + random.uniform(0, 1);
      const double x = interpolation.at(ball.id(), drawn).value_or(client::Pose{}).position[0];
      shoot(x + (count % 2 == 0 ? offset : -offset), drawn);
      step();
    }
    step(30);
    EXPECT_EQ(card().shots - before.shots, 200U);
    return card().hits - before.hits;
  }

  [[nodiscard]] Entity player() const {
    return std::bit_cast<Entity>(client.participant().entity());
  }
  [[nodiscard]] range::Card card() const { return world.get<range::Card>(player()); }

  Application application = range::application();
  server::Simulation simulation{
      server::find_scene("", application.scenes), application.modules, {}};
  World& world = simulation.world();
  server::Log log;
  server::ServeOptions options{};
  server::Host host{simulation, application, options, log};
  server::TimePoint now;
  server::Session server{host.state(), now, &options.token_verifier};
  client::Interpolation interpolation;
  client::Session client{
      "test", {.join = protocol::Fields{}, .on_snapshot = [this](const client::Replica& replica) {
                 interpolation.record(replica);
               }}};
  Line up;
  Line down;
  std::vector<std::byte> inputs;
  std::uint32_t shots = 0;
  Random random{1};
};

// The ball runs 15 cm in a tick, so an error of a tenth of a tick would show.
TEST_F(LaggingClient, ShotsAtARunningTargetHitWhereItIsDrawnToTheCentimetre) {
  connect(5);
  EXPECT_EQ(volley(0), 200U);
  EXPECT_EQ(volley(range::ball_radius - 0.01), 200U);
  EXPECT_EQ(volley(range::ball_radius + 0.01), 0U);
  EXPECT_EQ(volley(range::ball_radius + 0.1), 0U);
}

TEST_F(LaggingClient, ALiarIsRewoundByItsRoundTripAndTheAllowance) {
  connect(2);
  shoot(0, 0);
  step(10);
  // Two snapshots and 0.2 s are 18 ticks. An echo waits here for one more tick than the link takes.
  EXPECT_THAT(card().furthest, testing::AllOf(testing::Ge(18 + 4), testing::Le(18 + 5)));
  const auto& said = world.get<Player>(player());
  EXPECT_EQ(static_cast<double>(said.input_tick - said.seen_tick), card().furthest);
}

TEST_F(LaggingClient, OneThatHoldsBackEveryEchoIsRewoundByTheLimit) {
  connect(20);
  shoot(0, 0);
  step(30);
  EXPECT_EQ(card().furthest, 30);
}

TEST(LeastRoundTrips, GrowOnlyIfEveryEchoOfSomeSecondsIsLate) {
  using std::chrono::milliseconds;
  server::LeastRoundTrip least;
  EXPECT_EQ(least.seconds(), 0);
  server::TimePoint now;
  for (int echo = 0; echo < 100; ++echo) {
    least.add(milliseconds(echo % 7 == 0 ? 20 : 400), now += milliseconds(250));
    EXPECT_DOUBLE_EQ(least.seconds(), 0.02);
  }
  for (int echo = 0; echo < 17; ++echo) {
    least.add(milliseconds(400), now += milliseconds(250));
  }
  EXPECT_DOUBLE_EQ(least.seconds(), 0.4);
}

}  // namespace
}  // namespace orrery::test
