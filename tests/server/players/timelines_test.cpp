// The input clock and the render clock, against a real server over a link with made-up delays.
// In the test game each tick adds the input to the player's x.
#include <cmath>
#include <map>

#include <orrery/ecs/random.hpp>

#include "server/players/play_fixture.hpp"

namespace orrery::test {
namespace {

using namespace std::chrono_literals;

class Timelines : public PlayFixture {
 protected:
  /// One direction of a link, which keeps its bytes in order.
  using Way = std::deque<std::pair<server::TimePoint, std::vector<std::byte>>>;

  struct Counts {
    int frames = 0;
    /// Frames whose render tick was past the player's last known tick.
    int starved = 0;
    int snapshots = 0;
    int mispredicted = 0;
    int ticks = 0;
    /// Ticks that did not have the input that named them.
    int missed = 0;
  };

  static std::vector<protocol::Struct> push(double x) { return {{"Push", {{"x", x}}}}; }
  /// Sums of these are exact, also in whole millimetres.
  static double pattern(std::uint64_t tick) { return (static_cast<double>(tick * 7 % 9) - 3) / 8; }

  [[nodiscard]] float x() const { return world.get<Position>(ann.entity()).x; }
  [[nodiscard]] client::EntityView own() const {
    return ann.client.replica().find(ann.entity().id()).value();
  }

  void post(Way& way, std::vector<std::byte> bytes) {
    if (!bytes.empty()) {
      const auto extra = static_cast<std::uint32_t>(jitter.count());
      const std::chrono::milliseconds delay(random.below(extra + 1));
      way.emplace_back(std::max(now + (round_trip / 2) + delay, stalled_until), std::move(bytes));
    }
  }

  template <class Receiver>
  void deliver(Way& way, Receiver& receiver) {
    for (; !way.empty() && way.front().first <= now; way.pop_front()) {
      receiver.receive(way.front().second, now);
    }
  }

  void run_server() {
    deliver(up, *ann.server);
    if (now >= tick_due) {
      tick_due += 16'667us;
      const std::uint64_t before = world.time().tick;
      host.tick();
      host.state().collect();
      const std::uint64_t tick = world.time().tick;
      // The host reads the real clock, and a pong must have this one.
      host.state().tick_zero_at = now - (static_cast<std::int64_t>(tick) * 16'667us);
      truth[tick] = x();
      tally.ticks += tick != before ? 1 : 0;
      tally.missed += tick != before && world.get<Player>(ann.entity()).input_tick != tick ? 1 : 0;
    }
    post(down, drain(*ann.server));
  }

  /// Starts from the replica and applies the unconfirmed inputs again.
  void predict() {
    double at = own().number("Position", "x").value();
    for (const client::SentInput& input : ann->unconfirmed_inputs()) {
      at += input.inputs.at(0).number("x").value();
    }
    if (!ann->unconfirmed_inputs().empty()) {
      predictions.emplace_back(ann->unconfirmed_inputs().back().tick, at);
    }
    for (; !predictions.empty() && truth.contains(predictions.front().first);
         predictions.pop_front()) {
      ++tally.snapshots;
      const auto [tick, predicted] = predictions.front();
      tally.mispredicted += std::abs(truth.at(tick) - predicted) > 0.01 ? 1 : 0;
    }
  }

  void run_frame() {
    const std::uint64_t snapshots = ann.client.statistics().snapshots;
    deliver(down, ann.client);
    if (now >= ping_due) {
      ping_due = now + 1s;
      ann.client.ping(now);
    }
    send();
    if (snapshots != ann.client.statistics().snapshots) {
      predict();
    }
    const double before = std::exchange(drawn, ann.client.render_tick(now));
    EXPECT_GE(drawn, before);
    longest_stride = std::max(longest_stride, drawn - before);
    ++tally.frames;
    tally.starved += drawn > static_cast<double>(own().tick()) ? 1 : 0;
    post(up, ann.client.take_output());
  }

  /// Returns what happened meanwhile.
  Counts run(std::chrono::milliseconds time) {
    tally = {};
    longest_stride = 0;
    for (const server::TimePoint end = now + time; now < end; now += 1ms) {
      run_server();
      if (now >= frame_due) {
        frame_due = std::max(frame_due + frame, now);
        run_frame();
      }
    }
    return tally;
  }

  void pace() {
    const auto input_for = [this](std::uint64_t tick) {
      paced.push_back(tick);
      return push(key.value_or(pattern(tick)));
    };
    ann.client.pace_input(input_for, std::nullopt, now);
  }

  [[nodiscard]] bool paced_each_tick_once() const {
    return !paced.empty() && std::ranges::adjacent_find(paced, [](auto tick, auto next) {
                               return next != tick + 1;
                             }) == paced.end();
  }
  /// In ticks, against the server's present.
  [[nodiscard]] double lead() const {
    return ann.client.input_time() - static_cast<double>(world.time().tick);
  }
  [[nodiscard]] double delay() const { return static_cast<double>(world.time().tick) - drawn; }

  Peer& ann = connect();
  Random random{7};
  std::chrono::milliseconds round_trip = 80ms;
  /// Each way.
  std::chrono::milliseconds jitter = 0ms;
  server::TimePoint stalled_until;
  std::chrono::microseconds frame = 16'600us;
  std::function<void()> send = [this] { pace(); };
  std::optional<double> key;

  Way up;
  Way down;
  server::TimePoint tick_due = now + 16'667us;
  server::TimePoint frame_due = now;
  server::TimePoint ping_due = now;
  std::map<std::uint64_t, double> truth;
  std::deque<std::pair<std::uint64_t, double>> predictions;
  std::vector<std::uint64_t> paced;
  double drawn = 0;
  double longest_stride = 0;
  Counts tally;
};

/// Frames a second, the round trip and the jitter in milliseconds, and the view's tier.
class AnyLink : public Timelines,
                public testing::WithParamInterface<std::tuple<int, int, int, int>> {};

TEST_P(AnyLink, EveryTickHasItsInputEveryPredictionHoldsAndNoFrameRunsDry) {
  const auto [frames, milliseconds, spread, tier] = GetParam();
  frame = 996'000us / frames;
  round_trip = std::chrono::milliseconds(milliseconds);
  jitter = std::chrono::milliseconds(spread);
  ann.client.set_views({{.tier = static_cast<std::uint8_t>(tier)}});
  run(4s);
  const Counts seen = run(8s);
  EXPECT_TRUE(paced_each_tick_once());
  EXPECT_EQ(seen.missed, 0);
  EXPECT_GT(seen.snapshots, 30);
  EXPECT_EQ(seen.mispredicted, 0);
  EXPECT_LE(seen.starved, seen.frames / 100);

  const double one_way = 0.06 * ((milliseconds / 2.0) + spread);
  const double per_frame = 60.0 / frames;
  EXPECT_LT(lead(), one_way + per_frame + 4);
  EXPECT_LT(delay(), one_way + (2 * per_frame) + (3 << tier) + 2);
  EXPECT_LT(longest_stride, (1.25 * per_frame) + 0.1);
}

INSTANTIATE_TEST_SUITE_P(Links, AnyLink,
                         testing::Values(std::tuple(60, 0, 0, 0), std::tuple(60, 80, 0, 0),
                                         std::tuple(60, 150, 20, 0), std::tuple(144, 200, 50, 0),
                                         std::tuple(30, 80, 10, 0), std::tuple(7, 80, 0, 0),
                                         std::tuple(60, 80, 10, 2), std::tuple(60, 400, 0, 3)));

TEST_F(Timelines, TheLeadAndTheDelayGrowWithJitterAndShrinkWhenItEnds) {
  run(7s);
  const auto [calm_lead, calm_delay] = std::pair(lead(), delay());
  jitter = 100ms;
  run(4s);
  const Counts rough = run(4s);
  EXPECT_LE(rough.missed, rough.ticks / 100);
  EXPECT_GT(lead(), calm_lead + 3);
  EXPECT_GT(delay(), calm_delay + 3);
  jitter = 0ms;
  run(8s);
  EXPECT_NEAR(lead(), calm_lead, 1.5);
  EXPECT_NEAR(delay(), calm_delay, 1.5);
  EXPECT_TRUE(paced_each_tick_once());
}

TEST_F(Timelines, OneStallLeavesNoLastingDelay) {
  run(7s);
  const auto [calm_lead, calm_delay] = std::pair(lead(), delay());
  stalled_until = now + 400ms;
  run(390ms);
  EXPECT_LE(drawn, static_cast<double>(own().tick()) + 6);
  run(1500ms);
  EXPECT_NEAR(lead(), calm_lead, 2);
  EXPECT_NEAR(delay(), calm_delay, 2);
  EXPECT_EQ(run(1s).missed, 0);
  EXPECT_TRUE(paced_each_tick_once());
}

TEST_F(Timelines, AProgramThatTookABreakDoesNotMakeUpForIt) {
  run(2s);
  send = [] {};
  run(3s);
  paced.clear();
  pace();
  EXPECT_EQ(paced.size(), 1U);
}

TEST_F(Timelines, TheClocksStopWithASilentServer) {
  run(2s);
  stalled_until = now + 5s;
  run(2s);
  const std::size_t sent = paced.size();
  run(2s);
  EXPECT_EQ(paced.size(), sent);
}

TEST_F(Timelines, APacedInputNamesTheTickThatWasDrawnWithItsFraction) {
  run(2s);
  const double on_screen = drawn;
  now += 50ms;
  pace();
  now += 50ms;
  ann.client.pace_input([](std::uint64_t /*tick*/) { return push(0); }, 17.75, now);
  const std::vector<std::byte> output = ann.client.take_output();
  protocol::FrameReader reader(protocol::max_client_payload);
  std::vector<protocol::Input> inputs;
  for (protocol::Bytes bytes = output; !bytes.empty() && reader.read(bytes);) {
    inputs.push_back(std::get<protocol::Input>(protocol::decode_client_message(reader.payload())));
  }
  ASSERT_GE(inputs.size(), 4U);
  EXPECT_LT(on_screen, static_cast<double>(ann.client.replica().tick()));
  EXPECT_NEAR(static_cast<double>(inputs.front().seen) + (inputs.front().seen_fraction / 256.0),
              on_screen, 1.0 / 256);
  EXPECT_EQ(inputs.back().seen, 17U);
  EXPECT_EQ(inputs.back().seen_fraction, 192);
  EXPECT_THROW(ann.client.pace_input({}, std::nan(""), now), std::invalid_argument);
  EXPECT_THROW(ann.client.pace_input({}, -1, now), std::invalid_argument);
}

TEST_F(Timelines, AnInputIsConfirmedOnlyOnceTheReplicaShowsIt) {
  // The player walks from a fast view through slower ones, and into cells that are empty or not.
  for (const float place : {20.F, 100.F, 120.F, 170.F}) {
    world.create(Position{{place, 0, 0}});
  }
  ann.client.set_views({{.width = 40, .depth = 40},
                        {.width = 260, .depth = 40, .tier = 2},
                        {.x = 200, .width = 300, .depth = 40, .tier = 3},
                        {.x = 300, .width = 40, .depth = 40, .tier = 1}});
  step(24);
  const std::uint64_t start = world.time().tick;
  int behind = 0;
  for (std::uint64_t count = 1; count <= 330; ++count) {
    ann->send_input({start + count, push(1)}, 0);
    ann.reads = count % 50 < 40;
    step(1);
    const std::uint64_t confirmed = std::max(ann->confirmed_input_tick(), start);
    ASSERT_EQ(own().number("Position", "x"), confirmed - start) << "after input " << count;
    behind += confirmed < ann.client.replica().tick() ? 1 : 0;
  }
  EXPECT_GT(behind, 100);
}

TEST_F(Timelines, APauseStopsTheClocksAndCostsNoInput) {
  run(3s);
  host.set_paused(true);
  run(500ms);
  const std::size_t sent = paced.size();
  const std::uint64_t next = ann.client.input_tick(now);
  run(2300ms);
  const auto tick = static_cast<double>(world.time().tick);
  EXPECT_TRUE(ann.client.paused());
  EXPECT_EQ(paced.size(), sent);
  EXPECT_EQ(ann.client.input_tick(now), next);
  EXPECT_EQ(ann.client.server_tick(now), tick);
  EXPECT_EQ(drawn, tick);

  host.set_paused(false);
  const Counts resumed = run(300ms);
  EXPECT_NEAR(ann.client.server_tick(now), static_cast<double>(world.time().tick), 2);
  EXPECT_EQ(resumed.missed + resumed.mispredicted + resumed.starved, 0);
  EXPECT_EQ(run(1s).missed, 0);
  EXPECT_TRUE(paced_each_tick_once());
}

TEST_F(Timelines, SteppingAPausedWorldTakesOneInputForEachStep) {
  run(3s);
  host.set_paused(true);
  run(500ms);
  const std::size_t sent = paced.size();
  for (int count = 0; count < 20; ++count) {
    host.owe_tick();
    EXPECT_EQ(run(200ms).missed, 0);
  }
  EXPECT_EQ(paced.size(), sent + 20);
}

TEST_F(Timelines, AKeyReleasedInAPauseMovesThePlayerNoFurther) {
  key = 1;
  send = [this] { ann->send_input({ann.client.input_tick(now), push(key.value())}, 0); };
  run(2s);
  host.set_paused(true);
  run(500ms);
  key = 0;
  run(200ms);
  const float stood = x();
  host.set_paused(false);
  run(2s);
  EXPECT_EQ(x(), stood);
}

TEST_F(Timelines, NorDoesItIfTheClientsClockRunsOnAndItsNextKeyCountsAtOnce) {
  key = 1;
  const server::TimePoint began = now;
  const std::uint64_t first = world.time().tick + 5;
  send = [&] {
    const auto ticks = static_cast<std::uint64_t>((now - began) / 16'667us);
    ann->send_input({first + ticks, push(key.value())}, 0);
  };
  run(2s);
  host.set_paused(true);
  run(500ms);
  key = 0;
  run(200ms);
  const float stood = x();
  host.set_paused(false);
  run(500ms);
  EXPECT_EQ(x(), stood);
  key = -1;
  run(100ms);
  EXPECT_LT(x(), stood);
}

TEST_F(Timelines, InputsThatAreQueuedForAPausedWorldOnPurposeKeepTheirTicks) {
  send = [] {};
  host.set_paused(true);
  const std::uint64_t start = world.time().tick;
  for (std::uint64_t count = 1; count <= 20; ++count) {
    const bool pinned = count > 10;
    ann->send_input({start + count, push(pattern(count))}, 0, pinned);
    run(pinned ? 50ms : 0ms);
  }
  run(100ms);
  host.set_paused(false);
  run(400ms);
  double sum = 0;
  for (std::uint64_t count = 1; count <= 20; ++count) {
    sum += pattern(count);
    EXPECT_EQ(truth.at(start + count), sum);
  }
}

}  // namespace
}  // namespace orrery::test
