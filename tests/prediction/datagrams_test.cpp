// The datagram lane between real sessions, over a link that drops, repeats, delays and reorders.
#include <bit>
#include <map>
#include <set>
#include <utility>

#include <gmock/gmock.h>

#include <orrery/ecs/audience.hpp>
#include <orrery/ecs/player.hpp>
#include <orrery/ecs/seat.hpp>
#include <orrery/ecs/teleport.hpp>

#include "network/datagram_backoff.hpp"
#include "prediction/match.hpp"
#include "support/frames.hpp"

namespace orrery::test {
namespace {

using namespace std::chrono_literals;

/// Metres along x in each tick.
struct Drift {
  float speed = 0.01F;
};
ORRERY_COMPONENT(Drift, field(speed));

void drift(Position& position, const Drift& own) { position.x += own.speed; }

void install_with_drift(Module& module) {
  module.use(yard::install);
  module.components<Teleport>();
  module.system<drift>("drift").after("physics").after("fly");
}

class Datagrams : public testing::Test {
 protected:
  Entity add_drifter(float x = 0, float z = 0) {
    return world.create(Position{{x, 20, z}}, Drift{});
  }

  [[nodiscard]] bool uses_udp() { return match.client().statistics().uses_udp; }

  /// Plays at random. Every tick must have had the input that was meant for it, and the predictor
  /// must have been right about each.
  void expect_flawless_play(std::chrono::milliseconds time) {
    const client::PredictionStatus before = match.predictor().status();
    match.stick.reset();
    match.on_frame = [this] {
      ASSERT_EQ(world.get<Player>(match.player()).input_tick, world.time().tick);
    };
    match.run(time);
    match.on_frame = [] {};
    EXPECT_GT(match.predictor().status().checked, before.checked);
    EXPECT_EQ(match.predictor().status().corrected, before.corrected);
  }

  /// Each frame must draw it where it was at the render tick.
  void draw_in_each_frame(Entity drifter) {
    match.on_frame = [this, drifter] {
      const double tick = match.client().render_tick(match.now());
      const double behind = static_cast<double>(world.time().tick) - tick;
      ASSERT_LT(behind, 15);
      ASSERT_NEAR(match.poses.at(drifter.id(), tick).value().position[0],
                  world.get<Position>(drifter).x - (behind * Drift().speed), 2e-3);
    };
  }

  Match match{1, install_with_drift, YARD_PREDICTOR, true};
  World& world = match.world();
  PacketLink& link = match.packets;
};

TEST_F(Datagrams, OverAnUnrulyLinkTheReplicaEqualsTheServerAndNothingDeadComesBack) {
  link.loss_up = link.loss_down = link.repeats = 0.15F;
  link.delay = 20ms;
  link.jitter = 250ms;
  match.jitter = 30ms;
  match.stick.reset();
  Random random(7);
  std::vector<Entity> living;
  std::set<std::uint64_t> seen;
  std::set<std::uint64_t> gone;
  match.on_frame = [&] {
    if (!match.client().welcomed()) {
      return;
    }
    const client::Replica& replica = match.client().replica();
    for (const std::uint64_t id : seen) {
      if (!replica.find(id)) {
        gone.insert(id);
      }
    }
    for (const std::uint64_t id : gone) {
      ASSERT_FALSE(replica.find(id));
      ASSERT_FALSE(match.poses.at(id, static_cast<double>(world.time().tick)));
    }
    replica.each([&](client::EntityView entity) { seen.insert(entity.id()); });
  };
  for (int round = 0; round < 60; ++round) {
    living.push_back(add_drifter(random.uniform(-40, 40)));
    if (round % 3 == 2) {
      std::swap(living[random.below(static_cast<std::uint32_t>(living.size()))], living.back());
      world.destroy(living.back());
      living.pop_back();
    }
    match.stall(round % 10 == 5 ? 240ms : 0ms);
    match.run(250ms);
  }
  match.set_paused(true);
  match.run(1s);

  EXPECT_GT(match.client().statistics().datagrams, 100U);
  EXPECT_GT(gone.size(), 10U);
  EXPECT_EQ(match.client().statistics().desyncs, 0U);
  EXPECT_EQ(match.predictor().problem(), "");
  const client::Replica& replica = match.client().replica();
  ASSERT_EQ(replica.tick(), world.time().tick);
  const std::vector<Entity> placed = Query<Entity, With<Position>>(world).entities();
  EXPECT_EQ(replica.size(), placed.size());
  for (const Entity entity : placed) {
    const double x = replica.find(entity.id()).value().number("Position", "x").value();
    EXPECT_NEAR(x, world.get<Position>(entity).x, 6e-4);
    EXPECT_EQ(match.poses.at(entity.id(), static_cast<double>(replica.tick())).value().position[0],
              x);
  }
}

TEST_F(Datagrams, WhileTcpStallsInputsStatesAndPosesGoOn) {
  const Entity drifter = add_drifter();
  match.settle();
  ASSERT_TRUE(uses_udp());
  match.stall(2s);
  const std::uint64_t stalled_at = match.client().replica().tick();
  expect_flawless_play(900ms);
  draw_in_each_frame(drifter);
  match.run(900ms);
  EXPECT_EQ(match.client().replica().tick(), stalled_at);
  EXPECT_GT(match.predictor().status().confirmed_tick, stalled_at + 100);
  EXPECT_GT(match.poses.newest_tick(drifter.id()), stalled_at + 100);
  // The snapshots that were held up must not set anything back.
  match.run(1s);
  expect_flawless_play(1s);
}

TEST_F(Datagrams, AnEffectComesOnceThoughItsEventIsLongOvertaken) {
  match.settle();
  match.stall(4s);
  match.stick = yard::Stick{.fire = true};
  match.run(1s);
  match.stick = yard::Stick{};
  match.run(5s);
  const auto count_of = [this](std::string_view name) {
    return std::ranges::count_if(match.events,
                                 [&](const auto& own) { return own.second.name == name; });
  };
  const std::uint32_t shots = world.get<yard::Launcher>(match.player()).shots;
  EXPECT_GT(shots, 0U);
  EXPECT_EQ(count_of("Fired"), shots);
  EXPECT_EQ(count_of("Burst"), shots);
}

TEST_F(Datagrams, AJumpIsNotDrawnAsAGlide) {
  const Entity drifter = add_drifter();
  match.settle();
  match.stall(500ms);
  world.set(drifter, Position{{0, 20, 1}});
  world.add(drifter, Teleport{world.time().tick + 1});
  std::set<double> drawn;
  match.on_frame = [&] {
    const double tick = match.client().render_tick(match.now());
    drawn.insert(match.poses.at(drifter.id(), tick).value().position[2]);
  };
  match.run(1s);
  EXPECT_THAT(drawn, testing::ElementsAre(0, 1));
}

TEST_F(Datagrams, WhenUdpIsBlockedAtTheStartOrLaterPlayGoesOnWithNoInputLost) {
  link.loss_up = link.loss_down = 1;
  match.settle();
  expect_flawless_play(1s);
  EXPECT_FALSE(uses_udp());
  EXPECT_EQ(match.state().reader(0).movers(), nullptr);
  for (const auto& [up, down] : {std::pair(1.0F, 1.0F), {1.0F, 0.0F}, {0.0F, 1.0F}}) {
    link.loss_up = link.loss_down = 0;
    expect_flawless_play(4s);
    EXPECT_TRUE(uses_udp());
    EXPECT_EQ(match.state().datagrams.clients, 1U);
    link.loss_up = up;
    link.loss_down = down;
    expect_flawless_play(3s);
    EXPECT_FALSE(uses_udp());
    EXPECT_EQ(match.state().datagrams.clients, 0U);
    EXPECT_EQ(match.state().reader(0).movers(), nullptr);
  }
}

TEST_F(Datagrams, AClientWhosePortChangesShakesHandsAgain) {
  match.settle();
  link.change_port();
  expect_flawless_play(3s);
  EXPECT_TRUE(uses_udp());
  EXPECT_EQ(match.client().datagram_handshakes(), 2U);
  EXPECT_EQ(match.client().statistics().reconnections, 0U);
}

TEST_F(Datagrams, EachConnectionHasALaneOfItsOwn) {
  link.jitter = 10ms;
  match.settle();
  for (const auto interrupt : {&Match::reconnect, &Match::restart_server}) {
    (match.*interrupt)();
    EXPECT_FALSE(uses_udp());
    match.settle();
    EXPECT_TRUE(uses_udp());
    match.stall(500ms);
    expect_flawless_play(1s);
  }
}

TEST_F(Datagrams, APauseStopsTheClocksAndKeepsTheLane) {
  const Entity drifter = add_drifter();
  // Datagrams overtake the snapshots of their ticks.
  link.delay = 60ms;
  match.settle();
  for (const auto before : {0ms, 17ms, 34ms}) {
    match.run(before);
    match.set_paused(true);
    match.run(2s);
    EXPECT_TRUE(match.client().paused());
    EXPECT_TRUE(uses_udp());
    match.set_paused(false);
    match.run(1s);
    EXPECT_FALSE(match.client().paused());
  }
  EXPECT_EQ(match.client().datagram_handshakes(), 1U);
  std::ignore = match.client().render_tick(match.now());
  draw_in_each_frame(drifter);
  match.run(1s);
}

TEST_F(Datagrams, TheServerBacksOffUnderHeavyLossAndRecovers) {
  const auto sent_in_five_seconds = [this](float loss, std::chrono::seconds lead_in) {
    link.loss_down = loss;
    match.run(lead_in);
    const std::size_t before = link.sent_down;
    match.run(5s);
    return link.sent_down - before;
  };
  EXPECT_GE(sent_in_five_seconds(0.05F, 3s), 95U);
  EXPECT_LE(sent_in_five_seconds(0.5F, 6s), 35U);
  EXPECT_GT(match.state().datagrams.lost, 0U);
  EXPECT_GE(sent_in_five_seconds(0, 12s), 99U);
}

TEST(DatagramBackoff, ItKeepsTheSnapshotsAtWhichTheSlowestTierIsDue) {
  server::DatagramBackoff backoff;
  for (std::uint64_t halvings = 1; halvings <= 3; ++halvings) {
    backoff.report(halvings * server::DatagramBackoff::window, 0);
    for (std::uint64_t serial = 1; serial < 40; ++serial) {
      const bool tier_is_due = std::cmp_greater_equal(std::countr_zero(serial - 1), halvings);
      EXPECT_EQ(backoff.takes_turn(serial), tier_is_due);
    }
  }
}

/// A second player, with no delay, whose datagrams the test can read and write.
class OpenPeer {
 public:
  explicit OpenPeer(Match& match) : match_(&match), server(match.state(), match.now()) {
    server.offer_datagrams(router_, [] {});
    match.on_frame = [this] { exchange(); };
    match.run(500ms);
  }

  [[nodiscard]] Entity player() const {
    return std::bit_cast<Entity>(client.participant().entity());
  }
  [[nodiscard]] client::DatagramLane& lane() { return lane_.value(); }

  /// The ids of all the movers that come in this time.
  std::set<std::uint64_t> movers_in(std::chrono::milliseconds time) {
    datagrams.clear();
    match_->run(time);
    std::set<std::uint64_t> ids;
    for (const protocol::ServerDatagram& datagram : datagrams) {
      for (const protocol::Mover& mover : datagram.movers) {
        ids.insert(mover.id);
      }
    }
    return ids;
  }

 private:
  void exchange() {
    const server::TimePoint now = match_->now();
    server.receive(client.take_output(), now);
    while (!server.output(now).empty()) {
      const protocol::Bytes next = server.output(now).front();
      transcript_.receive(next);
      client.receive(next, now);
      server.sent(next.size(), now);
    }
    if (!lane_) {
      lane_.emplace(transcript_.all<protocol::DatagramOffer>().at(0));
    }
    router_.receive(lane_->take_output(now), {}, now);
    server.exchange_datagrams(now);
    for (const protocol::Packet& packet : std::exchange(packets_, {})) {
      largest = std::max(largest, packet.size());
      if (const auto datagram = lane_->receive(packet, now)) {
        datagrams.push_back(*datagram);
      }
    }
  }

  Match* match_;
  Transcript transcript_;
  std::vector<protocol::Packet> packets_;
  std::atomic<std::uint64_t> refused_{0};
  server::DatagramRouter router_{[this](protocol::Bytes packet, const server::DatagramPath&) {
                                   packets_.emplace_back(packet.begin(), packet.end());
                                 },
                                 refused_};
  std::optional<client::DatagramLane> lane_;

 public:
  server::Session server;
  client::Session client{"open", {.join = protocol::Fields{}, .udp = true}};
  std::vector<protocol::ServerDatagram> datagrams;
  std::size_t largest = 0;
};

TEST_F(Datagrams, AHiddenEntitysPoseIsInNoDatagram) {
  const Entity open = add_drifter();
  const Entity secret = add_drifter();
  world.add(secret, Audience{2});
  const Entity its_child = world.create(Position{}, Drift{}, Parent{secret});
  OpenPeer peer(match);
  // The other player may see them, so their poses are being encoded.
  match.run(1s);
  world.set(match.player(), Seat{2});
  const auto has = [](Entity entity) { return testing::Contains(entity.id()); };
  const auto lacks_secrets = testing::Not(testing::AnyOf(has(secret), has(its_child)));
  EXPECT_THAT(peer.movers_in(1s), testing::AllOf(has(open), lacks_secrets));
  EXPECT_TRUE(match.client().replica().find(secret.id()));

  // Not one more pose comes, whether the entity is hidden or the player loses its team.
  for (const bool by_audience : {true, false}) {
    world.set(secret, Audience{2});
    world.set(peer.player(), Seat{2});
    EXPECT_THAT(peer.movers_in(500ms), testing::AllOf(has(secret), has(its_child)));
    const std::uint64_t last_allowed = world.time().tick;
    by_audience ? world.set(secret, Audience{4}) : world.set(peer.player(), Seat{1});
    EXPECT_THAT(peer.movers_in(1s), has(open));
    for (const protocol::ServerDatagram& datagram : peer.datagrams) {
      for (const protocol::Mover& mover : datagram.movers) {
        EXPECT_TRUE(datagram.tick <= last_allowed ||
                    (mover.id != secret.id() && mover.id != its_child.id()));
      }
    }
  }
}

TEST_F(Datagrams, AViewLimitBoundsWhichMoversComeAndHowOften) {
  const Entity near = add_drifter();
  const Entity far = add_drifter(200);
  OpenPeer peer(match);
  EXPECT_THAT(peer.movers_in(500ms), testing::IsSupersetOf({near.id(), far.id()}));
  world.add(peer.player(), ViewLimit{.side = 20, .anchor = peer.player(), .fastest_tier = 2});
  match.run(100ms);
  const std::set<std::uint64_t> ids = peer.movers_in(2s);
  EXPECT_TRUE(ids.contains(near.id()));
  EXPECT_FALSE(ids.contains(far.id()));
  const auto has_movers = [](const auto& datagram) { return !datagram.movers.empty(); };
  EXPECT_LE(std::ranges::count_if(peer.datagrams, has_movers), 11);
}

TEST_F(Datagrams, OfACrowdTheNearestThatMoveFillOnePacket) {
  OpenPeer peer(match);
  world.set(peer.player(), Position{{40, 1, 31}});
  const Entity resting = world.create(Position{{40, 20, 31}});
  match.run(1s);
  Random random(3);
  std::vector<Entity> crowd(400);
  for (Entity& entity : crowd) {
    entity = world.create(Position{{random.uniform(0, 80), 20, random.uniform(0, 80)}},
                          Rotation{{0.5F, 0.5F, 0.5F, 0.5F}}, Drift{1e-3F});
  }
  std::ignore = peer.movers_in(300ms);
  const std::vector<protocol::Mover>& movers = peer.datagrams.back().movers;
  EXPECT_EQ(std::ranges::count(movers, resting.id(), &protocol::Mover::id), 0);
  EXPECT_THAT(peer.largest, testing::AllOf(testing::Gt(1170U), testing::Le(1200U)));

  const auto distance = [&](Entity entity) {
    return std::hypot(world.get<Position>(entity).x - 40, world.get<Position>(entity).z - 31);
  };
  const float furthest = distance(std::bit_cast<Entity>(movers.back().id));
  for (const Entity entity : crowd) {
    if (std::abs(distance(entity) - furthest) > 0.05F) {
      EXPECT_EQ(std::ranges::count(movers, entity.id(), &protocol::Mover::id),
                distance(entity) < furthest ? 1 : 0);
    }
  }
}

TEST_F(Datagrams, AnInputCountsOnceAndInItsTurnWhicheverLaneBringsIt) {
  OpenPeer peer(match);
  const std::uint64_t tick = world.time().tick + 20;
  const auto input_of = [&](std::uint64_t sequence, float x) {
    return protocol::Input{
        .tick = tick,
        .values = peer.client.participant().input_values({{{"Stick", {{"x", x}}}}}),
        .pinned = true,
        .sequence = sequence};
  };
  std::array inputs{input_of(1, 0.25F), input_of(2, 0.5F), input_of(3, 0.75F), input_of(4, 1)};
  client::RecentInputs& recent = peer.lane().inputs();
  recent.add(inputs[0]);
  recent.add(inputs[1]);
  match.run(50ms);
  // TCP's copy of the first is late, and must not undo the second.
  peer.server.receive(protocol::encode(inputs[0]), match.now());
  // The fourth must wait for the third, which only TCP can bring.
  recent.add(inputs[2]);
  recent.forget_through(3);
  recent.add(inputs[3]);
  match.run(400ms);
  EXPECT_EQ(world.get<Player>(peer.player()).input_tick, tick);
  EXPECT_EQ(world.get<yard::Stick>(peer.player()).x, 0.5F);
  EXPECT_EQ(peer.datagrams.back().inputs_taken, 2U);
  peer.server.receive(protocol::encode(inputs[2]), match.now());
  match.run(300ms);
  EXPECT_EQ(peer.datagrams.back().inputs_taken, 4U);
}

}  // namespace
}  // namespace orrery::test
